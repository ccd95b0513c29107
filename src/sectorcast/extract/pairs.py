"""The compiled pair search.

Every question about closeness takes one form: aircraft move in straight lines from an instant; which
pairs are inside a cylinder of each other, and from when to when? Each instant is searched by itself.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.geodesy import MEAN_RADIUS_M, norm
from sectorcast.base.runs import run_bounds
from sectorcast.base.threads import in_parallel
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.base.vectors import row_of
from sectorcast.extract.legs import Legs
from sectorcast.extract.sweep import Height, overlapping

ROWS_PER_TASK = 40_000

Relative = tuple[float, float, float, float]  # one aircraft less another: x, y and z in metres, then feet


class Pairs(NamedTuple):
    """Rows `a` < `b` of the legs, with times in seconds after their instant."""

    a: Ints
    b: Ints
    enter_s: Floats
    leave_s: Floats
    closest_s: Floats

    def where(self, rows: Flags | Ints) -> Pairs:
        return Pairs._make(column[rows] for column in self)


def close_pairs(legs: Legs, lateral_m: float, vertical_ft: float) -> Pairs:
    """Pairs strictly inside both limits at some moment of their legs, in order of `a`, then `b`."""
    legs = compiled_form(legs)
    return search(legs, lateral_m, Height(float(vertical_ft)), lambda a, b: among(legs, a, b, lateral_m, vertical_ft))


def search(
    legs: Legs, lateral_m: float, height: Height, solve: Callable[[Ints, Ints], Pairs], most_each: float = np.inf
) -> Pairs:
    """Solve the pairs that could be this close. More than `most_each` of them for each aircraft are refused."""
    legs = compiled_form(legs)
    cuts = np.unique(np.r_[0, np.searchsorted(legs.time_s, legs.time_s[::ROWS_PER_TASK]), len(legs.time_s)])

    def find(task: tuple[int, int]) -> Pairs:
        most = most_each * max(task[1] - task[0], ROWS_PER_TASK / 2)
        a, b = overlapping(Legs._make(column[slice(*task)] for column in legs), lateral_m, height, most)
        pairs = solve(a + task[0], b + task[0])
        return pairs.where(np.argsort(pairs.a * len(legs.time_s) + pairs.b))

    found = in_parallel(find, list(pairwise(cuts)) or [(0, 0)])
    return Pairs._make(map(np.concatenate, zip(*found, strict=True)))


def compiled_form(legs: Legs) -> Legs:
    return Legs._make(np.require(column, requirements=["C", "W"]) for column in legs)


def among(legs: Legs, a: Ints, b: Ints, lateral_m: float, vertical_ft: float) -> Pairs:
    """Those of the given pairs that come inside the limits."""
    times_s = np.empty((len(a), 3))
    _solve(legs, a, b, float(lateral_m), float(vertical_ft), times_s)
    return Pairs(a, b, *times_s.T).where(np.flatnonzero(times_s[:, 0] >= 0))


@inlined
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

    abeam_s, miss_m2, speed_ms2 = abeam(offset, rate)
    room_m2 = lateral_m * lateral_m - miss_m2
    if room_m2 <= 0:
        return never
    if speed_ms2 > 0:
        half_s = np.sqrt(room_m2 / speed_ms2)
        start_s, end_s = max(start_s, abeam_s - half_s), min(end_s, abeam_s + half_s)

    if start_s >= end_s or end_s <= 0 or start_s >= duration_s:
        return never
    start_s, end_s = max(start_s, 0.0), min(end_s, duration_s)
    return start_s, end_s, min(max(abeam_s, start_s), end_s)


@inlined
def abeam(offset: Relative, rate: Relative) -> tuple[float, float, float]:
    """Closest approach on endless straight lines: its time, its squared distance, and the squared relative speed."""
    closing, speed_ms2 = -_lateral_product(offset, rate), _lateral_product(rate, rate)
    abeam_s = closing / speed_ms2 if speed_ms2 > 0 else 0.0
    return abeam_s, max(_lateral_product(offset, offset) - closing * abeam_s, 0.0), speed_ms2


def closest_approach(offset_m: Floats, relative_ms: Floats) -> tuple[Floats, Floats]:
    """The time and distance of `abeam`, for rows of relative position and velocity."""
    abeam_s, miss_m2 = np.empty(len(offset_m)), np.empty(len(offset_m))
    _abeam_each(offset_m, relative_ms, abeam_s, miss_m2)
    return abeam_s, np.sqrt(miss_m2)


@kernel
def _abeam_each(offset_m: Floats, relative_ms: Floats, abeam_s: Floats, miss_m2: Floats) -> None:
    for row in range(len(offset_m)):
        (x, y, z), (u, v, w) = row_of(offset_m, row), row_of(relative_ms, row)
        abeam_s[row], miss_m2[row], _ = abeam((x, y, z, 0.0), (u, v, w, 0.0))


@inlined
def _lateral_product(first: Relative, second: Relative) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@inlined
def relative(lateral: Floats, vertical: Floats, a: np.uint64, b: np.uint64) -> Relative:
    x, y, z = lateral[b, 0] - lateral[a, 0], lateral[b, 1] - lateral[a, 1], lateral[b, 2] - lateral[a, 2]
    return x, y, z, vertical[b] - vertical[a]


@kernel
def _solve(legs: Legs, a: Ints, b: Ints, lateral_m: float, vertical_ft: float, times_s: Floats) -> None:
    """For each pair, the three times of `inside_cylinder`."""
    _, position_m, altitude_ft, velocity_ms, climb_fts, duration_s = legs
    for pair in range(len(a)):
        one, other = np.uint64(a[pair]), np.uint64(b[pair])
        offset, rate = relative(position_m, altitude_ft, one, other), relative(velocity_ms, climb_fts, one, other)
        found_s = inside_cylinder(offset, rate, min(duration_s[one], duration_s[other]), lateral_m, vertical_ft)
        times_s[pair, 0], times_s[pair, 1], times_s[pair, 2] = found_s


def least_ratio(legs: Legs, lateral_m: float, vertical_ft: float) -> Floats:
    """For each instant, the least over pairs of max(distance / lateral, height / vertical); inf with no pair.

    The search widens for an instant until it holds a pair that none outside it could beat.
    """
    bounds, least = run_bounds(legs.time_s), np.full(len(legs.time_s), np.inf)
    unsettled, reach = np.diff(bounds) > 1, 1.0
    while unsettled.any():
        rows = np.flatnonzero(np.repeat(unsettled, np.diff(bounds)))
        searched = Legs._make(column.take(rows, axis=0) for column in legs)
        a, b = (rows[side] for side in close_pairs(searched, reach * lateral_m, reach * vertical_ft)[:2])
        chord_m = norm(legs.position_m[b] - legs.position_m[a])
        arc_m = 2 * MEAN_RADIUS_M * np.arcsin(np.minimum(chord_m / (2 * MEAN_RADIUS_M), 1))
        above_ft = np.abs(legs.altitude_ft[b] - legs.altitude_ft[a])
        np.minimum.at(least, a, np.maximum(arc_m / lateral_m, above_ft / vertical_ft))
        unsettled &= np.minimum.reduceat(least, bounds[:-1]) > reach
        reach *= 4
    return np.minimum.reduceat(least, bounds[:-1])
