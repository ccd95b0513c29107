"""How often the Diebold-Mariano test rejects a true null, and how often the bootstrap's interval covers the truth."""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from sectorcast.forecast.scores import diebold_mariano
from sectorcast.stats.bootstrap import interval

LENGTH = 291  # the Swiss day's test part at 5:2
SWISS_RATE = 85 / 1020


def autoregressive(memory, rng):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=LENGTH + 300))[300:]


def counts(rate, memory, rng):
    """Poisson, with an intensity that wanders by a factor of about 1.6 either way."""
    return rng.poisson(rate * np.exp(0.5 * autoregressive(memory, rng) - 0.125))


def less_their_mean(rate, memory, rng):
    return counts(rate, memory, rng) - rate


def loss_gap(power, memory, rng):
    """Two equally good forecasts of a sparse count, each with its own lasting errors."""
    actual = counts(SWISS_RATE, memory, rng)
    first, second = (SWISS_RATE * np.exp(0.3 * autoregressive(memory, rng)) for _ in range(2))
    return np.abs(actual - first) ** power - np.abs(actual - second) ** power


NULLS = {f"AR(1), {memory}": partial(autoregressive, memory) for memory in (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)}
for memory in (0, 0.9):
    NULLS[f"sparse counts, intensity {memory}"] = partial(less_their_mean, SWISS_RATE, memory)
    NULLS[f"counts of mean 0.5, intensity {memory}"] = partial(less_their_mean, 0.5, memory)
    NULLS[f"their absolute errors, {memory}"] = partial(loss_gap, 1, memory)
    NULLS[f"their squared errors, {memory}"] = partial(loss_gap, 2, memory)


def outcome(values, seed):
    low, high = interval(lambda drawn: drawn @ values / LENGTH, values, 500, seed)
    return diebold_mariano(values, 1)[1] < 0.05, low <= 0 <= high


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=100)
    given = parser.parse_args()
    rng = np.random.default_rng(given.seed)
    rows = {
        name: 100 * np.mean([outcome(draw(rng), seed) for seed in range(given.series)], axis=0)
        for name, draw in NULLS.items()
    }
    print(pd.DataFrame(rows, index=["rejected (%)", "covered (%)"]).T.round(1))
