"""The events that no visible pair accounts for: mostly those with an aircraft that has yet to appear."""

import numpy as np
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import mean_poisson_deviance
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler

from sectorcast.forecast.distribution import CountLaw, Forecast
from sectorcast.units import Floats

PENALTIES = (0.1, 1, 10, 100, 10_000)
FOLDS = 5
LEAST_EVENTS = 10
RAREST = 0.5  # events in the whole training part, assumed if it has none


class Background:
    """A Poisson regression, shrunk towards a constant as far as blocked cross-validation finds best."""

    def __init__(self, features: Floats, count: Floats) -> None:
        self.rate = max(count.sum(), RAREST) / len(count)
        self.regression, held_out = None, np.full(len(count), self.rate)
        folds = list(KFold(FOLDS).split(count))
        if (count > 0).sum() >= LEAST_EVENTS and all(count[kept].any() for kept, _ in folds):
            options = [_regression(penalty / len(count)) for penalty in PENALTIES]
            tried = [cross_val_predict(option, features, count, cv=folds) for option in options]
            best = int(np.argmin([mean_poisson_deviance(count, mean) for mean in tried]))
            self.regression, held_out = options[best].fit(features, count), tried[best]
        self.law = CountLaw.fit(held_out, count)

    def forecast(self, features: Floats) -> Forecast:
        return self.law.forecast(
            self.regression.predict(features) if self.regression else np.full(len(features), self.rate)
        )


def _regression(penalty: float) -> Pipeline:
    return make_pipeline(MinMaxScaler(clip=True), PoissonRegressor(alpha=penalty, solver="newton-cholesky"))
