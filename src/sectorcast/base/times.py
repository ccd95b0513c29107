"""Conversions between Unix seconds and UTC timestamps."""

import re
import zoneinfo
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sectorcast.base.units import Floats


def to_timestamps(time_s: ArrayLike) -> pd.DatetimeIndex:
    milliseconds = np.round(np.asarray(time_s, dtype=float) * 1000)
    return pd.DatetimeIndex(milliseconds.astype("datetime64[ms]"), tz="UTC")


def to_seconds(times: ArrayLike) -> Floats:
    """Times with no zone are UTC; missing ones become NaN."""
    moments = pd.DatetimeIndex(pd.to_datetime(times, utc=True, cache=False)).tz_convert(None).to_numpy()
    return (moments - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def iso(time_s: float) -> str:
    return f"{np.datetime64(round(time_s * 1000) // 1000, 's')}Z"


@cache
def to_zone(name: str) -> tzinfo:
    """From a name such as Europe/Zurich, in any letter case, or an offset such as +08:00 or UTC-5."""
    if name.upper() in ("UTC", "GMT", "Z"):
        return UTC
    if match := re.fullmatch(r"(?:UTC|GMT)?([+-]?)(1[0-4]|0?\d)(?::?([0-5]\d))?", name.upper()):
        return timezone(timedelta(hours=int(match[2]), minutes=int(match[3] or 0)) * (-1 if match[1] == "-" else 1))
    for known in zoneinfo.available_timezones():
        if known.lower() == name.lower().replace(" ", "_"):
            return zoneinfo.ZoneInfo(known)
    raise ValueError("give a zone such as Europe/Zurich, or an offset such as +08:00")
