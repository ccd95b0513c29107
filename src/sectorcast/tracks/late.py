"""Late reports: a second feed, whose clock is behind, puts an aircraft back where it has already been."""

import numpy as np

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.flight import too_far
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.base.vectors import apart_m, between, dot, resolved
from sectorcast.tracks.tracks import Reach, Tracks

LATEST_S = 130.0
LEAST_BACK_M = 100
OFF_PATH_M = 150
TURNING_MS2, LEAST_SPEED_MS = 6, 40
BULGE_MS2 = 0.6  # how far a turn can leave a straight leg, over the square of the leg's duration


def late_repeats(tracks: Tracks, reach: Reach) -> Flags:
    """The feed that is ahead wins, for every aircraft alike, so pairs stay on one clock. It looks only backwards."""
    late = np.zeros(len(tracks), bool)
    _late(tracks.target, tracks.time_s, tracks.position_m, np.empty(len(tracks), np.int64), late)
    return late


@kernel
def _late(target: Ints, time_s: Floats, position_m: Floats, path: Ints, late: Flags) -> None:
    """`path` holds the target's kept reports, one to a moment, without those that hardly moved."""
    count = 0
    for row in range(len(target)):
        if count and (target[row] != target[path[0]] or time_s[row] - time_s[path[count - 1]] > LATEST_S):
            count = 0
        if count:
            step = between(position_m, path[count - 1], row)
            if dot(step, step) < LEAST_BACK_M**2:
                late[row] = (
                    count > 1
                    and dot(step, step) > 0
                    and _stops_dead(time_s, position_m, path[count - 2], path[count - 1], row)
                )
                continue
            if count > 1 and dot(step, between(position_m, path[count - 2], path[count - 1])) < 0:
                sudden = late[row - 1] or _is_sudden(time_s, position_m, path[count - 2], path[count - 1], row)
                late[row] = sudden and _is_on(time_s, position_m, path, count, row)
        if not late[row] and not (count and time_s[row] == time_s[path[count - 1]]):
            path[count], count = row, count + 1


@inlined
def _stops_dead(time_s: Floats, position_m: Floats, first: int, last: int, row: int) -> bool:
    """Whether the leg before should have carried the aircraft well on, as when a late feed catches up with its end."""
    speed_ms = apart_m(position_m, first, last) / (time_s[last] - time_s[first])
    return speed_ms > LEAST_SPEED_MS and speed_ms * (time_s[row] - time_s[last]) > 10 * LEAST_BACK_M


@inlined
def _is_sudden(time_s: Floats, position_m: Floats, first: int, turn: int, row: int) -> bool:
    """Whether the way back is too quick to be a turn."""
    out_s, back_s = max(time_s[turn] - time_s[first], 0.1), max(time_s[row] - time_s[turn], 0.1)
    reversed_ms = apart_m(position_m, first, turn) / out_s + apart_m(position_m, turn, row) / back_s
    return reversed_ms > TURNING_MS2 * (out_s + back_s) / 2


@inlined
def _is_on(time_s: Floats, position_m: Floats, path: Ints, count: int, row: int) -> bool:
    """Whether the report lies on a recent leg. Where a path begins, it is drawn backwards too."""
    for place in range(count - 1, 0, -1):
        start, end = path[place - 1], path[place]
        leg_s = time_s[end] - time_s[start]
        if time_s[row] - time_s[end] > LATEST_S or too_far(apart_m(position_m, start, end), leg_s + LATEST_S):
            return False
        share, off_m2 = resolved(between(position_m, start, row), between(position_m, start, end))
        before_m = apart_m(position_m, start, row)
        if (
            share < 0
            and place == 1 < count - 1
            and not too_far(before_m, LATEST_S)
            and off_m2 < (OFF_PATH_M + before_m / 20) ** 2
        ):
            return True
        if before_m < OFF_PATH_M or (
            0 <= share <= 1 and off_m2 < (OFF_PATH_M + BULGE_MS2 * min(leg_s, 60.0) ** 2) ** 2
        ):
            return True
    return False
