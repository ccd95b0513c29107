"""Our LSTM training against Keras `fit`, per model, with compile time, on one split of the paper's protocol.

Both train the same Keras layers on data of the Swiss day's size: the 45-point grid, then ten trials of five input
sets. Keras builds and compiles anew for each model, so it is timed on a random sample of those 95.
"""

import itertools
import time

import numpy as np

from sectorcast.forecast import network
from sectorcast.forecast.task import Task

ROWS, KERAS_SAMPLE = 728, 12
task, rng = Task(), np.random.default_rng(0)
actual = rng.poisson(0.3, ROWS).astype(float)
data = {columns: rng.normal(size=(ROWS, 1, columns)) for columns in (1, 2, 4)}
grid = itertools.product(task.lstm_units, task.lstm_batch_sizes, task.lstm_learning_rates)
fits = [(1, *point, 0) for point in grid]
fits += [(columns, 30, 300, 0.001, seed) for columns in (1, 4, 2, 2, 2) for seed in range(10)]


def ours(columns, units, batch_size, learning_rate, seed):
    training = network.train(
        data[columns],
        actual,
        units=units,
        batch_size=batch_size,
        learning_rate=learning_rate,
        epochs=task.lstm_epochs,
        seed=seed,
        loss="mae",
        reported_every=task.lstm_epochs,
    )
    ((weights, _),) = training
    return np.abs(network.predict(weights, data[columns]) - actual).mean()


def keras_fit(columns, units, batch_size, learning_rate, seed):
    network.keras.utils.set_random_seed(seed)
    model = network.build_keras(units, (1, columns))
    model.compile(network.keras.optimizers.Adam(learning_rate), "mae")
    return model.fit(data[columns], actual, batch_size, task.lstm_epochs, verbose=0).history["loss"][-1]


def per_model(train, cases):
    started = time.perf_counter()
    losses = [train(*case) for case in cases]
    return (time.perf_counter() - started) / len(cases), np.array(losses)


sample = rng.choice(len(fits), KERAS_SAMPLE, replace=False)
ours_s, our_losses = per_model(ours, fits)  # first, so that it also pays for JAX's start-up
keras_s, keras_losses = per_model(keras_fit, [fits[number] for number in sample])
print(f"mean final loss on the sample: ours {our_losses[sample].mean():.3f}, Keras {keras_losses.mean():.3f}")
print(f"per model, one at a time: ours {ours_s:.3f} s, Keras fit {keras_s:.3f} s, {keras_s / ours_s:.1f}x")
