"""The table of reports that every reader produces, and the checks that need one row only."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sectorcast.ingest.intake import Intake

MEASURED = [
    "time_s",
    "latitude",
    "longitude",
    "altitude_ft",
    "groundspeed_kt",
    "track_deg",
    "vertical_rate_fpm",
]
COLUMNS = ["aircraft", "callsign", *MEASURED]
ROLES = dict(zip(["time", "latitude", "longitude", "altitude", "speed", "track", "climb"], MEASURED, strict=True))
SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("address", "callsign", "flight_id")]
    + [(name, pa.float64()) for name in MEASURED]
    + [("on_ground", pa.bool_())]
)

STALE_AFTER_S = 15
LEVEL_FPM = 300
ALTITUDE_RANGE_FT = (-2_000, 100_000)
TOP_SPEED_KT = 1_000
TOP_CLIMB_FPM = 15_000
TIME_RANGE_S = (0, 4_102_444_800)  # 1970 to 2100


def to_reports(roles: dict[str, Any]) -> pa.Table:
    """From an array for each role, in seconds, degrees, feet, knots and feet a minute. Impossible values go."""
    length = len(roles["time"])
    time_s, latitude, longitude, altitude, speed, track, climb = (
        roles.get(role, np.full(length, np.nan)) for role in ROLES
    )
    # A row that repeats an old position carries the altitude and velocity of a later moment.
    stale = np.asarray(roles.get("position_age", 0) > STALE_AFTER_S)
    unsure = (
        (stale & (np.abs(climb) > LEVEL_FPM)) | (altitude < ALTITUDE_RANGE_FT[0]) | (altitude > ALTITUDE_RANGE_FT[1])
    )
    unsure |= altitude == 0  # many exports write 0 for an altitude that is unknown, or for the ground
    no_velocity = stale | (speed <= 0) | (speed > TOP_SPEED_KT)
    measured = [
        np.round(time_s, 3),
        latitude,
        np.where((longitude > 180) & (longitude <= 360), longitude - 360, longitude),
        np.where(unsure, np.nan, np.round(altitude)),
        np.where(no_velocity, np.nan, speed),
        np.where(no_velocity | (np.abs(track) > 360), np.nan, track),
        np.where(stale | (np.abs(climb) > TOP_CLIMB_FPM), np.nan, climb),
    ]
    names = [roles.get(role, pa.nulls(length, pa.string())) for role in SCHEMA.names[:3]]
    return pa.table([*names, *measured, roles["ground"]], schema=SCHEMA)


def screen(reports: pd.DataFrame, intake: Intake) -> pd.DataFrame:
    """Drop and count rows that cannot be placed in time and space. Latitude and longitude 0 is a placeholder."""
    latitude, longitude = (np.abs(reports[name].to_numpy()) for name in ("latitude", "longitude"))
    faults = {
        "no position": ~((latitude <= 90) & (longitude <= 180) & (latitude + longitude > 0)),
        "no time": ~reports["time_s"].between(*TIME_RANGE_S, inclusive="neither").to_numpy(),
        "no identity": reports["aircraft"].isna().to_numpy(),
    }
    faulty = np.zeros(len(reports), dtype=bool)
    for reason, fault in faults.items():
        intake.dropped[reason] += int((fault & ~faulty).sum())
        faulty |= fault
    return reports[~faulty] if faulty.any() else reports
