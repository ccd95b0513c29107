import itertools

import numpy as np
import pandas as pd
import pytest

from sectorcast.forecast.distribution import CountLaw, add_chances
from sectorcast.forecast.scores import forecast_columns
from sectorcast.forecast.skill import against_best, scores_with_intervals


def test_adding_chances_equals_enumerating_outcomes():
    chance, base = np.array([0.9, 0.5, 0.2]), CountLaw(0.3).forecast(np.array([0.4, 1.0]))
    forecast = add_chances(base, chance, np.array([1, 1, 1]))
    pmf = np.zeros(4)
    for outcome in itertools.product([0, 1], repeat=3):
        pmf[sum(outcome)] += np.prod(np.where(outcome, chance, 1 - chance))
    expected = np.convolve(pmf, np.diff(base.cdf[1], prepend=0)).cumsum()
    np.testing.assert_allclose(forecast.cdf[1, : len(expected)], expected)
    np.testing.assert_array_equal(forecast.cdf[0, : base.cdf.shape[1]], base.cdf[0])
    assert forecast.mean.tolist() == pytest.approx([0.4, 2.6])


def test_hit_and_false_alarm_rates():
    actual = np.tile([0.0, 0, 0, 0, 1, 2], 10)
    table = pd.DataFrame(forecast_columns(CountLaw(1e-7).forecast(np.tile([2, 0.1, 0.1, 0.1, 2, 0.1], 10)), actual))
    scores = scores_with_intervals(table, 50, 1).set_index("score")
    assert scores.loc[["hit_rate", "false_alarm_rate"], "value"].tolist() == [0.5, 0.25]
    assert scores["value"].between(scores["low"], scores["high"]).all()


def test_each_error_is_set_against_its_own_best_rival():
    rng = np.random.default_rng(0)
    mean = rng.choice([0.05, 1.5], 800)
    actual = rng.poisson(mean).astype(float)
    means = {"ours": mean, "near": mean * 0.5 + 0.4, "far": mean * 0 + 3}
    tables = [
        pd.DataFrame(forecast_columns(CountLaw(1e-7).forecast(value), actual)).assign(model=name)
        for name, value in means.items()
    ]
    rmse = against_best(pd.concat(tables), "ours", ["near", "far"], 200, 1).set_index("score").loc["rmse"]
    assert rmse["best_rival"] == "near"
    assert rmse["ratio"] == pytest.approx(np.std(actual - mean) / np.std(actual - means["near"]), rel=0.01)
    assert rmse["low"] < rmse["ratio"] < rmse["high"] < 1
