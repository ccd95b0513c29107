"""A forecast is a distribution over counts. Point forecasts get theirs from one shared law."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np
from scipy import special, stats

from sectorcast.base.units import Floats, Ints
from sectorcast.forecast.failures import ModelError

TAIL = 1e-6
LEAST_DISPERSION = 1e-7  # Poisson, in effect
MOST_DISPERSION = 20.0
LARGEST_MEAN = 100_000
CELLS_AT_ONCE = 200_000  # the laws of weeks of large counts have millions
STEADY_FROM = 5  # the least mean count whose law may be narrower than Poisson


@dataclass(frozen=True)
class Forecast:
    """`cdf[i, k]` is the probability that count `i` is at most `k`. Its last column is 1. See `Model` for its use."""

    mean: Floats
    median: Floats
    cdf: Floats

    @classmethod
    def from_cdf(cls, mean: Floats, cdf: Floats) -> Self:
        cdf = np.column_stack([cdf[:, :-1], np.ones(len(cdf))])
        return cls(mean, _quantile(cdf, 0.5), cdf)

    def quantile(self, level: float) -> Floats:
        return _quantile(self.cdf, level)

    def crps(self, actual: Floats) -> Floats:
        """The continuous ranked probability score of each forecast, exact for counts."""
        counts = np.arange(self.cdf.shape[1])
        sums = [((self.cdf[rows] - (counts >= actual[rows, None])) ** 2).sum(axis=1) for rows in blocks(self.cdf)]
        return np.concatenate(sums) + np.maximum(actual - len(counts), 0)

    def mass_between(self, actual: Floats, low: float, high: float) -> Floats:
        """The share of each actual count's step in the cdf that lies between two levels.

        Whole counts make an interval cover more than it claims. This averages `high - low` for a calibrated
        forecast, more for one that is too wide, and less for one that is too narrow.
        """
        rows, count, last = np.arange(len(actual)), actual.astype(int), self.cdf.shape[1] - 1
        below = np.where(count > 0, self.cdf[rows, np.clip(count - 1, 0, last)], 0)
        up_to = np.where(count <= last, self.cdf[rows, np.minimum(count, last)], 1)
        return (np.clip(up_to, low, high) - np.clip(below, low, high)) / np.maximum(up_to - below, 1e-300)


def blocks(cdf: Floats) -> list[Ints]:
    """Its rows, few enough at a time for working copies to be small."""
    return np.array_split(np.arange(len(cdf)), cdf.size // CELLS_AT_ONCE + 1)


def require_means(mean: Floats) -> None:
    if unknown := np.isnan(mean).sum():
        raise ModelError(
            f"it gave NaN for {unknown:,} of {len(mean):,} moments. Its inputs are NaN before the series starts and "
            "in gaps: fill them, or raise look_back."
        )
    if mean.max() > LARGEST_MEAN:
        raise ModelError(f"it gave {mean.max():g}, over the limit of {LARGEST_MEAN:,} for a count. Check its scale.")


def _quantile(cdf: Floats, level: float) -> Floats:
    return (cdf < level).sum(axis=1).astype(float)


@dataclass(frozen=True)
class CountLaw:
    """The negative binomial, with variance mean + dispersion * mean^2; or `steadiness` times the mean, if under 1."""

    dispersion: float
    steadiness: float = 1

    @classmethod
    def fit(cls, mean: Floats, actual: Floats) -> Self:
        """By the method of moments. Small counts that are steadier than Poisson get the Poisson law."""
        require_means(mean)
        steadiness = np.sum((actual - mean) ** 2) / max(mean.sum(), 1e-12) if actual.mean() >= STEADY_FROM else 1
        return cls(cls.dispersion_of(mean, actual), min(float(steadiness), 1))

    @staticmethod
    def dispersion_of(mean: Floats, actual: Floats) -> float:
        excess = np.sum((actual - mean) ** 2 - mean) / max(np.sum(mean**2), 1e-12)
        return float(np.clip(excess, LEAST_DISPERSION, MOST_DISPERSION))

    def forecast(self, mean: Floats) -> Forecast:
        require_means(mean)
        means, which = np.unique(mean, return_inverse=True)
        if 4 * len(means) > len(mean):  # too few repeats to pay for a copy
            return self._each(mean)
        laws = self._each(means)
        return Forecast(mean, laws.median[which], laws.cdf[which])

    def _each(self, mean: Floats) -> Forecast:
        return with_moments(mean, mean * self.steadiness if self.steadiness < 1 else mean + self.dispersion * mean**2)


def with_moments(mean: Floats, variance: Floats) -> Forecast:
    """Negative binomial laws; or, for a variance below the mean, a normal one rounded to whole counts."""
    dispersion = np.maximum((variance - mean) / np.maximum(mean**2, 1e-300), LEAST_DISPERSION)
    size, chance = 1 / dispersion, 1 / (1 + dispersion * mean)
    highest = stats.nbinom.isf(TAIL, size, chance).max()
    cdf = np.ones((len(mean), int(min(highest, LARGEST_MEAN * 2)) + 2))
    counts = np.arange(cdf.shape[1] - 1)
    for rows in blocks(cdf):
        cdf[rows, :-1] = _negative_binomial_cdf(size[rows], mean[rows], len(counts))
        steady = rows[variance[rows] < mean[rows]]
        spread = np.sqrt(np.maximum(variance[steady] - 1 / 12, 1e-4))[:, None]  # rounding adds a twelfth
        cdf[steady, :-1] = special.ndtr((counts + 0.5 - mean[steady, None]) / spread)
    return Forecast(mean, _quantile(cdf, 0.5), cdf)


def _negative_binomial_cdf(size: Floats, mean: Floats, counts: int) -> Floats:
    """From the ratio of each probability to the one before, which is many times quicker than the beta function."""
    size, mean, count = size[:, None], mean[:, None], np.arange(counts - 1)
    with np.errstate(divide="ignore"):
        ratios = np.log((size + count) / (count + 1) * (mean / (size + mean)))
    logs = np.cumsum(np.column_stack([-size * np.log1p(mean / size), ratios]), axis=1)
    return np.minimum(np.cumsum(np.exp(logs), axis=1), 1)


def stacked(forecasts: Sequence[Forecast]) -> Forecast:
    """One after another."""
    width = max(part.cdf.shape[1] for part in forecasts)
    cdf = [np.pad(part.cdf, ((0, 0), (0, width - part.cdf.shape[1])), constant_values=1) for part in forecasts]
    return Forecast.from_cdf(np.concatenate([part.mean for part in forecasts]), np.concatenate(cdf))


def add_chances(forecast: Forecast, chance: Floats, row: Ints) -> Forecast:
    """Add independent events to the counts: event `i` befalls forecast `row[i]` with probability `chance[i]`."""
    expected = np.bincount(row, chance, len(forecast.mean))
    room = int(stats.poisson.isf(TAIL, expected.max())) + 1 if expected.any() else 0
    cdf = np.pad(forecast.cdf, ((0, 0), (0, room)), constant_values=1)
    _convolve(cdf, chance, row)
    return Forecast.from_cdf(forecast.mean + expected, cdf)


@numba.njit(cache=True)
def _convolve(cdf: Floats, chance: Floats, row: Ints) -> None:
    for event in range(len(row)):
        for count in range(cdf.shape[1] - 1, -1, -1):
            below = cdf[row[event], count - 1] if count else 0.0
            cdf[row[event], count] += chance[event] * (below - cdf[row[event], count])
