"""Each model against a reference implementation or a known answer."""

import numpy as np
import pytest
from counts import SMALL_LSTM, autoregressive, traffic_series
from sklearn.svm import SVR
from statsmodels.tsa.ar_model import AutoReg, ar_select_order

from sectorcast.forecast import network
from sectorcast.forecast.backtest import backtest
from sectorcast.forecast.split import split_series
from sectorcast.forecast.task import Task
from sectorcast.stats.lags import MAX_ORDER, best_order, lag_matrix


@pytest.mark.parametrize(
    ("look_back", "loss", "distinct", "batch_size"),
    [(1, "mae", 100, 32), (3, "mse", 100, 70), (1, "mae", 7, 32), (100, "mse", 7, 30)],
)
def test_fast_training_matches_keras_fit(look_back, loss, distinct, batch_size):
    rng = np.random.default_rng(0)
    inputs, actual = rng.normal(size=(100, look_back, 2)), rng.poisson(1, 100).astype(float)
    inputs = inputs[np.arange(100) % distinct]
    settings = {"units": 5, "batch_size": batch_size, "learning_rate": 0.01, "epochs": 6, "seed": 3, "loss": loss}
    epochs = list(network.train(inputs, actual, **settings))

    model = network.build_keras(5, inputs.shape[1:])
    model.set_weights(network.initial_weights(5, 2, seed=3))
    model.compile(network.keras.optimizers.Adam(0.01), loss)
    losses = [
        model.fit(inputs[order], actual[order], batch_size, shuffle=False, verbose=0).history["loss"][0]
        for order in network.epoch_orders(100, 6, seed=3)
    ]
    assert losses[-1] < losses[0]
    np.testing.assert_allclose([loss for _, loss in epochs], losses, atol=1e-6)
    ((at_once, _),) = network.train(inputs, actual, **settings, reported_every=6)
    for weights in (epochs[-1][0], at_once):
        np.testing.assert_allclose(network.predict(weights, inputs), model.predict(inputs, verbose=0)[:, 0], atol=1e-5)


def test_autoregression_equals_statsmodels_autoreg():
    series = traffic_series(700)
    result = backtest(series, Task(), names=["ar"])
    model = result.models["ar"]
    reference = AutoReg(series["conflicts"].to_numpy()[:500], model.order).fit()
    np.testing.assert_allclose(model.coefficients, reference.params)


@pytest.mark.parametrize("seed", range(4))
def test_order_equals_statsmodels_choice(seed):
    rng = np.random.default_rng(seed)
    values = autoregressive(900, 0.9, rng) + rng.normal(size=900)
    assert best_order(values, lambda order: lag_matrix(values, order)) == len(
        ar_select_order(values, MAX_ORDER).ar_lags
    )


def test_svr_on_weighted_rows_equals_svr_on_all():
    series, task = traffic_series(), Task()
    model, split = backtest(series, task, names=["svr"]).models["svr"], split_series(series, task, "5:2")
    inputs = model.inputs(split.training)[:, 0]
    reference = SVR(**model.settings).fit(inputs, split.training_actual)
    np.testing.assert_allclose(model.point(split.training), reference.predict(inputs), atol=0.01)


def test_time_of_day_learns_a_daily_cycle():
    series = traffic_series()
    series["conflicts"] = series.index.hour.astype(float)
    assert backtest(series, Task(), names=["time-of-day"]).scores["rmse"].item() == 0


@pytest.mark.parametrize("name", ["ar", "glm", "ridge", "svr", "lstm"])
def test_models_learn_a_plain_signal(name):
    series = traffic_series(700).assign(conflicts=lambda table: table["volume"])
    scores = backtest(series, Task(**SMALL_LSTM), names=[name]).scores
    assert scores["rmse"].item() < 0.65 * series["conflicts"].iloc[500:].std()
