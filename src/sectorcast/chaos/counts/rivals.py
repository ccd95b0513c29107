"""Accounts of the counts that need no chaos, scored by log likelihood."""

import numpy as np

from sectorcast.base.units import Floats
from sectorcast.chaos.counts.bins import Bins
from sectorcast.chaos.counts.hidden_map import Counts, fit_hidden_map, roots
from sectorcast.chaos.counts.regimes import regime_log_likelihood
from sectorcast.chaos.rivals import harmonics, sinusoids, spectral_lines

ROUNDS = 20
WAVES = 4
# A map has many parameters and is scored on the counts it was fitted to, so each rival starts this far ahead,
# less what its own parameters gain by chance. A searched frequency gains more than a known one.
HEAD_START = 8.0
COST_PER_HARMONIC = 2.0
COST_PER_LINE = 6.0
COST_BY_REGIMES = {2: 4.0, 3: 17.0}


def rival_scores(series: Floats, bins: Bins, cycle: int, rng: np.random.Generator) -> dict[str, float]:
    """Each rival's penalised log likelihood. All but the regimes let the intensity wander, so allow overdispersion."""
    totals = bins.totals(series)

    def linear(counts: Counts, order: int) -> float:
        return fit_hidden_map(counts, order, 0, rng, ROUNDS).log_likelihood - order

    def periodic(frequencies: Floats, cost: float) -> float:
        waves = np.column_stack([sinusoids(np.arange(len(series)), frequencies), np.ones(len(series))])
        observed = ~np.isnan(series)
        fitted = waves @ np.linalg.lstsq(waves[observed], roots(series[observed]))[0]
        expected = bins.totals(np.maximum(fitted**2 - 3 / 8, 0.015 * np.nanmean(series)))
        expected *= np.nanmean(totals) / expected.mean()
        return linear(Counts.of(totals, expected), 1) - cost * len(frequencies)

    plain = Counts.of(totals)
    scores = {
        "an autoregression": max(linear(plain, 1), linear(plain, 4)),
        "a calendar cycle": periodic(harmonics(cycle, WAVES), COST_PER_HARMONIC),
        "a few steady oscillations": periodic(spectral_lines(roots(series), WAVES), COST_PER_LINE),
        "random switching between rates": max(
            regime_log_likelihood(totals, regimes) - cost for regimes, cost in COST_BY_REGIMES.items()
        ),
    }
    return {name: score + HEAD_START for name, score in scores.items()}
