"""How fast a track gets anywhere, which neither jitter nor circling can raise."""

import numpy as np

from sectorcast.base.compiled import kernel
from sectorcast.base.runs import run_bounds
from sectorcast.base.units import MS_PER_KT, Flags, Floats, Ints
from sectorcast.base.vectors import between, dot
from sectorcast.tracks.tracks import Tracks


def slower_than(tracks: Tracks, speed_kt: Floats, span_s: tuple[float, float], ahead: bool = False) -> Flags:
    """Whether a track stays as near each report as that report's speed allows, over the time just before or after it.

    `span_s` has the shortest time that will do, and the longest that is looked at. A speed of zero asks nothing.
    """
    bounds, slow = run_bounds(tracks.target), np.zeros(len(tracks), bool)
    _slower(bounds, tracks.time_s, tracks.position_m, speed_kt, float(span_s[0]), float(span_s[1]), ahead, slow)
    return slow


@kernel
def _slower(
    bounds: Ints,
    time_s: Floats,
    position_m: Floats,
    speed_kt: Floats,
    least_s: float,
    most_s: float,
    ahead: bool,
    slow: Flags,
) -> None:
    step = -1 if ahead else 1
    for target in range(len(bounds) - 1):
        furthest = bounds[target + 1] - 1 if ahead else bounds[target]
        for row in range(furthest, bounds[target] - 1 if ahead else bounds[target + 1], step):
            now_s = time_s[np.uint64(row)]
            while abs(now_s - time_s[np.uint64(furthest)]) > most_s:
                furthest += step
            span_s = abs(now_s - time_s[np.uint64(furthest)])
            if span_s >= least_s and speed_kt[row] > 0:
                other, limit_m2 = furthest, (speed_kt[row] * MS_PER_KT * span_s) ** 2
                while other != row:
                    moved = between(position_m, other, row)
                    if dot(moved, moved) >= limit_m2:
                        break
                    other += step
                slow[row] = other == row
