"""The largest Lyapunov exponent with an interval, from the derivatives of fitted maps."""

from dataclasses import dataclass, replace
from math import hypot, log
from operator import mul

import numpy as np

from sectorcast.chaos.fitted_map import FittedMap, fit_map, shadow
from sectorcast.chaos.orbit import Orbit, candidate_delays, dithered, jittered, memory, resample
from sectorcast.chaos.series import evenly, require_variation, run_ages, standardise, window_ends
from sectorcast.units import Floats

WIDTHS = (1.0, 3.0)
# A map joins the ensemble if its held-out error is within this factor of the best at its delay.
TOLERANCE = 1.25
MAPS_PER_DELAY = 5
# Shadowing presumes determinism, so a series that its best map misses by more SDs than this is left alone.
MAX_SHADOWED_RMSE = 0.35
SHADOW_ROUNDS = 3
FREE_ORBITS = 16
FREE_STEPS = 100
FREE_TRANSIENT = 20
FREE_RUN_ERROR = 0.25
MIN_RUN_AGE = 10
BLOCKS = 8
BLOCK_T = 2.36  # Student's t at 97.5% for that many blocks
MIN_GROWTH = 1e-6


@dataclass(frozen=True)
class Exponent:
    """An exponent per sample with its interval, and the smallest embedding among the best maps."""

    value: float
    low: float
    high: float
    delay: int
    dimension: int
    maps: int


def largest_exponent(series: Floats) -> Exponent:
    """Estimate the exponent with no settings to choose.

    Maps are fitted over a range of delays, dimensions and widths, and those that best predict held-out data
    each give two readings: along the observed orbit, which is faithful but varies with the stretch observed,
    and running free, which is steady but trusts the map more. Each is weighted by its precision, and the
    median over maps is taken. The interval, nominally 95%, joins the readings' spread to the sampling error.

    For a series that is mostly noise this is the exponent of its predictable part, and is usually negative.
    """
    require_variation(series)
    standardised = standardise(dithered(series))
    readings, embeddings = [], []
    for delay in candidate_delays(memory(standardised)):
        orbit, models = _best_maps(resample(standardised, delay))
        for model in models:
            readings.append(_read(orbit, model) / delay)
            embeddings.append((delay, model.dimension))
    table = np.array(readings)
    value, sampling_error = np.median(table[:, 2:], axis=0).tolist()
    margin = BLOCK_T * hypot(table[:, :2].std(), sampling_error)
    delay, dimension = min(embeddings, key=lambda pair: pair[::-1])
    return Exponent(value, value - margin, value + margin, delay, dimension, len(readings))


def _read(orbit: Orbit, model: FittedMap) -> Floats:
    """One map's exponent per step: observed, running free, their weighted mean, and its sampling error."""
    growth, free_growth = _growth_along(orbit, model), _growth_running_free(orbit, model)
    observed = growth.mean()
    free = free_growth.mean() if len(free_growth) else observed
    error = np.std([block.mean() for block in np.array_split(growth, BLOCKS)]) / np.sqrt(BLOCKS - 1)
    share = error**2 / (error**2 + (FREE_RUN_ERROR * max(abs(observed), abs(free))) ** 2)
    # Between close gaps a tangent vector has no time to turn, and the observed reading is biased.
    short_runs = np.median(run_ages(orbit.values)[~np.isnan(orbit.values)]) < MIN_RUN_AGE
    value = free if short_runs else observed + share * (free - observed)
    return np.array([observed, free, value, error * np.sqrt(1 - share)])


def _best_maps(observed: Orbit) -> tuple[Orbit, list[FittedMap]]:
    """The maps that predict best, and the orbit, cleaned if it is predictable, that they are fitted to."""
    models = [fit_map(observed, size, width) for size in observed.dimensions() for width in WIDTHS]
    models.sort(key=lambda model: model.fit.mae)
    best = models[0]
    models = [model for model in models[:MAPS_PER_DELAY] if model.fit.mae <= TOLERANCE * best.fit.mae]
    if best.fit.rmse > MAX_SHADOWED_RMSE * np.nanstd(observed.values):
        return observed, models
    cleaned = observed
    for _ in range(SHADOW_ROUNDS):
        cleaned = shadow(observed, shadow(observed, cleaned, best), best)
        best = fit_map(cleaned, best.dimension, best.width)
    cleaned = replace(cleaned, values=jittered(cleaned.values, seed=1))
    return cleaned, [fit_map(cleaned, model.dimension, model.width) for model in models]


def _first_direction(dimension: int) -> Floats:
    """An arbitrary unit vector with no symmetry that a map could share."""
    direction = np.cos(1.3 * np.arange(dimension) + 0.4)[::-1]
    return direction / np.linalg.norm(direction)


def _growth_along(orbit: Orbit, model: FittedMap) -> Floats:
    """The log growth of a tangent vector at each step of the observed orbit, in time order.

    The vector starts afresh after a gap, and its first steps, while it turns to the direction of fastest
    growth, are dropped.
    """
    rows = window_ends(orbit.values, model.dimension)
    _, gradients = model(orbit.states_before(rows, model.dimension))
    start = _first_direction(model.dimension).tolist()
    growth, ages = np.empty(len(rows)), np.zeros(len(rows), dtype=np.int64)
    tangent = start
    for index, gradient in enumerate(gradients.tolist()):
        if index and rows[index] == rows[index - 1] + 1:
            ages[index] = ages[index - 1] + 1
        else:
            tangent = start
        tangent = [*tangent[1:], sum(map(mul, gradient, tangent))]
        length = hypot(*tangent)
        growth[index] = log(max(length, MIN_GROWTH))
        tangent = [part / length for part in tangent] if length else start
    settled = ages >= min(model.dimension + 2, np.quantile(ages, 1 / 3))
    return growth[settled][np.argsort(orbit.times[rows[settled]])]


def _growth_running_free(orbit: Orbit, model: FittedMap) -> Floats:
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
