"""Intervals for counts of events, which may come in bursts."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from sectorcast.base.units import Floats

TAIL = 0.025
BLOCKS, LEAST_BLOCKS = 24, 8
LEAST_EVENTS = 10  # fewer say nothing of their own spread


class Tally(NamedTuple):
    """`dispersion` is the variance of the count over its mean: 1 for independent events."""

    events: float
    flight_hours: float
    dispersion: float = 1

    @classmethod
    def of(cls, counts: Floats, hours: Floats) -> Tally:
        """From the events and flight hours of each period, in order."""
        return cls(counts.sum(), hours.sum(), dispersion(counts, hours))


def dispersion(counts: Floats, hours: Floats) -> float:
    """From the steps between blocks of equal flight time, so that a slow change is not taken for noise."""
    if counts.sum() < LEAST_EVENTS or not hours.sum():
        return 1
    block = np.minimum((np.cumsum(hours) - hours / 2) / hours.sum() * BLOCKS, BLOCKS - 1).astype(int)
    seen, expected = np.bincount(block, counts), np.bincount(block, hours) * counts.sum() / hours.sum()
    steps = np.diff((seen - expected)[expected > 0] / np.sqrt(expected[expected > 0]))
    if len(steps) + 1 < LEAST_BLOCKS:
        return 1
    # It is itself an estimate, on two degrees of freedom for every three steps, so it is raised as by Student's t.
    unsure = special.stdtrit(2 * len(steps) / 3, TAIL) / special.ndtri(TAIL)
    return max(float(np.mean(steps**2) / 2 * unsure**2), 1)


def count_interval(events: Any, spread: Any = 1) -> tuple[Any, Any]:
    """The exact 95% Poisson interval, with each `spread` events counted as one. Only no events give a bound of zero."""
    independent = np.asarray(events) / spread
    low, high = special.gammaincinv(independent, TAIL), special.gammaincinv(independent + 1, 1 - TAIL)
    return np.nan_to_num(low) * spread, high * spread


def ratio_interval(before: Tally, after: Tally) -> tuple[float, float, float]:
    """The second rate over the first, and its exact conditional 95% interval. With no events in either, NaN."""
    if not (before.events or after.events):
        return np.nan, np.nan, np.nan
    first, second = before.events / before.dispersion, after.events / after.dispersion
    low = special.betaincinv(second, first + 1, TAIL) if second else 0
    high = special.betaincinv(second + 1, first, 1 - TAIL) if first else 1
    scale = before.flight_hours / before.dispersion / (after.flight_hours / after.dispersion)
    ratio, low, high = (
        scale * share / (1 - share) if share < 1 else np.inf for share in (second / (first + second), low, high)
    )
    return ratio, low, high
