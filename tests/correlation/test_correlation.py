import numpy as np
import pandas as pd
import pytest
from counts import autoregressive, traffic_series

from sectorcast.correlation import coefficients, dynamics
from sectorcast.correlation.exposure import beyond_volume_squared
from sectorcast.errors import NotAnalysable
from sectorcast.lags import shift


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
    assert coefficients.lag_curve(leader, follower, 10, 20, 1)["r"].idxmin() == 3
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
