import numpy as np
import pandas as pd
import pytest
import scoringrules
from counts import autoregressive
from scipy import stats

from sectorcast.forecast.distribution import CountLaw
from sectorcast.forecast.scores import diebold_mariano, forecast_columns, mean_scores


def test_count_law_and_scores_match_references():
    rng = np.random.default_rng(0)
    mean = rng.uniform(0.1, 6, 20_000)
    actual = rng.negative_binomial(2, 2 / (2 + mean)).astype(float)
    law = CountLaw.fit(mean, actual)
    size, chance = 1 / law.dispersion, 1 / (1 + law.dispersion * mean)
    table = pd.DataFrame(forecast_columns(law.forecast(mean), actual))
    (scores,) = mean_scores(table.assign(model="law"), ["model"]).itertuples()

    assert law.dispersion == pytest.approx(0.5, abs=0.04)
    np.testing.assert_array_equal(table["q95"], stats.nbinom.ppf(0.95, size, chance))
    np.testing.assert_allclose(table["crps"], scoringrules.crps_negbinom(actual, size, chance), atol=1e-5)
    assert scores.mae == pytest.approx(np.abs(actual - stats.nbinom.median(size, chance)).mean())
    assert scores.rmse == pytest.approx(np.sqrt(np.mean((actual - mean) ** 2)))
    assert scores.coverage_90 >= 0.9
    assert scores.mass_in_90 == pytest.approx(0.9, abs=0.01)


def test_a_certain_forecast_scores_its_absolute_error():
    assert CountLaw(1e-7).forecast(np.zeros(3)).crps(np.array([0.0, 1, 7])).tolist() == [0, 1, 7]


def test_diebold_mariano_keeps_its_size_and_has_power():
    rng = np.random.default_rng(0)
    gaps = [autoregressive(300, 0.5, rng) for _ in range(400)]
    assert np.mean([diebold_mariano(gap, 1)[1] < 0.05 for gap in gaps]) < 0.1
    assert np.mean([diebold_mariano(gap + 0.4, 1)[1] < 0.05 for gap in gaps]) > 0.9
    assert diebold_mariano(np.zeros(50), 1)[1] == 1


def test_a_steady_gap_within_the_luck_of_training_is_not_significant():
    gap = 0.001 + np.random.default_rng(0).normal(0, 1e-4, 300)
    assert diebold_mariano(gap, 1)[1] < 1e-9
    assert diebold_mariano(gap, 1, seed_variance=0.001**2)[1] == pytest.approx(2 * stats.t.sf(1, 11), abs=0.01)
