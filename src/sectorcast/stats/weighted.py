"""Correlation coefficients of a sample whose rows are each drawn some number of times.

Each method prepares a pair of series once, and returns a function from (resample, row) counts to coefficients. Those
are over the rows that have both values, and NaN where either is constant.
"""

from collections.abc import Callable

import numba
import numpy as np

from sectorcast.base.units import Floats, Ints

Coefficient = Callable[[Floats], Floats]


def pearson(x: Floats, y: Floats) -> Coefficient:
    both = np.isfinite(x + y)
    x, y = (np.where(both, values - values[both].sum() / max(both.sum(), 1), 0) for values in (x, y))
    terms = np.column_stack([both, x, y, x * x, y * y, x * y])
    return lambda drawn: _from_sums(drawn @ terms)


def spearman(x: Floats, y: Floats) -> Coefficient:
    ranked = _ranked(x, y)
    return lambda drawn: _from_sums(_rank_sums(drawn, *ranked))


def kendall(x: Floats, y: Floats) -> Coefficient:
    """Tau-b."""
    rows, *levels = _ranked(x, y)
    coarse, fine = sorted(levels, key=lambda level: level.max(initial=0))
    order = np.lexsort([coarse, fine])
    ordered = rows[order], fine[order], coarse[order]
    return lambda drawn: _tau(drawn, *ordered)


def _from_sums(sums: Floats) -> Floats:
    count, x, y, xx, yy, xy = sums.T
    spread_x, spread_y = count * xx - x * x, count * yy - y * y
    varies = (count > 2) & (spread_x > 1e-10 * count * xx) & (spread_y > 1e-10 * count * yy)
    return np.clip((count * xy - x * y) / np.sqrt(np.where(varies, spread_x * spread_y, np.nan)), -1, 1)


def _ranked(x: Floats, y: Floats) -> tuple[Ints, Ints, Ints]:
    """The rows that have both values, and each value's place among the different ones."""
    rows = np.flatnonzero(np.isfinite(x + y))
    x_level, y_level = (np.unique(values[rows], return_inverse=True)[1].astype(np.uint32) for values in (x, y))
    return rows.astype(np.uint32), x_level, y_level


@numba.njit(cache=True, nogil=True)
def _rank_sums(drawn: Floats, rows: Ints, x_level: Ints, y_level: Ints) -> Floats:
    """Pearson's sums, of centred ranks."""
    sums = np.zeros((len(drawn), 6))
    for resample, times in enumerate(drawn):
        x_rank, y_rank = _centred_ranks(times, rows, x_level), _centred_ranks(times, rows, y_level)
        count = xx = yy = xy = 0.0
        for place, row in enumerate(rows):
            x, y, weight = x_rank[x_level[place]], y_rank[y_level[place]], times[row]
            count, xx, yy, xy = count + weight, xx + weight * x * x, yy + weight * y * y, xy + weight * x * y
        sums[resample, 0], sums[resample, 3], sums[resample, 4], sums[resample, 5] = count, xx, yy, xy
    return sums


@numba.njit(cache=True, nogil=True)
def _centred_ranks(times: Floats, rows: Ints, level: Ints) -> Floats:
    ranks = _level_counts(times, rows, level)
    below = -ranks.sum() / 2
    for place in range(len(ranks)):
        ranks[place], below = below + ranks[place] / 2, below + ranks[place]
    return ranks


@numba.njit(cache=True, nogil=True)
def _level_counts(times: Floats, rows: Ints, level: Ints) -> Floats:
    counts = np.zeros(level.max() + 1 if len(level) else 0)
    for place, row in enumerate(rows):
        counts[level[place]] += times[row]
    return counts


@numba.njit(cache=True, nogil=True)
def _tau(drawn: Floats, rows: Ints, fine: Ints, coarse: Ints) -> Floats:
    """Knight's formula, for rows in order of `fine`, then `coarse`. A Fenwick tree counts the discordant pairs."""
    tau = np.full(len(drawn), np.nan)
    for resample, times in enumerate(drawn):
        by_coarse = _level_counts(times, rows, coarse)
        tree = np.zeros(len(by_coarse) + 1)
        count = discordant = tied_fine = tied_both = run_fine = run_both = 0.0
        for place, row in enumerate(rows):
            if place and fine[place] != fine[place - 1]:
                run_fine = run_both = 0.0
            elif place and coarse[place] != coarse[place - 1]:
                run_both = 0.0
            weight, among_themselves = times[row], times[row] * (times[row] - 1) / 2
            tied_fine += weight * run_fine + among_themselves
            tied_both += weight * run_both + among_themselves
            discordant += weight * (count - _add_and_count(tree, np.int64(coarse[place]), weight))
            count, run_fine, run_both = count + weight, run_fine + weight, run_both + weight
        pairs, tied_coarse = count * (count - 1) / 2, (np.dot(by_coarse, by_coarse) - count) / 2
        if count > 2 and pairs * (1 - 1e-10) > max(tied_fine, tied_coarse):
            surplus = pairs - tied_fine - tied_coarse + tied_both - 2 * discordant
            tau[resample] = surplus / np.sqrt((pairs - tied_fine) * (pairs - tied_coarse))
    return tau


@numba.njit(cache=True, nogil=True, inline="always")
def _add_and_count(tree: Floats, level: np.int64, weight: float) -> float:
    """Add weight at a level, and return what there was up to and at it."""
    up = down = level + 1
    total = 0.0
    while down:
        total, down = total + tree[down], down & (down - 1)
    while up < len(tree):
        tree[up] += weight
        up += up & -up
    return total
