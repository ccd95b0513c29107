"""A test for chaos that can say no, and the exponent that goes with it."""

from typing import Any, Never

import numpy as np
from pydantic import PositiveInt

from sectorcast.base.settings import Settings
from sectorcast.base.units import Floats
from sectorcast.chaos.consensus import checked_exponent
from sectorcast.chaos.counts.verdict import judge_counts, noisy_counts
from sectorcast.chaos.direct import judge_directly
from sectorcast.chaos.evidence import Check, Verdict, label
from sectorcast.chaos.exponent import Exponent
from sectorcast.chaos.ridge import on_one_thread
from sectorcast.chaos.rivals import strongest_cycle
from sectorcast.chaos.series import busiest_stretch, require_variation, standardise, within_range
from sectorcast.stats.bootstrap import Seed
from sectorcast.stats.given import as_column

__all__ = ["Check", "Verdict", "judge", "label", "lyapunov"]

MAX_SAMPLES = 10_080


class VerdictSettings(Settings):
    cycle: PositiveInt | None = None
    seed: Seed = 0


@on_one_thread()
def lyapunov(series: Any) -> Exponent:
    """Estimate the largest Lyapunov exponent, with no settings to choose.

    It is read from the derivatives of smooth maps that are fitted to the delay vectors: the Jacobian method,
    as docs/chaos.md describes it. An exponent above zero does not show chaos by itself; `judge` tests that.

    Parameters
    ----------
    series : list, array or Series
        At least 64 evenly spaced samples, NaN where one is missing. Of over 10,080, the busiest stretch is used.

    Returns
    -------
    Exponent
        `value`, which `float()` also gives, in natural-log units per sample; its nominal 95% interval, `low` to
        `high`; and the `delay`, in samples, and `dimension` of the embedding. Where the data cannot support a number,
        the three are NaN and `declined` says why.

    Examples
    --------
    The logistic map's exponent is ln 2.

    >>> import sectorcast as sc
    >>> x = [0.3]
    >>> for _ in range(499):
    ...     x.append(4 * x[-1] * (1 - x[-1]))
    >>> round(float(sc.chaos.lyapunov(x)), 1)
    0.7
    """
    examined = _examined(series)
    return judge(examined).exponent if noisy_counts(examined) else checked_exponent(examined)[0]


def _examined(given: Any) -> Floats:
    series = as_column(given).to_numpy()
    require_variation(series)
    series = within_range(series)
    return series[busiest_stretch(series, MAX_SAMPLES)]


@on_one_thread()
def judge(series: Any, cycle: int | None = None, seed: int = 0, **misspelt: Never) -> Verdict:
    """Ask whether a series is predictable in a way that only chaos explains.

    It must beat its surrogates ("Improved surrogate data for nonlinearity tests"), its shuffles within a calendar
    cycle and the best linear model, and have an exponent clearly above zero. Counts in which Poisson noise matters
    are recognised, and the map is then fitted to the intensity behind them.

    Parameters
    ----------
    series : list, array or Series
        As for `lyapunov`.
    cycle : int, optional
        The length of a known calendar cycle, in samples. By default, the strongest in the data.
    seed : int
        Seeds the surrogates.

    Returns
    -------
    Verdict
        `chaotic`, the `reason`, the four `checks`, the `exponent` and the `treatment`, "direct" or "counts".

    Examples
    --------
    >>> import numpy as np, sectorcast as sc
    >>> sc.chaos.judge(np.random.default_rng(1).poisson(5, 256)).chaotic
    False
    """
    chosen = VerdictSettings.checked({"cycle": cycle, "seed": seed, **misspelt}, "judge")
    series, cycle = _examined(series), chosen.cycle
    # A cycle that the data does not hold twice leaves nothing to shuffle, and would veto any series.
    cycle = cycle if cycle and 2 * cycle <= len(series) else strongest_cycle(standardise(series))
    treatment = judge_counts if noisy_counts(series) else judge_directly
    return treatment(series, cycle, np.random.default_rng(chosen.seed))
