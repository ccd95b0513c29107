"""The LSTM paper's parameters for the periods of one time window."""

import numpy as np
import pandas as pd

from sectorcast.airspace.routes import Routes
from sectorcast.airspace.rules import PAPER_LATERAL_M, PAPER_VERTICAL_FT
from sectorcast.base.compiled import kernel
from sectorcast.base.geodesy import norm
from sectorcast.base.runs import run_bounds
from sectorcast.base.units import KMH_PER_KT, Flags, Floats, Ints
from sectorcast.extract.legs import standing
from sectorcast.extract.pairs import close_pairs, least_ratio
from sectorcast.extract.scene import Columns, Scene, Slice

NEIGHBOUR_VERTICAL_FT = 2_500


def traffic_parameters(scene: Scene, stays: Columns, indices: Columns, routes: Routes) -> pd.DataFrame:
    """Volume, density, velocity (Eq. 1-3), least index (Eq. 7) and flight hours, indexed by period start."""
    starts_s = np.arange(scene.start_s, scene.end_s, scene.settings.period_s)
    period, periods = stays["period"], len(starts_s)
    volume = np.bincount(period, minlength=periods)
    if len(routes):
        density = np.bincount(period, 1 / routes.length_km[routes.nearest(stays["position_m"])], periods)
    else:
        density = np.where(volume == 0, 0, np.nan)
    least = np.full(periods, np.inf)
    np.minimum.at(least, np.searchsorted(starts_s, indices["time_s"], side="right") - 1, indices["index"])
    columns = {
        "volume": volume,
        "density": density,
        "velocity": pd.Series(stays["speed_kt"]).groupby(period).mean().reindex(range(periods)).to_numpy() * KMH_PER_KT,
        "min_index": np.where(np.isfinite(least), least, np.nan),
        "flight_hours": np.bincount(period, stays["instants"], periods) * scene.settings.step_s / 3600,
    }
    return pd.DataFrame(columns, index=starts_s)


def stays(part: Slice) -> Columns:
    """A stay is one aircraft inside in one period, with its mean position and speed."""
    period_s = part.scene.settings.period_s
    edges = np.searchsorted(part.states.time_s, np.arange(part.start_s, part.end_s + 1, period_s))
    states, target = part.states, part.scene.timeline.fixes.target
    stay_of = np.full(target[-1] + 1 if len(target) else 0, -1)
    period, sums = np.empty(part.own, np.int64), np.empty((part.own, 6))
    columns = states.report, states.position_m, states.groundspeed_kt, part.inside
    count = _stay_sums(*columns, edges, target, stay_of, period, sums)
    period, sums = period[:count], sums[:count]
    with np.errstate(invalid="ignore"):
        return {
            "period": period + (part.start_s - part.scene.start_s) // period_s,
            "instants": sums[:, 3].copy(),
            "position_m": sums[:, :3] / sums[:, 3:4],
            "speed_kt": sums[:, 4] / sums[:, 5],
        }


@kernel
def _stay_sums(
    report: Ints,
    position_m: Floats,
    speed_kt: Floats,
    inside: Flags,
    edges: Ints,
    target: Ints,
    stay_of: Ints,
    period_of: Ints,
    sums: Floats,
) -> int:
    """List each stay's period, and its sums of x, y, z, instants, speed and known speeds. Returns their number."""
    count = 0
    for period in range(len(edges) - 1):
        earlier = count
        for row in range(np.uint64(edges[period]), np.uint64(edges[period + 1])):
            if inside[row]:
                own = target[report[row]]
                if stay_of[own] < earlier:
                    stay_of[own], period_of[count] = count, period
                    for column in range(6):
                        sums[count, column] = 0
                    count += 1
                stay = np.uint64(stay_of[own])
                for axis in range(3):
                    sums[stay, axis] += position_m[row, axis]
                sums[stay, 3] += 1
                if not np.isnan(speed_kt[row]):
                    sums[stay, 4] += speed_kt[row]
                    sums[stay, 5] += 1
    return count


def whole_minutes(part: Slice) -> tuple[Columns, Columns]:
    """Among the aircraft inside at each whole minute: the least index, and pairs within 10 km and two levels."""
    states = part.states
    rows = np.flatnonzero(part.inside & (states.time_s // 60 * 60 == states.time_s))
    legs = standing(states.time_s[rows], states.position_m.take(rows, axis=0), states.altitude_ft[rows])
    a, b, *_ = close_pairs(legs, PAPER_LATERAL_M, NEIGHBOUR_VERTICAL_FT)
    apart = {
        "lateral_m": norm(legs.position_m[b] - legs.position_m[a]),
        "vertical_ft": np.abs(legs.altitude_ft[b] - legs.altitude_ft[a]),
    }
    indices = {
        "time_s": legs.time_s[run_bounds(legs.time_s)[:-1]],
        "index": least_ratio(legs, PAPER_LATERAL_M, PAPER_VERTICAL_FT) - 1,
    }
    return indices, part.pair(rows[a], rows[b]) | apart
