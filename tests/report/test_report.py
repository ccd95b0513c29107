"""Every notebook, executed by papermill on small generated inputs."""

import ast
import json
import re

import nbformat
import pandas as pd
import papermill
import pytest
from browsing import OUT_OF_SIGHT, needs_chromium, reading
from counts import SMALL_LSTM
from flights import flight, head_on

from sectorcast.base.errors import SectorcastError
from sectorcast.report.build import build_report
from sectorcast.report.parameters import KNOWN
from sectorcast.simulate.run import simulate
from sectorcast.study import bundled
from sectorcast.study.study import Study


def report_on(reports, folder, **settings):
    reports.to_parquet(folder / "traffic.parquet", index=False)
    lines = [f"{key} = {json.dumps(value)}" for key, value in {"inputs": "traffic.parquet", **settings}.items()]
    (folder / "study.toml").write_text("\n".join(lines))
    return build_report(str(folder / "study.toml"), SMALL_LSTM | {"resamples": 20}, True, folder / "report")


def prose(page):
    return re.sub(r"<(details|svg|style|script)\b.*?</\1>|<[^>]+>", " ", page.read_text(), flags=re.S)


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
    folder, models = tmp_path_factory.mktemp("report"), [*Study.model_fields["models"].default, "mine:stump"]
    (folder / "mine.py").write_text("from sklearn import tree\nstump = tree.ExtraTreeRegressor(max_depth=2)")
    return report_on(reports, folder, title="<i>Title</i>", simulated=True, rules="china", models=models)


def test_a_users_model_is_in_the_tables(page):
    for name in ("model-errors", "diebold-mariano", "outlook-scores"):
        assert "stump" in set(pd.read_csv(page.parent / f"tables/{name}.csv")["model"])


def test_every_notebook_runs_without_warnings(page):
    executed = sorted((page.parent / "notebooks").iterdir())
    assert [path.name for path in executed] == [path.name for path in bundled.notebooks()]
    cells = [cell for path in executed for cell in nbformat.read(path, 4).cells]
    assert [output.text for cell in cells for output in cell.get("outputs", []) if "text" in output] == []
    assert {"lstm-grid.csv", "model-errors.csv", "granger.csv"} <= {path.name for path in page.parent.glob("tables/*")}
    assert not re.search(r"\b(nan|inf)\b", prose(page))


def test_the_page_is_whole_and_offline(page):
    text = re.sub(r"<script>.*?</script>", "", page.read_text(), flags=re.S)
    links = re.findall(r'(?:href|src)="(?!data:)([^"]+)"', text)
    assert len(links) > 40
    assert [link for link in links if not (link.startswith("#") and f'id="{link[1:]}"' in text)] == []
    assert not re.search(r"\\(frac|text|sum)", prose(page))
    assert re.findall(r"<h2[^>]*>(\d)", text) == list("123456")
    assert "not possible with this data)" not in text[: text.index('id="extraction"')].partition("Chaos paper")[0]


def test_users_text_stays_text_and_simulation_is_labelled(page):
    text = page.read_text()
    assert "&lt;i&gt;Title" in text
    assert "&lt;b&gt;$SIM" in text.replace("&lt;B&gt;", "&lt;b&gt;")
    assert "<b>" not in text.lower().replace("(?<b>", "")  # a pattern in Bokeh's script names a group b
    assert all("(Simulated study.)" in caption for caption in re.findall(r"<figcaption.*?</figcaption>", text, re.S))
    assert pd.read_csv(page.parent / "tables/closest-encounters.csv")["callsign_a"].str.startswith("'=").all()


@pytest.mark.parametrize(
    ("reports", "reason"),
    [
        (head_on(), "too short"),
        (flight("aaaaaa", 90, speed_kt=300, times_s=range(0, 12_000, 10)), "zero throughout"),
    ],
)
def test_an_impossible_analysis_is_explained_and_the_report_goes_on(tmp_path, reports, reason):
    text = prose(report_on(reports, tmp_path))
    claims = pd.read_csv(tmp_path / "report/tables/claims.csv").set_index("claim")
    assert claims.loc["The LSTM beats SVR and ridge", "verdict"] == "not testable here"
    assert reason in claims.loc["The LSTM beats SVR and ridge", "this_data"]
    assert "Not possible with this data" in text
    assert reason in text
    assert not re.search(r"\b(nan|inf)\b", text)


def test_a_failed_notebook_is_named_and_kept_and_the_last_report_stays(page, tmp_path, monkeypatch):
    broken = nbformat.read(bundled.notebooks()[0], 4)
    broken.cells = [*broken.cells[:2], nbformat.v4.new_code_cell("1 / 0")]
    nbformat.write(broken, tmp_path / "01-broken.ipynb")
    monkeypatch.setattr(bundled, "notebooks", lambda folder: [tmp_path / "01-broken.ipynb"])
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
    listed, *others = (
        {
            node.id
            for node in ast.walk(ast.parse(cell.source))
            if isinstance(getattr(node, "ctx", 0), ast.Store) and hasattr(node, "id")
        }
        for cell in cells
    )
    used = set(re.findall(r"(?<!data\.)settings\.(\w+)", "".join(cell.source for cell in cells))) - {"for_models"}
    assert used <= listed <= KNOWN
    assert not KNOWN & set().union(*others)


