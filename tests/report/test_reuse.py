"""A rerun runs the chapters that a change affects, and no others."""

import copy
import json
import os
import pickle
import re
import shutil

import pandas as pd
import pytest

import sectorcast as sc
from sectorcast.report import watching
from sectorcast.report.reuse import KEPT
from sectorcast.report.watched_study import watched
from sectorcast.study.study import Study, load_study

OPENING = "import sectorcast as sc\nsettings, data = sc.open_study()"
FINDINGS = OPENING, "from sectorcast.report import findings\nsc.show.text(' '.join(sorted(findings.gather().others)))"
OUT = "$out {1}"


@pytest.fixture
def ran(report, tmp_path, monkeypatch):
    """Make a report from the folder of its files, and return the chapters that were run."""
    monkeypatch.chdir(tmp_path)

    def run(*options):
        status, _, error = report(*options)
        assert status == 0, error
        return sorted(re.findall(r"Running \d+-([\w-]+)", error))

    return run


def contents(report):
    """Every file, but for the times and cell ids in the notebooks and the hashes of those."""
    files = {str(path.relative_to(report)): path.read_bytes() for path in report.glob("[!.]*/*.*")}
    for name in [name for name in files if name.endswith(".ipynb")]:
        files[name] = [(cell["source"], cell.get("outputs")) for cell in json.loads(files[name])["cells"]]
    made = json.loads((report / "provenance.json").read_bytes())
    return files, made | {"files_sha256": list(made["files_sha256"])}, (report / "index.html").read_bytes()


def test_a_setting_reruns_its_readers_and_the_result_is_a_first_runs(write, ran, command, tmp_path):
    write("01-lags", OPENING, "sc.show.finding(f'lag {settings.max_lag}')", "sc.show.keep(data.series, 'series')")
    write("02-models", OPENING, "sc.show.finding(f\"epochs {settings.for_models['lstm_epochs']}\")")
    write("03-given", OPENING, "sc.show.finding(f'given {len(overrides)}')")
    write("09-findings", *FINDINGS)
    assert ran() == ["findings", "given", "lags", "models"]
    first = contents(tmp_path / OUT)
    assert (ran(), contents(tmp_path / OUT)) == ([], first)

    with (tmp_path / "study.toml").open("a") as study:
        study.write("\nlstm_epochs = 7")
    assert ran() == ["findings", "models"]
    assert ran("-p", "max_lag=3") == ["findings", "given", "lags"]
    assert "epochs 7 given 1 lag 3" in (tmp_path / OUT / "index.html").read_text()
    assert command("report", tmp_path / "study.toml", "-p", "max_lag=3", "--out", tmp_path / "afresh")[0] == 0
    assert contents(tmp_path / OUT) == contents(tmp_path / "afresh")


def test_whatever_else_a_chapter_reads_reruns_it(write, ran, tmp_path, monkeypatch):
    def prepare(word):
        (tmp_path / "note.txt").write_text(word)
        os.utime(tmp_path / "note.txt", (1, 1))
        pd.DataFrame({"word": [word]}).to_parquet(tmp_path / "words.parquet")
        (tmp_path / "pile" / word).touch()
        (tmp_path / "helper.py").write_text(f"WORD = {word!r}" + " " * ord(word[0]))
        monkeypatch.setenv("WORD", word)

    readers = {
        "opened": "open('note' + '.txt').read()",
        "compiled": "__import__('pyarrow.parquet').parquet.read_table('words.parquet')['word'][0]",
        "listed": "min(os.listdir('pi' + 'le'))",
        "absent": "'new' if os.path.exists('later.txt') else 'old'",
        "imported": "__import__('helper').WORD",
        "variable": "os.getenv('WORD')",
        "program": "os.popen('cat note.tx?').read()",
    }
    (tmp_path / "pile").mkdir()
    prepare("old")
    for name, reading in readers.items():
        write(f"01-{name}", "import os", OPENING, f"sc.show.text(f'read {{{reading}}}')")
    write("02-plain", OPENING, "import tempfile\ntempfile.TemporaryFile().close()\nopen('mine.txt', 'w').close()")
    ran()
    assert ran() == ["program"]
    prepare("new")
    (tmp_path / "later.txt").touch()
    assert ran() == sorted(readers)
    assert (tmp_path / OUT / "index.html").read_text().count("<p>read new</p>") == len(readers)


