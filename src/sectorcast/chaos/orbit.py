"""A series averaged and resampled at a delay, so that a flow can be treated as a map."""

from dataclasses import dataclass

import numpy as np

from sectorcast.base.errors import NotAnalysable
from sectorcast.base.units import Floats, Ints
from sectorcast.chaos.series import busiest_stretch, delay_vectors, evenly, longest_span, runs, window_ends
from sectorcast.stats.lags import autocorrelation

MEMORY_CORRELATION = 0.75
DELAY_SHARES = (0.35, 0.65, 1.0)
DIMENSIONS = (1, 2, 3, 4, 6, 8, 12, 16)
LOW_DIMENSION = 3  # always tried: no flow is chaotic in fewer
MAX_STEPS = 4000
MAX_STRANDS = 4
MAX_ROWS = 1500
MIN_ROWS = 40
PLENTY_OF_ROWS = 300
USABLE_SHARE = 0.72
# Exact data leaves a map's slope across the attractor unconstrained, and the fit then invents large
# exponents. This much noise, in SDs of the series, pins that slope down.
JITTER = 0.003


@dataclass(frozen=True)
class Orbit:
    """Strands of values one delay apart, joined by NaN, with the sample number of each value."""

    values: Floats
    times: Ints
    delay: int

    def rows(self, dimension: int) -> Ints:
        """Positions that have `dimension` values behind them, in time order, at most MAX_ROWS."""
        ends = window_ends(self.values, dimension)
        return ends[np.argsort(self.times[ends])][evenly(len(ends), MAX_ROWS)]

    def states_before(self, rows: Ints, dimension: int) -> Floats:
        return delay_vectors(self.values, rows - 1, 1, dimension)

    def dimensions(self) -> list[int]:
        """The dimensions that leave most of the data usable, or at any rate plenty."""
        rows = {size: len(window_ends(self.values, size)) for size in DIMENSIONS}
        needed = np.clip(USABLE_SHARE * rows[1], MIN_ROWS, PLENTY_OF_ROWS)
        return [size for size in DIMENSIONS if size <= LOW_DIMENSION or rows[size] >= needed]


def require_unbroken(series: Floats) -> None:
    if len(window_ends(series, LOW_DIMENSION)) < MIN_ROWS:
        raise NotAnalysable(
            f"Fewer than {MIN_ROWS} samples directly follow {LOW_DIMENSION} observed ones. "
            "Use a stretch with fewer gaps, or a longer period."
        )


def memory(series: Floats) -> int:
    """The lag at which the autocorrelation first falls below MEMORY_CORRELATION.

    It is held to what leaves a third of the data usable with a dozen such lags behind it.
    """
    observed = int(np.count_nonzero(~np.isnan(series)))
    require_unbroken(series)
    lag = int(np.argmax(np.append(autocorrelation(series, runs(series)), 0) < MEMORY_CORRELATION))
    return max(1, min(lag, longest_span(series, observed // 3) // 12))


def candidate_delays(memory_samples: int) -> list[int]:
    return sorted({max(1, round(share * memory_samples)) for share in DELAY_SHARES})


def resample(standardised: Floats, delay: int) -> Orbit:
    """Average over each delay, which damps noise and, being a finite filter, keeps the exponents."""
    ends = window_ends(standardised, delay - 1)
    totals = np.append(0, np.nancumsum(standardised))
    averages = np.full(len(standardised) + 1, np.nan)
    averages[ends] = (totals[ends + 1] - totals[ends + 1 - delay]) / delay

    stretch = busiest_stretch(standardised, MAX_STEPS * delay)
    count = min(delay, MAX_STRANDS, MAX_STEPS * delay // (stretch.stop - stretch.start))
    starts = stretch.start + np.arange(count) * delay // count
    times = np.concatenate([np.append(np.arange(start, stretch.stop, delay), -1) for start in starts])
    return Orbit(jittered(averages[times], seed=0), times, delay)


def jittered(values: Floats, seed: int) -> Floats:
    return values + JITTER * _private_stream(seed).standard_normal(len(values))


def dithered(series: Floats) -> Floats:
    """Spread tied values over the step between them. Counts say nothing of slopes on a finer scale."""
    step = np.diff(np.unique(series[~np.isnan(series)])).min()
    return series + step * _private_stream(2).uniform(-0.5, 0.5, len(series))


def _private_stream(seed: int) -> np.random.Generator:
    """A generator that cannot repeat noise which a caller drew from the same seed."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(1,)))
