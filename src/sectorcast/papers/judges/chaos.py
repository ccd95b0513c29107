"""The chaos paper's claims."""

import numpy as np
import pandas as pd

from sectorcast.base.units import DAY_S, Floats
from sectorcast.chaos.grey import FAILED, GRADES, grey_test
from sectorcast.chaos.power import CONTRAST, power
from sectorcast.chaos.verdict import Verdict
from sectorcast.papers.chaos import holdout
from sectorcast.papers.chaos.cases import Case
from sectorcast.papers.claim import ENOUGH_POWER, INCONCLUSIVE, NOT_SUPPORTED, SUPPORTED, Finding
from sectorcast.papers.weighing import Effect, Scale, chance, days_in_words, weigh
from sectorcast.stats.bootstrap import divide, interval

CLAIMED_GAIN = -np.log(0.9)  # a tenth off the error: the paper gives no figure
PAPER_EXPONENT = 0.0026
MOST_C, LEAST_P = [*GRADES.values()][-1]
AMPLE_MEAN = 8  # the mean count at which docs/chaos.md measures the test's power
ORACLE_DRAWS = 400
LEAST_POOLED = 8


def denoising_helps(trial: pd.DataFrame) -> Finding:
    """The systems are the sample, since the claim is about chaotic series at large."""
    ways = {}
    for fit, table in trial.groupby("fit", sort=False):
        errors = table.groupby("system")[["raw", "de-noised"]].mean()
        gains = np.log(errors["raw"] / errors["de-noised"])
        effect = Effect("the exponent's error", gains.mean(), gains.sem(), CLAIMED_GAIN, len(gains) - 1, 1)
        ways[f"fitted over {fit}"] = [effect]
    systems, scale = trial["system"].nunique(), Scale.of_log_ratio("change in error")
    return weigh(ways, scale, trials=systems, trials_are="systems", remark=f"That is on {systems} known systems.")


def is_chaotic(verdict: Verdict, case: Case) -> Finding:
    """The verdict is on this series. Its power is measured on synthetic counts of the same length, gaps and mean."""
    checks, exponent, tried = verdict.checks, verdict.exponent, power(case.values, case.seed)
    days = (tried.needed_length or np.nan) * case.period_s / DAY_S
    sensitivity = (
        f"The test finds {round(tried.share * tried.trials)} of {tried.trials} synthetic series of this length and "
        f"mean ({tried.mean:.2g}) whose intensity is strongly chaotic, and varies by {CONTRAST:.0%}."
    )
    if tried.needed_length is None:
        enough = days_in_words(holdout.PAPER_LENGTH * AMPLE_MEAN / tried.mean * case.period_s / DAY_S)
        sensitivity += " More periods would not be enough."
        if tried.mean < AMPLE_MEAN:
            sensitivity += (
                f" Longer ones might: {holdout.PAPER_LENGTH} with a mean of {AMPLE_MEAN} would take {enough}."
            )
    elif tried.share < ENOUGH_POWER:
        sensitivity += f" A power of {ENOUGH_POWER:.0%} would take {days_in_words(days)}."
    rows = [(check.name, check.passed, check.finding) for check in checks]
    tests = pd.DataFrame(rows, columns=["condition", "met", "finding"])
    return Finding(
        verdict=_verdict(verdict.chaotic, tried.share),
        this_data=f"Of the {len(checks)} conditions for chaos, the series meets {tests['met'].sum()}.",
        tests=tests,
        measure="Lyapunov exponent (a period)",
        effect=exponent.value,
        low=exponent.low,
        high=exponent.high,
        claimed=PAPER_EXPONENT,
        no_effect=0,
        power=tried.share,
        smallest_visible=np.nan,
        days_needed=days,
        sensitivity=sensitivity,
    )


