"""The simple models that any other has to beat."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from sectorcast.base.errors import NotAnalysable
from sectorcast.base.units import DAY_S, Floats, Ints
from sectorcast.forecast.distribution import Forecast
from sectorcast.forecast.model import PointModel
from sectorcast.forecast.moments import Moments
from sectorcast.stats.lags import best_order

DAILY_CYCLE_DAYS = 2
SLOT_S = 1800
GLM_WINDOWS = (1, 2, 5, 15, 60)
GLM_HARMONICS = 3
GLM_PENALTY = 0.1


class Zero(PointModel):
    def learn(self, moments: Moments, actual: Floats) -> None:
        """There is nothing to learn."""

    def point(self, moments: Moments) -> Floats:
        return np.zeros(len(moments))


class Persistence(Zero):
    """The last known count, for each period asked for, as both mean and median."""

    def point(self, moments: Moments) -> Floats:
        return moments.recent([self.task.target], 1)[:, 0, 0] * self.task.periods

    def predict(self, moments: Moments) -> Forecast:
        forecast = super().predict(moments)
        return replace(forecast, median=forecast.mean)


class TimeOfDay(PointModel):
    """The training mean for the same half hour of the day."""

    def learn(self, moments: Moments, actual: Floats) -> None:
        if (days := _span_days(moments)) < DAILY_CYCLE_DAYS:
            raise NotAnalysable(
                f"A time-of-day mean needs {DAILY_CYCLE_DAYS} days of training data, and there are {days:.1f}."
            )
        by_slot = pd.Series(actual).groupby(self._slot(moments)).mean()
        self.means = by_slot.reindex(range(DAY_S // SLOT_S), fill_value=actual.mean()).to_numpy()

    def point(self, moments: Moments) -> Floats:
        return self.means[self._slot(moments)]

    @staticmethod
    def _slot(moments: Moments) -> Ints:
        return (moments.start_s % DAY_S // SLOT_S).astype(np.int64)


class Autoregression(PointModel):
    """Least squares on the last known counts, straight to the horizon, with the order chosen by BIC."""

    def learn(self, moments: Moments, actual: Floats) -> None:
        from statsmodels.regression.linear_model import OLS  # slow to import, and no other model needs it

        self.level = actual.mean()
        self.order = best_order(actual, lambda order: self._lags(moments, order))
        design = np.column_stack([np.ones(len(moments)), self._lags(moments, self.order)])
        self.coefficients = OLS(actual, design, missing="drop").fit().params

    def point(self, moments: Moments) -> Floats:
        lags = np.nan_to_num(self._lags(moments, self.order), nan=self.level)
        return self.coefficients[0] + lags @ self.coefficients[1:]

    def _lags(self, moments: Moments, order: int) -> Floats:
        return moments.recent([self.task.target], order)[:, ::-1, 0]


class CountGlm(PointModel):
    """Poisson regression on the logs of recent mean counts and volume, and on the time of day if it can be learnt."""

    def learn(self, moments: Moments, actual: Floats) -> None:
        self.daily = has_daily_cycle(moments)
        self.regression = make_pipeline(
            SimpleImputer(keep_empty_features=True),
            MinMaxScaler(clip=True),  # the exponential link runs away outside the training range
            PoissonRegressor(alpha=GLM_PENALTY / len(actual), solver="newton-cholesky"),
        ).fit(self._design(moments), actual)

    def point(self, moments: Moments) -> Floats:
        return self.regression.predict(self._design(moments))

    def _design(self, moments: Moments) -> Floats:
        counts = moments.recent([self.task.target], max(GLM_WINDOWS))[:, :, 0]
        columns = [np.log1p(np.nanmean(counts[:, -window:], axis=1)) for window in GLM_WINDOWS]
        if "volume" in moments.columns:
            columns.append(np.log1p(moments.recent(["volume"], 1)[:, 0, 0]))
        return np.column_stack([*columns, daily_waves(moments)] if self.daily else columns)


def has_daily_cycle(training: Moments) -> bool:
    """Whether the training part is long enough to learn one from."""
    return training.is_dated and bool(_span_days(training) >= DAILY_CYCLE_DAYS)


def daily_waves(moments: Moments) -> Floats:
    angle = 2 * np.pi * (moments.start_s % DAY_S) / DAY_S
    return np.column_stack([wave(k * angle) for k in range(1, GLM_HARMONICS + 1) for wave in (np.sin, np.cos)])


def _span_days(moments: Moments) -> float:
    return (moments.rows[-1] + 1) * moments.period_s / DAY_S
