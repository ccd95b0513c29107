"""Where aircraft can be heard, judged with no training from the last half hour's reports."""

from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from sectorcast.base.flight import LEVEL_FPM
from sectorcast.base.geodesy import norm
from sectorcast.base.runs import run_bounds
from sectorcast.base.units import Floats
from sectorcast.forecast.aircraft.blurred import HABITS, at_height
from sectorcast.forecast.aircraft.forecaster import View
from sectorcast.forecast.aircraft.sky import Live, Seen, on_great_circle

AGES_S = np.array([0, 60, 120, 180, 240, 300, 420, 540, 720, 900, 1200, 1500, 1800, 2400, 3000, 3600.0])
HEARD_M, HEARD_SHARE = 8_000, 0.3  # a place is covered if a report lies this near, plus a share of its distance
CLIMBING_S, FLYING_S = 150, 4500  # the mean time in the air, beyond that needed to climb so high
LATELY_S, REMEMBERED_S = 600, 1800


def covered_s(live: Live, seen: Seen) -> Floats:
    """How long each aircraft's straight line stays in coverage."""
    times_s = np.empty(len(live))
    for first, stop in pairwise(run_bounds(live.as_of_s)):
        some = live.take(np.arange(first, stop))
        times_s[first:stop] = _covered_s(some, seen, live.as_of_s[first], 1)
    return times_s


def visible_shares(view: View) -> Floats:
    """Of the aircraft lately in the sector, the share that was airborne and in coverage each of `AGES_S` before."""
    live, shares = view.seen.live, np.zeros((len(view.as_of_s), len(AGES_S)))
    inside = view.sky.traffic.sector.contains_points(live.position_m, live.altitude_ft)
    for moment, as_of_s in enumerate(view.as_of_s):
        first, stop = np.searchsorted(live.as_of_s, [as_of_s - LATELY_S, as_of_s], "right")
        if len(own := live.take(first + np.flatnonzero(inside[first:stop]))):
            climb_s = 60 * np.maximum(own.altitude_ft, 0) / at_height(HABITS.climb_fpm, own.altitude_ft / 2)
            flown_s = np.where(own.rate_fpm > LEVEL_FPM, CLIMBING_S, FLYING_S)
            airborne = np.exp(-np.maximum(AGES_S - climb_s[:, None], 0) / flown_s[:, None])
            shares[moment] = (airborne * (_covered_s(own, view.seen, as_of_s, -1)[:, None] > AGES_S)).mean(axis=0)
    return shares


def _covered_s(live: Live, seen: Seen, as_of_s: int, direction: int) -> Floats:
    """Forwards or backwards. A line is followed across gaps, to the last place near which something was heard."""
    first, stop = np.searchsorted(seen.live.as_of_s, [as_of_s - REMEMBERED_S, as_of_s], "right")
    line_m = on_great_circle(live.position_m[:, None], live.velocity_ms[:, None], direction * AGES_S)
    speed_ms, away_m = np.maximum(norm(live.velocity_ms), 1), KDTree(seen.live.position_m[first:stop]).query(line_m)[0]
    covered = away_m < HEARD_M + HEARD_SHARE * speed_ms[:, None] * AGES_S
    last = len(AGES_S) - 1 - covered[:, ::-1].argmax(axis=1)
    # Where the next place is past the edge of coverage, its distance from the nearest report shows by how much.
    beyond = np.minimum(last + 1, len(AGES_S) - 1)
    edge_s = AGES_S[beyond] - (away_m[np.arange(len(live)), beyond] - HEARD_M) / speed_ms
    return np.where(last == beyond, np.inf, np.maximum(edge_s, 1))
