"""Reading the `traffic` column layout from CSV, Parquet or JSON."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from sectorcast.errors import InputError
from sectorcast.ingest.intake import Intake
from sectorcast.ingest.reports import identify, tidy_text
from sectorcast.settings import ExtractionSettings
from sectorcast.times import to_seconds
from sectorcast.units import Floats

REQUIRED = ["timestamp", "latitude", "longitude", "altitude"]
NUMBERS = {
    "latitude": "latitude",
    "longitude": "longitude",
    "altitude": "altitude_ft",
    "groundspeed": "groundspeed_kt",
    "track": "track_deg",
    "vertical_rate": "vertical_rate_fpm",
}


def read_reports(path: Path, settings: ExtractionSettings, intake: Intake) -> Iterator[pd.DataFrame]:
    """Yield tables with the columns of `reports.COLUMNS` and `on_ground`."""
    try:
        if ".parquet" in path.suffixes:
            table = pd.read_parquet(path)
        elif ".json" in path.suffixes:
            table = pd.read_json(path, dtype=False)
        else:
            table = pd.read_csv(path, dtype={"icao24": str, "callsign": str, "flight_id": str})
        if missing := [name for name in REQUIRED if name not in table]:
            raise InputError(f"{path} has no column {', '.join(missing)}. It has {', '.join(table.columns)}.")
        reports = table.reindex(columns=list(NUMBERS)).astype(float).rename(columns=NUMBERS)
        reports["time_s"] = _seconds(table["last_position" if "last_position" in table else "timestamp"])
    except ValueError as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    reports["aircraft"] = identify(table)
    reports["callsign"] = tidy_text(table.reindex(columns=["callsign"])["callsign"])
    reports["altitude_ft"] = reports["altitude_ft"].round()
    reports["on_ground"] = table["onground"].eq(True) if "onground" in table else False
    intake.files.append({"name": path.name, "format": "traffic", "rows": len(table)})
    intake.rows_read += len(table)
    yield reports


def _seconds(column: pd.Series) -> Floats:
    if not pd.api.types.is_numeric_dtype(column):
        return to_seconds(pd.to_datetime(column, utc=True, format="ISO8601"))
    values = column.to_numpy(float)
    return np.where(values > 1e11, values / 1000, values)
