"""Size and coverage on true nulls, at the length of the Swiss day's test part."""

import numpy as np
import pytest
from counts import autoregressive

from sectorcast.forecast.scores import diebold_mariano
from sectorcast.stats.bootstrap import interval
from sectorcast.stats.long_run import variance_of_mean

LENGTH = 291


def null(kind, rng):
    if kind == "sparse":
        return rng.poisson(0.08, LENGTH) - 0.08
    return autoregressive(LENGTH + 100, kind, rng)[100:]


@pytest.mark.parametrize("kind", [0, 0.8, 0.9, "sparse"])
def test_size_and_coverage(kind):
    rng = np.random.default_rng(0)
    samples = [null(kind, rng) for _ in range(3000)]
    assert 0.02 <= np.mean([diebold_mariano(values, 1)[1] < 0.05 for values in samples]) <= 0.07
    ends = [interval(lambda drawn, x=x: drawn @ x / LENGTH, x, 300, seed) for seed, x in enumerate(samples[:400])]
    assert 0.92 <= np.mean([low <= 0 <= high for low, high in ends]) <= 0.99


def test_the_variance_of_a_long_autoregression_with_gaps():
    values = autoregressive(200_000, 0.8, np.random.default_rng(0))
    values[:50_000] = np.nan
    assert variance_of_mean(values)[0] == pytest.approx(1.8 / 0.2 / 150_000, rel=0.15)


@pytest.mark.parametrize("length", [1, 2, 3, 5, 12])
def test_a_very_short_series_is_no_error(length):
    values = np.random.default_rng(0).normal(size=length)
    assert 0 < diebold_mariano(values, 5)[1] <= 1
    low, high = interval(lambda drawn: drawn @ values / length, values, 50, 1)
    assert values.min() <= low <= high <= values.max()
