"""Whether a pair meets the conditions for a TCAS II alert, by NASA's formal model of its threat detection.

The model has none of TCAS's tracking filters, so it says that conditions were met, not that an alert was issued.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sectorcast.airspace.airports import HIGHEST_FIELD_FT, ground_ft
from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.units import M_PER_FT, M_PER_NM, Floats, Ints
from sectorcast.extract.pairs import Relative, abeam, relative
from sectorcast.tracks.resample import Timeline

LEAD_S = 60  # an event's alerts are looked for from this long before it
NONE, TA, RA = range(3)
ABOVE_GROUND_FT, ABOVE_SEA_FT = (1_000, 2_350), (5_000, 10_000, 20_000, 42_000)
# For each sensitivity level: TAU in s, DMOD in NM and ZTHR in ft for a TA; the same for an RA; and HMD in ft.
LEVELS = np.array(
    [
        [20, 0.30, 850, np.nan, np.nan, np.nan, np.nan],
        [25, 0.33, 850, 15, 0.20, 600, 1_215],
        [30, 0.48, 850, 20, 0.35, 600, 2_126],
        [40, 0.75, 850, 25, 0.55, 600, 3_342],
        [45, 1.00, 850, 30, 0.80, 600, 4_861],
        [48, 1.30, 850, 35, 1.10, 700, 6_683],
        [48, 1.30, 1_200, 35, 1.10, 800, 6_683],
    ]
)
SPEED_SLACK_MS = 20
TIE_FT = 1e-6  # interpolation must not break the ties that 25 ft steps make


class Pair(NamedTuple):
    """One aircraft's states in the first half of the rows, and the other's at the same instants in the second."""

    position_m: Floats
    altitude_ft: Floats
    velocity_ms: Floats
    vertical_rate_fpm: Floats


def last_alerts(timeline: Timeline, sightings: pd.DataFrame, from_s: Floats) -> dict[str, Floats]:
    """Each sighting's last whole second from `from_s` to its end with a TA or more, and with an RA; else -inf."""
    step_s, first_s, last_s = timeline.step_s, np.ceil(from_s), np.floor(sightings["end_s"].to_numpy())
    counts = (np.ceil(last_s / step_s) - first_s // step_s + 1).astype(np.int64).clip(min=0)
    bounds = np.r_[0, np.cumsum(counts)]
    time_s = np.repeat(first_s // step_s - bounds[:-1], counts) * step_s + np.arange(bounds[-1]) * step_s
    reports = np.repeat(sightings[["report_a", "report_b"]].to_numpy().T, counts, axis=1)
    states = timeline.at(reports.ravel(), np.tile(time_s, 2))
    (a_m, b_m), elevation_ft = states.position_m.reshape(2, -1, 3), np.zeros(len(time_s))
    low = np.minimum(*states.altitude_ft.reshape(2, -1)) < HIGHEST_FIELD_FT
    elevation_ft[low] = ground_ft((a_m[low] + b_m[low]) / 2)
    ta_s, ra_s = found_s = np.full((2, len(first_s)), -np.inf)
    motion = Pair(states.position_m, states.altitude_ft, states.velocity_ms, states.vertical_rate_fpm)
    _last_alerts(motion, states.time_s, elevation_ft, bounds, first_s, last_s, step_s, found_s)
    return {"ta_s": ta_s, "ra_s": ra_s}


@kernel
def _last_alerts(
    pair: Pair,
    time_s: Ints,
    elevation_ft: Floats,
    bounds: Ints,
    first_s: Floats,
    last_s: Floats,
    step_s: int,
    found_s: Floats,
) -> None:
    """Place and velocity change in a straight line from one instant to the next."""
    for own in range(len(first_s)):
        for row in range(bounds[own], bounds[own + 1]):
            then = min(row + 1, bounds[own + 1] - 1)
            (offset, rate), (next_offset, next_rate) = _relative(pair, row), _relative(pair, then)
            if not (_is_in_range(offset, rate, step_s) or _is_in_range(next_offset, next_rate, step_s)):
                continue
            for second in range(step_s):
                now_s, share = time_s[row] + second, second / step_s
                if first_s[own] <= now_s <= last_s[own]:
                    a_ft = _blend(pair.altitude_ft[row], pair.altitude_ft[then], share)
                    alert = threat(
                        _along(offset, next_offset, share), _along(rate, next_rate, share), a_ft, elevation_ft[row]
                    )
                    for kind in range(alert):
                        found_s[kind, own] = now_s


@inlined
def threat(offset: Relative, rate: Relative, altitude_ft: float, elevation_ft: float) -> int:
    """`NONE`, `TA` or `RA`: the stronger for either aircraft. `altitude_ft` is that of the one at the origin."""
    abeam_s, miss_m2, speed_ms2 = abeam(offset, rate)
    range_m2, strongest = offset[0] ** 2 + offset[1] ** 2 + offset[2] ** 2, NONE
    for own_ft in (altitude_ft, altitude_ft + offset[3]):
        level = _level(own_ft - TIE_FT, elevation_ft)
        for alert in (TA, RA):
            tau_s, dmod_nm, zthr_ft = (
                LEVELS[level, 3 * alert - 3],
                LEVELS[level, 3 * alert - 2],
                LEVELS[level, 3 * alert - 1],
            )
            beyond_m2 = range_m2 - (dmod_nm * M_PER_NM) ** 2
            near = beyond_m2 <= 0 or beyond_m2 <= tau_s * abeam_s * speed_ms2
            level_with = abs(offset[3]) <= zthr_ft + TIE_FT or (rate[3] != 0 and 0 <= -offset[3] / rate[3] <= tau_s)
            aimed = alert == TA or (miss_m2 if abeam_s > 0 else range_m2) <= (LEVELS[level, 6] * M_PER_FT) ** 2
            if near and level_with and aimed:
                strongest = max(strongest, alert)
    return strongest


@inlined
def _level(altitude_ft: float, elevation_ft: float) -> int:
    for level, top_ft in enumerate(ABOVE_GROUND_FT):
        if altitude_ft - elevation_ft <= top_ft:
            return level
    level = len(ABOVE_GROUND_FT)
    for top_ft in ABOVE_SEA_FT:
        level += altitude_ft > top_ft
    return level


@inlined
def _is_in_range(offset: Relative, rate: Relative, step_s: int) -> bool:
    """Whether the widest thresholds could be met within a step of this."""
    reach_s = LEVELS[-1, 0] + step_s
    speed_ms, range_m = (
        np.sqrt(rate[0] ** 2 + rate[1] ** 2 + rate[2] ** 2),
        np.sqrt(offset[0] ** 2 + offset[1] ** 2 + offset[2] ** 2),
    )
    return range_m <= LEVELS[-1, 1] * M_PER_NM + (speed_ms + SPEED_SLACK_MS) * reach_s


@inlined
def _relative(pair: Pair, row: int) -> tuple[Relative, Relative]:
    a, b = np.uint64(row), np.uint64(len(pair.altitude_ft) // 2 + row)
    u, v, w, rising_fpm = relative(pair.velocity_ms, pair.vertical_rate_fpm, a, b)
    return relative(pair.position_m, pair.altitude_ft, a, b), (u, v, w, rising_fpm / 60)


@inlined
def _along(start: Relative, end: Relative, share: float) -> Relative:
    return (
        _blend(start[0], end[0], share),
        _blend(start[1], end[1], share),
        _blend(start[2], end[2], share),
        _blend(start[3], end[3], share),
    )


@inlined
def _blend(start: float, end: float, share: float) -> float:
    """At the start itself, the end may be unknown."""
    return start + (end - start) * share if share else start
