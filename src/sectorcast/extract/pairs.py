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
AXIS_SAMPLE = 32
LANES = 32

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
    return Legs(time_s, position_m, altitude_ft, np.zeros(position_m.shape), still, still)


def close_pairs(legs: Legs, lateral_m: float, vertical_ft: float) -> Pairs:
    """Pairs strictly inside both limits at some moment of their legs, in order of `a`, then `b`."""
    rows = len(legs.time_s)
    cuts = np.unique(np.searchsorted(legs.time_s, legs.time_s[:: max(ROWS_PER_TASK, rows // (4 * THREADS))]))

    def search(task: tuple[int, int]) -> Ints:
        return _sweep(legs, *task, float(lateral_m), float(vertical_ft))

    with ThreadPoolExecutor(THREADS) as pool:
        found = np.concatenate([np.empty(0, np.int64), *pool.map(search, pairwise([*cuts, rows]))])
    return among(legs, *np.divmod(np.sort(found), max(rows, 1)), lateral_m, vertical_ft)


def among(legs: Legs, a: Ints, b: Ints, lateral_m: float, vertical_ft: float) -> Pairs:
    """Those of the given pairs that come inside the limits."""
    times_s = _solve_each(legs, a, b, float(lateral_m), float(vertical_ft))
    inside = times_s[:, 0] >= 0
    return Pairs(a[inside], b[inside], *times_s[inside].T)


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
def _solve(legs: Legs, a: int, b: int, lateral_m: float, vertical_ft: float) -> tuple[float, float, float]:
    offset, rate = _relative(legs.position_m, legs.altitude_ft, a, b), _relative(legs.velocity_ms, legs.climb_fts, a, b)
    return inside_cylinder(offset, rate, min(legs.duration_s[a], legs.duration_s[b]), lateral_m, vertical_ft)


@numba.njit(cache=True, nogil=True)
def _solve_each(legs: Legs, a: Ints, b: Ints, lateral_m: float, vertical_ft: float) -> Floats:
    times_s = np.empty((len(a), 3))
    for pair in range(len(a)):
        times_s[pair, 0], times_s[pair, 1], times_s[pair, 2] = _solve(legs, a[pair], b[pair], lateral_m, vertical_ft)
    return times_s


@numba.njit(cache=True, nogil=True, inline="always")
def _overlaps(boxes: Floats, box: int, start: int, stop: int) -> int:
    """How many boxes of a run overlap one. With no branch and unsigned indices, it compiles to vector code."""
    count = 0
    for other in range(np.uint64(start), np.uint64(stop)):
        overlap = True
        for side in range(4):
            overlap &= (boxes[side, other] <= boxes[4 + side, box]) & (boxes[side, box] <= boxes[4 + side, other])
        count += overlap
    return count


@numba.njit(cache=True, nogil=True)
def _sweep(legs: Legs, first: int, stop: int, lateral_m: float, vertical_ft: float) -> Ints:
    """Sweep and prune: order the boxes that the legs sweep out along one axis, and solve those that overlap.

    Returns `a * rows + b` for each pair. The order is that of a bucket sort, which needs no comparisons.
    """
    found = []
    boxes, ordered = np.empty((0, 8)), np.empty((8, 0))  # the lows of three axes and altitude, then the highs
    rows = buckets = bucket_of = np.empty(0, np.int64)
    while first < stop:
        count = 1
        while first + count < stop and legs.time_s[first + count] == legs.time_s[first]:
            count += 1
        if count > len(boxes):
            boxes, ordered = np.empty((2 * count, 8)), np.empty((8, 2 * count))
            rows, bucket_of = np.empty(2 * count, np.int64), np.empty(2 * count, np.int64)
            buckets = np.empty(2 * count + 2, np.int64)

        axis = _widest_axis(legs.position_m, first, first + min(count, AXIS_SAMPLE))
        least_m, most_m = np.inf, -np.inf
        for i in range(count):
            row = first + i
            for side in range(3):
                start_m = legs.position_m[row, side]
                end_m = start_m + legs.velocity_ms[row, side] * legs.duration_s[row]
                boxes[i, side], boxes[i, 4 + side] = min(start_m, end_m), max(start_m, end_m) + lateral_m
            start_ft = legs.altitude_ft[row]
            end_ft = start_ft + legs.climb_fts[row] * legs.duration_s[row]
            boxes[i, 3], boxes[i, 7] = min(start_ft, end_ft), max(start_ft, end_ft) + vertical_ft
            if np.isnan(end_m + end_ft):
                boxes[i, axis] = boxes[i, 4 + axis] = legs.position_m[row, axis]
                boxes[i, 3], boxes[i, 7] = np.inf, -np.inf
            least_m, most_m = min(least_m, boxes[i, axis]), max(most_m, boxes[i, axis])

        per_m = (count - 1) / max(most_m - least_m, 1.0)
        for bucket in range(count + 2):
            buckets[bucket] = 0
        for i in range(count):
            bucket_of[i] = int((boxes[i, axis] - least_m) * per_m)
            buckets[bucket_of[i] + 1] += 1
        for bucket in range(count + 1):
            buckets[bucket + 1] += buckets[bucket]
        for i in range(count):
            place = buckets[bucket_of[i]]
            buckets[bucket_of[i]] += 1  # each ends as the place after its last box
            rows[place] = first + i
            for side in range(8):
                ordered[side, place] = boxes[i, side]

        for i in range(count):
            reach = buckets[int(min((ordered[4 + axis, i] - least_m) * per_m, count))]
            for start in range(i + 1, reach, LANES):
                stop_at = min(start + LANES, reach)
                if _overlaps(ordered, i, start, stop_at):
                    for j in range(start, stop_at):
                        a, b = min(rows[i], rows[j]), max(rows[i], rows[j])
                        if _overlaps(ordered, i, j, j + 1) and _solve(legs, a, b, lateral_m, vertical_ft)[0] >= 0:
                            found.append(a * len(legs.time_s) + b)
        first += count
    return np.array(found, dtype=np.int64)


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
