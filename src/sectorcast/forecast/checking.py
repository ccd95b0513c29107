"""Fitting and forecasting, with checks on what a model gives back."""

from dataclasses import replace

import numpy as np

from sectorcast.base.units import Floats
from sectorcast.forecast.distribution import Forecast, blocks, require_means
from sectorcast.forecast.failures import ModelError, blamed_on
from sectorcast.forecast.model import Model
from sectorcast.forecast.moments import Moments
from sectorcast.forecast.registry import MODELS

CUTS = (0.2, 0.45, 0.7)
ROUNDING = 1e-3  # single precision depends on the size of a batch


def fitted_forecast(name: str, model: Model, training: Moments, actual: Floats, test: Moments) -> Forecast:
    """The model gets copies, so it cannot alter what the next one learns from."""
    with blamed_on(name):
        model.fit(replace(training, rows=training.rows.copy()), actual.copy())
        forecast = _predict(model, test)
        if type(model) not in MODELS.values():  # tests hold the built-in ones to this
            _require_no_hindsight(model, test, forecast)
    return forecast


def _predict(model: Model, moments: Moments) -> Forecast:
    forecast, count = model.predict(replace(moments, rows=moments.rows.copy())), len(moments)
    if not isinstance(forecast, Forecast):
        raise ModelError(
            f"predict returned {type(forecast).__name__}, not a Forecast. To give one number for each moment, "
            "subclass PointModel."
        )
    mean, median, cdf = (np.asarray(part, dtype=float) for part in (forecast.mean, forecast.median, forecast.cdf))
    if not (mean.shape == median.shape == cdf.shape[:-1] == (count,)):
        raise ModelError(
            f"its mean, median and cdf have shapes {mean.shape}, {median.shape} and {cdf.shape}. "
            f"Give each a row for each of the {count:,} moments."
        )
    require_means(mean)
    require_means(median)
    rises = all((np.diff(cdf[rows], prepend=0) >= -ROUNDING).all() for rows in blocks(cdf))
    if not (rises and np.allclose(cdf[:, -1], 1, atol=ROUNDING)):
        raise ModelError("its cdf holds NaN, or does not rise from 0 to 1 along each row.")
    return Forecast(mean, median, cdf)


def _require_no_hindsight(model: Model, moments: Moments, whole: Forecast) -> None:
    """Moments come in one batch, and a later one knows the outcome of an earlier. Dropping it must change nothing."""

    def is_unchanged(count: int) -> bool:
        again = _predict(model, moments.take(slice(count)))
        return np.allclose(again.mean, whole.mean[:count], ROUNDING, ROUNDING)

    if all(is_unchanged(max(round(share * len(moments)), 1)) for share in CUTS):
        return
    if is_unchanged(len(moments)):
        raise ModelError(
            "its forecasts change when later moments are left out, so it reads the future. Forecast each moment from "
            "its own row, with scales and settings from training."
        )
    raise ModelError(
        "its forecasts change from one call to the next, so they cannot be checked for leaks. Let a forecast "
        "depend only on the fit and the moment, and seed any random numbers afresh from self.task.seed."
    )
