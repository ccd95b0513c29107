"""Forecasts from a reconstructed phase space: the chaos paper's, and the two it leaves as future work."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from sectorcast.base.errors import NotAnalysable
from sectorcast.base.measures import TRAFFIC
from sectorcast.base.units import Floats
from sectorcast.chaos.analogue import Analogues
from sectorcast.chaos.denoise import denoise_causally
from sectorcast.chaos.paper import identify
from sectorcast.chaos.series import evenly
from sectorcast.chaos.wolf import wolf_forecast
from sectorcast.forecast.baselines import Autoregression, CountGlm, TimeOfDay
from sectorcast.forecast.distribution import CountLaw
from sectorcast.forecast.model import Model, PointModel, RememberingModel, validation_split
from sectorcast.forecast.moments import Moments
from sectorcast.forecast.scores import point_errors

LAGS = ((0,), (0, 1), (0, 1, 2, 3), (0, 3, 6))
COMPANION_LAGS = 2
COMPANION_WEIGHTS = (0.0, 0.3, 1.0)
NEIGHBOURS = (4, 16, 64)
MAX_VALIDATION = 1000
WOLF_MOST_PERIODS = 15_000  # the latest; in ten dimensions, a search slows down almost in step with their number


class Wolf(RememberingModel):
    """The paper's forecast with causal de-noising. Just after a gap it gives the training mean."""

    def learn(self, moments: Moments, actual: Floats) -> None:
        self.found = identify(self._denoised(moments), denoised=False)
        self.level = actual.mean()

    def point(self, moments: Moments) -> Floats:
        found, origins = self.found, moments.rows - moments.horizon
        history = found.series[np.flatnonzero(np.isfinite(found.series))[-WOLF_MOST_PERIODS:][0] :]
        forecast = wolf_forecast(
            self._denoised(moments), origins, found.embedding, found.exponent, moments.horizon, history=history
        )
        # Distances grow at the exponent only until they reach the size of the attractor.
        values = np.minimum(forecast.values, np.nanmax(found.series))
        return np.nan_to_num(values * self.task.periods, nan=self.level)

    def _denoised(self, moments: Moments) -> Floats:
        """All that the last moment knows. The filter and the forecast read only backwards from each origin."""
        last = moments.take(slice(-1, None))
        return denoise_causally(last.recent([self.task.target], last.rows[0] - last.horizon + 1)[0, :, 0])


class Layout(NamedTuple):
    """The target's lags in a state, and the weight of the other measures beside it."""

    lags: tuple[int, ...]
    companion_weight: float


class Analogue(RememberingModel):
    """Multivariate embedding: analogues among the delay vectors of the target and of its companions.

    The companions are the task's covariates, or else the traffic parameters that the series has. The layout and
    the number of neighbours are those with least RMSE on the tail of the training part.
    """

    def learn(self, moments: Moments, actual: Floats) -> None:
        companions = self.task.covariates or [name for name in TRAFFIC if name in moments.columns]
        self.columns = list(dict.fromkeys([self.task.target, *companions]))
        latest = np.ma.masked_invalid(moments.recent(self.columns, 1)[:, 0])
        self.centre, spread = latest.mean(axis=0).filled(0), latest.std(axis=0).filled(0)
        self.scale = np.where(spread > 0, spread, np.inf)

        head, tail = validation_split(len(moments))
        checks = np.arange(len(moments))[tail]
        checks = checks[evenly(len(checks), MAX_VALIDATION)]
        errors = {}
        for lags, weight in product(LAGS, COMPANION_WEIGHTS if len(self.columns) > 1 else [0.0]):
            layout = Layout(lags, weight)
            with suppress(NotAnalysable):
                analogues = self._analogues(moments.take(head), actual[head], layout)
                states = self._states(moments.take(checks), layout)
                for count in NEIGHBOURS:
                    errors[layout, count] = point_errors(actual[checks], analogues.forecast(states, count))["rmse"]
        self.layout, self.neighbours = min(errors, key=errors.__getitem__)
        self.analogues = self._analogues(moments, actual, self.layout)

    def point(self, moments: Moments) -> Floats:
        return self.analogues.forecast(self._states(moments, self.layout), self.neighbours)

    def _analogues(self, moments: Moments, actual: Floats, layout: Layout) -> Analogues:
        whole = np.flatnonzero(np.isfinite(moments.recent([self.task.target], layout.lags[-1] + 1)).all(axis=(1, 2)))
        if len(whole) == 0:
            raise NotAnalysable("Gaps break every delay vector. Use a stretch with fewer gaps.")
        return Analogues(self._states(moments.take(whole), layout), actual[whole])

    def _states(self, moments: Moments, layout: Layout) -> Floats:
        """Standardised delay vectors. A missing value takes its training mean."""
        lagged = moments.recent(self.columns, layout.lags[-1] + 1)[:, ::-1][:, layout.lags]
        scaled = np.nan_to_num((lagged - self.centre) / self.scale)
        companions = layout.companion_weight * scaled[:, :COMPANION_LAGS, 1:]
        return np.column_stack([scaled[:, :, 0], companions.reshape(len(moments), -1)])


MEMBERS: dict[str, type[PointModel]] = {
    "wolf": Wolf,
    "analogue": Analogue,
    "ar": Autoregression,
    "glm": CountGlm,
    "time-of-day": TimeOfDay,
}


class Combination(PointModel):
    """A weighted mean of the MEMBERS that the data supports, with the weights that did best on a held-out tail."""

    at_hand: Sequence[Model] = ()  # already fitted for this task to the same moments, so they need not be again

    def learn(self, moments: Moments, actual: Floats) -> None:
        head, tail = validation_split(len(moments))
        fitted: dict[type, RememberingModel] = {
            type(model): model for model in self.at_hand if isinstance(model, RememberingModel)
        }
        forecasts, self.members = {}, dict[str, PointModel]()
        for name, kind in MEMBERS.items():
            if ready := fitted.get(kind):
                forecasts[name], self.members[name] = ready.held_out, ready
                continue
            with suppress(NotAnalysable):
                member = kind(self.task)
                member.learn(moments.take(head), actual[head])
                forecast = member.expected(moments.take(tail))
                member.learn(moments, actual)
                forecasts[name], self.members[name] = forecast, member
        held_out = np.column_stack(list(forecasts.values()))
        weights = convex_weights(held_out - actual[tail, None])
        self.weights = dict(zip(forecasts, weights.tolist(), strict=True))
        self.law = CountLaw.fit(held_out @ weights, actual[tail])

    def fit(self, moments: Moments, actual: Floats) -> None:
        self.learn(moments, actual)

    def point(self, moments: Moments) -> Floats:
        parts = [weight * self.members[name].expected(moments) for name, weight in self.weights.items() if weight]
        return np.sum(parts, axis=0)


def convex_weights(errors: Floats) -> Floats:
    """Non-negative weights of the columns that sum to one and give the least squared error.

    The error scales with the weights, so a row that pulls their sum towards one fixes their proportions exactly.
    """
    weights, _ = nnls(np.vstack([errors, np.ones(errors.shape[1])]), np.append(np.zeros(len(errors)), 1))
    return weights / weights.sum()
