"""The LSTM paper's claims about traffic and the least separation index. `days` is the length of the study."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from sectorcast.base.errors import NotAnalysable
from sectorcast.base.units import Floats
from sectorcast.papers.claim import Finding
from sectorcast.papers.weighing import Effect, Scale, weigh
from sectorcast.stats.coefficients import correlate, lag_range, paired
from sectorcast.stats.lags import shift
from sectorcast.stats.long_run import variance_of_mean
from sectorcast.stats.significance import LEVEL

CLAIMED_R = 0.3  # a moderate correlation: the paper's text gives no figure
LEAST_MARGIN = 1e-4
CORRELATION = Scale("correlation", "", 2, lambda effect: -effect)
MARGIN = Scale("lead of lag 0 in strength", "", 4, float)


def correlation_is_negative(coefficients: pd.DataFrame, days: float) -> Finding:
    """From the bootstrap's own intervals, so that the verdict and the table of coefficients agree."""
    pearson = coefficients.query("safety == 'min_index' and method == 'Pearson'").set_index("traffic")
    pearson = pearson.reindex(["volume", "density"]).query("low < r < high")
    if len(pearson) < 2:
        raise NotAnalysable("Volume, density or the least index varies too little for an interval.")
    reach = stats.norm.isf(LEVEL / 2)
    effects = [
        Effect(f"correlation with {name}", -r, (high - r) / reach, CLAIMED_R, skew=(r - low) / (high - r))
        for name, (r, low, high) in pearson[["r", "low", "high"]].iterrows()
    ]
    return weigh({"": effects}, CORRELATION, days=days)


def strongest_at_no_lag(series: pd.DataFrame, max_lag: int, days: float) -> Finding:
    """If volume acts only at once, r at the next lag is r at lag 0 times volume's own autocorrelation.

    That gives the lead that the claim implies over lags 1 and -1. The other lags need only be weaker.
    """
    volume, index = paired(series, "volume", "min_index")
    at_once, its_parts = _correlation(volume, index)
    implied = float(np.fmax(-at_once * (1 - correlate(shift(volume, 1), volume)), LEAST_MARGIN))
    leads = {}
    for lag in lag_range(len(volume), max_lag).drop(0):
        r, parts = _correlation(shift(volume, lag), index)
        variance, degrees = variance_of_mean(its_parts + np.sign(r) * parts)
        if np.isfinite(r + variance):
            leads[lag] = Effect(f"lead over lag {lag:+}", -at_once - abs(r), np.sqrt(variance), 0, degrees)
    if not {-1, 1} <= leads.keys():
        raise NotAnalysable("Too few neighbouring periods have both volume and the least index.")
    effects = [replace(leads.pop(lag), claimed=implied) for lag in (-1, 1)]
    if leads:
        rival = min(leads.values(), key=lambda lead: lead.estimate / max(lead.error, 1e-12))
        effects.append(replace(rival, name=f"{rival.name}, the closest of {len(leads)} others", worst_of=len(leads)))
    return weigh({"": effects}, MARGIN, days=days, remark=f"At lag 0, r is {at_once:.2f}.")


def _correlation(x: Floats, y: Floats) -> tuple[float, Floats]:
    """Pearson's r, and each period's influence on it."""
    r, both = correlate(x, y), np.isfinite(x + y)
    parts = np.zeros(len(x))
    if np.isfinite(r):
        x, y = stats.zscore(x[both]), stats.zscore(y[both])
        parts[both] = (x * y - r * (x * x + y * y) / 2) / both.mean()
    return r, parts
