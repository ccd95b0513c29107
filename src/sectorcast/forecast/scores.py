"""The one scorer, and the test of whether two models' errors differ."""

import numpy as np
import pandas as pd
from scipy import stats

from sectorcast.base.units import Floats
from sectorcast.forecast.distribution import Forecast
from sectorcast.stats.long_run import variance_of_mean

type Columns = pd.DataFrame | dict[str, Floats]


def point_errors(actual: Floats, point: Floats) -> dict[str, float]:
    """MAE and RMSE of one number (the LSTM paper's Eq. 13 and 14)."""
    error = actual - point
    return {"mae": float(np.abs(error).mean()), "rmse": float(np.sqrt(np.mean(error**2)))}


def summary_table(forecast: Forecast) -> pd.DataFrame:
    return pd.DataFrame(_summary(forecast))


def _summary(forecast: Forecast) -> dict[str, Floats]:
    return {
        "mean": forecast.mean,
        "median": forecast.median,
        "q05": forecast.quantile(0.05),
        "q95": forecast.quantile(0.95),
        "p_any": 1 - forecast.cdf[:, 0],
    }


def forecast_columns(forecast: Forecast, actual: Floats) -> dict[str, Floats]:
    """A value for each period, of all that scoring needs."""
    scored = {"crps": forecast.crps(actual), "mass_in_90": forecast.mass_between(actual, 0.05, 0.95)}
    return {"actual": actual} | _summary(forecast) | scored


def point_losses(actual: Floats, mean: Floats, median: Floats) -> dict[str, Floats]:
    """MAE judges the median and RMSE the mean, as each rewards."""
    return {"mae": np.abs(actual - median), "mse": (actual - mean) ** 2, "mae_of_mean": np.abs(actual - mean)}


def losses(forecasts: Columns) -> dict[str, Floats]:
    """Each period's part in each score."""
    actual, mean, median, low, high, crps, mass = (
        np.asarray(forecasts[name], np.float64)
        for name in ("actual", "mean", "median", "q05", "q95", "crps", "mass_in_90")
    )
    covered = np.where(np.isnan(high - low), np.nan, (low <= actual) & (actual <= high))
    of_spread = {"crps": crps, "coverage_90": covered, "mass_in_90": mass, "width_90": high - low}
    return point_losses(actual, mean, median) | of_spread


def mean_scores(forecasts: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    each = pd.DataFrame(losses(forecasts), forecasts.index, copy=False)
    groups = each.groupby([forecasts[name] for name in by], sort=False, dropna=False)
    scores = groups.mean().rename(columns={"mse": "rmse"})
    scores["rmse"] **= 0.5
    scores.insert(0, "periods", groups.size())
    return scores.reset_index()


def diebold_mariano(loss_gap: Floats, horizon: int, seed_variance: float = 0) -> tuple[float, float]:
    """The statistic and two-sided p-value for a mean loss difference of zero.

    The variance allows for errors on counts coming in runs even one step ahead (`variance_of_mean`). `seed_variance` is
    what the luck of training adds to the variance of the mean difference.
    """
    variance, degrees = variance_of_mean(loss_gap, horizon)
    if not (variance + seed_variance) * len(loss_gap) > 1e-20:
        return np.nan, 1.0
    statistic = float(loss_gap.mean() / np.sqrt(variance + seed_variance))
    return statistic, float(2 * stats.t.sf(abs(statistic), degrees))
