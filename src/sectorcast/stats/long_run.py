"""The standard error of the mean of a series whose neighbouring values are alike."""

import numpy as np
from scipy.fft import dct

from sectorcast.base.units import Floats
from sectorcast.stats.lags import autocorrelation

LEAST_WAVES = 4
MOST_MEMORY = 0.9


def fading_lag(values: Floats) -> int:
    """The first lag at which the autocorrelation is lost in noise."""
    known = np.isfinite(values)
    if known.sum() < 2 or not np.ptp(values[known]):
        return 1
    return int(np.argmax(np.append(autocorrelation(values) < 2 / np.sqrt(known.sum()), True)))


def variance_of_mean(values: Floats, least_lag: int = 1) -> tuple[float, float]:
    """The variance, and the degrees of freedom of the t statistic that uses it. Missing values add nothing.

    This is the mean power of the slowest cosine waves. A longer memory, or one known to reach `least_lag`, leaves fewer
    waves. Each is scaled up by what an autoregression loses between frequency zero and its own. That autoregression is
    fitted to the means of short runs, since counting noise hides a slow drift from one period to the next.
    """
    count, known = len(values), np.isfinite(values)
    if known.sum() < 2:
        return np.nan, 1
    deviations, most = np.where(known, values - values[known].mean(), 0), count ** (2 / 3) / 4
    waves = min(max(int(min(most, count / (2 * max(fading_lag(values), least_lag)))), LEAST_WAVES), count - 1)
    run = max(round(count / (3 * max(most, LEAST_WAVES))), 1)
    kept = _memory(deviations[: count // run * run].reshape(-1, run).mean(axis=1))
    lost = 1 + 2 * kept * (1 - np.cos(np.pi * run * np.arange(1, waves + 1) / count)) / (1 - kept) ** 2
    power = dct(deviations, norm="ortho")[1 : waves + 1] ** 2
    return float(np.mean(power * lost) * count / known.sum() ** 2), waves


def _memory(values: Floats) -> float:
    """The autocorrelation at lag 1, corrected for its bias in a short series, and never negative."""
    first = autocorrelation(values)[1] if np.ptp(values) > 1e-100 else -1
    return float(np.clip(first + (1 + 4 * first) / len(values), 0, MOST_MEMORY))


def with_further_variance(variance: float, degrees: float, further: float, its_degrees: float) -> tuple[float, float]:
    """The sum of two independent variances, and Satterthwaite's degrees of freedom for it."""
    spread = variance**2 / degrees + further**2 / its_degrees
    return variance + further, (variance + further) ** 2 / spread if spread > 0 else degrees
