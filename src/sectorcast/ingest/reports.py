"""The table of reports that every reader produces, and the checks that need one row only."""

import numpy as np
import pandas as pd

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


def identify(table: pd.DataFrame) -> pd.Series:
    """An aircraft is its ICAO address, else its callsign, else its flight id."""
    aircraft = pd.Series(np.nan, index=table.index, dtype="str")
    if "icao24" in table:
        aircraft = tidy_text(table["icao24"]).str.lower().str.removeprefix("0x").str.zfill(6)
    for name in ("callsign", "flight_id"):
        if name in table:
            aircraft = aircraft.fillna(tidy_text(table[name]).str.upper())
    return aircraft


def tidy_text(column: pd.Series) -> pd.Series:
    text = column.astype("str").str.strip()
    return text.where(text != "")


def screen(reports: pd.DataFrame, intake: Intake) -> pd.DataFrame:
    """Drop and count rows that cannot be placed in time and space."""
    faults = {
        "no identity": reports["aircraft"].isna(),
        "no time": reports["time_s"].isna(),
        "no position": ~(reports["latitude"].abs().le(90) & reports["longitude"].abs().le(180)),
    }
    for reason, fault in faults.items():
        reports = intake.drop(reports, fault.loc[reports.index].to_numpy(), reason)
    return reports
