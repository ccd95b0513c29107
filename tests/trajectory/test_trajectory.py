"""The models that read the aircraft: what they gain."""

import numpy as np
import pandas as pd
import pytest
from flights import flight

import sectorcast as sc
from sectorcast.base.measures import COUNTS
from sectorcast.forecast.aircraft.entries import entries
from sectorcast.forecast.aircraft.forecaster import daily_views
from sectorcast.forecast.backtest import backtest
from sectorcast.forecast.horizons import split_for
from sectorcast.forecast.task import Task


def scored(data, target, horizon, models, **settings):
    split = split_for(data, "5:2", horizon)
    return sc.backtest(data, target, models, horizon=horizon, split=split, replays=0, **settings)


def test_the_aircraft_at_least_halve_the_error_of_the_series(extraction):
    scores = backtest(extraction, Task(target="passings", replays=1), names=["trajectory", "glm", "ar"]).scores
    ours, *theirs = scores[["mae", "rmse", "crps"]].to_numpy()
    assert (ours < np.min(theirs, axis=0) / 2).all()
    assert scores["coverage_90"][0] >= 0.88


@pytest.mark.parametrize(
    ("target", "horizon", "total", "share"),
    [("passings", 5, False, 0.85), ("volume", 15, False, 0.7), ("passings", 30, True, 0.7), ("volume", 30, True, 0.5)],
)
def test_looking_upstream_beats_dead_reckoning_and_the_series(in_sector, target, horizon, total, share):
    scores = scored(in_sector, target, horizon, ["trajectory", "dead-reckoning", "glm", "ar"], total=total).scores
    ours, straight, *series = scores["crps"]
    assert ours < min(0.9 * straight, share * min(series))


@pytest.mark.parametrize("target", ["volume", *(name for name in COUNTS if name != "losses")])
def test_each_count_gets_a_distribution_of_the_right_size(in_sector, target):
    for horizon in (3, 45):
        table = scored(in_sector, target, horizon, "trajectory").forecasts
        expected = table["actual"] if horizon == 3 else in_sector.series[target]["2024-01-01 07:00Z":]
        assert ((table["q05"] <= table["median"]) & (table["median"] <= table["q95"])).all()
        assert 0.5 < table["mean"].mean() / expected.mean() < 2


def test_aircraft_enter_when_and_as_high_as_was_said(in_sector):
    result = scored(in_sector, "volume", 1, "trajectory")
    forecaster, now = result.models["trajectory"].forecaster, result.split.test_times[0]
    (view,) = daily_views(forecaster.sky, np.array([int(now.timestamp())]))
    said = entries(forecaster, view).query("probability >= 0.8").set_index("aircraft")
    tracks = in_sector.tracks(now)
    inside = tracks[in_sector.sector.contains(*tracks[["latitude", "longitude", "altitude"]].to_numpy().T)]
    entered = inside.groupby("icao24").first().reindex(said.index)
    came = entered["timestamp"].notna()
    assert (len(said) > 30, came.mean()) == (True, pytest.approx(said["probability"].mean(), abs=0.15))
    said, entered = said[came], entered[came]
    assert entered["timestamp"].between(said["earliest"], said["latest"]).mean() > 0.75
    assert ((entered["altitude"] - said["altitude_ft"]).abs() < 500).mean() > 0.6
    doubt, is_soon = said["latest"] - said["earliest"], said["entry"] < now + pd.Timedelta(minutes=15)
    assert doubt[~is_soon].median() > 2 * doubt[is_soon].median()


def test_one_fit_serves_an_outlook_that_is_smooth_and_adds_up(in_sector):
    ahead = sc.outlook(in_sector, "volume", horizon=90, replays=0)
    mean, totals = ahead.forecasts["mean"], ahead.totals.set_index("periods")
    assert mean.diff()[30:].abs().max() < 0.08 * mean.mean()
    assert totals["mean"].to_dict() == pytest.approx({span: mean[:span].sum() for span in (15, 30, 60, 90)})
    assert (totals["q95"] - totals["q05"]).is_monotonic_increasing
    assert f"Next 30 minutes: {totals['mean'][30]:,.0f} aircraft-minutes, between" in repr(ahead)


def test_named_pairs_are_scored_against_those_that_counted(in_sector):
    result = scored(in_sector, "passings", 1, ["trajectory", "dead-reckoning"])
    scores = result.pair_scores().set_index(["model", "state"])
    for model in ("trajectory", "dead-reckoning"):
        assert scores.loc[model, "happened"].sum() == result.split.test_actual.sum()
        assert scores.loc[model, "named"].sum() == (result.pairs(model)["probability"] >= 0.5).sum()
    assert 0.1 < scores.loc[("trajectory", "under way"), "happened"] / result.split.test_actual.sum() < 0.6
    assert (scores[["precision", "recall"]] > 0.8).all(axis=None)


def test_forecast_names_the_pair_about_to_pass(reports, extracted, command, tmp_path):
    end_s = pd.Timestamp("2024-01-01 11:00Z").timestamp() - pd.Timestamp("2024-06-01 12:00Z").timestamp()
    shared = {"at": (-40.0, 30.5), "at_s": end_s + 90, "times_s": end_s + np.arange(-295, 0, 10)}
    pair = flight("aaaaaa", 90, altitude=37_100, **shared), flight("bbbbbb", 270, altitude=38_100, **shared)
    folder = extracted(reports, *pair).folder
    options = "--target", "passings", "--horizon", 2, "-p", "replays=1", "--out", tmp_path / "out"
    status, shown, _ = command("forecast", folder, *options)
    outlook, pairs = (pd.read_csv(tmp_path / "out" / name) for name in ("outlook.csv", "pairs.csv"))
    (named,) = pairs.query("aircraft_a == 'aaaaaa' and aircraft_b == 'bbbbbb' and probability > 0.8").itertuples()
    assert (status, "TSTAAA" in shown) == (0, True)
    assert outlook["time"].tolist() == ["2024-01-01T11:00:00Z", "2024-01-01T11:01:00Z"]
    assert (named.time, named.closest) == ("2024-01-01T11:01:00Z", "2024-01-01T11:01:30Z")
    assert (named.longitude_deg, named.latitude_deg) == pytest.approx((-40, 30.5), abs=0.01)


def test_a_bare_series_is_told_that_tracks_are_needed(extraction, command):
    status, _, error = command("backtest", extraction.folder / "series.csv", "--models", "trajectory")
    assert (status, "needs the tracks" in error) == (1, True)


def test_taking_the_moments_in_pieces_changes_no_forecast(in_sector, monkeypatch):
    whole = scored(in_sector, "conflicts", 3, "trajectory")
    monkeypatch.setattr("sectorcast.forecast.aircraft.geometry.POINTS_AT_ONCE", 3_000)
    monkeypatch.setattr("sectorcast.forecast.distribution.CELLS_AT_ONCE", 50)
    in_pieces = scored(in_sector, "conflicts", 3, "trajectory")
    pd.testing.assert_frame_equal(in_pieces.forecasts, whole.forecasts)
    pd.testing.assert_frame_equal(in_pieces.pairs(), whole.pairs())
