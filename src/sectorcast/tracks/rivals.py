"""Choosing among an aircraft's strands: which are false, which follow on, and which are another aircraft."""

import numpy as np

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.flight import too_far
from sectorcast.base.runs import run_bounds
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.base.vectors import apart_m, between, dot
from sectorcast.tracks.strands import MEMORY_S, is_brief
from sectorcast.tracks.tracks import Reach, Tracks

WEIGHED_S = 90  # a strand's weight is its number of reports this near in time
SAME_AIRCRAFT_M = 10_000
OUTWEIGHED, OUTWEIGHED_AFAR = 2, 4


def jumps(tracks: Tracks, reach: Reach) -> Flags:
    """The reports whose strand gives way to another under the same name."""
    bounds, faulty = run_bounds(tracks.target), np.zeros(len(tracks), bool)
    if not np.diff(tracks.aircraft[bounds[:-1]]).all():
        _jumps(bounds, tracks.aircraft, tracks.callsign, tracks.time_s, tracks.position_m, reach.causal, faulty)
    return faulty


def lanes(tracks: Tracks, reach: Reach) -> Ints:
    """New targets, in which strands that follow one another are one."""
    bounds, strand = run_bounds(tracks.aircraft), tracks.target
    several = strand[bounds[:-1]] != strand[bounds[1:] - 1]
    if not several.any():
        return strand
    rows = np.flatnonzero(np.repeat(several, np.diff(bounds)))
    by_time = rows[np.lexsort([tracks.time_s[rows], tracks.aircraft[rows]])]
    ends, count = run_bounds(strand)[1:] - 1, strand[-1] + 1
    last_s, lane = np.empty(count), np.zeros(len(tracks), np.int32)
    last_s[strand[ends]] = tracks.time_s[ends]
    holders = np.full(count, -1), np.empty(len(rows), np.int64), np.empty(len(rows))
    _lanes(by_time, tracks.aircraft, strand, tracks.time_s, last_s, reach.causal, *holders, lane)
    used = np.maximum.reduceat(lane, bounds[:-1]) + 1
    return lane + np.repeat(np.cumsum(used, dtype=np.int32) - used, np.diff(bounds))


@kernel
def _jumps(
    bounds: Ints, aircraft: Ints, callsign: Ints, time_s: Floats, position_m: Floats, causal: bool, faulty: Flags
) -> None:
    oldest = 0
    for own in range(len(bounds) - 1):
        first, stop = bounds[own], bounds[own + 1]
        oldest = oldest if aircraft[bounds[oldest]] == aircraft[first] else own
        for rival in range(oldest, len(bounds) - 1):
            start, end = bounds[rival], bounds[rival + 1]
            if aircraft[start] != aircraft[first]:
                break
            if rival == own or max(time_s[start] - time_s[stop - 1], time_s[first] - time_s[end - 1]) > MEMORY_S:
                continue
            for row in range(first, stop):
                mine = first, row + 1 if causal else stop
                theirs = start, _after(time_s, (start, end), time_s[row]) if causal else end
                if not faulty[row] and theirs[1] > start:
                    faulty[row] = _gives_way(callsign, time_s, position_m, row, mine, theirs, causal)


