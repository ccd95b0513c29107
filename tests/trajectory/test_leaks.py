"""What the models that read the aircraft may see. The series models are held to it in tests/forecast."""

import numpy as np
import pandas as pd
import pytest
from counts import SMALL_LSTM
from flights import flight

from sectorcast.forecast.aircraft import forecaster
from sectorcast.forecast.backtest import backtest, fit_and_forecast
from sectorcast.forecast.registry import MODELS, SERIES_MODELS
from sectorcast.forecast.split import split_series
from sectorcast.forecast.task import Task

SPLIT = pd.Timestamp("2024-01-01 09:30Z")
FORECAST = ["time", "model", "mean", "median", "q05", "q95", "p_any"]
FROM_AIRCRAFT = [name for name in MODELS if name not in SERIES_MODELS]
FROM_AIRCRAFT_ALONE = [name for name in FROM_AIRCRAFT if name != "lstm-aircraft"]


def forecasts(extraction, made_by, **task):
    task = Task(replays=1, **task)
    ahead = pd.Timedelta(minutes=task.horizon - 1)
    result = backtest(extraction, task, (SPLIT + ahead).isoformat(), FROM_AIRCRAFT_ALONE)
    assert not result.skipped
    return result.forecasts.loc[result.forecasts["time"] <= made_by + ahead, FORECAST].reset_index(drop=True)


def altered(later):
    return later.assign(altitude=35_000.0, longitude=later["longitude"] + 0.3, vertical_rate=900.0)


def removed(later):
    """One far-off aircraft stays, so that the periods still exist to be forecast."""
    times_s = pd.date_range(later["timestamp"].min().floor("min"), periods=90, freq="10s")
    return flight("aaaaaa", 0, times_s=range(0, 900, 10)).assign(timestamp=times_s)


@pytest.mark.parametrize(
    ("target", "change"), [("passings", removed), ("conflicts", altered), ("interventions", altered)]
)
@pytest.mark.parametrize("minutes_after_split", [0, 25])
def test_later_reports_change_no_forecast(reports, extraction, extracted, target, change, minutes_after_split):
    start = SPLIT + pd.Timedelta(minutes=minutes_after_split)
    later = reports["timestamp"] >= start
    changed = extracted(reports[~later], change(reports[later]))
    original = forecasts(extraction, start, target=target)
    assert len(original) == (minutes_after_split + 1) * len(FROM_AIRCRAFT_ALONE)
    assert not changed.series[start:].equals(extraction.series[start:])
    pd.testing.assert_frame_equal(forecasts(changed, start, target=target), original, check_exact=True)


def test_later_reports_from_upstream_change_no_total(with_upstream, in_sector, extracted):
    later, settings = with_upstream["timestamp"] >= SPLIT, in_sector.settings.model_dump()
    moved = with_upstream[later].assign(longitude=with_upstream["longitude"][later] + 0.3)
    task = {"target": "volume", "horizon": 30, "total": True}
    original, changed = (
        forecasts(data, SPLIT, **task) for data in (in_sector, extracted(with_upstream[~later], moved, **settings))
    )
    assert len(original) == len(FROM_AIRCRAFT_ALONE)
    pd.testing.assert_frame_equal(changed, original, check_exact=True)


def test_the_lstm_on_aircraft_reads_no_later_report_and_no_later_period(reports, extraction, extracted):
    """It also reads the series, whose last period is finished with a few seconds' hindsight, so that is kept."""
    start, task = SPLIT + pd.Timedelta(minutes=10), Task(target="passings", replays=0, **SMALL_LSTM)
    later = reports["timestamp"] >= start
    changed = extracted(reports[~later], altered(reports[later]))
    changed.series.loc[: start - pd.Timedelta(minutes=1)] = extraction.series
    first, second = (
        fit_and_forecast("lstm-aircraft", MODELS["lstm-aircraft"](task), split_series(data, task, SPLIT.isoformat()))
        for data in (extraction, changed)
    )
    pd.testing.assert_frame_equal(first[FORECAST][:11], second[FORECAST][:11], rtol=1e-5)
    assert not np.allclose(first["mean"][11:20], second["mean"][11:20], rtol=1e-2)


def test_forecasts_do_not_depend_on_where_days_are_cut(extraction, monkeypatch):
    result = backtest(extraction, Task(target="passings", replays=0, **SMALL_LSTM), names=FROM_AIRCRAFT)
    whole = {name: result.models[name].predict(result.split.test).mean for name in FROM_AIRCRAFT}
    monkeypatch.setattr(forecaster, "DAY_S", 1800)
    for name, model in result.models.items():
        np.testing.assert_allclose(model.predict(result.split.test).mean, whole[name], rtol=1e-5, err_msg=name)
