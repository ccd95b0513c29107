"""How long the fitted trajectory model takes to forecast a minute with 2,000 made-up aircraft over a continent."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyproj

from sectorcast.extract.pipeline import extract
from sectorcast.forecast.split import split_series
from sectorcast.forecast.task import Task
from sectorcast.forecast.trajectory import Trajectory

AIRCRAFT, FLIGHT_S, LENGTH_S = 2000, 2400, 5400
rng = np.random.default_rng(0)
flights = AIRCRAFT * (LENGTH_S + FLIGHT_S) // FLIGHT_S
flight, flown_s = (grid.ravel() for grid in np.meshgrid(np.arange(flights), np.arange(0, FLIGHT_S, 10)))


def per_flight(low, high):
    return rng.uniform(low, high, flights)[flight]


time_s, speed_kt = per_flight(-FLIGHT_S, LENGTH_S) + flown_s, per_flight(400, 500)
start = per_flight(-5, 25), per_flight(40, 58), per_flight(0, 360)
longitude, latitude, back = pyproj.Geod(ellps="WGS84").fwd(*start, flown_s * speed_kt * 1852 / 3600)
columns = {
    "timestamp": pd.to_datetime(1.7e9 // 3600 * 3600 + time_s, unit="s", utc=True),
    "icao24": pd.Index([f"{number:06x}" for number in range(flights)])[flight],
    "latitude": latitude,
    "longitude": longitude,
    "altitude": per_flight(29, 42) // 1 * 1000,
    "groundspeed": speed_kt,
    "track": (back + 180) % 360,
    "vertical_rate": 0.0,
}

with tempfile.TemporaryDirectory() as folder:
    pd.DataFrame(columns)[(time_s >= 0) & (time_s < LENGTH_S)].to_parquet(Path(folder, "traffic.parquet"), index=False)
    extraction = extract([Path(folder, "traffic.parquet")], Path(folder, "extraction"))
    for target, horizon in (("passings", 1), ("conflicts", 1), ("conflicts", 5)):
        task = Task(target=target, horizon=horizon)
        split, model = split_series(extraction, task, "5:2"), Trajectory(task)
        model.fit(split.training, split.training_actual)
        times_s = []
        for row in range(6):
            started = time.perf_counter()
            model.explain(split.test.take(slice(row, row + 1)))
            times_s.append(time.perf_counter() - started)
        volume = extraction.series["volume"][split.test_times[0]]
        print(f"{target}, {horizon} min, {volume:,.0f} aircraft: {np.round(times_s, 2)} s")
