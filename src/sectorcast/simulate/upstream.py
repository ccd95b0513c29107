"""The hour before each flight reaches the sector's surroundings, and flights that seem to be coming but are not.

No controller separates them. The spreads are set by benchmarks/upstream_spreads.py to match real cruising flights.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter

from sectorcast.base.units import Floats
from sectorcast.simulate.controller import Flight
from sectorcast.simulate.flights import STEP_S, TURN_STEPS

STEPS = 3600 // STEP_S
LEG_STEPS = 95  # on average, between waypoints and shortcuts
BEND_DEG, BEND_TAILS = 6.0, 3  # a leg's direction about the flow's, by Student's law with these degrees of freedom
WIND_SHARE, WIND_MEMORY = 0.029, 0.996  # the ground speed's wander, and how much of it outlasts a step
LEVEL_CHANGES = 0.6  # in an hour
DEPARTING_SHARE = 0.4  # take off within the hour
PASSING_SHARE = 0.4  # for each flight that comes, this many turn away
CRUISE_FT = 35_000
CLIMB_FT, DESCENT_FT = 300, 280  # in a step
FIRST_HEARD_FT, SLOWEST = 1_500, 0.4
FIRST_PASSING = 0x100000  # the numbers of those that turn away


def upstream_flights(flights: list[Flight], rng: np.random.Generator) -> list[Flight]:
    """Each flight's earlier path, to the step before its first, in order of `first_step`."""
    earlier = []
    for flight in flights:
        path = _approach(flight.path, rng)
        earlier.append(Flight(flight.number, flight.first_step - len(path) + 1, path))
        if rng.random() < PASSING_SHARE and len(path := _turned_away(_approach(flight.path, rng), rng)):
            earlier.append(Flight(FIRST_PASSING + flight.number, flight.first_step - int(rng.integers(STEPS)), path))
    return sorted((flight for flight in earlier if len(flight.path) > 1), key=lambda flight: flight.first_step)


def _approach(onward: Floats, rng: np.random.Generator) -> Floats:
    """Made backwards from the first point of the onward path. A flight that starts by taking off has none."""
    (east_km, north_km, climbed_ft), first_ft = onward[1] - onward[0], onward[0, 2]
    if climbed_ft > 0 and first_ft < 2 * FIRST_HEARD_FT:
        return onward[:1]
    back = np.arange(STEPS)
    altitude_ft = np.full(STEPS, first_ft)
    if first_ft < CRUISE_FT / 2 and climbed_ft < 0:
        altitude_ft = np.minimum(first_ft + DESCENT_FT * back, CRUISE_FT + 2000 * rng.integers(-2, 3))
    for step in rng.integers(STEPS, size=rng.poisson(LEVEL_CHANGES)):
        altitude_ft += rng.choice([-2000, -2000, 2000]) * np.clip((back - step) / 12, 0, 1)
    if rng.random() < DEPARTING_SHARE:
        altitude_ft = np.minimum(altitude_ft, first_ft - CLIMB_FT * (back - rng.uniform(0, 0.7 * STEPS)))

    leg = np.cumsum(rng.random(STEPS) < 1 / LEG_STEPS)
    bends_rad = np.radians(BEND_DEG * np.r_[0, rng.standard_t(BEND_TAILS, leg[-1]).clip(-8, 8)])
    heading_rad = np.arctan2(north_km, east_km) + uniform_filter1d(bends_rad[leg], TURN_STEPS, mode="nearest")
    wind = lfilter([WIND_SHARE * np.sqrt(1 - WIND_MEMORY**2)], [1, -WIND_MEMORY], rng.normal(size=STEPS))
    pace = SLOWEST + (1 - SLOWEST) * np.minimum(altitude_ft / 28_000, 1)
    stride_km = np.hypot(east_km, north_km) * (1 + wind) * pace / pace[0]
    strides_km = stride_km[:, None] * np.column_stack([np.cos(heading_rad), np.sin(heading_rad)])
    path = np.column_stack([onward[0, :2] - np.cumsum(strides_km, axis=0) + strides_km[0], altitude_ft])
    return path[altitude_ft >= FIRST_HEARD_FT][::-1]


def _turned_away(path: Floats, rng: np.random.Generator) -> Floats:
    """Somewhere from 35 to 15 minutes short of its end, it starts down to an airport off to one side."""
    turn = len(path) - rng.integers(90, 210)
    if turn < 2:
        return path[:0]
    step = np.arange(1, max((path[turn, 2] - FIRST_HEARD_FT) // DESCENT_FT, 1))
    east_km, north_km, _ = path[turn] - path[turn - 1]
    heading_rad = np.arctan2(north_km, east_km) + rng.choice([-1, 1]) * rng.uniform(0.8, 1.6) * np.minimum(step / 30, 1)
    stride_km = np.hypot(east_km, north_km) * np.linspace(1, SLOWEST, len(step))
    moves = [stride_km * np.cos(heading_rad), stride_km * np.sin(heading_rad), np.full(len(step), -DESCENT_FT)]
    return np.concatenate([path[: turn + 1], path[turn] + np.cumsum(np.column_stack(moves), axis=0)])
