"""The one scorer, and the test of whether two models' errors differ."""

import numpy as np
import pandas as pd
from scipy import stats

from sectorcast.base.units import Floats
from sectorcast.forecast.distribution import Forecast
from sectorcast.stats.long_run import variance_of_mean


def point_errors(actual: Floats, point: Floats) -> dict[str, float]:
    """MAE and RMSE of one number (the LSTM paper's Eq. 13 and 14)."""
    error = actual - point
    return {"mae": float(np.abs(error).mean()), "rmse": float(np.sqrt(np.mean(error**2)))}


def summary_table(forecast: Forecast) -> pd.DataFrame:
    columns = {
        "mean": forecast.mean,
        "median": forecast.median,
        "q05": forecast.quantile(0.05),
        "q95": forecast.quantile(0.95),
        "p_any": 1 - forecast.cdf[:, 0],
    }
    return pd.DataFrame(columns)


def forecast_table(forecast: Forecast, actual: Floats) -> pd.DataFrame:
    """One row a period, with all that scoring needs."""
    table = pd.DataFrame({"actual": actual}).join(summary_table(forecast))
    return table.assign(crps=forecast.crps(actual), mass_in_90=forecast.mass_between(actual, 0.05, 0.95))


def losses(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Each period's part in each score. MAE judges the median and RMSE the mean, as each rewards."""
    actual, width = forecasts["actual"], forecasts["q95"] - forecasts["q05"]
    columns = {
        "mae": (actual - forecasts["median"]).abs(),
        "mse": (actual - forecasts["mean"]) ** 2,
        "mae_of_mean": (actual - forecasts["mean"]).abs(),
        "crps": forecasts["crps"],
        "coverage_90": actual.between(forecasts["q05"], forecasts["q95"]).astype(float).where(width.notna()),
        "mass_in_90": forecasts["mass_in_90"],
        "width_90": width,
    }
    return pd.DataFrame(columns)


def mean_scores(forecasts: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = losses(forecasts).groupby([forecasts[name] for name in by], sort=False, dropna=False)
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
