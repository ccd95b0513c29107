"""The thinned record of aircraft that are far from the sector, but could reach it within an hour."""

import numpy as np
import pandas as pd
import pyarrow as pa

from sectorcast.airspace.sector import Sector
from sectorcast.base.settings import ExtractionSettings
from sectorcast.io.names import alphabetical

UPSTREAM = "upstream"  # a folder within the stored reports
UPSTREAM_M, INBOUND_DEG = 1_000_000, 35
THINNED_TO_S = 60
TOP_CLOSING_SPEED_MS = 170_000 / 300


def near_m(settings: ExtractionSettings) -> float:
    """Every report within this distance of the sector is kept."""
    return TOP_CLOSING_SPEED_MS * max(settings.look_ahead_s, 300)


def inbound(reports: pa.Table, sector: Sector) -> pa.Table:
    """The thinned reports of aircraft that are within an hour's flight, and not heading elsewhere."""
    reports = reports.filter(sector.near(reports["latitude"].to_numpy(), reports["longitude"].to_numpy(), UPSTREAM_M))
    latitude, longitude, track_deg = (reports[name].to_numpy() for name in ("latitude", "longitude", "track_deg"))
    return thinned(reports.filter(sector.is_ahead(latitude, longitude, track_deg, INBOUND_DEG)))


def thinned(reports: pa.Table) -> pa.Table:
    """Each aircraft's first report with an altitude in each minute. Thinning pieces first changes nothing."""
    reports = reports.filter(np.isfinite(reports["altitude_ft"].to_numpy()))
    aircraft, names = alphabetical(reports["aircraft"])
    time_s = reports["time_s"].to_numpy()
    minute = (time_s // THINNED_TO_S).astype(np.int64) * len(names) + aircraft
    first_s = pd.Series(time_s).groupby(minute, sort=False).transform("min").to_numpy()
    return reports.filter(time_s == first_s)
