"""A heading given as the track, which the wind turns away from where the aircraft goes."""

import numpy as np

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.flight import too_far
from sectorcast.base.geodesy import direction_deg
from sectorcast.base.runs import run_bounds
from sectorcast.base.units import Floats, Ints
from sectorcast.base.vectors import apart_m
from sectorcast.tracks.tracks import Reach, Tracks

STRETCH_S, LONGEST_STRETCH_S = 60, 180
STRAIGHT_DEG = 6  # the most by which the reported tracks of a stretch differ
LEAST_DRIFT_DEG, MOST_DRIFT_DEG, LEAST_DRIFT_M = 3, 40, 200
HELD_S = 180


def correct_tracks(tracks: Tracks, reach: Reach) -> None:
    """Turn reported tracks, in place, by the drift that the positions show on straight stretches of about a minute.

    A drift counts if the stretch before or after bears it out, and is held through a turn. Looking only backwards,
    it serves the reports that follow.
    """
    bounds = run_bounds(tracks.target)
    longest = np.diff(bounds).max(initial=0)
    stretches = np.empty((longest, 2), np.int64), np.empty(longest)
    _correct(bounds, tracks.time_s, tracks.position_m, tracks.track_deg, reach.causal, *stretches)


@kernel
def _correct(
    bounds: Ints, time_s: Floats, position_m: Floats, track_deg: Floats, causal: bool, edges: Ints, drifts_deg: Floats
) -> None:
    """`edges` and `drifts_deg` hold one target's stretches at a time."""
    for target in range(len(bounds) - 1):
        first, stop, count = bounds[target], bounds[target + 1], 0
        while first < stop - 1:
            # Stretches end on the clock, so that they do not depend on where the data was cut.
            last, end_s = first, (np.floor(time_s[first] / STRETCH_S) + 1) * STRETCH_S
            while last < stop - 1 and time_s[last] < end_s:
                last += 1
            drift_deg = _drift_deg(time_s, position_m, track_deg, first, last)
            if not np.isnan(drift_deg) and (time_s[last] >= end_s or not causal):
                edges[count, 0], edges[count, 1], drifts_deg[count], count = first, last, drift_deg, count + 1
            first = last
        for own in range(count):
            if drifts_deg[own] and _is_borne_out(time_s, edges, drifts_deg, count, own, causal):
                side = 1 if causal else 0
                until = edges[own + 1, side] if own + 1 < count else stop
                for row in range(edges[own, side], until):
                    if time_s[row] - time_s[edges[own, 1]] <= HELD_S:
                        track_deg[row] = (track_deg[row] + drifts_deg[own]) % 360


@inlined
def _is_borne_out(time_s: Floats, edges: Ints, drifts_deg: Floats, count: int, own: int, causal: bool) -> bool:
    """By a neighbouring stretch. In hindsight, a track's only stretch is believed."""
    for other in range(max(own - 1, 0), own if causal else min(own + 2, count)):
        is_near = other != own and abs(time_s[edges[other, 0]] - time_s[edges[own, 0]]) <= HELD_S
        if is_near and abs(drifts_deg[other] - drifts_deg[own]) < abs(drifts_deg[own]) / 2:
            return True
    return count == 1 and not causal


@inlined
def _drift_deg(time_s: Floats, position_m: Floats, track_deg: Floats, first: int, last: int) -> float:
    """From the mean reported track to the flown one. Zero if it is not wind; NaN if it cannot be seen."""
    if not 0 < time_s[last] - time_s[first] <= LONGEST_STRETCH_S:
        return np.nan
    base_deg, low_deg, high_deg, total_deg, known = np.nan, 0.0, 0.0, 0.0, 0
    for row in range(first, last + 1):
        if not np.isnan(track_deg[row]):
            base_deg = base_deg if known else track_deg[row]
            turned_deg, known = _turn_deg(base_deg, track_deg[row]), known + 1
            low_deg, high_deg, total_deg = min(low_deg, turned_deg), max(high_deg, turned_deg), total_deg + turned_deg
    flown_m = apart_m(position_m, first, last)
    if 2 * known <= last + 1 - first or high_deg - low_deg > STRAIGHT_DEG:
        return np.nan
    if flown_m < 5 * LEAST_DRIFT_M or too_far(flown_m, time_s[last] - time_s[first]):
        return np.nan
    drift_deg = _turn_deg(base_deg + total_deg / known, direction_deg(position_m, first, last))
    slight = abs(drift_deg) < LEAST_DRIFT_DEG or flown_m * np.radians(abs(drift_deg)) < LEAST_DRIFT_M
    return 0.0 if slight or abs(drift_deg) > MOST_DRIFT_DEG else drift_deg


@inlined
def _turn_deg(from_deg: float, to_deg: float) -> float:
    return to_deg - from_deg - 360 * np.rint((to_deg - from_deg) / 360)
