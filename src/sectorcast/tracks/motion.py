"""Each report's velocity: the reported one, or a fit to the positions before it."""

from typing import NamedTuple

import numpy as np

from sectorcast.base.compiled import kernel
from sectorcast.base.geodesy import norm, to_track, velocity_vector
from sectorcast.base.units import MS_PER_KT, Flags, Floats, Ints
from sectorcast.tracks.tracks import Tracks

FIT_WINDOW_S = 60
SHORTEST_FIT_S = 8


class Motion(NamedTuple):
    """NaN where nothing was reported and the track is too new for a fit."""

    velocity_ms: Floats
    groundspeed_kt: Floats
    vertical_rate_fpm: Floats


def complete_motion(tracks: Tracks, joined: Flags) -> Motion:
    groundspeed_kt, vertical_rate_fpm = tracks.groundspeed_kt, tracks.vertical_rate_fpm
    velocity_ms = velocity_vector(tracks.position_m, groundspeed_kt * MS_PER_KT, tracks.track_deg)
    if len(rows := np.flatnonzero(np.isnan(velocity_ms[:, 0]))):
        fitted_ms = trailing_slopes(tracks.time_s, tracks.position_m, joined, rows, FIT_WINDOW_S)
        fitted_kt = norm(fitted_ms) / MS_PER_KT
        groundspeed_kt = groundspeed_kt.copy()
        groundspeed_kt[rows] = np.where(np.isnan(groundspeed_kt[rows]), fitted_kt, groundspeed_kt[rows])
        position_m = tracks.position_m[rows]
        velocity_ms[rows] = velocity_vector(
            position_m, groundspeed_kt[rows] * MS_PER_KT, to_track(position_m, fitted_ms)
        )
    if len(rows := np.flatnonzero(np.isnan(vertical_rate_fpm))):
        altitude_ft, vertical_rate_fpm = tracks.altitude_ft.reshape(-1, 1), vertical_rate_fpm.copy()
        vertical_rate_fpm[rows] = 60 * trailing_slopes(tracks.time_s, altitude_ft, joined, rows, FIT_WINDOW_S)[:, 0]
    return Motion(velocity_ms, groundspeed_kt, vertical_rate_fpm)


def trailing_slopes(time_s: Floats, values: Floats, joined: Flags, rows: Ints, window_s: float) -> Floats:
    """Least-squares slope per second over the window that ends at each row, stretched if it is too short."""
    slopes = np.full((len(rows), values.shape[1]), np.nan)
    _fit_slopes(time_s, values, joined, rows, float(window_s), slopes)
    return slopes


@kernel
def _fit_slopes(time_s: Floats, values: Floats, joined: Flags, rows: Ints, window_s: float, slopes: Floats) -> None:
    for out in range(len(rows)):
        first = last = rows[out]
        while first > 0 and joined[first - 1]:
            if time_s[last] - time_s[first - 1] > window_s and time_s[last] - time_s[first] >= SHORTEST_FIT_S:
                break
            first -= 1
        if time_s[last] - time_s[first] < SHORTEST_FIT_S:
            continue
        centre_s = 0.0
        for row in range(first, last + 1):
            centre_s += (time_s[row] - time_s[last]) / (last + 1 - first)
        for axis in range(values.shape[1]):
            covariance = variance = 0.0
            for row in range(first, last + 1):
                offset_s = time_s[row] - time_s[last] - centre_s
                covariance += offset_s * (values[row, axis] - values[last, axis])
                variance += offset_s * offset_s
            slopes[out, axis] = covariance / variance
