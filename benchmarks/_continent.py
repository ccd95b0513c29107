"""Made-up, uncontrolled traffic over an area the size of Europe, in the `traffic` column layout."""

import numpy as np
import pandas as pd
import pyproj

START_S = 1_717_200_000
FLIGHT_S = 2400


def continent(length_s, aircraft=2000, seed=0, on_grid=False, start_s=START_S, step_s=10):
    """About `aircraft` at a time, each reporting every `step_s`: on its own clock, unless `on_grid`."""
    rng = np.random.default_rng(seed)
    flights = aircraft * (length_s + FLIGHT_S) // FLIGHT_S
    entry_s = rng.uniform(-FLIGHT_S, length_s, flights)
    flown_s = np.arange(0, FLIGHT_S, step_s)
    time_s = (entry_s // step_s * step_s if on_grid else entry_s.round(1))[:, None] + flown_s
    flight, step = np.nonzero((time_s >= 0) & (time_s < length_s))

    def per_flight(low, high):
        return rng.uniform(low, high, flights)[flight]

    speed_kt = per_flight(400, 500).round()
    start = per_flight(-5, 25), per_flight(40, 58), per_flight(0, 360)
    longitude, latitude, back = pyproj.Geod(ellps="WGS84").fwd(*start, flown_s[step] * speed_kt * 1852 / 3600)
    rate_fpm = np.where(per_flight(0, 1) < 0.3, np.sign(per_flight(-1, 1)) * 1200, 0.0)
    since_s = flown_s[step] - per_flight(0, FLIGHT_S) // step_s * step_s
    columns = {
        "timestamp": pd.to_datetime(np.round(1000 * (start_s + time_s[flight, step])), unit="ms", utc=True),
        "icao24": pd.Index([f"{number:06x}" for number in rng.choice(2**24, flights, replace=False)])[flight],
        "latitude": latitude.round(5),
        "longitude": longitude.round(5),
        "altitude": per_flight(29, 42) // 1 * 1000 + rate_fpm / 60 * np.clip(since_s, 0, 100),
        "groundspeed": speed_kt,
        "track": ((back + 180) % 360).round(2),
        "vertical_rate": rate_fpm * ((since_s >= 0) & (since_s < 100)),
    }
    return pd.DataFrame(columns).sort_values("timestamp", kind="stable", ignore_index=True)