@inlined
def _gives_way(
    callsign: Ints,
    time_s: Floats,
    position_m: Floats,
    row: int,
    mine: tuple[int, int],
    theirs: tuple[int, int],
    causal: bool,
) -> bool:
    """`mine` and `theirs` are the rows of the report's strand and of its rival, as far as they may be seen."""
    (first, stop), (start, end), now_s = mine, theirs, time_s[row]
    after = _after(time_s, theirs, now_s)
    nearest = (
        after - 1 if after == end or (after > start and now_s - time_s[after - 1] < time_s[after] - now_s) else after
    )
    entry = _after(time_s, theirs, time_s[first])  # the rival's first report since this strand began
    within = entry > start and time_s[end - 1] > time_s[stop - 1]
    leapt = _leaps(time_s, position_m, entry - 1, first) if entry > start else False
    if is_brief(time_s[stop - 1] - time_s[first], stop - first) and end - start > stop - first:
        if within or (
            abs(time_s[nearest] - now_s) <= WEIGHED_S
            and (causal or (entry < end and time_s[entry] <= time_s[stop - 1]))
        ):
            return True
        if abs(time_s[nearest] - now_s) <= 2 * WEIGHED_S and (leapt or _leaps(time_s, position_m, row, nearest)):
            return True
    if entry == end or time_s[entry] > time_s[stop - 1]:  # the rival is not heard while this strand lasts
        return within and leapt
    if not causal and not start < after < end:
        return False
    weight, rival_weight = _weight(time_s, mine, now_s), _weight(time_s, theirs, now_s)
    if apart_m(position_m, row, nearest) > SAME_AIRCRAFT_M or not rival_weight:
        named_apart = min(callsign[row], callsign[nearest]) >= 0 and callsign[row] != callsign[nearest]
        return OUTWEIGHED_AFAR * weight < rival_weight and not named_apart
    if min(callsign[row], callsign[nearest]) >= 0 and callsign[row] != callsign[nearest]:
        return False
    if max(weight, rival_weight) > OUTWEIGHED * min(weight, rival_weight):
        return weight < rival_weight
    return _lags(time_s, position_m, row, max(min(after, end - 1), start + 1), end)


@inlined
def _after(time_s: Floats, rows: tuple[int, int], moment_s: float) -> int:
    """The first of these rows that is later than the moment."""
    first, stop = rows
    while first < stop:
        middle = (first + stop) // 2
        first, stop = (middle + 1, stop) if time_s[middle] <= moment_s else (first, middle)
    return first


@inlined
def _weight(time_s: Floats, rows: tuple[int, int], moment_s: float) -> int:
    return _after(time_s, rows, moment_s + WEIGHED_S) - _after(time_s, rows, moment_s - WEIGHED_S)


@inlined
def _leaps(time_s: Floats, position_m: Floats, one: int, other: int) -> bool:
    return too_far(apart_m(position_m, one, other), abs(time_s[other] - time_s[one]))


@inlined
def _lags(time_s: Floats, position_m: Floats, row: int, leg_end: int, stop: int) -> bool:
    """Whether the report is behind where a leg of the rival puts it at that moment."""
    if leg_end >= stop:
        return False
    leg = between(position_m, leg_end - 1, leg_end)
    ahead = dot(between(position_m, leg_end - 1, row), leg) * (time_s[leg_end] - time_s[leg_end - 1])
    return ahead < dot(leg, leg) * (time_s[row] - time_s[leg_end - 1])


@kernel
def _lanes(
    by_time: Ints,
    aircraft: Ints,
    strand: Ints,
    time_s: Floats,
    last_s: Floats,
    causal: bool,
    lane_of: Ints,
    holder: Ints,
    busy_until_s: Floats,
    lanes: Ints,
) -> None:
    """A strand takes over its aircraft's latest lane in which nothing has been heard since it began, or else opens one.

    `last_s` and `lane_of` are by strand; `holder` and `busy_until_s` by lane; and `lanes` by report.
    """
    used, own = 0, -1
    for row in by_time:
        if aircraft[row] != own:
            used, own = 0, aircraft[row]
        number, now_s = strand[row], time_s[row]
        lane = lane_of[number]
        if lane < 0 or holder[lane] != number:
            free_by_s = now_s if lane < 0 else time_s[row - 1]
            lane = used
            for other in range(used):
                if busy_until_s[other] < free_by_s and (lane == used or busy_until_s[other] > busy_until_s[lane]):
                    lane = other
            lane_of[number], holder[lane], used = lane, number, max(used, lane + 1)
        lanes[row], busy_until_s[lane] = lane, now_s if causal else last_s[number]
