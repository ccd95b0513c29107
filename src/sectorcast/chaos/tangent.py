"""How fast a small displacement grows under a fitted map."""

import numba
import numpy as np

from sectorcast.base.units import Flags, Floats
from sectorcast.chaos.fitted_map import FittedMap
from sectorcast.chaos.orbit import Orbit
from sectorcast.chaos.series import evenly, window_ends

FREE_ORBITS = 16
FREE_STEPS = 100
FREE_TRANSIENT = 20
MIN_GROWTH = 1e-6
BLOCKS = 8
BLOCK_T = 2.36  # Student's t at 97.5% for that many blocks


def _first_direction(dimension: int) -> Floats:
    """An arbitrary unit vector with no symmetry that a map could share."""
    direction = np.cos(1.3 * np.arange(dimension) + 0.4)[::-1]
    return direction / np.linalg.norm(direction)


def log_growth(gradients: Floats, afresh: Flags) -> Floats:
    """The log growth of a tangent vector at each step, given the gradient of the next value at each state."""
    return _carry(np.ascontiguousarray(gradients), afresh, _first_direction(gradients.shape[1]))


@numba.njit(cache=True, nogil=True)
def _carry(gradients: Floats, afresh: Flags, start: Floats) -> Floats:
    growth, tangent, length = np.empty(len(gradients)), start.copy(), 0.0
    for step in range(len(gradients)):
        for lag in range(len(start)):
            tangent[lag] = start[lag] if afresh[step] or length == 0 else tangent[lag] / length
        newest = squares = 0.0
        for lag in range(len(start)):
            newest += gradients[step, lag] * tangent[lag]
        for lag in range(len(start)):
            tangent[lag] = tangent[lag + 1] if lag + 1 < len(start) else newest
            squares += tangent[lag] ** 2
        length = np.sqrt(squares)
        growth[step] = np.log(max(length, MIN_GROWTH))
    return growth


def block_error(growth: Floats) -> float:
    """The standard error of the mean growth, from the means of consecutive blocks."""
    return float(np.std([block.mean() for block in np.array_split(growth, BLOCKS)]) / np.sqrt(BLOCKS - 1))


def growth_along(orbit: Orbit, model: FittedMap) -> Floats:
    """The log growth of a tangent vector at each step of the observed orbit, in time order.

    The vector starts afresh after a gap, and its first steps, while it turns to the direction of fastest
    growth, are dropped.
    """
    rows = window_ends(orbit.values, model.dimension)
    _, gradients = model(orbit.states_before(rows, model.dimension))
    afresh = np.diff(rows, prepend=-2) > 1
    growth = log_growth(gradients, afresh)
    steps = np.arange(len(rows))
    ages = steps - np.maximum.accumulate(steps * afresh)
    settled = ages >= min(model.dimension + 2, np.quantile(ages, 1 / 3))
    return growth[settled][np.argsort(orbit.times[rows[settled]])]


def growth_running_free(orbit: Orbit, model: FittedMap) -> Floats:
    """The log growth along orbits of the map itself, until they leave the range of the data.

    Kicks the size of the map's errors keep the orbits from settling into a cycle that the system lacks.
    """
    rng = np.random.default_rng(0)
    rows = orbit.rows(model.dimension)
    states = orbit.states_before(rows[evenly(len(rows), FREE_ORBITS)], model.dimension)
    tangents = np.tile(_first_direction(model.dimension), (len(states), 1))
    kick = np.median(np.abs(model.fit.held_out_errors))
    lowest, highest = np.nanmin(orbit.values) - 0.5, np.nanmax(orbit.values) + 0.5
    inside = np.ones(len(states), dtype=bool)
    growth: list[float] = []
    for step in range(FREE_STEPS):
        values, gradients = model(states)
        inside &= (lowest < values) & (values < highest)
        values = np.clip(values + kick * rng.standard_normal(len(states)), lowest, highest)
        states = np.column_stack([states[:, 1:], values])
        tangents = np.column_stack([tangents[:, 1:], np.sum(gradients * tangents, axis=1)])
        lengths = np.maximum(np.linalg.norm(tangents, axis=1), MIN_GROWTH)
        tangents /= lengths[:, None]
        if step >= FREE_TRANSIENT:
            growth += np.log(lengths[inside]).tolist()
    return np.array(growth)
