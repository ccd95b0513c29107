"""What a receiver would make of the flights: jitter, 25 ft steps and dropouts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyproj
from scipy.signal import lfilter

from sectorcast.base.times import to_timestamps
from sectorcast.base.units import KMH_PER_KT, Floats
from sectorcast.simulate.controller import Flight
from sectorcast.simulate.flights import STEP_S

START_S = 1_704_067_200  # Monday 1 January 2024
CENTRE_LON, CENTRE_LAT = -40, 30
PLANE = pyproj.Proj(proj="aeqd", lat_0=CENTRE_LAT, lon_0=CENTRE_LON, ellps="WGS84", units="km")
JITTER_KM = 0.02
WANDER_FT = 12
LOST_SHARE = 0.03
DROPOUT_SHARE = 0.08  # of flights; each loses one stretch of up to `DROPOUT_STEPS`
DROPOUT_STEPS = 24
FLIGHTS_AT_ONCE = 1000


def address(number: int) -> str:
    return f"{0xD00000 + number:06x}"


def to_lon_lat(points_km: Floats) -> Floats:
    return np.column_stack(PLANE(points_km[:, 0], points_km[:, 1], inverse=True))


def observe(flights: list[Flight], length_s: float, rng: np.random.Generator, every: int = 1) -> Iterator[pd.DataFrame]:
    """A report `every` so many steps, each flight on its own clock, in `traffic`'s columns and in order of time."""
    (noise,), waiting = rng.spawn(1), np.empty((0, 8))
    entries_s = np.array([flight.first_step * STEP_S for flight in flights], dtype=float)
    for first in range(0, max(len(flights), 1), FLIGHTS_AT_ONCE):
        stop = first + FLIGHTS_AT_ONCE
        table = np.concatenate([waiting, *(_heard(flight, rng)[::-every][::-1] for flight in flights[first:stop])])
        table = table[np.argsort(table[:, 1], kind="stable")]
        start, complete = np.searchsorted(table[:, 1], [0, entries_s[stop:].min(initial=length_s)])
        waiting = table[complete:]
        yield _reports(table[start:complete], noise)


def _reports(table: Floats, rng: np.random.Generator) -> pd.DataFrame:
    number, time_s, east_km, north_km, altitude_ft, east_kms, north_kms, climb_fts = table.T
    noise = rng.normal(size=(len(table), 5))
    longitude, latitude = to_lon_lat(np.column_stack([east_km, north_km]) + JITTER_KM * noise[:, :2]).T
    grid_north_deg = (longitude - CENTRE_LON) * np.sin(np.radians((latitude + CENTRE_LAT) / 2))
    track_deg = np.degrees(np.arctan2(east_kms, north_kms)) + grid_north_deg + 0.15 * noise[:, 2]
    flight, numbers = pd.factorize(number.astype(int))
    columns = {
        "timestamp": to_timestamps(START_S + time_s),
        "icao24": pd.Index([address(n) for n in numbers], dtype="str").take(flight),
        "callsign": pd.Index([f"SIM{n % 10_000:04d}" for n in numbers], dtype="str").take(flight),
        "latitude": latitude.round(5),
        "longitude": longitude.round(5),
        "altitude": np.round(altitude_ft / 25) * 25,
        "groundspeed": (np.hypot(east_kms, north_kms) * 3600 / KMH_PER_KT + noise[:, 3]).round(1),
        "track": track_deg.round(2) % 360,
        "vertical_rate": np.round((60 * climb_fts + 35 * noise[:, 4]) / 64) * 64,
    }
    return pd.DataFrame(columns)


def _heard(flight: Flight, rng: np.random.Generator) -> Floats:
    """Rows of flight number, time, position and velocity."""
    moves = np.diff(flight.path, axis=0)
    count = len(moves)
    share = np.clip(rng.random() + rng.normal(0, 0.03, count), 0, 0.99)
    place = flight.path[:-1] + moves * share[:, None]
    place[:, 2] += lfilter([WANDER_FT * np.sqrt(1 - 0.95**2)], [1, -0.95], rng.normal(size=count))
    heard = rng.random(count) > LOST_SHARE
    if rng.random() < DROPOUT_SHARE:
        heard[rng.integers(count) :][: rng.integers(DROPOUT_STEPS)] = False
    time_s = (flight.first_step + np.arange(count) + share) * STEP_S
    return np.column_stack([np.full(count, flight.number), time_s, place, moves / STEP_S])[heard]
