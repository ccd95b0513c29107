"""Linear explanations of a series: its own past, the calendar, and a few steady oscillations."""

import numpy as np

from sectorcast.base.units import Floats, Ints
from sectorcast.chaos.orbit import Orbit
from sectorcast.chaos.ridge import RidgeFit, fit_ridge
from sectorcast.stats.lags import autocorrelation

HARMONICS = (4, 24)
SPECTRAL_LINES = 8
PADDING = 16


def strongest_cycle(series: Floats) -> int:
    """The lag at which the series best repeats itself, once it has differed; 1 if it never does."""
    correlation = autocorrelation(series)[: len(series) // 2]
    first_dip = int(np.argmax(correlation < 0))
    return max(1, first_dip + int(np.argmax(correlation[first_dip:])))


def spectral_lines(series: Floats, count: int = SPECTRAL_LINES) -> Floats:
    """Frequencies, in cycles per sample, of the sinusoids that explain most, each given those before it."""
    times = np.flatnonzero(~np.isnan(series))
    residual = np.nan_to_num(series - np.nanmean(series))
    frequencies = np.empty(0)
    for _ in range(count):
        peak = np.argmax(np.abs(np.fft.rfft(residual, PADDING * len(series))))
        frequencies = np.append(frequencies, peak / (PADDING * len(series)))
        waves = np.column_stack([sinusoids(times, frequencies), np.ones(len(times))])
        residual[times] = series[times] - waves @ np.linalg.lstsq(waves, series[times])[0]
    return frequencies


def sinusoids(times: Ints, frequencies: Floats) -> Floats:
    angles = 2 * np.pi * np.outer(times, frequencies)
    return np.column_stack([np.sin(angles), np.cos(angles)])


def harmonics(cycle: int, count: int) -> Floats:
    """The lowest frequencies that repeat with a cycle."""
    return np.arange(1, min(count, cycle // 2) + 1) / cycle


def best_linear_fit(orbit: Orbit, series: Floats, cycle: int) -> RidgeFit:
    """The autoregression with least held-out error, alone or with a trend and a set of sinusoids."""
    frequency_sets = [spectral_lines(series), *(harmonics(cycle, count) for count in HARMONICS)]
    fits = []
    for dimension in orbit.dimensions():
        rows = orbit.rows(dimension)
        times = orbit.times[rows]
        past = np.column_stack([orbit.states_before(rows, dimension), np.ones(len(rows))])
        clocks = [np.column_stack([past, times / len(series), sinusoids(times, f)]) for f in frequency_sets]
        fits += [fit_ridge(features, orbit.values[rows]) for features in [past, *clocks]]
    return min(fits, key=lambda fit: fit.rmse)
