"""The largest Lyapunov exponent with an interval, from the derivatives of fitted maps."""

from dataclasses import dataclass, replace
from itertools import compress
from math import hypot

import numpy as np

from sectorcast.base.units import Floats
from sectorcast.chaos.fitted_map import FittedMap, fit_map, shadow
from sectorcast.chaos.orbit import Orbit, candidate_delays, dithered, jittered, memory, resample
from sectorcast.chaos.ridge import on_one_thread
from sectorcast.chaos.series import require_variation, run_ages, standardise
from sectorcast.chaos.tangent import BLOCK_T, block_error, growth_along, growth_running_free

WIDTHS = (1.0, 3.0)
# A map joins the ensemble if its held-out error is within this factor of the best at its delay.
TOLERANCE = 1.25
MAPS_PER_DELAY = 5
DELAY_TOLERANCE = 1.5
# Wide bases overshoot where a map bends sharply, which inflates its exponent; the final maps use narrow ones.
FINE_WIDTH = 0.7
FINE_CENTRES = 250
# Shadowing presumes determinism, so a series that its best map misses by more SDs than this is left alone.
MAX_SHADOWED_RMSE = 0.35
SHADOW_ROUNDS = 3
FREE_RUN_ERROR = 0.25
MIN_RUN_AGE = 10


@dataclass(frozen=True)
class Exponent:
    """An exponent per sample with its interval, and the smallest embedding among the best maps.

    Where the data cannot support a number, the three are NaN and `declined` says why.
    """

    value: float
    low: float
    high: float
    delay: int
    dimension: int
    maps: int
    declined: str = ""

    @classmethod
    def unknown(cls, reason: str, delay: int, dimension: int) -> Exponent:
        return cls(np.nan, np.nan, np.nan, delay, dimension, 0, reason)

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else repr(self)

    def __repr__(self) -> str:
        if self.declined:
            return f"No exponent: {self.declined}"
        return (
            f"Exponent {self.value:.3g} per sample (95% interval {self.low:.3g} to {self.high:.3g}), "
            f"at delay {self.delay} and dimension {self.dimension}"
        )


@on_one_thread()
def largest_exponent(series: Floats) -> Exponent:
    """Estimate the exponent with no settings to choose.

    Maps are fitted over a range of delays, dimensions and widths, and those that best predict held-out data
    each give two readings: along the observed orbit, which is faithful but varies with the stretch observed,
    and running free, which is steady but trusts the map more. Each is weighted by its precision, and the
    median over maps is taken. The interval, nominally 95%, joins the readings' spread to the sampling error.

    For a series that is mostly noise this is the exponent of its predictable part, and is usually negative.
    """
    require_variation(series)
    readings, embeddings = [], []
    for surveyed in _survey(standardise(dithered(series))):
        orbit, models = _refine(*surveyed)
        for model in models:
            readings.append(_read(orbit, model) / orbit.delay)
            embeddings.append((orbit.delay, model.dimension))
    table = np.array(readings)
    value, sampling_error = np.median(table[:, 2:], axis=0).tolist()
    margin = BLOCK_T * hypot(table[:, :2].std(), sampling_error)
    delay, dimension = min(embeddings, key=lambda pair: pair[::-1])
    return Exponent(value, value - margin, value + margin, delay, dimension, len(readings))


def _read(orbit: Orbit, model: FittedMap) -> Floats:
    """One map's exponent per step: observed, running free, their weighted mean, and its sampling error."""
    growth, free_growth = growth_along(orbit, model), growth_running_free(orbit, model)
    observed = growth.mean()
    free = free_growth.mean() if len(free_growth) else observed
    error = block_error(growth)
    share = error**2 / (error**2 + (FREE_RUN_ERROR * max(abs(observed), abs(free))) ** 2)
    # Between close gaps a tangent vector has no time to turn, and the observed reading is biased.
    short_runs = np.median(run_ages(orbit.values)[~np.isnan(orbit.values)]) < MIN_RUN_AGE
    value = free if short_runs else observed + share * (free - observed)
    return np.array([observed, free, value, error * np.sqrt(1 - share)])


def _near_best(models: list[FittedMap]) -> list[FittedMap]:
    """The maps that best predict held-out data, best first."""
    models = sorted(models, key=lambda model: model.fit.mae)
    return [model for model in models[:MAPS_PER_DELAY] if model.fit.mae <= TOLERANCE * models[0].fit.mae]


def _survey(standardised: Floats) -> list[tuple[Orbit, list[FittedMap]]]:
    """The best maps at each delay that is short enough for its map to be learnt."""
    surveys, errors = [], []
    for delay in candidate_delays(memory(standardised)):
        orbit = resample(standardised, delay)
        models = _near_best([fit_map(orbit, size, width) for size in orbit.dimensions() for width in WIDTHS])
        surveys.append((orbit, models))
        errors.append(models[0].fit.mae / np.sqrt(delay))
    return list(compress(surveys, np.array(errors) <= DELAY_TOLERANCE * min(errors)))


def _refine(observed: Orbit, models: list[FittedMap]) -> tuple[Orbit, list[FittedMap]]:
    """Clean the orbit with the best map and fit finer maps to it, if it is predictable enough."""
    best = models[0]
    if best.fit.rmse > MAX_SHADOWED_RMSE * np.nanstd(observed.values):
        return observed, models
    cleaned = observed
    for _ in range(SHADOW_ROUNDS):
        cleaned = shadow(observed, shadow(observed, cleaned, best), best)
        best = fit_map(cleaned, best.dimension, best.width, FINE_CENTRES)
    cleaned = replace(cleaned, values=jittered(cleaned.values, seed=1))
    sizes = sorted({model.dimension for model in models})
    return cleaned, _near_best([fit_map(cleaned, size, FINE_WIDTH, FINE_CENTRES) for size in sizes])
