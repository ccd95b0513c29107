"""The test for a series that shows its own dynamics: maps are fitted to the values as observed."""

import numpy as np

from sectorcast.base.units import Floats
from sectorcast.chaos.consensus import checked_exponent
from sectorcast.chaos.evidence import BEATS_RIVALS, DIVERGES, SURROGATES, Check, Verdict
from sectorcast.chaos.exponent import WIDTHS
from sectorcast.chaos.fitted_map import fit_map
from sectorcast.chaos.orbit import memory, resample
from sectorcast.chaos.rivals import best_linear_fit
from sectorcast.chaos.series import standardise
from sectorcast.chaos.surrogates import iaaft, slot_shuffles

DELAY_SHARE = 0.65
MAX_DIMENSION = 8
SURROGATE_DIMENSIONS = (2, 6)
SURROGATE_CENTRES = 30
SURROGATE_WIDTH = 2.0
MAX_ERROR_RATIO = 0.8
# Steady oscillations have exponent zero, which an estimate misses by about this much per memory lag.
MIN_GROWTH_PER_MEMORY = 0.01


def judge_directly(series: Floats, cycle: int, rng: np.random.Generator) -> Verdict:
    """Set the best nonlinear map against surrogates and linear models, and read its exponent."""
    exponent, vouched = checked_exponent(series)
    series = standardise(series)
    memory_samples = memory(series)
    delay = max(1, round(DELAY_SHARE * memory_samples))
    orbit = resample(series, delay)
    dimensions = [size for size in orbit.dimensions() if size <= MAX_DIMENSION]
    fits = [fit_map(orbit, size, width).fit for size in dimensions for width in WIDTHS]
    nonlinear, linear = min(fits, key=lambda fit: fit.rmse), best_linear_fit(orbit, series, cycle)
    # Chaos recurs, so the gain must hold in most of the series: a single jump or surge does not count.
    typical_ratio = float(np.median(nonlinear.rmse_by_fold / linear.rmse_by_fold))

    def quick_error(values: Floats) -> float:
        """The same small maps for data and surrogates, so that neither is favoured by a choice."""
        resampled = resample(values, delay)
        sizes = {min(size, dimensions[-1]) for size in SURROGATE_DIMENSIONS}
        return min(fit_map(resampled, size, SURROGATE_WIDTH, SURROGATE_CENTRES).fit.mae for size in sizes)

    ratio = max(nonlinear.rmse / linear.rmse, typical_ratio)
    min_exponent = MIN_GROWTH_PER_MEMORY / memory_samples
    reading = "the exponent" if vouched == exponent.value else "the most cautious reading of the exponent"
    return Verdict(
        treatment="direct",
        exponent=exponent,
        error=quick_error(series),
        iaaft_errors=np.array([quick_error(row) for row in iaaft(series, SURROGATES, rng)]),
        shuffle_errors=np.array([quick_error(row) for row in slot_shuffles(series, cycle, SURROGATES, rng)]),
        beats_rivals=Check(
            BEATS_RIVALS,
            ratio <= MAX_ERROR_RATIO,
            f"a nonlinear map has {ratio:.2f} times the error of the best linear model, "
            f"where chaos needs at most {MAX_ERROR_RATIO}",
        ),
        diverges=Check(
            DIVERGES,
            vouched > min_exponent,
            f"{reading} is {vouched:.3g}, where chaos needs over {min_exponent:.2g}",
        ),
        cycle=cycle,
        samples=int(np.count_nonzero(~np.isnan(series))),
    )
