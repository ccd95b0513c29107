"""The LSTM paper's parameters for the periods of one time window."""

import numpy as np
import pandas as pd

from sectorcast.airspace.routes import Routes
from sectorcast.airspace.rules import PAPER_LATERAL_M, PAPER_VERTICAL_FT
from sectorcast.extract.pairs import close_pairs, instant_bounds, least_ratio, standing
from sectorcast.extract.sightings import Scene
from sectorcast.geodesy import norm
from sectorcast.units import KMH_PER_KT

NEIGHBOUR_VERTICAL_FT = 2_500


def traffic_parameters(scene: Scene, routes: Routes) -> pd.DataFrame:
    """Volume, density, velocity (Eq. 1-3), least index (Eq. 7) and flight hours, indexed by period start."""
    states, period_s = scene.states, scene.settings.period_s
    rows = np.flatnonzero(scene.inside)
    periods = (scene.end_s - scene.start_s) // period_s
    period = (states.time_s[rows] - scene.start_s) // period_s

    # A stay is one aircraft in one period.
    stay, keys = pd.factorize(period * len(scene.aircraft_names) + states.aircraft[rows])
    stay_period = keys // max(len(scene.aircraft_names), 1)
    volume = np.bincount(stay_period, minlength=periods)
    speed_kt = pd.Series(states.groundspeed_kt[rows]).groupby(stay).mean()

    if len(routes):
        sums_m = [np.bincount(stay, states.position_m[rows, axis]) for axis in range(3)]
        segment = routes.nearest(np.column_stack(sums_m) / np.bincount(stay)[:, None])
        density = np.bincount(stay_period, 1 / routes.length_km[segment], periods)
    else:
        density = np.where(volume == 0, 0, np.nan)

    minutes = rows[states.time_s[rows] % 60 == 0]
    bounds = instant_bounds(states.time_s[minutes])
    ratio = least_ratio(
        bounds, states.position_m[minutes], states.altitude_ft[minutes], PAPER_LATERAL_M, PAPER_VERTICAL_FT
    )
    least = np.full(periods, np.inf)
    np.minimum.at(least, (states.time_s[minutes[bounds[:-1]]] - scene.start_s) // period_s, ratio)

    columns = {
        "volume": volume,
        "density": density,
        "velocity": speed_kt.groupby(stay_period).mean().reindex(range(periods)).to_numpy() * KMH_PER_KT,
        "min_index": np.where(np.isfinite(least), least - 1, np.nan),
        "flight_hours": np.bincount(period, minlength=periods) * scene.settings.step_s / 3600,
    }
    return pd.DataFrame(columns, index=np.arange(scene.start_s, scene.end_s, period_s))


def neighbours(scene: Scene) -> pd.DataFrame:
    """Pairs inside the sector and the paper's 10 km at a whole minute, up to two levels apart."""
    states = scene.states
    rows = np.flatnonzero(scene.inside & (states.time_s % 60 == 0))
    legs = standing(states.time_s[rows], states.position_m[rows], states.altitude_ft[rows])
    pairs = close_pairs(legs, PAPER_LATERAL_M, NEIGHBOUR_VERTICAL_FT)
    a, b = rows[pairs.a], rows[pairs.b]
    geometry = {
        "time_s": states.time_s[a],
        "lateral_m": norm(states.position_m[b] - states.position_m[a]),
        "vertical_ft": np.abs(states.altitude_ft[b] - states.altitude_ft[a]),
    }
    return pd.DataFrame(scene.name_pairs(a, b) | geometry)