@needs_chromium
@pytest.mark.parametrize("width_px", [390, 1024])
def test_the_full_page_fits_the_screen(page, tmp_path, width_px):
    with reading(page, tmp_path, width_px) as tab:
        assert tab.evaluate(OUT_OF_SIGHT) == []
        assert tab.locator("#table-claims .verdict").count() == len(pd.read_csv(page.parent / "tables/claims.csv"))
        assert not re.search(r"\$\$|\\[a-z]{3,}", tab.inner_text("main"))


def test_every_claim_is_judged_and_every_exhibit_is_a_file(page):
    claims = pd.read_csv(page.parent / "tables/claims.csv")
    assert len(claims) == 11
    assert set(claims["verdict"]) <= {"supported", "inconclusive", "not supported"}
    assert claims["sensitivity"].notna().all()
    for row in claims.itertuples():
        assert f"{row.claim.split()[-1]}”: {row.verdict}" in page.read_text().split(f'id="{row.evidence[1:]}"')[1][:500]
    assert page.read_text().count("<img") == len(list(page.parent.glob("figures/*.svg")))


def test_an_export_has_no_positions_and_verifies_until_a_number_is_changed(page, command, tmp_path):
    (page.parent / "tables/private.csv").write_text("mine\n1\n")
    (page.parent / "notebooks/Untitled.ipynb").write_text("not even a notebook")
    assert command("export", page.parent, "--markdown", tmp_path / "copy", "--pdf", tmp_path / "report.pdf")[0] == 0
    (page.parent / "notebooks/Untitled.ipynb").unlink()
    assert not (tmp_path / "copy/tables/private.csv").exists()
    (page.parent / "tables/private.csv").rename(tmp_path / "copy/tables/private.csv")
    text = (tmp_path / "copy/README.md").read_text()
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert all((tmp_path / "copy" / link).is_file() for link in re.findall(r"\]\((?!#)([^)]+)\)", text))
    assert "<b>" not in text.lower()
    assert not any("latitude_deg" in path.read_text() for path in tmp_path.glob("copy/tables/*"))

    rates = pd.read_csv(tmp_path / "copy/tables/rates.csv")
    rates.loc[1, "per_100_flight_hours"] *= 1.01
    rates.loc[2, "per_100_flight_hours"] *= 1.0001
    rates.to_csv(tmp_path / "copy/tables/rates.csv", index=False)
    status, shown, error = command("verify", tmp_path / "copy")
    assert (status, "Error: 1 of" in error) == (1, True), shown
    assert re.search(r"rates.csv +2 +per_100_flight_hours", shown)


def test_verify_refuses_other_inputs(page, command, tmp_path):
    head_on().to_parquet(tmp_path / "traffic.parquet", index=False)
    status, _, error = command("verify", page.parent, "-p", f"inputs={tmp_path / 'traffic.parquet'}")
    assert (status, "traffic.parquet is changed" in error) == (1, True)


def test_own_notebooks_give_a_report_for_each_case_and_a_comparison(command, tmp_path):
    assert command("init", tmp_path)[0] == 0
    assert command("init", tmp_path)[0] == 1
    for path in tmp_path.glob("notebooks/0[1-5]*"):
        path.unlink()
    pd.concat([flight("4b1a01", 90), flight("4b1a02", 270, altitude=35_975, offset_m=7400)]).to_csv(
        tmp_path / "traffic.csv", index=False
    )
    options = "-p", f"inputs={tmp_path / 'traffic.csv'}", "-p", "rules=icao,terminal", "--out", tmp_path / "out"
    options += "-p", "simulated=true"
    assert command("report", tmp_path / "study.toml", *options)[0] == 0
    rates = pd.read_csv(tmp_path / "out/tables/rates.csv").query("kind == 'Passings'")
    links = re.findall(r'href="([^"]+index.html)"', (tmp_path / "out/index.html").read_text())
    assert rates[["case", "events"]].to_numpy().tolist() == [["rules icao", 1], ["rules terminal", 0]]
    assert [(tmp_path / "out" / link).is_file() for link in links] == [True, True]
    ratios = pd.read_csv(tmp_path / "out/tables/rate-ratios.csv").query("kind == 'Passings'")
    assert ratios[["before", "ratio", "study_data"]].to_numpy().tolist() == [["rules icao", 0, "simulated"]]


def test_a_notebook_takes_any_setting_from_bare_papermill(tmp_path):
    head_on().to_csv(tmp_path / "traffic.csv", index=False)
    parameters = {"inputs": str(tmp_path / "traffic.csv"), "period_s": 300, "out": str(tmp_path)}
    papermill.execute_notebook(bundled.notebooks()[0], tmp_path / "run.ipynb", parameters, progress_bar=False)
    assert len(pd.read_csv(tmp_path / "tables/series.csv")) == 3
    with pytest.raises(papermill.PapermillExecutionError, match="did you mean period_s"):
        papermill.execute_notebook(bundled.notebooks()[1], None, {"perod_s": 300}, progress_bar=False)
