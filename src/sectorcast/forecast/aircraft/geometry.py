"""The aircraft or pairs that could count in a coming period, and the numbers that describe each one's chances."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sectorcast.airspace.context import AERODROME, TERMINAL_FT, contexts
from sectorcast.base.geodesy import norm
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.extract.formations import fly_alike
from sectorcast.extract.legs import Legs
from sectorcast.extract.pairs import close_pairs, closest_approach
from sectorcast.forecast.aircraft.futures import DRAWN, HOLDING, STRAIGHT, Futures, Prospects, drawn_mean
from sectorcast.forecast.aircraft.meetings import meetings
from sectorcast.forecast.aircraft.past import STRAIGHT_S
from sectorcast.forecast.aircraft.question import Question
from sectorcast.forecast.aircraft.sky import Live

# How far from its path a pair is still looked at.
SLACK_M, DRIFT_MS, MOST_DRIFT_M, SLACK_FT = 3_000, 45, 15_000, 1_400
SEARCHED_LEGS = 4  # are taken as one straight line
POINTS_AT_ONCE = 100_000  # aircraft times the ends of legs; each has some twenty futures
CLIMBING_S = 300  # a straight climb is followed so long


class Candidates(NamedTuple):
    """Rows of the aircraft, the steeper first; `a` is `b` where single aircraft are counted."""

    a: Ints
    b: Ints
    features: pd.DataFrame  # none names an airport, a time or an aircraft
    closest: Floats  # on the expected paths: seconds ahead, x, y, z and the distance apart in metres


def candidates(prospects: Prospects, question: Question, among: Flags | bool = True) -> Candidates:
    """The aircraft must be in order of moment."""
    rows = np.flatnonzero(prospects.concerned(question) & among)
    as_of_s, at_once = prospects.live.as_of_s[rows], max(POINTS_AT_ONCE // len(question.times_s), 1)
    pieces = np.split(rows, np.unique(np.searchsorted(as_of_s, as_of_s[::at_once]))[1:])
    a, b, features, closest = zip(*(_candidates(prospects, question, some) for some in pieces), strict=True)
    return Candidates(np.concatenate(a), np.concatenate(b), pd.concat(features, ignore_index=True), np.vstack(closest))


def _candidates(prospects: Prospects, question: Question, rows: Ints) -> Candidates:
    live, futures = prospects.live.take(rows), prospects.futures(rows, question.times_s)
    if not question.of_pairs:
        return Candidates(rows, rows, _table(_entering(live, futures), question), np.empty((len(rows), 0)))
    expected, spread_m = drawn_mean(futures.point)
    a, b = _near_pairs(live, futures, expected, question)
    path = np.where(np.isnan(expected), futures.point[:, STRAIGHT], expected)
    features = _straight(live, futures, a, b, question) | _expected(live, path, a, b, question)
    features["spread_m"] = np.hypot(spread_m[a], spread_m[b])
    closest = _closest(path, a, b, question)
    place = contexts(closest[:, 1:4], np.maximum(path[a, 0, 3], path[b, 0, 3]))
    features["at_aerodrome"] = (place["context"] == AERODROME).to_numpy()  # where events are not counted
    return Candidates(rows[a], rows[b], _table(features | meetings(live, futures, a, b, question), question), closest)


def _table(features: dict[str, Floats], question: Question) -> pd.DataFrame:
    return pd.DataFrame(features, dtype=np.float32).assign(lead_s=np.float32(question.start_s))


def _entering(live: Live, futures: Futures) -> dict[str, Floats]:
    drawn = futures.inside[:, DRAWN]
    return {
        "drawn_event": drawn.any(axis=2).mean(axis=1),
        "likest_event": drawn[:, :5].any(axis=2).mean(axis=1),
        "inside_at_start": drawn[..., 0].mean(axis=1),
        "inside_at_end": drawn[..., -1].mean(axis=1),
        "tracked": 1 - np.isnan(futures.point[:, DRAWN, 0, 0]).mean(axis=1),
        "straight_event": futures.inside[:, STRAIGHT].any(axis=1).astype(float),
        "straight_share": futures.inside[:, STRAIGHT].mean(axis=1),
        "unlikeness": futures.unlikeness,
        "age_s": live.age_s,
        "tracked_s": live.tracked_s,
        "altitude_ft": live.altitude_ft,
        "rate_fpm": live.rate_fpm,
        "to_selected_ft": np.nan_to_num(live.selected_ft - live.altitude_ft),
    }


def _near_pairs(live: Live, futures: Futures, expected: Floats, question: Question) -> tuple[Ints, Ints]:
    """Those whose expected paths, or straight lines, come near enough."""
    times_s, flat, found = futures.after_s, np.zeros(len(live)), [np.empty(0, int)]
    # A climb may stop at any level, so each aircraft stands for a band of heights.
    heights_ft = [np.fmin.reduce(expected[..., 3], axis=1), np.fmax.reduce(expected[..., 3], axis=1)]
    if question.start_s < STRAIGHT_S:
        climbed = live.straight_on(np.array([min(times_s[-1] + question.look_ahead_s, CLIMBING_S)]), futures.level_fpm)
        heights_ft += [live.altitude_ft, climbed[1][:, 0]]
    if question.look_ahead_s:
        climb_fts = (expected[:, -1, 3] - expected[:, 0, 3]) / (times_s[-1] - times_s[0])
        heights_ft.append(expected[:, -1, 3] + climb_fts * question.look_ahead_s / 2)
    low_ft, high_ft = np.fmin.reduce(heights_ft), np.fmax.reduce(heights_ft)
    for first in range(0, len(times_s) - 1, SEARCHED_LEGS):
        last = min(first + SEARCHED_LEGS, len(times_s) - 1)
        length_s, drift_m = times_s[last] - times_s[first], DRIFT_MS * (times_s[last] + question.look_ahead_s / 3)
        for path in [expected, futures.point[:, HOLDING].astype(float)][: 1 + (times_s[first] < STRAIGHT_S)]:
            velocity_ms = (path[:, last, :3] - path[:, first, :3]) / length_s
            legs = Legs(
                live.as_of_s, path[:, first, :3], flat, velocity_ms, flat, flat + length_s + question.look_ahead_s
            )
            a, b, *_ = close_pairs(legs, question.rules.lateral_m + SLACK_M + min(drift_m, MOST_DRIFT_M), 1)
            apart_ft = np.maximum(low_ft[a] - high_ft[b], low_ft[b] - high_ft[a])
            found.append((a * len(live) + b)[apart_ft < question.limits(live, a, b)[1] + SLACK_FT])
    a, b = np.divmod(np.unique(np.concatenate(found)), max(len(live), 1))
    if not question.counts_formations:
        now = live.legs(0, futures.level_fpm)
        apart = ~fly_alike(now.position_m, now.altitude_ft, now.velocity_ms, a, b)[0]
        a, b = a[apart], b[apart]
    swap = np.abs(live.rate_fpm[b]) > np.abs(live.rate_fpm[a])
    return np.where(swap, b, a), np.where(swap, a, b)


def _passing(apart: Floats, closing: Floats, lateral_m: Floats) -> dict[str, Floats]:
    """From the relative place and motion, in metres and feet, at the start of the period."""
    abeam_s, miss_m = closest_approach(apart[:, :3], closing[:, :3])
    speed_ms = np.maximum(norm(closing[:, :3]), 1e-3)
    half_s = np.sqrt(np.maximum(lateral_m**2 - miss_m**2, 0)) / speed_ms
    gap_ft, opening_fts = np.abs(apart[:, 3]), np.where(apart[:, 3] < 0, -1, 1) * closing[:, 3]
    return {
        "range_m": norm(apart[:, :3]),
        "speed_ms": speed_ms,
        "miss_m": miss_m,
        "abeam_s": abeam_s,
        "enter_s": abeam_s - half_s,
        "leave_s": abeam_s + half_s,
        "gap_ft": gap_ft,
        "gap_on_entering_ft": gap_ft + opening_fts * np.maximum(abeam_s - half_s, 0),
        "gap_on_leaving_ft": gap_ft + opening_fts * np.maximum(abeam_s + half_s, 0),
    }


def _straight(live: Live, futures: Futures, a: Ints, b: Ints, question: Question) -> dict[str, Floats]:
    apart, closing = _relative(futures.point[:, STRAIGHT], a, b, futures.after_s)
    now = live.legs(0, futures.level_fpm)
    closing[:, 3] = now.climb_fts[b] - now.climb_fts[a]
    above_ft = now.altitude_ft[b] - now.altitude_ft[a]
    towards = np.where(above_ft < 0, -1, 1)  # the sign of a climb by `a` that closes the gap
    features = _passing(apart, closing, question.limits(live, a, b)[0]) | {
        "cruising": (np.minimum(now.altitude_ft[a], now.altitude_ft[b]) > TERMINAL_FT) & (now.climb_fts[a] == 0),
        "present_gap_ft": np.abs(above_ft),
        "to_level_ft": futures.to_level_ft[a],
        "selected_gap_ft": np.nan_to_num(towards * (live.selected_ft[b] - live.selected_ft[a]), nan=1e5),
        "steepening_fpm": (live.rate_change_fpm * np.sign(live.rate_fpm))[a],
        "turn_dps": np.maximum(np.abs(live.turn_dps[a]), np.abs(live.turn_dps[b])),
        "age_s": np.maximum(live.age_s[a], live.age_s[b]),
        "tracked_s": np.minimum(live.tracked_s[a], live.tracked_s[b]),
        "unlikeness": np.maximum(futures.unlikeness[a], futures.unlikeness[b]),
    }
    for name, rows, sign in (("a", a, towards), ("b", b, -towards)):
        features[f"closing_{name}_fpm"] = sign * live.rate_fpm[rows]
        features[f"trend_{name}_fpm"] = sign * live.trend_fpm[rows]
    # How the miss distance changes if present turns go on for 20 s.
    upwards = now.position_m / norm(now.position_m)[:, None]
    turned_ms = live.velocity_ms + np.cross(upwards, live.velocity_ms) * np.radians(20 * live.turn_dps)[:, None]
    offset_m = now.position_m[b] - now.position_m[a]
    return features | {"miss_after_turn_m": closest_approach(offset_m, turned_ms[b] - turned_ms[a])[1]}


def _expected(live: Live, path: Floats, a: Ints, b: Ints, question: Question) -> dict[str, Floats]:
    features = _passing(*_relative(path, a, b, question.times_s), question.limits(live, a, b)[0])
    return {f"expected_{name}": values for name, values in features.items() if name != "speed_ms"}


def _relative(path: Floats, a: Ints, b: Ints, times_s: Floats) -> tuple[Floats, Floats]:
    """Where `b` is from `a` at the start, and how fast that changes over the first leg."""
    start, end = ((path[b, time] - path[a, time]).astype(float) for time in (0, 1))
    return start, (end - start) / (times_s[1] - times_s[0])


def _closest(path: Floats, a: Ints, b: Ints, question: Question) -> Floats:
    """Within the period forecast and the look-ahead after it, from the leg that starts nearest."""
    times_s = question.times_s
    leg = norm(path[b, :-1, :3] - path[a, :-1, :3]).argmin(axis=1)
    first_m, second_m = (path[rows, leg, :3] for rows in (a, b))
    first_ms, second_ms = (
        (path[rows, leg + 1, :3] - path[rows, leg, :3]) / (times_s[1] - times_s[0]) for rows in (a, b)
    )
    abeam_s = times_s[leg] + closest_approach(second_m - first_m, second_ms - first_ms)[0]
    closest_s = np.clip(abeam_s, times_s[0], times_s[-1] + question.look_ahead_s).round()
    first_m, second_m = (
        at + moving * (closest_s - times_s[leg])[:, None] for at, moving in ((first_m, first_ms), (second_m, second_ms))
    )
    return np.column_stack([closest_s, (first_m + second_m) / 2, norm(second_m - first_m)])
