"""Close pairs from a table that is already in memory."""

import numpy as np
import pandas as pd

from sectorcast.errors import InputError
from sectorcast.extract.pairs import close_pairs, standing
from sectorcast.extract.resample import resample
from sectorcast.geodesy import norm
from sectorcast.ingest.cleaning import clean, to_tracks
from sectorcast.ingest.reports import MEASURED
from sectorcast.times import to_seconds, to_timestamps

COLUMNS = {"latitude": "latitude", "longitude": "longitude", "altitude": "altitude_ft"}


def close_pairs_in(
    table: pd.DataFrame, lateral_m: float, vertical_ft: float, step_s: int = 10, max_gap_s: float = 180
) -> pd.DataFrame:
    """Each pair inside both limits at each shared instant, after cleaning.

    `table` has the `traffic` library's columns: timestamp, icao24, latitude, longitude, and altitude in feet.
    """
    if absent := [name for name in ("timestamp", "icao24", *COLUMNS) if name not in table]:
        raise InputError(f"The table has no column {absent[0]}.")
    if pd.api.types.is_numeric_dtype(table["timestamp"]):
        raise InputError("The timestamps are bare numbers. Convert them with pandas.to_datetime and their unit.")
    table = table.dropna(subset=["timestamp", "icao24", "latitude", "longitude"])
    aircraft = pd.Categorical(table["icao24"].astype("str"))
    columns = dict.fromkeys(MEASURED, np.nan) | {ours: table[name].to_numpy(float) for name, ours in COLUMNS.items()}
    reports = pd.DataFrame(
        columns | {"time_s": to_seconds(table["timestamp"]), "aircraft": aircraft, "callsign": aircraft}
    )
    tracks = clean(to_tracks(reports), max_gap_s)[0]
    states = resample(tracks, step_s, max_gap_s, 0, 2**40)
    a, b, *_ = close_pairs(standing(states.time_s, states.position_m, states.altitude_ft), lateral_m, vertical_ft)
    pairs = {
        "time": to_timestamps(states.time_s[a]),
        "aircraft_a": aircraft.categories[states.aircraft[a]],
        "aircraft_b": aircraft.categories[states.aircraft[b]],
        "lateral_m": norm(states.position_m[b] - states.position_m[a]),
        "vertical_ft": np.abs(states.altitude_ft[b] - states.altitude_ft[a]),
    }
    return pd.DataFrame(pairs)
