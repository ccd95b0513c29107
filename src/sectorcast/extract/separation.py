"""Pairs inside the separation minima, solved exactly where a minimum changes or a climb stops along the way."""

from typing import NamedTuple

import numpy as np

from sectorcast.airspace.rules import Rules, boundaries_ft, minima
from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.extract.legs import Legs
from sectorcast.extract.pairs import Pairs, Relative, abeam, among, inside_cylinder, relative, search
from sectorcast.extract.sweep import Height

TIED = 1e-12


class Stops(NamedTuple):
    """For each pair: when each aircraft levels off, and when its legs end; negative if they have none."""

    level_a_s: Floats
    level_b_s: Floats
    end_s: Floats

    @classmethod
    def none(cls, legs: Legs, pairs: Pairs) -> Stops:
        end_s = np.minimum(legs.duration_s[pairs.a], legs.duration_s[pairs.b])
        return cls(end_s, end_s, end_s)


def possible(legs: Legs, rules: Rules, margin_ft: float, most_each: float, least_m: float = 0) -> Pairs:
    """The pairs that come within the widest lateral minimum, at heights that could be too close."""
    lateral_m, wide_ft = max(rules.lateral_m, least_m), max(rules.vertical_ft, rules.above_top_ft, rules.in_band_ft)
    _, top_ft, band_floor_ft, _ = boundaries_ft(rules)
    height = Height(
        rules.vertical_ft + margin_ft, wide_ft + margin_ft, min(top_ft - wide_ft - margin_ft, band_floor_ft)
    )
    return search(legs, lateral_m, height, lambda a, b: among(legs, a, b, lateral_m, np.inf), most_each)


class Breaches(NamedTuple):
    """Pairs inside the minima, with the moment at which the larger share of either minimum is least, and that share."""

    pairs: Pairs
    stops: Stops
    worst_s: Floats
    share: Floats

    def where(self, rows: Flags | Ints) -> Breaches:
        return Breaches(
            self.pairs.where(rows),
            Stops._make(column[rows] for column in self.stops),
            self.worst_s[rows],
            self.share[rows],
        )


def too_close(legs: Legs, pairs: Pairs, stops: Stops, rules: Rules, margin_ft: float) -> Breaches:
    """Those that come inside the minima, with `margin_ft` added to the vertical one."""
    enter_s, leave_s, closest_s, worst_s, share = solved = np.empty((5, len(pairs.a)))
    _solve(legs, pairs.a, pairs.b, stops, rules, float(margin_ft), solved)
    return Breaches(Pairs(pairs.a, pairs.b, enter_s, leave_s, closest_s), stops, worst_s, share).where(
        np.flatnonzero(enter_s >= 0)
    )


@kernel
def _solve(legs: Legs, a: Ints, b: Ints, stops: Stops, rules: Rules, margin_ft: float, solved: Floats) -> None:
    """First entry, last exit, closest and worst moments and least share, over pieces of fixed motion and minima."""
    _, position_m, altitude_ft, velocity_ms, climb_fts, _ = legs
    for pair in range(len(a)):
        one, other = np.uint64(a[pair]), np.uint64(b[pair])
        offset, rate = relative(position_m, altitude_ft, one, other), relative(velocity_ms, climb_fts, one, other)
        abeam_s, from_s = abeam(offset, rate)[0], 0.0
        enter_s, leave_s, closest_s, worst_s, least = -1.0, 0.0, np.inf, np.inf, np.inf
        while from_s <= stops.end_s[pair]:
            a_ft, a_fts, a_until_s = _piece(altitude_ft[one], climb_fts[one], stops.level_a_s[pair], from_s, rules)
            b_ft, b_fts, b_until_s = _piece(altitude_ft[other], climb_fts[other], stops.level_b_s[pair], from_s, rules)
            until_s = min(a_until_s, b_until_s, stops.end_s[pair])
            length_s = until_s - from_s
            lateral_m, vertical_ft = minima(rules, a_ft + a_fts * length_s / 2, b_ft + b_fts * length_s / 2)
            x, y, z = offset[0] + rate[0] * from_s, offset[1] + rate[1] * from_s, offset[2] + rate[2] * from_s
            start, motion = (x, y, z, b_ft - a_ft), (rate[0], rate[1], rate[2], b_fts - a_fts)
            first_s, last_s, nearest_s = inside_cylinder(start, motion, length_s, lateral_m, vertical_ft + margin_ft)
            if first_s >= 0:
                enter_s, leave_s = from_s + first_s if enter_s < 0 else enter_s, from_s + last_s
                if abs(from_s + nearest_s - abeam_s) < abs(closest_s - abeam_s):
                    closest_s = from_s + nearest_s
                at_s, share = worst_moment(start, motion, (first_s, last_s, nearest_s), lateral_m, vertical_ft)
                if share < least - TIED or (
                    share <= least + TIED and abs(from_s + at_s - abeam_s) < abs(worst_s - abeam_s)
                ):
                    worst_s, least = from_s + at_s, share
            if until_s >= stops.end_s[pair]:
                break
            from_s = until_s
        solved[0, pair], solved[1, pair], solved[2, pair] = enter_s, leave_s, closest_s
        solved[3, pair], solved[4, pair] = worst_s, least


@inlined
def worst_moment(
    offset: Relative, rate: Relative, inside_s: tuple[float, float, float], lateral_m: float, vertical_ft: float
) -> tuple[float, float]:
    """Both shares are convex in time, so the larger is least where either is least, or where the two are equal.

    Of equal moments, the closest is taken.
    """
    first_s, last_s, worst_s = inside_s
    abeam_s, miss_m2, speed_ms2 = abeam(offset, rate)
    # With t from abeam, the squared shares are miss + speed t^2 and (height + climb t)^2.
    miss, speed = miss_m2 / lateral_m**2, speed_ms2 / lateral_m**2
    height, climb = (offset[3] + rate[3] * abeam_s) / vertical_ft, rate[3] / vertical_ft
    least2 = max(miss + speed * (worst_s - abeam_s) ** 2, (height + climb * (worst_s - abeam_s)) ** 2)
    if climb != 0:
        half, constant = height * climb, miss - height**2
        root = half + np.copysign(np.sqrt(half**2 - (speed - climb**2) * constant), half)
        for after_s in (-height / climb, root / (speed - climb**2), constant / root):
            at_s = min(max(abeam_s + after_s, first_s), last_s)
            share2 = max(miss + speed * (at_s - abeam_s) ** 2, (height + climb * (at_s - abeam_s)) ** 2)
            if share2 < least2 - TIED and not np.isnan(after_s):
                worst_s, least2 = at_s, share2
    return worst_s, np.sqrt(least2)


@inlined
def _piece(
    altitude_ft: float, climb_fts: float, level_s: float, from_s: float, rules: Rules
) -> tuple[float, float, float]:
    """An aircraft's altitude and climb at a moment, and until when neither that climb nor its minima change."""
    if climb_fts == 0 or from_s >= level_s:
        return altitude_ft + climb_fts * level_s, 0.0, np.inf
    until_s = level_s
    for boundary_ft in boundaries_ft(rules):
        crossing_s = (boundary_ft - altitude_ft) / climb_fts
        until_s = crossing_s if from_s < crossing_s < until_s else until_s
    return altitude_ft + climb_fts * from_s, climb_fts, until_s
