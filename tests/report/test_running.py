"""Running a user's own notebooks: what is refused, what is kept, and kernels that misbehave."""

import json

OPENING = "import sectorcast as sc\nsettings, data = sc.open_study()"


def test_a_dead_kernel_is_explained_and_finished_chapters_are_kept_while_nothing_changes(
    write, report, tmp_path, monkeypatch
):
    other = tmp_path / "jupyter/kernels/python3"
    other.mkdir(parents=True)
    (other / "kernel.json").write_text(json.dumps({"argv": ["false"], "display_name": "Other", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    (tmp_path / "mine.py").write_text("WORD = 'old'")
    write("01-plain", OPENING, "sc.show.text('plain')")
    importing = f"import sys; sys.path.append({str(tmp_path)!r}); import mine"
    write("02-importing", OPENING, importing, "sc.show.text(mine.WORD)")
    write("09-findings", "import os; os._exit(1)")
    status, _, error = report()
    assert (status, "09-findings.ipynb failed because its kernel stopped" in error) == (1, True), error

    (tmp_path / "mine.py").write_text("WORD = 'edited'")
    write("09-findings", "1")
    status, _, error = report()
    assert (status, "01-plain is unchanged" in error, "Running 02-importing" in error) == (0, True, True), error
    assert "<p>edited</p>" in (tmp_path / "$out {1}/index.html").read_text()
    assert not list(tmp_path.glob("*/.sectorcast-*"))


def test_a_chapter_is_not_kept_for_other_settings_and_cannot_have_its_own(write, report):
    write("01-chapter", OPENING, typed="max_lag = 5")
    write("09-findings", "1 / 0")
    assert "ZeroDivisionError" in report("-p", "max_lag=5")[2]
    assert "sets its own max_lag" in report()[2]


def test_mistakes_are_found_before_any_work(write, report, tmp_path):
    write("01-chapter", "1")
    assert "no module nowhere" in report("-p", "models=nowhere:Mine")[2]
    write("01-chapter", "run = Run(globals())")
    assert "sectorcast init" in report()[2]
    assert not (tmp_path / "$out {1}").exists()


def test_a_kernel_is_like_any_other(write, report, tmp_path):
    """Though its libraries were loaded before it started."""
    drawing = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    chance = "import numpy as np, pandas as pd\nprint(np.random.random(), pd.get_option('display.max_columns'))"
    for name in ("01-first", "02-second"):
        write(name, chance, drawing, OPENING, "import subprocess\nassert subprocess.run('false').returncode == 1")
    assert report()[0] == 0
    cells = [json.loads(path.read_bytes())["cells"] for path in tmp_path.glob("*/notebooks/*.ipynb")]
    (first, columns), (second, _) = (own[2]["outputs"][0]["text"][0].split() for own in cells)
    assert (first != second, columns) == (True, "20")
    assert "image/png" in cells[0][3]["outputs"][0]["data"]
