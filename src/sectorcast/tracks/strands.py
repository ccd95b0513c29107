"""Sorting the reports under one name into strands, each of which flies on from where it was.

One aircraft gives one strand. A bad position, a spoofer or another aircraft with the same address starts a second.
"""

import numpy as np

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.flight import too_far
from sectorcast.base.units import Floats, Ints
from sectorcast.base.vectors import apart_m, between, dot, resolved
from sectorcast.tracks.tracks import Reach, Tracks

DUPLICATE, STALE = -1, -2
MOST_STRANDS = 64  # at once under one name; beyond that the longest silent is forgotten
MEMORY_S, BRIEF_MEMORY_S = 600, 65
BRIEF_S, BRIEF_REPORTS = 30.0, 3
BASELINE_S, SHORTEST_BASELINE_S = 15, 4  # of the velocity
SLACK_M = 500  # across the track. Along it, times are too rough to ask for more than a flyable speed.
TURNING_MS2 = 3.5  # half the greatest acceleration
OTHER_CALLSIGN_M = 2_000
# The rows that a strand remembers, its number and its size. Its velocity is from `FROM` to `TO`.
FIRST, LAST, REPEATED, FROM, TO, NEXT_FROM, NUMBER, SIZE = range(8)


def strands(tracks: Tracks, reach: Reach) -> Ints:
    """Each report's strand, numbered through all aircraft, or `DUPLICATE` or `STALE`. It looks only backwards."""
    columns = tracks.target, tracks.callsign, tracks.time_s, tracks.position_m, tracks.altitude_ft
    strand = np.empty(len(tracks), np.int32)
    _strands(*columns, float(reach.max_gap_s), np.empty((MOST_STRANDS, 8), np.int64), strand)
    return strand


@inlined
def is_brief(duration_s: float, reports: int) -> bool:
    return duration_s <= BRIEF_S or reports <= BRIEF_REPORTS


@kernel
def _strands(
    target: Ints,
    callsign: Ints,
    time_s: Floats,
    position_m: Floats,
    altitude_ft: Floats,
    gap_s: float,
    live: Ints,
    strand: Ints,
) -> None:
    count = started = 0
    for row in range(len(target)):
        if row and target[row] != target[row - 1]:
            count = 0
        if count > 1 or (count and time_s[row] - time_s[live[0, REPEATED]] > MEMORY_S):
            count = _forget(live, count, time_s, position_m, time_s[row])
        best, least_m, newest = -1, np.inf, 0
        for slot in range(count):
            last = live[slot, LAST]
            velocity, is_own = (live[slot, FROM], live[slot, TO]), live[slot, TO] > live[slot, FIRST]
            miss_m = _miss_m(time_s, position_m, velocity, is_own, last, row, count > 1)
            if miss_m < 0 and time_s[row] - time_s[live[slot, REPEATED]] > gap_s:
                miss_m = 0.0
            if count > 1 and miss_m >= 0:
                miss_m += (
                    abs(altitude_ft[row] - altitude_ft[last]) if altitude_ft[row] + altitude_ft[last] > -np.inf else 0
                )
                miss_m += OTHER_CALLSIGN_M * (
                    min(callsign[row], callsign[last]) >= 0 and callsign[row] != callsign[last]
                )
            if miss_m < least_m:
                best, least_m = slot, miss_m
            newest = slot if last > live[newest, LAST] else newest
        if best >= 0 and (least_m < 0 or time_s[row] == time_s[live[best, LAST]]):
            strand[row] = DUPLICATE if time_s[row] == time_s[live[best, LAST]] else STALE
            live[best, REPEATED] = row
            continue
        if best < 0:
            best = count if count < MOST_STRANDS else _longest_silent(live)
            # A jump keeps the velocity, so that the next bad position is told from the next good one.
            since, until = (live[newest, FROM], live[newest, TO]) if count and live[newest, SIZE] > 2 else (row, row)
            live[best, FIRST], live[best, FROM], live[best, TO], live[best, NEXT_FROM] = row, since, until, row
            live[best, NUMBER], live[best, SIZE] = started, 0
            count, started = min(count + 1, MOST_STRANDS), started + 1
        if time_s[row] - time_s[live[best, NEXT_FROM]] >= BASELINE_S:
            live[best, FROM], live[best, TO], live[best, NEXT_FROM] = live[best, NEXT_FROM], row, row
        elif time_s[row] - time_s[live[best, FIRST]] >= SHORTEST_BASELINE_S:
            live[best, FROM], live[best, TO] = max(live[best, FROM], live[best, FIRST]), row
        live[best, LAST] = live[best, REPEATED] = row
        live[best, SIZE], strand[row] = live[best, SIZE] + 1, live[best, NUMBER]


@inlined
def _miss_m(
    time_s: Floats, position_m: Floats, velocity: tuple[int, int], is_own: bool, last: int, row: int, contested: bool
) -> float:
    """How far a report is from where a strand was heading: infinite if too far, and -1 if it has not moved at all.

    Unless another strand contests the report, any finite distance will do. A borrowed velocity rules nothing out.
    """
    since, until = velocity
    step, elapsed_s = between(position_m, last, row), time_s[row] - time_s[last]
    baseline, baseline_s = between(position_m, since, until), time_s[until] - time_s[since]
    moved_m = np.sqrt(dot(step, step))
    share, across_m2 = resolved(step, baseline)
    strays = is_own and across_m2 > (SLACK_M + TURNING_MS2 * elapsed_s * (elapsed_s + baseline_s)) ** 2
    miss_m = moved_m
    if contested and since != until:
        miss_m = np.sqrt((share - elapsed_s / baseline_s) ** 2 * dot(baseline, baseline) + max(across_m2, 0.0))
    return -1.0 if moved_m == 0 else np.inf if strays or too_far(moved_m, elapsed_s) else miss_m


@inlined
def _longest_silent(live: Ints) -> int:
    oldest = 0
    for slot in range(len(live)):
        oldest = slot if live[slot, LAST] < live[oldest, LAST] else oldest
    return oldest


@inlined
def _forget(live: Ints, count: int, time_s: Floats, position_m: Floats, now_s: float) -> int:
    """Drop the strands that are long silent, and those from which a lasting one has flown on, as after a sharp turn."""
    kept = 0
    for slot in range(count):
        last = live[slot, LAST]
        over = now_s - time_s[live[slot, REPEATED]] > MEMORY_S
        fleeting = is_brief(time_s[last] - time_s[live[slot, FIRST]], live[slot, SIZE])
        for other in range(count):
            first, latest = live[other, FIRST], live[other, LAST]
            over |= fleeting and time_s[latest] - time_s[last] > BRIEF_MEMORY_S
            if latest > last and not is_brief(time_s[latest] - time_s[max(first, last)], live[other, SIZE]):
                joins = first if first > last else latest
                over |= not too_far(apart_m(position_m, last, joins), min(time_s[joins] - time_s[last], BRIEF_S))
        if not over:
            for field in range(live.shape[1]):
                live[kept, field] = live[slot, field]
            kept += 1
    return kept
