import json

import numpy as np
import pandas as pd
import pytest

from sectorcast.chaos.systems import SYSTEMS


@pytest.fixture
def series_file(tmp_path):
    columns = {
        "time": pd.date_range("2024-01-01", periods=256, freq="30min", tz="UTC"),
        "henon": SYSTEMS["Henon"].sample(256, seed=0),
        "counts": np.random.default_rng(0).poisson(3, 256),
        "[bold]zero": 0,
        "remark": "text",
    }
    pd.DataFrame(columns).to_csv(tmp_path / "series.csv", index=False)
    return tmp_path / "series.csv"


def test_every_numeric_column_gets_an_answer(command, series_file):
    status, out, _ = command("chaos", series_file, "--cycle", 48, "--json")
    henon, counts, zero = (results := json.loads(out)).values()
    assert status == 0
    assert list(results) == ["henon", "counts", "[bold]zero"]
    assert (henon["verdict"], henon["delay"]) == ("chaotic", 1)
    assert henon["lyapunov"] == pytest.approx(0.419, rel=0.15)
    assert (counts["verdict"], counts["paper_verdict"]) == ("no evidence", "chaotic")
    assert (zero["lyapunov"], zero["verdict"]) == (None, "no evidence")
    assert "Every observed value is 0" in zero["reason"]


def test_the_table_shows_chosen_columns_under_their_own_names(command, series_file):
    status, out, err = command("chaos", series_file, "--column", "[bold]zero", "--column", "henon")
    assert status == 0
    assert "[bold]zero" in out and "chaotic" in out and "counts" not in out
    assert "[bold]zero: Every observed value is 0" in out + err


def test_an_unknown_column_is_an_error_that_lists_the_others(command, series_file):
    status, _, err = command("chaos", series_file, "--column", "remark")
    assert status == 1
    assert "no numeric column 'remark'. Choose from henon, counts" in err