def wolf_passes(result: holdout.Holdout, case: Case, resamples: int) -> Finding:
    """A failure counts only if a forecast that knew the true intensity would have passed."""
    scores = result.scores().loc[[holdout.CAUSAL, holdout.RAW]]
    passes = scores["grade"] != FAILED
    best = scores[passes == passes.any()]["C"].idxmin()
    forecast = result.forecasts.dropna()[best]
    actual = result.actual[forecast.index].dropna()
    observed, error = actual.to_numpy(), (forecast[actual.index] - actual).to_numpy()
    low, high = interval(
        lambda drawn: divide(_spread(error, drawn), _spread(observed, drawn)), error**2, resamples, case.seed
    )
    passing, floor = oracle(observed, len(observed), case.seed)
    sensitivity = (
        f"Counting noise leaves a perfect forecast a C of about {floor:.2f}, and a pass {chance(passing)} of the time."
    )
    days = len(case.values) * case.period_s / DAY_S
    if passing < ENOUGH_POWER:
        period_s = _period_for_a_pass(case)
        days = holdout.PAPER_LENGTH * period_s / DAY_S
        sensitivity += (
            f" It could pass on periods of {period_s / 60:,.0f} minutes; the paper's {holdout.PAPER_LENGTH} of those "
            f"would take {days_in_words(days)}."
            if np.isfinite(days)
            else " No longer period that this data can show would change that."
        )
    tests = scores[["C", "P", "grade"]].reset_index().round(2)
    tests.loc[len(tests)] = ["Needed for a pass", MOST_C, LEAST_P, ""]
    tests.loc[len(tests)] = ["The true intensity", round(floor, 2), np.nan, f"passes {chance(passing)} of the time"]
    c, p = scores.loc[best, ["C", "P"]]
    return Finding(
        verdict=_verdict(passes.any(), passing),
        this_data=f"Without sight of the future, the best C is {c:.2f} ({low:.2f} to {high:.2f}), with P of {p:.2f}.",
        tests=tests,
        measure=f"the grey test's C, where counting noise alone gives {floor:.2f}",
        effect=c,
        low=low,
        high=high,
        claimed=MOST_C,
        no_effect=1,
        power=passing,
        smallest_visible=floor,
        days_needed=days,
        sensitivity=sensitivity,
    )


def oracle(counts: Floats, length: int, seed: int) -> tuple[float, float]:
    """How often the true intensity would pass the grey test on that many such counts, and its typical C.

    Counts are taken as Poisson. Whatever variance that leaves is given to a gamma intensity, and all of it is known.
    """
    mean, excess = counts.mean(), counts.var() - counts.mean()
    if (counts % 1).any() or counts.min() < 0:
        return 1, 0
    if excess <= 0:
        return 0, 1
    rng = np.random.default_rng(seed)
    intensities = rng.gamma(mean**2 / excess, excess / mean, (ORACLE_DRAWS, length))
    drawn = zip(rng.poisson(intensities).astype(float), intensities, strict=True)
    passed = sum(grey_test(actual, known).grade != FAILED for actual, known in drawn if np.ptp(actual))
    return passed / ORACLE_DRAWS, float(np.sqrt(mean / counts.var()))


def _period_for_a_pass(case: Case) -> float:
    """The shortest period, in seconds, at which the true intensity would pass. Longer ones are sums."""
    for pooled in (2, 5, 10, 15, 30, 60, 120, 240, 480, 1440):
        sums = case.values[: len(case.values) // pooled * pooled].reshape(-1, pooled).sum(axis=1)
        sums = sums[np.isfinite(sums)]
        if len(sums) >= LEAST_POOLED and oracle(sums, holdout.PAPER_COUNT, case.seed)[0] >= ENOUGH_POWER:
            return pooled * case.period_s
    return np.nan


def _verdict(found: bool, its_power: float) -> str:
    return SUPPORTED if found else NOT_SUPPORTED if its_power >= ENOUGH_POWER else INCONCLUSIVE


def _spread(values: Floats, drawn: Floats) -> Floats:
    """The standard deviation of each resample."""
    mean = drawn @ values / len(values)
    return np.sqrt((drawn * (values - mean[:, None]) ** 2).mean(axis=1))
