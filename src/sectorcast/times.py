"""Conversions between Unix seconds and UTC timestamps."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sectorcast.units import Floats


def to_timestamps(time_s: ArrayLike) -> pd.DatetimeIndex:
    milliseconds = np.round(np.asarray(time_s, dtype=float) * 1000)
    return pd.DatetimeIndex(milliseconds.astype("datetime64[ms]"), tz="UTC")


def to_seconds(times: ArrayLike) -> Floats:
    """Times with no zone are UTC; missing ones become NaN."""
    moments = pd.DatetimeIndex(pd.to_datetime(times, utc=True, cache=False)).tz_convert(None).to_numpy()
    return (moments - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def iso(time_s: float) -> str:
    return f"{to_timestamps([time_s])[0]:%Y-%m-%dT%H:%M:%SZ}"
