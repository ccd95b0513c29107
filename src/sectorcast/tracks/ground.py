"""Aircraft on the ground that do not say so."""

import numpy as np

from sectorcast.airspace.airports import HIGHEST_FIELD_FT, airports
from sectorcast.base.compiled import kernel
from sectorcast.base.flight import is_climbing
from sectorcast.base.units import M_PER_NM, MS_PER_KT, Flags, Floats, Ints
from sectorcast.tracks.pace import slower_than
from sectorcast.tracks.tracks import Reach, Tracks

TAXI_SPEED_KT = 35
HIGHEST_HOVER_FT = 10_000
FIELD_RADIUS_M = 2.5 * M_PER_NM
FIELD_PRESSURE_FT = 800  # how far the weather moves a field's pressure altitude
FIELD_SPEED_KT = 200
ROLL_S, ROLL_FT = 90, 50
ROLLING_KT_S = 1.5  # no aircraft gains or sheds speed this fast in level flight near the ground
ROLLING_S = 8


def at_taxi_speed(tracks: Tracks, reach: Reach) -> Flags:
    """Many light aircraft never say that they are on the ground. Speed is the reported one, else the flown one."""
    slow = (tracks.altitude_ft < HIGHEST_HOVER_FT) & ~is_climbing(tracks.vertical_rate_fpm)
    slow &= ~(tracks.groundspeed_kt >= TAXI_SPEED_KT)
    if not slow.any():
        return slow
    elapsed_s = np.where(tracks.follows(reach.max_gap_s), np.diff(tracks.time_s), np.nan)
    leg_kt = np.r_[np.nan, tracks.moved_m / elapsed_s / MS_PER_KT, np.nan]
    flown_kt = leg_kt[:-1] if reach.causal else np.fmax(leg_kt[:-1], leg_kt[1:])
    return slow & np.where(np.isnan(tracks.groundspeed_kt), flown_kt < TAXI_SPEED_KT, ~(flown_kt > 3 * TAXI_SPEED_KT))


def on_a_field(tracks: Tracks, reach: Reach) -> Flags:
    """At a field's place and height, and taxiing or rolling, or level with a report that is."""
    at_field = (tracks.altitude_ft < HIGHEST_FIELD_FT) & ~(tracks.groundspeed_kt > FIELD_SPEED_KT)
    if not at_field.any():
        return at_field
    elevation_ft = airports().nearest(tracks.position_m[at_field], FIELD_RADIUS_M)[2][:, 0]
    at_field[at_field] = tracks.altitude_ft[at_field] < elevation_ft + FIELD_PRESSURE_FT
    taxi_kt = np.where(at_field, float(TAXI_SPEED_KT), 0)
    taxiing = slower_than(tracks, taxi_kt, (10, 30)) | (at_field & (tracks.groundspeed_kt < TAXI_SPEED_KT))
    columns = tracks.target, tracks.time_s, tracks.altitude_ft, at_field
    rolling, ground, backwards = np.zeros((3, len(tracks)), bool)
    _rolling(*columns, tracks.groundspeed_kt, rolling)
    _level_with(*columns, taxiing | rolling, 1, ground)
    if not reach.causal:
        _level_with(*columns, taxiing | rolling, -1, backwards)
    return ground | backwards


@kernel
def _rolling(
    target: Ints, time_s: Floats, altitude_ft: Floats, at_field: Flags, speed_kt: Floats, rolling: Flags
) -> None:
    earlier = 0
    for row in range(len(target)):
        if not at_field[row]:
            continue
        while earlier < row and (target[earlier] != target[row] or time_s[row] - time_s[earlier + 1] >= ROLLING_S):
            earlier += 1
        elapsed_s = time_s[row] - time_s[earlier]
        level = elapsed_s >= ROLLING_S and at_field[earlier] and abs(altitude_ft[row] - altitude_ft[earlier]) <= 25
        rolling[row] = level and abs(speed_kt[row] - speed_kt[earlier]) > ROLLING_KT_S * elapsed_s


@kernel
def _level_with(
    target: Ints, time_s: Floats, altitude_ft: Floats, at_field: Flags, surely: Flags, step: int, ground: Flags
) -> None:
    """The sure reports, and those that follow one (or, with a step of -1, lead to one) without leaving its height."""
    last = -1
    for place in range(len(target)):
        row = place if step > 0 else len(target) - 1 - place
        if surely[row]:
            last = row
        elif last >= 0 and (
            target[row] != target[last]
            or not at_field[row]
            or abs(time_s[row] - time_s[last]) > ROLL_S
            or altitude_ft[row] - altitude_ft[last] > ROLL_FT
        ):
            last = -1
        ground[row] = last >= 0
