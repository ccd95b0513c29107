"""What the pair search sees at each instant. Events are joined from these."""

import numpy as np

from sectorcast.airspace.sector import Sector
from sectorcast.base.compiled import kernel
from sectorcast.base.flight import is_climbing
from sectorcast.base.geodesy import norm, to_degrees
from sectorcast.base.measures import KINDS
from sectorcast.base.units import MS_PER_KT, Flags, Floats, Ints
from sectorcast.extract.formations import FORMATION_LATERAL_M, fly_alike
from sectorcast.extract.legs import Legs, advance, held_climb_fts
from sectorcast.extract.pairs import Pairs
from sectorcast.extract.projection import projected_stops
from sectorcast.extract.scene import Columns, Slice, end_to_end
from sectorcast.extract.separation import Breaches, Stops, possible, too_close
from sectorcast.extract.severity import approach, near_collision

# The most candidate pairs for each aircraft at an instant, on average: now, and within the look-ahead.
MOST_NEAR, MOST_AHEAD = 15, 100


def sightings(part: Slice) -> tuple[Columns, Columns]:
    """A row for each pair, kind and instant; and one for each pair and instant at which they fly in formation."""
    rules, flown, held = part.scene.rules, _flown_legs(part), _held_legs(part)
    near, kinds = possible(flown, rules, rules.tolerance_ft, MOST_NEAR, FORMATION_LATERAL_M), []
    for kind, margin_ft in (("loss", -rules.tolerance_ft), ("passing", rules.tolerance_ft)):
        found = too_close(flown, near, Stops.none(flown, near), rules, margin_ft)
        found = found.where(_either_inside(part.scene.sector, flown, found.pairs))
        kinds.append(_describe(part, flown, found, kind) | {"near_collision": near_collision(flown, held, found.pairs)})
    ahead = possible(held, rules, -rules.tolerance_ft, MOST_AHEAD)
    ahead = ahead.where(part.inside[ahead.a] | part.inside[ahead.b])
    selected_ft = part.scene.timeline.fixes.selected_altitude_ft
    own_ft = selected_ft[part.states.report[ahead.a]], selected_ft[part.states.report[ahead.b]]
    found = too_close(held, ahead, projected_stops(held, ahead, own_ft), rules, -rules.tolerance_ft)
    kinds.append(_describe(part, held, found, "conflict") | {"near_collision": np.zeros(len(found.share), dtype=bool)})
    return end_to_end(kinds), _in_formation(part, near)


def _in_formation(part: Slice, near: Pairs) -> Columns:
    """The pairs that are close and fly alike at an instant, in or out of the sector."""
    states = part.states
    near = near.where(np.flatnonzero(near.enter_s == 0))
    now_s = states.time_s[near.a].astype(float)
    age_s = _report_age_s(part, near.a, now_s) + _report_age_s(part, near.b, now_s)
    alike, coincide = fly_alike(states.position_m, states.altitude_ft, states.velocity_ms, near.a, near.b, age_s)
    return part.pair(near.a[alike], near.b[alike]) | {"coincide": coincide[alike]}


def _flown_legs(part: Slice) -> Legs:
    """The motion from each instant to the next."""
    states, motion = part.states, (np.empty((part.own, 3)), np.empty(part.own), np.empty(part.own))
    _to_successors(states.successor, states.position_m, states.altitude_ft, part.scene.settings.step_s, *motion)
    return _legs(part, *motion)


@kernel
def _to_successors(
    successor: Ints,
    position_m: Floats,
    altitude_ft: Floats,
    step_s: int,
    velocity_ms: Floats,
    climb_fts: Floats,
    duration_s: Floats,
) -> None:
    for row in range(len(duration_s)):
        then = np.uint64(successor[row])
        for axis in range(3):
            velocity_ms[row, axis] = (position_m[then, axis] - position_m[row, axis]) / step_s
        climb_fts[row] = (altitude_ft[then] - altitude_ft[row]) / step_s
        duration_s[row] = step_s * (then != row)


def _held_legs(part: Slice) -> Legs:
    """The motion over the look-ahead if speed, track and climb rate were held."""
    settings = part.scene.settings
    climb_fts = held_climb_fts(part.states.vertical_rate_fpm, settings.level_rate_fpm)
    return _legs(part, part.states.velocity_ms, climb_fts, np.full(part.own, float(settings.look_ahead_s)))


