"""Places in words, and cells of latitude and longitude with their local time."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sectorcast.airspace.airports import airports
from sectorcast.airspace.routes import WGS84
from sectorcast.base.geodesy import to_cartesian
from sectorcast.base.times import to_timestamps
from sectorcast.base.units import M_PER_NM, Floats, Ints

CELL_DEG = 0.25
CENTRE = ["cell_north_deg", "cell_east_deg"]
COMPASS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW".split()  # noqa: SIM905
OVERHEAD_NM = 3
QUARTER_HOUR_S = 900  # every zone's offset is a multiple of it


def cells(latitude_deg: ArrayLike, longitude_deg: ArrayLike, size_deg: float = CELL_DEG) -> Ints:
    across = round(360 / size_deg)
    row = np.minimum((np.asarray(latitude_deg, float) + 90) / size_deg, across // 2 - 1).astype(np.int64)
    return row * across + ((np.asarray(longitude_deg, float) + 180) / size_deg).astype(np.int64) % across


def centres_deg(cell: ArrayLike, size_deg: float = CELL_DEG) -> tuple[Floats, Floats]:
    row, column = np.divmod(np.asarray(cell), round(360 / size_deg))
    return (row + 0.5) * size_deg - 90, (column + 0.5) * size_deg - 180


def in_words(latitude_deg: ArrayLike, longitude_deg: ArrayLike) -> list[str]:
    """Each place by its distance and direction from the nearest airport with an airline code.

    Parameters
    ----------
    latitude_deg, longitude_deg : numbers or arrays
        A place that is missing gives an empty phrase.

    Examples
    --------
    >>> in_words([47.6, 47.46], [8.76, 8.55])
    ['12 NM NE of Zurich (LSZH)', 'Zurich (LSZH)']
    """
    north, east = (np.array(degrees, float).ravel() for degrees in (latitude_deg, longitude_deg))
    is_known = np.isfinite(north + east)
    north, east = north[is_known], east[is_known]
    nearest = _nearest_airports(north, east)
    bearing_deg, _, away_m = WGS84.inv(nearest["lon"].tolist(), nearest["lat"].tolist(), east.tolist(), north.tolist())
    # The code keeps a field from being taken for its town. Those with an underscore are the table's own inventions.
    codes = (" (" + nearest["icao"] + ")").mask(nearest["icao"].str.startswith("_"), "")
    phrases = (
        (f"{metres / M_PER_NM:,.0f} NM {COMPASS[round(bearing / 22.5) % 16]} of " * (metres > OVERHEAD_NM * M_PER_NM))
        + name
        for bearing, metres, name in zip(bearing_deg, away_m, short_names(nearest["name"]) + codes, strict=True)
    )
    return [next(phrases) if known else "" for known in is_known]


def short_names(airport_names: pd.Series) -> pd.Series:
    return airport_names.str.replace(r" \(.*?\)|( (International|Regional|Municipal))* Airport$", "", regex=True)


def named(cell: ArrayLike, size_deg: float = CELL_DEG) -> pd.DataFrame:
    """Each cell's centre, in words and in degrees."""
    north, east = centres_deg(cell, size_deg)
    columns = {"place": pd.array(in_words(north, east), "str"), "airport": _nearest_airports(north, east)["icao"].array}
    return pd.DataFrame(columns | dict(zip(CENTRE, (north, east), strict=True)))


def zones(cell: Ints) -> tuple[Ints, pd.Index]:
    """The time zone of the airport nearest to each cell, as codes and their names."""
    codes, distinct = pd.factorize(cell)
    zone, names = _nearest_airports(*centres_deg(distinct))["tz"].fillna("UTC").factorize()
    return zone[codes], names


def local_hours(cell: Ints, time_s: ArrayLike) -> Ints:
    """The hour on the clock, 0 to 23, in each cell at each time."""
    zone, names = zones(cell)
    quarter, quarters = pd.factorize(np.asarray(time_s) // QUARTER_HOUR_S)
    times = to_timestamps(quarters * QUARTER_HOUR_S)
    hours = np.array([times.tz_convert(name).hour for name in names], int).reshape(len(names), len(times))
    return hours[zone, quarter]


def _nearest_airports(north_deg: Floats, east_deg: Floats) -> pd.DataFrame:
    fields = airports(with_airlines=True)
    return fields.table.take(fields.nearest(to_cartesian(north_deg, east_deg), np.inf)[1][:, 0])
