"""Other people's forecasters, as models for the backtest. The package depends on none of them."""

from functools import cache

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from sectorcast.forecast.baselines import daily_waves, has_daily_cycle
from sectorcast.forecast.distribution import Forecast
from sectorcast.forecast.model import Model, PointModel, RememberingModel

LEVELS = np.r_[0.01, np.arange(0.05, 0.96, 0.05), 0.99].round(2)


class BoostedLags(RememberingModel):
    """Poisson boosting on the last 15 counts and volumes, their longer means, and the time of day."""

    def learn(self, moments, actual):
        self.daily = has_daily_cycle(moments)
        trees = HistGradientBoostingRegressor(
            loss="poisson", learning_rate=0.05, max_leaf_nodes=8, min_samples_leaf=max(len(actual) // 50, 5)
        )
        self.trees = trees.fit(self.inputs(moments), actual)

    def point(self, moments):
        return self.trees.predict(self.inputs(moments))

    def inputs(self, moments):
        recent = moments.recent(list(dict.fromkeys([self.task.target, "volume"])), 120)
        means = [np.nanmean(recent[:, -window:], axis=1) for window in (5, 15, 30, 60, 120)]
        return np.column_stack([recent[:, -15:].reshape(len(recent), -1), *means, *[daily_waves(moments)] * self.daily])


class Arima(PointModel):
    """statsforecast's AutoARIMA, fitted once to the latest periods of training, then run forward from each moment."""

    def fit(self, moments, actual):
        super().fit(moments.take(slice(None, None, step := len(actual) // 200 + 1)), actual[::step])

    def learn(self, moments, actual):
        history = moments.training_series[self.task.target].dropna().to_numpy()[-2000:]
        self.arima, self.level = _arima(history.tobytes()), history.mean()

    def point(self, moments):
        windows = np.nan_to_num(moments.recent([self.task.target], 200)[:, :, 0], nan=self.level)
        ahead = [self.arima.forward(window, moments.horizon)["mean"] for window in windows]
        return np.array(ahead)[:, -self.task.periods :].sum(axis=1)


@cache
def _arima(history):
    from statsforecast.models import AutoARIMA

    return AutoARIMA().fit(np.frombuffer(history).copy())


class Chronos(Model):
    """Chronos-2, untrained on this data, given the last 1,024 periods. For a total, it is given earlier totals."""

    CONTEXT, AHEAD = 1024, 64

    def fit(self, moments, actual):
        pass

    def predict(self, moments):
        periods = self.task.periods
        recent = moments.recent([self.task.target], self.CONTEXT * periods)[:, :, 0]
        contexts = recent.reshape(len(moments), self.CONTEXT, periods).sum(axis=2)
        step = moments.horizon // periods
        quantiles = np.array([_chronos(context.tobytes(), max(step, self.AHEAD))[step - 1] for context in contexts])
        quantiles = np.sort(np.maximum(quantiles, 0), axis=1)
        edges = np.arange(quantiles.max() + 3) + 0.5
        cdf = np.array([np.interp(edges, row, LEVELS, left=0, right=1) for row in quantiles])
        return Forecast.from_cdf(np.trapezoid(quantiles, LEVELS) / np.ptp(LEVELS), cdf)


@cache
def _chronos(context, ahead):
    values = np.frombuffer(context).astype(np.float32)
    values = values[np.isfinite(values).argmax() :]
    return _pipeline().predict_quantiles([values], ahead, LEVELS.tolist())[0][0][0].numpy()


@cache
def _pipeline():
    from chronos import Chronos2Pipeline

    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