def _legs(part: Slice, velocity_ms: Floats, climb_fts: Floats, duration_s: Floats) -> Legs:
    start = part.states.time_s, part.states.position_m, part.states.altitude_ft
    return Legs._make(column[: part.own] for column in (*start, velocity_ms, climb_fts, duration_s))


def _either_inside(sector: Sector, legs: Legs, pairs: Pairs) -> Flags:
    inside = np.zeros(len(pairs.a), dtype=bool)
    for rows in (pairs.a, pairs.b):
        for after_s in (pairs.enter_s, pairs.closest_s, pairs.leave_s):
            if len(outside := np.flatnonzero(~inside)):
                inside[outside] = sector.contains_points(*advance(legs, rows[outside], after_s[outside]))
    return inside


def _describe(part: Slice, legs: Legs, found: Breaches, kind: str) -> Columns:
    """A conflict is seen at its instant, and its closest and worst moments are projected; the other kinds are flown."""
    pairs, flown = found.pairs, kind != "conflict"
    a, b, time_s = pairs.a, pairs.b, legs.time_s[pairs.a]
    offset_m, relative_ms = (
        values.take(b, axis=0) - values.take(a, axis=0) for values in (legs.position_m, legs.velocity_ms)
    )

    def altitudes_ft(after_s: Floats) -> list[Floats]:
        sides = (a, found.stops.level_a_s), (b, found.stops.level_b_s)
        return [legs.altitude_ft[rows] + legs.climb_fts[rows] * np.minimum(after_s, level_s) for rows, level_s in sides]

    def apart_m(after_s: Floats) -> Floats:
        return offset_m + relative_ms * after_s[:, None]

    closest_m, (altitude_a_ft, altitude_b_ft) = apart_m(pairs.closest_s), altitudes_ft(pairs.closest_s)
    begins_s = flown * pairs.enter_s
    latitude, longitude = to_degrees(advance(legs, a, pairs.closest_s)[0] + closest_m / 2)
    seen_s = time_s + flown * pairs.closest_s
    callsign_a, callsign_b = (part.scene.timeline.fixes.callsign[part.states.report[rows]] for rows in (a, b))
    steepest_fpm = np.maximum(*(np.abs(part.states.vertical_rate_fpm[rows]) for rows in (a, b)))
    level = np.isfinite(steepest_fpm) & ~is_climbing(steepest_fpm, part.scene.settings.level_rate_fpm)
    return part.pair(a, b) | {
        "kind": np.full(len(a), list(KINDS).index(kind)),
        "start_s": time_s + begins_s,
        "end_s": time_s + flown * pairs.leave_s,
        "closest_s": time_s + pairs.closest_s,
        "callsign_a": callsign_a,
        "callsign_b": callsign_b,
        "latitude_deg": latitude,
        "longitude_deg": longitude,
        "altitude_a_ft": altitude_a_ft,
        "altitude_b_ft": altitude_b_ft,
        "lateral_m": norm(closest_m),
        "relative_speed_kt": norm(relative_ms) / MS_PER_KT,
        **dict.fromkeys(["both_level", "ever_level"], level),
        "report_age_s": np.maximum(*(_report_age_s(part, rows, seen_s) for rows in (a, b))),
        "report_a": part.states.report[a],
        "report_b": part.states.report[b],
        "worst_s": time_s + found.worst_s,
        "share_of_minimum": found.share,
        "worst_lateral_m": norm(apart_m(found.worst_s)),
        "worst_vertical_ft": np.abs(np.subtract(*altitudes_ft(found.worst_s))),
        **approach(part.states, a, b, apart_m(begins_s), -np.subtract(*altitudes_ft(begins_s))),
    }


def _report_age_s(part: Slice, rows: Ints, moment_s: Floats) -> Floats:
    """Seconds to the nearest real report that the track is drawn from, for moments up to a step after these states."""
    states, fixes = part.states, part.scene.timeline.fixes
    reports = states.report[rows], states.report[states.successor[rows]]
    return np.fmin.reduce([np.abs(when_s[at] - moment_s) for when_s in (fixes.time_s, fixes.next_s) for at in reports])
