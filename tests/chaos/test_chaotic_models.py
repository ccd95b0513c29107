import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from sectorcast.chaos.analogue import Analogues
from sectorcast.chaos.systems import SYSTEMS
from sectorcast.forecast.backtest import backtest
from sectorcast.forecast.chaotic import convex_weights
from sectorcast.forecast.task import Task

NAMES = ["wolf", "analogue", "combination"]


def table(conflicts, **others):
    times = pd.date_range("2024-01-01", periods=len(conflicts), freq="30min", tz="UTC")
    return pd.DataFrame({"conflicts": conflicts, **others}, times, dtype=float)


def driven_by_volume():
    rng = np.random.default_rng(0)
    volume = rng.uniform(0, 6, 420)
    return table(rng.poisson(np.roll((volume - 3) ** 2, 1)), volume=volume)


def test_analogues_count_every_visit_to_a_tied_state():
    analogues = Analogues(np.array([[0.0], [0], [0], [1], [5]]), np.array([1.0, 2, 6, 7, 100]))
    assert [analogues.forecast(np.array([[0.1]]), count)[0] for count in (1, 3, 4, 9)] == [3, 3, 4, 23.2]


def test_convex_weights_equal_a_constrained_search():
    errors = np.random.default_rng(0).normal([0, 1, 3], [2, 1, 1], (100, 3))
    search = minimize(
        lambda weights: np.mean((errors @ weights) ** 2),
        np.full(3, 1 / 3),
        bounds=[(0, 1)] * 3,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        tol=1e-12,
    )
    assert convex_weights(errors) == pytest.approx(search.x, abs=1e-5)


def test_analogues_forecast_chaotic_counts_that_an_autoregression_cannot():
    series = table(np.round(30 + 20 * SYSTEMS["Henon"].sample(700, seed=0)))
    result = backtest(series, Task(), names=["ar", "analogue", "combination"])
    rmse = result.scores.set_index("model")["rmse"]
    assert max(rmse["analogue"], rmse["combination"]) < rmse["ar"] / 4
    assert result.models["combination"].weights["analogue"] > 0.9


def test_a_second_measure_helps_when_it_drives_the_target():
    series = driven_by_volume()
    both, alone = (
        backtest(data, Task(), names=["analogue"]).scores["rmse"][0] for data in (series, series[["conflicts"]])
    )
    assert both < 0.8 * alone


@pytest.mark.parametrize("horizon", [1, 3])
def test_no_forecast_depends_on_what_comes_after_its_origin(horizon):
    series = driven_by_volume()
    changed = series.copy()
    changed.iloc[340:] += 7
    before, after = (backtest(data, Task(horizon=horizon), names=NAMES).forecasts for data in (series, changed))
    unaffected = before["time"] < series.index[340 + horizon]
    columns = ["mean", "median", "q05", "q95"]
    pd.testing.assert_frame_equal(before.loc[unaffected, columns], after.loc[unaffected, columns])
    assert (before["mean"] != after["mean"]).groupby(before["model"]).any().all()


def test_gaps_and_empty_companions_still_give_a_forecast_for_every_period():
    series = driven_by_volume().assign(velocity=np.nan, density=1.0)
    series.iloc[[100, 101, 250, 350]] = np.nan
    result = backtest(series, Task(), names=NAMES)
    assert result.scores["periods"].tolist() == [118] * 3
    assert np.isfinite(result.forecasts["mean"]).all()


def test_a_series_too_short_for_wolf_leaves_it_out_of_the_combination():
    result = backtest(driven_by_volume()[:60], Task(), names=NAMES)
    assert "needs 64" in result.skipped["wolf"]
    assert set(result.models["combination"].weights) == {"analogue", "ar", "glm"}
