"""A study and an extraction as each release wrote them, on simulated traffic, still open and run."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from counts import SMALL_LSTM

import sectorcast as sc
from sectorcast.report.build import build_report


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("release", sorted(Path(__file__).parents[1].glob("released/*")), ids=lambda path: path.name)
def test_it_opens_and_runs_unchanged(release, command, tmp_path):
    folder = Path(shutil.copytree(release, tmp_path / "release"))
    before, data = contents(folder), sc.load(folder / "extraction")
    assert (data.settings.rules, len(data.tracks()) > 0) == ("china", True)
    assert sc.backtest(data, "passings", ["glm", "trajectory"], replays=0).scores["rmse"].notna().sum() == 2
    assert sc.worst_encounters(data)["rank"].iloc[0] == 1 and sc.collision_risk(data).table["flight_hours"][0] > 0
    assert command("export", data.folder, "--kml", tmp_path / "events.kml")[0] == 0
    assert command("backtest", data.folder, "--target", "passings", "--models", "zero,glm")[0] == 0
    assert command("forecast", data.folder, "--target", "passings", "-p", "replays=0")[0] == 0

    page = build_report(str(folder / "study.toml"), SMALL_LSTM | {"resamples": 20}, True, tmp_path / "report")
    flown = ["volume", "flight_hours", "paper_conflicts", "losses", "passings"]  # what no projection enters
    pd.testing.assert_frame_equal(sc.load(page.parent / "extraction").series[flown], data.series[flown])
    assert len(pd.read_csv(page.parent / "tables/claims.csv")) == 11
    assert contents(folder) == before
