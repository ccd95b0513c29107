"""`verify` names whatever has been done to a report, and its record travels with it."""

import json
import shutil

import nbformat
import pandas as pd
import pytest
from PIL import Image, ImageOps

import sectorcast as sc
from sectorcast.report.build import build_report
from sectorcast.report.export import export_markdown
from sectorcast.report.paths import made_absolute, made_relative
from sectorcast.report.provenance import read_provenance, record, write_provenance
from sectorcast.report.verify import compare_reports
from sectorcast.study.study import load_study

CHAPTER = """import sectorcast as sc
settings, data = sc.open_study()
sc.show.text("Losses: **1**, at 133.333 per 100 hours.")
sc.show.table(sc.rates(data), "rates", "Rates.")
sc.show.figure(sc.plot.rates(sc.rates(data, by="level")), "rates", "Rates.")"""


def write_chapter(path, source):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(one) for one in ('study = ""', source)])
    notebook.cells[0].metadata.tags = ["parameters"]
    nbformat.write(notebook, path)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A user's folder, with their data, notebook and model, a report and its export."""
    folder = tmp_path_factory.mktemp("project [1]")
    sc.example_traffic().to_csv(folder / "traffic.csv", index=False)
    (folder / "mine.py").write_text("from sklearn import tree\nstump = tree.ExtraTreeRegressor()")
    (folder / "study.toml").write_text('inputs = "traffic.csv"\nnotebooks = "."\nmodels = "mine:stump"')
    write_chapter(folder / "01-rates.ipynb", CHAPTER)
    build_report(str(folder / "study.toml"), {}, False, folder / "out/report")
    export_markdown(folder / "out/report", folder / "export")
    return folder


@pytest.fixture
def project(original, tmp_path):
    return shutil.copytree(original, tmp_path / "moved")


@pytest.fixture
def named(original, project):
    """What is found in the copy, with the original as its rerun."""

    def compare(name="out/report", **software):
        now = record(load_study(project / "study.toml"), False, []) | software
        found = compare_reports(project / name, original / name, now, 0.001)
        return [" ".join(filter(None, row)) for row in found.differences.itertuples(index=False)]

    return compare


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def cover_tracks(report):
    (report / ".sectorcast").unlink()
    write_provenance(read_provenance(report), report)


def test_the_record_has_no_absolute_path_and_verifies_in_another_place(original, project, command):
    for name in ("out/report", "export"):
        text = (project / name / "provenance.json").read_text()
        assert '"/' not in text and original.name not in text
    assert made_absolute(read_provenance(project / "export")["settings"], project / "export")["models"] == [
        f"{project}/mine.py:stump"
    ]
    status, shown, error = command("verify", project / "out/report")
    assert (status, "another version" in shown) == (0, False), shown + error


def test_format_1_verifies_with_what_it_has(project, command):
    report = project / "out/report"
    made = {name: value for name, value in read_provenance(report).items() if not name.startswith(("files", "noteb"))}
    old = made | {"format_version": 1, "settings": made_absolute(made["settings"], report)}
    (report / "provenance.json").write_text(json.dumps(old))
    (report / ".sectorcast").unlink()
    status, shown, error = command("verify", report)
    assert (status, "text and figures were compared with nothing" in shown) == (0, True), shown + error


@pytest.mark.parametrize("is_covered", [False, True])
def test_every_change_is_named_even_if_the_hashes_are_made_to_fit(project, named, is_covered):
    report = project / "out/report"
    assert named() == []
    pd.read_csv(report / "tables/rates.csv").drop(columns="high").to_csv(report / "tables/rates.csv", index=False)
    edit(report / "index.html", "<strong>1</strong>", "<strong>0</strong>")
    edit(report / "notebooks/01-rates.ipynb", "133.333", "13.333")
    edit(report / "figures/rates.svg", "#0173b2", "#ffffff")
    (report / "extraction/events.csv").write_text("")
    if is_covered:
        cover_tracks(report)
    assert named()[:4] == [
        "extraction/events.csv is empty",
        "figures/rates.svg is drawn differently",
        "index.html text Losses: 0 , at 133.333 per 100 hours. Losses: 1 , at 133.333 per 100 hours.",
        named()[3],
    ]
    assert named()[3].startswith("notebooks/01-rates.ipynb text") and "13.333" in named()[3]
    assert named()[-1] == "tables/rates.csv high is missing is there"


@pytest.mark.parametrize("name", ["index.html", "figures/rates.svg", "notebooks/01-rates.ipynb", "tables/rates.csv"])
def test_a_lost_or_broken_file_is_named(project, named, name):
    path = project / "out/report" / name
    for content in (b"\xff\x00", b"\n", b"[]", b"kind,events\n"):
        path.write_bytes(content)
        assert {line.split()[0] for line in named()} == {name}
    path.unlink()
    cover_tracks(project / "out/report")
    assert named() == [f"{name} is missing"]


def test_an_exports_words_and_pictures_are_checked(project, named):
    assert named("export") == []
    picture = project / "export/figures/rates.png"
    ImageOps.mirror(Image.open(picture)).save(picture)
    edit(project / "export/README.md", "133.333", "133.334")  # within the tolerance
    assert named("export")[0] == "README.md has been changed since it was written"
    cover_tracks(project / "export")
    assert named("export") == ["figures/rates.png is drawn differently"]


def test_another_version_may_add_columns_and_reword_but_edits_still_show(project, named):
    report = project / "out/report"
    pd.read_csv(report / "tables/rates.csv").drop(columns="high").to_csv(report / "tables/rates.csv", index=False)
    edit(report / "index.html", "Losses:", "Apparent losses:")
    assert [line.split()[0] for line in named(code_sha256="later")] == ["index.html", "tables/rates.csv"]
    cover_tracks(report)
    assert named(code_sha256="later") == []


def test_a_users_notebook_and_model_are_covered(project, named):
    write_chapter(project / "01-rates.ipynb", CHAPTER)  # saved again, with other ids
    assert named() == []
    write_chapter(project / "01-rates.ipynb", CHAPTER + "\n1")
    edit(project / "mine.py", "Regressor()", "Regressor(max_depth=1)")
    assert [line.split()[0] for line in named()] == ["01-rates.ipynb", "mine.py"]


@pytest.mark.parametrize("text", ["[]", "{}", '{"format_version": 2}'])
def test_a_damaged_record_is_explained(tmp_path, command, text):
    (tmp_path / "provenance.json").write_text(text)
    status, _, error = command("verify", tmp_path)
    assert (status, "provenance.json" in error) == (1, True)


def test_paths_name_no_user_and_patterns_come_back(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "someone"))
    (home / "adsb").mkdir(parents=True)
    (home / "adsb/a.csv").touch()
    settings = {"inputs": [f"{home}/adsb/*.csv"], "models": ["glm"]}
    for report, path in ((tmp_path / "out", "~/adsb/*.csv"), (home / "out", "../adsb/*.csv")):
        assert made_relative(settings, report)["inputs"] == [path]
        assert made_absolute(made_relative(settings, report), report) == settings
    monkeypatch.chdir(home)
    assert made_absolute(made_relative(settings, home / "out"), tmp_path / "far/away") == settings
