"""The compiled pair search.

Every question about closeness takes one form: aircraft move in straight lines from an instant; which
pairs are inside a cylinder of each other, and from when to when? Each instant is searched by itself.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numba
import numpy as np

from sectorcast.geodesy import MEAN_RADIUS_M
from sectorcast.threads import THREADS
from sectorcast.units import Floats, Ints

ROWS_PER_TASK = 20_000

Relative = tuple[float, float, float, float]  # one aircraft less another: x, y and z in metres, then feet


class Legs(NamedTuple):
    """Straight motion from an instant, in order of time. Aircraft with a NaN in their motion are skipped."""

    time_s: Ints
    position_m: Floats
    altitude_ft: Floats
    velocity_ms: Floats
    climb_fts: Floats
    duration_s: Floats


class Pairs(NamedTuple):
    """Rows `a` < `b` of the legs, with times in seconds after their instant."""

    a: Ints
    b: Ints
    enter_s: Floats
    leave_s: Floats
    closest_s: Floats


def standing(time_s: Ints, position_m: Floats, altitude_ft: Floats) -> Legs:
    """Legs of no duration, for questions about the instant alone."""
    still = np.zeros(len(time_s))
    return Legs(time_s, position_m, altitude_ft, np.zeros_like(position_m), still, still)


def close_pairs(legs: Legs, lateral_m: float, vertical_ft: float) -> Pairs:
    """Pairs strictly inside both limits at some moment of their legs, in order of `a`, then `b`."""
    bounds = instant_bounds(legs.time_s)
    cuts = np.searchsorted(bounds, np.arange(0, max(len(legs.time_s), 1), ROWS_PER_TASK))
    tasks = [bounds[first : last + 1] for first, last in pairwise([*cuts, len(bounds) - 1])]
    with ThreadPoolExecutor(THREADS) as pool:
        parts = pool.map(lambda task: _sweep(legs, task, float(lateral_m), float(vertical_ft)), tasks)
        found = np.concatenate(list(parts))
    a, b = found[:, 0].astype(np.int64), found[:, 1].astype(np.int64)
    order = np.argsort(a * len(legs.time_s) + b)
    return Pairs(a[order], b[order], *found[order, 2:].T)


def instant_bounds(time_s: Ints) -> Ints:
    """The first row of each instant, then the number of rows."""
    return np.flatnonzero(np.r_[True, time_s[1:] != time_s[:-1], True][: len(time_s) + 1])


@numba.njit(cache=True, nogil=True, inline="always")
def inside_cylinder(
    offset: Relative, rate: Relative, duration_s: float, lateral_m: float, vertical_ft: float
) -> tuple[float, float, float]:
    """Times of entering, leaving and least lateral distance while inside; entering is -1 if never."""
    never = (-1.0, 0.0, 0.0)
    start_s, end_s = -np.inf, np.inf
    if rate[3] != 0:
        level_s, half_s = -offset[3] / rate[3], vertical_ft / abs(rate[3])
        start_s, end_s = level_s - half_s, level_s + half_s
    elif abs(offset[3]) >= vertical_ft:
        return never

    closing, speed_ms2 = -lateral_product(offset, rate), lateral_product(rate, rate)
    abeam_s = closing / speed_ms2 if speed_ms2 > 0 else 0.0
    room_m2 = lateral_m * lateral_m - (lateral_product(offset, offset) - closing * abeam_s)
    if room_m2 <= 0:
        return never
    if speed_ms2 > 0:
        half_s = np.sqrt(room_m2 / speed_ms2)
        start_s, end_s = max(start_s, abeam_s - half_s), min(end_s, abeam_s + half_s)

    if start_s >= end_s or end_s <= 0 or start_s >= duration_s:
        return never
    start_s, end_s = max(start_s, 0.0), min(end_s, duration_s)
    return start_s, end_s, min(max(abeam_s, start_s), end_s)


@numba.njit(cache=True, nogil=True, inline="always")
def lateral_product(first: Relative, second: Relative) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@numba.njit(cache=True, nogil=True, inline="always")
def _relative(lateral: Floats, vertical: Floats, a: int, b: int) -> Relative:
    x, y, z = lateral[b, 0] - lateral[a, 0], lateral[b, 1] - lateral[a, 1], lateral[b, 2] - lateral[a, 2]
    return x, y, z, vertical[b] - vertical[a]


@numba.njit(cache=True, nogil=True, inline="always")
def _widest_axis(position_m: Floats, first: int, last: int) -> int:
    widest, widest_m = 0, -1.0
    for axis in range(3):
        low_m, high_m = np.inf, -np.inf
        for row in range(first, last):
            low_m, high_m = min(low_m, position_m[row, axis]), max(high_m, position_m[row, axis])
        if high_m - low_m > widest_m:
            widest, widest_m = axis, high_m - low_m
    return widest


@numba.njit(cache=True, nogil=True)
def _sweep(legs: Legs, bounds: Ints, lateral_m: float, vertical_ft: float) -> Floats:
    """Sweep and prune: sort the boxes that the legs sweep out along one axis, and solve those that overlap."""
    found = []
    for instant in range(len(bounds) - 1):
        first, count = bounds[instant], bounds[instant + 1] - bounds[instant]
        axis = _widest_axis(legs.position_m, first, first + count)
        low, high = np.empty((4, count)), np.empty((4, count))  # rows: three axes from `axis` on, altitude
        for row in range(first, first + count):
            unknown = np.isnan(legs.velocity_ms[row, 0] + legs.climb_fts[row])
            for side in range(4):
                if side < 3:
                    start, reach = legs.position_m[row, (axis + side) % 3], lateral_m
                    end = start + legs.velocity_ms[row, (axis + side) % 3] * legs.duration_s[row]
                else:
                    start, reach = legs.altitude_ft[row], vertical_ft
                    end = start + legs.climb_fts[row] * legs.duration_s[row]
                low[side, row - first] = np.inf if unknown else min(start, end)
                high[side, row - first] = -np.inf if unknown else max(start, end) + reach
        order = np.argsort(low[0])
        for place in range(count):
            i = order[place]
            for later in range(place + 1, count):
                j = order[later]
                if low[0, j] > high[0, i]:
                    break
                apart = False
                for side in range(1, 4):
                    apart |= (low[side, j] > high[side, i]) | (low[side, i] > high[side, j])
                if not apart:
                    a, b = first + min(i, j), first + max(i, j)
                    enter_s, leave_s, closest_s = inside_cylinder(
                        _relative(legs.position_m, legs.altitude_ft, a, b),
                        _relative(legs.velocity_ms, legs.climb_fts, a, b),
                        min(legs.duration_s[a], legs.duration_s[b]),
                        lateral_m,
                        vertical_ft,
                    )
                    if enter_s >= 0:
                        found.append((float(a), float(b), enter_s, leave_s, closest_s))
    table = np.empty((len(found), 5))
    for row in range(len(found)):
        for column in range(5):
            table[row, column] = found[row][column]
    return table


@numba.njit(cache=True, nogil=True)
def least_ratio(bounds: Ints, position_m: Floats, altitude_ft: Floats, lateral_m: float, vertical_ft: float) -> Floats:
    """For each instant, the least over pairs of max(distance / lateral, height / vertical); inf with no pair."""
    least = np.full(len(bounds) - 1, np.inf)
    for instant in range(len(least)):
        first, last = bounds[instant], bounds[instant + 1]
        axis = _widest_axis(position_m, first, last)
        order = np.argsort(position_m[first:last, axis].copy())
        for place in range(last - first):
            a = first + order[place]
            for later in range(place + 1, last - first):
                b = first + order[later]
                if position_m[b, axis] - position_m[a, axis] >= least[instant] * lateral_m:
                    break
                height = abs(altitude_ft[b] - altitude_ft[a]) / vertical_ft
                if height < least[instant]:
                    chord_m2 = 0.0
                    for side in range(3):
                        chord_m2 += (position_m[b, side] - position_m[a, side]) ** 2
                    arc_m = 2 * MEAN_RADIUS_M * np.arcsin(min(np.sqrt(chord_m2) / (2 * MEAN_RADIUS_M), 1.0))
                    least[instant] = min(least[instant], max(height, arc_m / lateral_m))
    return least