def test_a_notebook_the_data_and_a_library_each_rerun_what_they_touch(write, ran, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "libraries")
    for name in ("01-first", "02-second"):
        write(name, OPENING, "sc.show.finding(f'{len(data.events)} events')")
    write("09-findings", *FINDINGS)
    everything = ran()
    write("02-second", OPENING, "sc.show.finding('edited')")
    assert ran() == ["findings", "second"]
    sc.example_traffic().iloc[:-1].to_csv(tmp_path / "traffic.csv", index=False)
    assert ran() == everything
    (tmp_path / "libraries/new-1.0.dist-info").mkdir(parents=True)
    assert ran() == everything


def test_a_users_model_and_a_file_that_changes_under_a_chapter(write, ran, tmp_path):
    (tmp_path / "mine.py").write_text("import sectorcast as sc\nclass Mine(sc.Model): fit = predict = word = 'old'")
    loading = "from sectorcast.forecast.choosing import by_name\nsc.show.text(by_name(settings.models)['Mine'].word)"
    write("01-models", OPENING, loading)
    write("02-counting", "with open('count.txt', 'a') as file: file.write('1')")
    write("03-plain", OPENING)
    ran("-p", "models=mine:Mine")
    (tmp_path / "mine.py").write_text((tmp_path / "mine.py").read_text().replace("old", "new"))
    assert ran("-p", "models=mine:Mine") == ["counting", "models"]
    assert "<p>new</p>" in (tmp_path / OUT / "index.html").read_text()


def test_what_is_kept_is_bounded_checked_private_and_can_be_moved(write, ran, report, command, tmp_path):
    for name in ("first", "second"):
        write(f"01-{name}", OPENING, f"sc.show.keep(data.series, '{name}')")
    ran()
    good, kept = contents(tmp_path / OUT), tmp_path / OUT / KEPT
    write("01-second", "1 / 0")
    assert (report()[0], contents(tmp_path / OUT)) == (1, good)

    (tmp_path / "01-second.ipynb").unlink()
    assert (ran(), [path.name for path in kept.glob("[!.]*")]) == ([], ["01-first"])
    (kept / "01-first/tables/first.csv").write_text("damaged")
    assert ran() == ["first"]

    shutil.copytree(tmp_path / OUT, tmp_path / "copy", copy_function=shutil.copyfile)
    shutil.rmtree(tmp_path / OUT)
    status, _, error = command("report", tmp_path / "study.toml", "--out", tmp_path / "copy")
    assert (status, "Running" in error) == (0, False)
    status, _, error = command("verify", tmp_path / "copy")
    assert (status, "Running 01-first" in error) == (0, True)
    assert command("export", tmp_path / "copy", "--markdown", tmp_path / "export")[0] == 0
    assert not (tmp_path / "export" / KEPT).exists()
    assert KEPT not in (tmp_path / "copy/provenance.json").read_text()


@pytest.mark.parametrize(
    ("read", "names"),
    [
        (lambda study: study.seed, ["seed"]),
        (lambda study: study.is_simulated, ["is_simulated"]),
        *(
            (whole, Study.model_fields)
            for whole in (dict, vars, repr, copy.copy, pickle.dumps, Study.model_dump, Study.model_dump_json)
        ),
    ],
)
def test_every_way_of_reading_a_setting_is_noted(read, names, monkeypatch):
    monkeypatch.setattr(watching, "_used", used := watching.Used())
    read(watched(load_study("swiss-day"), already_read=[]))
    assert set(used.settings) == set(names)
