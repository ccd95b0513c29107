import numpy as np
import pandas as pd
import pytest
from counts import autoregressive, traffic_series
from statsmodels.stats.multitest import multipletests
from statsmodels.tsa.stattools import adfuller

from sectorcast.base.errors import NotAnalysable
from sectorcast.stats import bootstrap, coefficients, dynamics
from sectorcast.stats.exposure import beyond_volume_squared
from sectorcast.stats.lags import MAX_ORDER, shift
from sectorcast.stats.significance import with_holm


def test_coefficients_equal_pandas_and_skip_gaps():
    series = traffic_series()
    series.iloc[40:60] = np.nan
    table = coefficients.coefficients(series, ["volume"], ["conflicts"], resamples=50, seed=1)
    expected = [series["volume"].corr(series["conflicts"], method.lower()) for method in table["method"]]
    assert table["r"].tolist() == pytest.approx(expected)
    assert table["r"].between(table["low"], table["high"]).all()


def test_intervals_allow_for_autocorrelation():
    """Intervals that assumed independent periods would cover zero about 60% of the time here."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(60):
        pair = pd.DataFrame({name: autoregressive(1000, 0.85, rng) for name in "xy"})
        (row,) = coefficients.coefficients(pair, ["x"], ["y"], 100, 1, ["Pearson"]).itertuples()
        covered.append(row.low < 0 < row.high)
    assert np.mean(covered) >= 0.85


def test_a_known_lead_is_found_with_its_sign():
    rng = np.random.default_rng(0)
    leader = autoregressive(1000, 0.8, rng)
    follower = -shift(leader, 3) + rng.normal(0, 0.5, 1000)
    assert coefficients.lag_curve(leader, follower, max_lag=10, resamples=20)["r"].idxmin() == 3
    assert dynamics.whitened_curve(leader, follower, 10)["p_holm"].idxmin() == 3
    assert dynamics.granger_test(leader, follower)["p"] < 1e-6


def test_independent_walks_correlate_but_do_not_survive():
    rng = np.random.default_rng(0)
    pairs = rng.normal(size=(40, 2, 500)).cumsum(axis=2)
    assert np.mean([abs(coefficients.correlate(*pair)) for pair in pairs]) > 0.3
    assert np.mean([dynamics.whitened_curve(*pair, 5)["p_holm"].min() < 0.05 for pair in pairs]) <= 0.1


def test_whitening_takes_no_lag_across_a_gap():
    values = autoregressive(400, 0.9, np.random.default_rng(0))
    values[100:110] = np.nan
    assert np.flatnonzero(np.isnan(dynamics.whiten(values))).tolist() == [0, *range(100, 111)]


def test_stationarity_tells_noise_from_a_walk():
    noise = np.random.default_rng(1).normal(size=600)
    table = dynamics.stationarity(pd.DataFrame({"noise": noise, "walk": noise.cumsum()}), ["noise", "walk"])
    assert table["reading"].tolist() == ["stationary", "not stationary"]


def test_count_regression_finds_only_a_real_effect():
    series = traffic_series(3000)
    faster = np.exp(0.3 * (series["velocity"] - 830) / 10)
    series["passings"] = np.random.default_rng(1).poisson(series["volume"] ** 2 / 200 * faster)
    found = beyond_volume_squared(series, ["conflicts", "passings"]).query("p_holm < 0.05")
    assert found[["count", "term"]].to_numpy().tolist() == [["passings", "velocity"]]
    assert found["rate_ratio"].item() == pytest.approx(np.exp(0.3), rel=0.03)


@pytest.mark.parametrize(
    ("series", "reason"), [(traffic_series(10), "too short"), (traffic_series().assign(conflicts=0), "always 0")]
)
def test_an_impossible_analysis_says_why(series, reason):
    with pytest.raises(NotAnalysable, match=reason):
        coefficients.coefficients(series, ["volume"], ["conflicts"], 20, 1)


@pytest.mark.parametrize("method", coefficients.METHODS)
@pytest.mark.parametrize("seed", range(8))
def test_a_weighted_coefficient_equals_pandas_on_the_rows_drawn(method, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=40).round(seed % 3)
    y = np.where(rng.random(40) < 0.1, np.nan, rng.poisson(np.exp(x) * 4.0 ** (seed % 4 - 2)))
    draws = rng.integers(0, 40, (20, 40))
    draws[0] = np.resize(np.flatnonzero(y == np.nanmin(y)), 40)  # on which y is constant
    found = coefficients.METHODS[method](x, y)(np.array([np.bincount(rows, minlength=40) for rows in draws], float))
    pairs = [pd.DataFrame({"x": x[rows], "y": y[rows]}).dropna() for rows in draws]
    expected = [pair["x"].corr(pair["y"], method.lower()) if pair.nunique().min() > 1 else np.nan for pair in pairs]
    assert np.isnan(found[0])
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_the_bootstrap_draws_whole_blocks_around_a_circle(monkeypatch):
    values = autoregressive(103, 0.8, np.random.default_rng(0))
    length = bootstrap.block_length(values)
    rows = bootstrap.rows_to_draw(values, length)
    starts = np.random.default_rng(4).integers(0, 103, (200, -(-rows // length), 1))
    means = [values[(start + np.arange(length)).ravel()[:rows] % 103].mean() for start in starts]
    monkeypatch.setattr(bootstrap, "BATCH_CELLS", 1000)
    found = bootstrap.interval(lambda drawn: drawn @ values / 103, values, 200, seed=4)
    np.testing.assert_allclose(found, np.quantile(means, [0.025, 0.975], method="weibull"))


@pytest.mark.parametrize("seed", range(6))
def test_the_unit_root_test_equals_statsmodels_with_its_own_choice_of_lags(seed):
    rng = np.random.default_rng(seed)
    values = autoregressive(60 + 150 * seed, 0.98, rng) + rng.poisson(2, 60 + 150 * seed)
    expected = adfuller(values, maxlag=min(MAX_ORDER, len(values) // 10), result_object=True).pvalue
    assert dynamics.stationarity(pd.DataFrame({"x": values}), ["x"])["adf_p"].item() == pytest.approx(expected)


def test_holm_agrees_with_statsmodels_and_passes_over_blanks():
    p = np.random.default_rng(1).uniform(0, 0.6, 40).round(2) ** 3
    corrected = with_holm(pd.DataFrame({"p": [np.nan, *p]}))["p_holm"]
    np.testing.assert_array_equal(corrected, [np.nan, *multipletests(p, method="holm")[1]])
