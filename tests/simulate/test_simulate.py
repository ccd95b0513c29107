import numpy as np
import pandas as pd
import pytest

from sectorcast.extract.pipeline import measure
from sectorcast.simulate import controller, run
from sectorcast.simulate.flights import entry_times_s
from sectorcast.simulate.scenarios import ENROUTE, SCENARIOS
from sectorcast.study.study import load_study


def totals(name, folder):
    run.simulate(name, 0.6, seed=2).write(folder)
    inputs, settings = load_study(folder / run.STUDY).sources()
    return measure(inputs, **settings.model_dump()).series.sum()


def test_the_seed_decides_the_traffic():
    first, again, other = (run.simulate("enroute", 0.1, seed).reports for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first, again)
    assert len(first) != len(other)


@pytest.mark.parametrize("name", SCENARIOS)
def test_losses_come_only_from_late_actions(name, tmp_path, monkeypatch):
    monkeypatch.setattr(controller, "LATE_SHARE", 0)
    timely = totals(name, tmp_path)
    monkeypatch.setattr(controller, "LATE_SHARE", 1)
    assert timely["losses"] == 0 < timely["conflicts"]
    assert totals(name, tmp_path)["losses"] > 5


def test_demand_follows_the_hour_and_the_weekday():
    hour = entry_times_s(ENROUTE, 24 * 7 * 30, np.random.default_rng(0))[100:] // 3600
    by_hour, by_day = np.bincount(hour.astype(int) % 24), np.bincount(hour.astype(int) // 24 % 7)
    assert by_hour[9] > 5 * by_hour[2]
    assert (by_day.argmax(), by_day.argmin()) == (4, 5)


def test_command_writes_ordinary_files_labelled_simulated(command, tmp_path):
    assert command("simulate", "approach", "--days", 0.5, "--seed", 3, "--out", tmp_path)[0] == 0
    reports, actions = pd.read_parquet(tmp_path / run.TRAFFIC), pd.read_csv(tmp_path / run.ACTIONS)
    series = pd.read_csv(tmp_path / run.ACTION_SERIES)
    assert (reports["altitude"] % 25 == 0).all()
    assert reports.groupby("icao24")["timestamp"].diff().max() > pd.Timedelta(minutes=1)
    assert actions["conflict_amount"].tolist() == actions["others"].str.split().str.len().tolist()
    assert (len(series), series["conflict_amount"].sum()) == (24, actions["conflict_amount"].sum())
    assert load_study(tmp_path / run.STUDY).is_simulated


def test_the_bundled_approach_has_the_papers_length():
    study = load_study("simulated-approach")
    assert len(run.simulate("approach", study.days, study.seed).action_series) == 256


def test_the_reports_do_not_depend_on_how_many_flights_are_observed_at_once(monkeypatch, tmp_path):
    simulation = run.simulate("approach", 0.3, seed=3)
    whole = simulation.reports
    monkeypatch.setattr("sectorcast.simulate.surveillance.FLIGHTS_AT_ONCE", 3)
    assert simulation.write(tmp_path) - len(simulation.upstream) == len(whole) > 1000
    assert whole["timestamp"].is_monotonic_increasing
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / run.TRAFFIC), whole, check_exact=True)
