"""The test for counts: is there a chaotic intensity behind the Poisson noise?"""

from dataclasses import replace
from itertools import combinations_with_replacement
from math import hypot

import numpy as np

from sectorcast.base.units import Floats
from sectorcast.chaos.counts.bins import Bins
from sectorcast.chaos.counts.hidden_map import Counts, HiddenMap, fit_hidden_map, roots
from sectorcast.chaos.counts.rivals import rival_scores
from sectorcast.chaos.evidence import BEATS_RIVALS, DIVERGES, SURROGATES, Check, Verdict
from sectorcast.chaos.exponent import Exponent
from sectorcast.chaos.orbit import LOW_DIMENSION, require_unbroken
from sectorcast.chaos.ridge import fit_ridge
from sectorcast.chaos.series import delay_vectors, standardise, window_ends
from sectorcast.chaos.surrogates import iaaft, slot_shuffles
from sectorcast.chaos.tangent import block_error

# Counting noise matters from this share of the variance.
MIN_NOISE_SHARE = 0.02
# Whole numbers that can be predicted to within this share of the Poisson variance are no Poisson draws.
MIN_ERROR_OVER_NOISE = 0.6
CENTRES_BY_DIMENSION = {1: 8, 2: 16, 3: 20}
COST_PER_DIMENSION = 4.0  # in log likelihood
# Growth per bin that fitted maps give by chance to cycles and noise, at 256 samples and at any length.
CHANCE_GROWTH = 0.07
MIN_GROWTH = 0.04
MIN_STANDARD_ERRORS = 1.5
# Noise blunts a fitted map, so the exponent reads low: the true one can be this many times as large.
MAX_UNDERSTATEMENT = 3.0


def noisy_counts(series: Floats) -> bool:
    """Whether the values could be Poisson draws, with noise enough to matter."""
    require_unbroken(series)
    observed = series[~np.isnan(series)]
    noise_share = observed.mean() / observed.var()
    if observed.min() < 0 or (observed % 1).any() or noise_share < MIN_NOISE_SHARE:
        return False
    return bool(prediction_error(series) ** 2 >= MIN_ERROR_OVER_NOISE * noise_share)


def prediction_error(series: Floats) -> float:
    """The least held-out RMSE, in SDs, of a cubic in the last one, two or three values."""
    series = standardise(series)
    times = window_ends(series, LOW_DIMENSION)
    past = delay_vectors(series, times - 1, 1, LOW_DIMENSION).T[::-1]
    factors = np.vstack([np.ones(len(times)), 3 * np.tanh(past / 3)])  # so that a cube of an outlier stays in bounds
    errors = []
    for size in range(1, LOW_DIMENSION + 1):
        terms = list(combinations_with_replacement(range(size + 1), 3))
        errors.append(fit_ridge(factors[terms].prod(axis=1).T, series[times]).rmse)
    return min(errors)


def judge_counts(series: Floats, cycle: int, rng: np.random.Generator) -> Verdict:
    """Look for nonlinear structure first, which is cheap. If there is some, ask whether it is chaos."""
    bins = Bins.of(series)
    values = roots(bins.totals(series))
    shuffles = slot_shuffles(series, cycle, SURROGATES, rng)
    nothing_to_fit = "the counts show no nonlinear rule to read it from"
    verdict = Verdict(
        treatment="counts",
        exponent=Exponent.unknown(nothing_to_fit, bins.width, 1),
        error=prediction_error(values),
        iaaft_errors=np.array([prediction_error(row) for row in iaaft(values, SURROGATES, rng)]),
        shuffle_errors=np.array([prediction_error(roots(bins.totals(row))) for row in shuffles]),
        beats_rivals=Check(BEATS_RIVALS, False, "no map of the intensity was worth fitting"),
        diverges=Check(DIVERGES, False, f"there is no exponent, as {nothing_to_fit}"),
        cycle=cycle,
        samples=int(np.count_nonzero(~np.isnan(series))),
    )
    if not all(check.passed for check in verdict.checks[:2]):
        return verdict

    counts = Counts.of(bins.totals(series))
    maps = [fit_hidden_map(counts, size, centres, rng) for size, centres in CENTRES_BY_DIMENSION.items()]
    best = max(maps, key=_score)
    rivals = rival_scores(series, bins, cycle, rng)
    rival = max(rivals, key=rivals.__getitem__)
    lead = _score(best) - rivals[rival]
    finding = (
        f"a nonlinear map of the intensity {'leads' if lead > 0 else 'trails'} its best rival, {rival}, "
        f"by {abs(lead):.1f} in penalised log likelihood"
    )
    verdict = replace(verdict, beats_rivals=Check(BEATS_RIVALS, lead > 0, finding))
    if lead <= 0:
        return verdict
    exponent, diverges = _read_exponent(best, bins)
    return replace(verdict, exponent=exponent, diverges=diverges)


def _score(model: HiddenMap) -> float:
    return model.log_likelihood - COST_PER_DIMENSION * model.dimension


def _read_exponent(best: HiddenMap, bins: Bins) -> tuple[Exponent, Check]:
    """Random kicks that a map damps give a negative exponent, however nonlinear it is; a cycle gives zero."""
    value = float(best.growth.mean()) / bins.width
    error = hypot(block_error(best.growth.mean(axis=0)), best.growth.mean(axis=1).std()) / bins.width
    margin = MIN_STANDARD_ERRORS * error
    by_chance = max(MIN_GROWTH, CHANCE_GROWTH * np.sqrt(256 / (best.growth.shape[1] * bins.width))) / bins.width
    needed = max(by_chance, margin)
    low, high = value - margin, max(value, MAX_UNDERSTATEMENT * value) + margin
    finding = f"the intensity's exponent is {value:.2g}, where chaos needs over {needed:.2g}"
    return Exponent(value, low, high, bins.width, best.dimension, 1), Check(DIVERGES, bool(value > needed), finding)
