"""What no model may see, and the `backtest` command."""

import numpy as np
import pandas as pd
import pytest
from counts import SMALL_LSTM, traffic_series

import sectorcast as sc
from sectorcast.forecast.backtest import backtest
from sectorcast.forecast.model import TunedModel
from sectorcast.forecast.registry import SERIES_MODELS
from sectorcast.forecast.split import split_series
from sectorcast.forecast.task import Task
from sectorcast.io.output.spreadsheet import write_csv
from sectorcast.papers.lstm import comparison
from sectorcast.papers.lstm.protocol import run_experiment

FIRST_TEST_ROW = 200


def altered_from(series, row):
    changed = series.copy()
    changed.iloc[row:] = traffic_series(len(series), seed=9).iloc[row:] * 3
    return changed


@pytest.mark.parametrize("horizon", [1, 3])
def test_the_test_period_changes_no_fit_and_no_setting(horizon):
    task = Task(horizon=horizon, look_back=2, covariates=("volume",), **SMALL_LSTM)
    series = traffic_series()
    first = backtest(series, task)
    second = backtest(altered_from(series, FIRST_TEST_ROW - horizon + 1), task)
    assert set(first.models) == set(SERIES_MODELS)
    probe = split_series(series, task, "5:2").test
    for name, model in first.models.items():
        np.testing.assert_array_equal(model.predict(probe).cdf, second.models[name].predict(probe).cdf, name)
        if isinstance(model, TunedModel):
            pd.testing.assert_frame_equal(model.search, second.models[name].search, check_exact=True)


def test_no_forecast_depends_on_its_own_period_or_a_later_one():
    series, task, row = traffic_series(), Task(**SMALL_LSTM), 230
    first, second = (
        backtest(table, task).forecasts.query("time <= @series.index[@row]", local_dict={"series": series, "row": row})
        for table in (series, altered_from(series, row))
    )
    columns = ["model", "mean", "median", "q05", "q95"]
    assert len(first) == 31 * len(SERIES_MODELS)
    pd.testing.assert_frame_equal(first[columns], second[columns])


def test_the_same_seed_gives_the_same_tables():
    def tables(seed):
        task = Task(seed=seed, **SMALL_LSTM)
        experiment = run_experiment(
            {("conflicts", at): backtest(traffic_series(), task, at, ["zero", "lstm"]) for at in ("4:3", "5:2")}, 2
        )
        return [table(experiment).to_csv() for table in (comparison.grid_table, comparison.input_ranking)]

    first = tables(1)
    assert tables(1) == first
    assert all(one != other for one, other in zip(tables(2), first, strict=True))


def test_no_lag_is_taken_across_a_gap():
    series = traffic_series()
    series.iloc[[50, 51, 240]] = np.nan
    split = split_series(series, Task(look_back=2), "5:2")
    assert set(range(280)) - {*split.training.rows, *split.test.rows} == {0, 1, 50, 51, 52, 53, 240, 241, 242}
    assert backtest(series, Task(look_back=2, **SMALL_LSTM)).forecasts.notna().all(axis=None)


@pytest.fixture
def run_backtest(command, tmp_path):
    def run(series, *options):
        write_csv(series.reset_index(), tmp_path / "series.csv")
        return command("backtest", tmp_path / "series.csv", "--out", tmp_path / "out", *options)

    return run


def test_command_on_a_bare_series_with_a_split_time(run_backtest, tmp_path):
    series = traffic_series()
    status, *_ = run_backtest(series, "--models", "zero,Persistence", "--horizon", 2, "--split", "2024-06-06T00:00Z")
    forecasts, scores = (pd.read_csv(tmp_path / "out" / name) for name in ("forecasts.csv", "scores.csv"))
    persistence = forecasts[forecasts["model"] == "persistence"]
    assert status == 0
    assert list(forecasts)[:8] == ["time", "model", "horizon", "actual", "mean", "median", "q05", "q95"]
    assert persistence["time"].iloc[0] == "2024-06-06T00:00:00Z"
    assert persistence["median"].tolist() == series["conflicts"].iloc[238:-2].tolist()
    assert scores["mae"].tolist() == pytest.approx(
        [series["conflicts"].iloc[240:].mean(), series["conflicts"].diff(2).iloc[240:].abs().mean()]
    )


@pytest.mark.parametrize(
    ("series", "options", "cause"),
    [
        (traffic_series().assign(conflicts=0), [], "zero throughout"),
        (traffic_series(20), [], "too short"),
        (traffic_series(), ["--horizon", 500], "too short"),
        (traffic_series(), ["--target", "passings"], "no numeric column 'passings'"),
        (traffic_series(), ["--target", "velocity"], "not a count"),
        (traffic_series(), ["--models", "arima"], "no model 'arima'"),
        (traffic_series(), ["--split", "soon"], "neither a ratio"),
        (traffic_series(), ["--split", "2030-01-01"], "outside the series"),
        (traffic_series(period="1min"), ["--models", "time-of-day"], "needs 2 days"),
    ],
)
def test_clear_messages(run_backtest, tmp_path, series, options, cause):
    status, _, error = run_backtest(series, *options)
    assert (status, cause in error, (tmp_path / "out").exists()) == (1, True, False)


@pytest.mark.parametrize(
    ("period", "after"),
    [("MS", "2036-09-01 00:00+00:00"), ("D", "2020-07-19 00:00+02:00")],
    ids=["months", "local days"],
)
def test_calendar_series_in_a_local_spelling(command, tmp_path, period, after):
    zone, path = "UTC" if period == "MS" else "Europe/Zurich", tmp_path / "series.csv"
    days = pd.date_range("2020-01-01", periods=200, freq=period).strftime("%d/%m/%Y")
    pd.DataFrame({"date": days, "Nähe": traffic_series(200)["conflicts"].array}).to_csv(
        path, index=False, encoding="cp1252"
    )
    settings = {"encoding": "cp1252", "date_order": "dmy", "time_zone": zone}
    options = [word for name, value in settings.items() for word in ("-p", f"{name}={value}")]
    status, shown, _ = command("backtest", path, "--target", "nähe", "--models", "ar,glm", *options)
    assert (status, shown.count(" 57 ")) == (0, 2)
    assert "Nähe" in command("chaos", path, *options)[1]
    assert sc.outlook(path, **settings).forecasts["time"].item() == pd.Timestamp(after)


def test_a_total_is_the_sum_of_the_periods_after_the_forecast():
    counts = np.random.default_rng(1).poisson(3, 300)
    table = sc.backtest(counts, models="persistence", horizon=10, total=True).forecasts
    assert table["actual"].tolist() == [counts[row - 9 : row + 1].sum() for row in table["time"]]
    assert table["mean"].tolist() == [10 * counts[row - 10] for row in table["time"]]


def test_each_rolling_origin_learns_from_all_before_it_and_nothing_after():
    class Mean(sc.PointModel):
        def learn(self, moments, actual):
            self.mean = actual.mean()

        def point(self, moments):
            return np.full(len(moments), self.mean)

    table = sc.backtest(np.arange(140), models=Mean, origins=4, horizon=3).forecasts
    assert table["time"].tolist() == list(range(100, 140))
    assert table["mean"].tolist() == [np.mean(range(3, first - 2)) for first in (100, 110, 120, 130) for _ in range(10)]


def test_a_steady_count_gets_a_law_narrower_than_poisson():
    counts = np.random.default_rng(1).binomial(40, 0.8, 2000)
    assert sc.backtest(counts, models="ar").scores["mass_in_90"][0] == pytest.approx(0.9, abs=0.03)
