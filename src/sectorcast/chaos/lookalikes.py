"""Series that are not chaotic, for measuring false alarms. One sample stands for half an hour."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from sectorcast.base.units import Floats

DAY = 48


def _autoregression(rng: Generator, length: int) -> Floats:
    return lfilter([1], [1, -rng.uniform(0.3, 0.97)], rng.standard_normal(length))


def daily_rate(rng: Generator, length: int) -> Floats:
    """A quiet night and two rushes, at anything from one to fifty counts a sample."""
    hour = (np.arange(length) + rng.integers(DAY)) % DAY * 24 / DAY
    shape = 0.1 + np.exp(-(((hour - 9) / 3) ** 2)) + 0.8 * np.exp(-(((hour - 17) / 3) ** 2))
    return 10 ** rng.uniform(0.3, 2) * shape


def _weekly_counts(rng: Generator, length: int) -> Floats:
    weekend = (np.arange(length) // DAY + rng.integers(7)) % 7 >= 5
    return rng.poisson(daily_rate(rng, length) * np.where(weekend, 0.5, 1)).astype(float)


def _noisy_sine(rng: Generator, length: int) -> Floats:
    angle = 2 * np.pi * (np.arange(length) / rng.uniform(8, 60) + rng.random())
    return np.sin(angle) + rng.uniform(0.02, 0.5) * rng.standard_normal(length)


# Each draws its own parameters, so that a rate of false alarms covers the kind and not one case of it.
LOOKALIKES: dict[str, Callable[[Generator, int], Floats]] = {
    "Poisson": lambda rng, length: rng.poisson(10 ** rng.uniform(-0.7, 1.3), length).astype(float),
    "overdispersed": lambda rng, length: rng.negative_binomial(rng.uniform(0.3, 2), 0.2, length).astype(float),
    "autoregression": _autoregression,
    "random walk": lambda rng, length: np.cumsum(rng.standard_normal(length)),
    "trend": lambda rng, length: rng.poisson(np.linspace(1, rng.uniform(5, 100), length)).astype(float),
    "daily cycle": lambda rng, length: rng.poisson(daily_rate(rng, length)).astype(float),
    "weekly cycle": _weekly_counts,
    "noisy sine": _noisy_sine,
}
