"""Every notebook, executed by papermill on small generated inputs."""

import ast
import json
import re

import nbformat
import pandas as pd
import pytest
from counts import SMALL_LSTM
from flights import flight, head_on

from sectorcast import bundled
from sectorcast.errors import SectorcastError
from sectorcast.report.build import build_report
from sectorcast.simulate.run import simulate


def report_on(reports, folder, **settings):
    reports.to_parquet(folder / "traffic.parquet", index=False)
    lines = [f"{key} = {json.dumps(value)}" for key, value in {"inputs": "traffic.parquet", **settings}.items()]
    (folder / "study.toml").write_text("\n".join(lines))
    return build_report(str(folder / "study.toml"), SMALL_LSTM | {"resamples": 20}, True, folder / "report")


def prose(page):
    return re.sub(r"<details>.*?</details>|<svg.*?</svg>|<style>.*?</style>|<[^>]+>", " ", page.read_text(), flags=re.S)


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SECTORCAST_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """Simulated traffic with an outage, under awkward names."""
    reports = simulate("enroute", 0.55, seed=4).reports
    reports = reports[
        reports["timestamp"].dt.hour.ge(5) & ~reports["timestamp"].between("2024-01-01 08:00Z", "2024-01-01 08:20Z")
    ]
    reports = reports.assign(callsign="=<b>$" + reports["callsign"])
    return report_on(reports, tmp_path_factory.mktemp("report"), title="<i>Title</i>", simulated=True, rules="china")


def test_every_notebook_runs_without_warnings(page):
    executed = sorted((page.parent / "notebooks").iterdir())
    assert [path.name for path in executed] == [path.name for path in bundled.notebooks()]
    cells = [cell for path in executed for cell in nbformat.read(path, 4).cells]
    assert [output.text for cell in cells for output in cell.get("outputs", []) if "text" in output] == []
    assert {"lstm-grid.csv", "model-errors.csv", "granger.csv"} <= {path.name for path in page.parent.glob("tables/*")}
    assert not re.search(r"\b(nan|inf)\b", prose(page))


def test_the_page_is_whole_and_offline(page):
    text = page.read_text()
    links = re.findall(r'(?:href|src)="(?!data:)([^"]+)"', text)
    assert len(links) > 40
    for link in links:
        assert f'id="{link[1:]}"' in text if link.startswith("#") else (page.parent / link).is_file(), link
    assert "<script" not in text
    assert not re.search(r"\\(frac|text|sum)", prose(page))


def test_users_text_stays_text_and_simulation_is_labelled(page):
    text = page.read_text()
    assert "&lt;i&gt;Title" in text
    assert "&lt;b&gt;$SIM" in text.replace("&lt;B&gt;", "&lt;b&gt;")
    assert "<b>" not in text.lower()
    assert all("Simulated" in caption for caption in re.findall(r'<p class="caption.*?</p>', text, re.S))
    assert pd.read_csv(page.parent / "tables/closest-encounters.csv")["callsign_a"].str.startswith("'=").all()


@pytest.mark.parametrize(
    ("reports", "reason"),
    [
        (head_on(), "too short"),
        (flight("aaaaaa", 90, speed_kt=100, times_s=range(0, 12_000, 10)), "zero throughout"),
    ],
)
def test_an_impossible_analysis_is_explained_and_the_report_goes_on(tmp_path, reports, reason):
    text = prose(report_on(reports, tmp_path))
    assert "Not possible with this data" in text
    assert reason in text
    assert not re.search(r"\b(nan|inf)\b", text)


def test_a_failed_notebook_is_named_and_kept_and_the_last_report_stays(page, tmp_path, monkeypatch):
    broken = nbformat.read(bundled.notebooks()[0], 4)
    broken.cells = [*broken.cells[:2], nbformat.v4.new_code_cell("1 / 0")]
    nbformat.write(broken, tmp_path / "01-broken.ipynb")
    monkeypatch.setattr(bundled, "notebooks", lambda: [tmp_path / "01-broken.ipynb"])
    before = page.read_bytes()
    with pytest.raises(SectorcastError, match=r"01-broken.ipynb failed in cell \[3\] with ZeroDivisionError"):
        build_report(str(page.parents[1] / "study.toml"), {}, True, page.parent)
    assert page.read_bytes() == before
    assert "ZeroDivisionError" in (page.parent / "failed.ipynb").read_text()


@pytest.mark.parametrize("path", bundled.notebooks(), ids=lambda path: path.stem)
def test_notebooks_are_stored_clean(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert sum("parameters" in cell.metadata.get("tags", []) for cell in cells) == 1
    assert not any(cell.outputs for cell in cells)
    assert not any(isinstance(node, ast.FunctionDef) for cell in cells for node in ast.walk(ast.parse(cell.source)))
