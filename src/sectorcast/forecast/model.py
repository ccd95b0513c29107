"""The interface that every model shares."""

from abc import ABC, abstractmethod
from copy import copy
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from sectorcast.base.threads import thread_pool
from sectorcast.base.units import Floats
from sectorcast.forecast.distribution import CountLaw, Forecast
from sectorcast.forecast.failures import ModelError
from sectorcast.forecast.moments import Moments
from sectorcast.forecast.scores import point_errors
from sectorcast.forecast.task import Task

VALIDATION_SHARE = 0.2


class Model(ABC):
    """Answers: as of this moment, what is the distribution of the count `horizon` periods on?

    Subclass it to give the whole distribution, or `PointModel` to give one number. A model is handed `Moments`, from
    which it can read only what precedes each one. `self.task` holds the `target`, `horizon`, `look_back`, `covariates`
    and `seed`. `fit` raises NotAnalysable if the training data cannot support the model.

    Examples
    --------
    >>> import numpy as np, sectorcast as sc
    >>> class Climate(sc.Model):
    ...     def fit(self, moments, actual):
    ...         self.mean, self.cdf = actual.mean(), np.bincount(actual.astype(int)).cumsum() / len(actual)
    ...     def predict(self, moments):
    ...         return sc.Forecast.from_cdf(np.full(len(moments), self.mean), np.tile(self.cdf, (len(moments), 1)))
    >>> print(sc.backtest([0, 1] * 70, models=Climate).scores.loc[0, "crps"].round(2))
    0.25
    """

    def __init__(self, task: Task | None = None) -> None:
        self.task = task or Task()

    @abstractmethod
    def fit(self, moments: Moments, actual: Floats) -> None:
        """Learn from the count that followed each moment."""

    @abstractmethod
    def predict(self, moments: Moments) -> Forecast:
        """One distribution for each moment."""


class PointModel(Model):
    """A model that gives one number, which becomes the mean of a negative binomial law fitted to its errors.

    Examples
    --------
    >>> import sectorcast as sc
    >>> class TwoBack(sc.PointModel):
    ...     def learn(self, moments, actual):
    ...         pass
    ...     def point(self, moments):
    ...         return moments.recent(self.task.target, 2)[:, 0, 0]
    >>> print(sc.backtest([1, 5] * 70, models=TwoBack, look_back=2).scores.loc[0, "rmse"])
    0.0
    """

    @abstractmethod
    def learn(self, moments: Moments, actual: Floats) -> None:
        """Learn from the count that followed each moment."""

    @abstractmethod
    def point(self, moments: Moments) -> Floats:
        """The expected count for each moment. A negative one is taken as zero."""

    def fit(self, moments: Moments, actual: Floats) -> None:
        self.learn(moments, actual.copy())
        self.law = CountLaw.fit(self.expected(moments), actual)

    def predict(self, moments: Moments) -> Forecast:
        return self.law.forecast(self.expected(moments))

    def expected(self, moments: Moments) -> Floats:
        points = np.asarray(self.point(moments), dtype=float)
        if points.shape not in ((len(moments),), (len(moments), 1)):
            raise ModelError(
                f"it gave an array of shape {points.shape} for {len(moments):,} moments. Give one number for each."
            )
        return np.maximum(points.ravel(), 0)


class RememberingModel(PointModel):
    """A model that may recall its training data, so the spread of its errors is measured on a held-out tail."""

    def fit(self, moments: Moments, actual: Floats) -> None:
        head, tail = validation_split(len(moments))
        self.learn(moments.take(head), actual[head].copy())
        self.held_out = self.expected(moments.take(tail))
        self.law = CountLaw.fit(self.held_out, actual[tail])
        self.learn(moments, actual)


class TunedModel(PointModel):
    """A regression on the last `look_back` periods, with settings from a grid search unless they are given."""

    def __init__(self, task: Task | None = None, settings: dict[str, Any] | None = None) -> None:
        super().__init__(task)
        self.given = settings

    @property
    def tuned_on(self) -> str:
        return "mae"

    @abstractmethod
    def grid(self) -> dict[str, tuple[Any, ...]]: ...

    @abstractmethod
    def regress(self, inputs: Floats, actual: Floats) -> None:
        """Fit, under `self.settings`, to scaled inputs of shape (moment, period, column)."""

    @abstractmethod
    def evaluate(self, inputs: Floats) -> Floats: ...

    def learn(self, moments: Moments, actual: Floats) -> None:
        self.prepare(moments, actual)
        self.regress(self.inputs(moments), actual)

    def prepare(self, moments: Moments, actual: Floats) -> None:
        """Choose the settings, and the scale of the inputs."""
        self.settings = self._search(moments, actual) if self.given is None else self.given
        self._fit_scaler(moments)

    def point(self, moments: Moments) -> Floats:
        return self.evaluate(self.inputs(moments))

    def windows(self, moments: Moments) -> Floats:
        return moments.recent([self.task.target, *self.task.covariates], self.task.look_back)

    def inputs(self, moments: Moments) -> Floats:
        """A covariate with no value, such as the velocity of an empty sky, takes its training mean."""
        return np.nan_to_num((self.windows(moments) - self.scaler.mean_) / self.scaler.scale_)

    def _fit_scaler(self, moments: Moments) -> None:
        windows = self.windows(moments)
        with np.errstate(invalid="ignore"):
            self.scaler = StandardScaler().fit(windows.reshape(-1, windows.shape[-1]))

    def _search(self, moments: Moments, actual: Floats) -> dict[str, Any]:
        """Fit each point of the grid to the head of the training part, and keep the least error on its tail."""
        head, tail = validation_split(len(moments))
        self._fit_scaler(moments.take(head))
        inputs = self.inputs(moments)

        def score(settings: dict[str, Any]) -> dict[str, Any]:
            candidate = copy(self)
            candidate.settings = settings
            candidate.regress(inputs[head], actual[head])
            return settings | point_errors(actual[tail], np.maximum(candidate.evaluate(inputs[tail]), 0))

        grid = self.grid()
        points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        with thread_pool() as pool:
            self.search = pd.DataFrame(pool.map(score, points))
        return points[self.search[self.tuned_on].idxmin()]


def validation_split(length: int) -> tuple[slice, slice]:
    """The head and the tail of a training part."""
    cut = length - max(round(length * VALIDATION_SHARE), 1)
    return slice(None, cut), slice(cut, None)
