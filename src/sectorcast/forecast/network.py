"""A one-layer Keras LSTM, trained by one compiled JAX loop.

Keras `fit` compiles for each model and returns to Python after each batch. Here the same layers and optimiser run
through Keras' stateless calls, and one compiled epoch serves every seed, loss, learning rate and length of data.
"""

import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from sectorcast.base.units import Floats, Ints
from sectorcast.forecast.backend import keras_on_jax, require_no_other_backend
from sectorcast.stats.distinct import distinct_rows

require_no_other_backend()
with keras_on_jax():
    import keras

Weights = list[Any]

LEAST_CAPACITY = 1024
WIDTH_STEP = 192  # batches are padded to a multiple of this, so that several sizes share one compilation
FEW_INPUTS = 32  # with no more distinct inputs than this, a batch runs the network once on each
_keras_lock = threading.Lock()  # building and tracing touch Keras' global state


def build_keras(units: int, window_shape: tuple[int, ...]) -> keras.Model:
    return keras.Sequential(
        [keras.Input(window_shape), keras.layers.LSTM(units, unroll=window_shape[0] == 1), keras.layers.Dense(1)]
    )


def epoch_orders(length: int, epochs: int, seed: int) -> Iterator[Ints]:
    rng = np.random.default_rng(seed)
    return (rng.permutation(length) for _ in range(epochs))


class Network:
    """One architecture, with its compiled functions. The weights are kept by the caller."""

    def __init__(self, units: int, window_shape: tuple[int, ...]) -> None:
        self._model = build_keras(units, window_shape)
        self._optimizer = keras.optimizers.Adam()
        self._optimizer.build(self._model.trainable_variables)
        self._compiled_epoch = jax.jit(self._epoch, static_argnames="width")
        self._compiled_call = jax.jit(self._call)

    def initial_weights(self, seed: int) -> Weights:
        """Keras' default scheme: Glorot kernels, an orthogonal recurrence, and a forget-gate bias of one."""
        rng = np.random.default_rng(seed)
        kernel, recurrent, bias, head, head_bias = self._model.get_weights()

        def glorot(shape: tuple[int, ...]) -> Floats:
            return rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))

        basis, triangle = np.linalg.qr(rng.normal(size=recurrent.T.shape))
        drawn = [glorot(kernel.shape), (basis * np.sign(np.diag(triangle))).T, bias, glorot(head.shape), head_bias]
        return [weights.astype(np.float32) for weights in drawn]

    def train(
        self,
        inputs: Floats,
        actual: Floats,
        *,
        batch_size: int,
        learning_rate: float,
        epochs: int,
        seed: int,
        loss: str,
    ) -> Iterator[tuple[Weights, Any]]:
        """Yield the weights after each epoch, and that epoch's mean training loss."""
        optimizer_state = [
            np.full(variable.shape, learning_rate if variable.name == "learning_rate" else 0, variable.dtype)
            for variable in self._optimizer.variables
        ]
        distinct, which = distinct_rows(inputs)
        is_few = len(distinct) <= FEW_INPUTS
        data = _pad(distinct, FEW_INPUTS) if is_few else _pad(inputs), _pad(which, dtype=np.int32), _pad(actual)
        state, data = jax.device_put(((self.initial_weights(seed), optimizer_state), data))
        width_step = WIDTH_STEP * (2 if is_few else 1)
        width = -(-batch_size // width_step) * width_step
        for order in epoch_orders(len(actual), epochs, seed):
            slots = np.zeros(len(data[1]) + width, np.int32)
            slots[: len(order)] = order
            state, mean = self._compiled_epoch(state, data, slots, len(order), batch_size, loss == "mse", width=width)
            yield state[0], mean

    def predict(self, weights: Weights, inputs: Floats) -> Floats:
        return np.asarray(self._compiled_call(weights, _pad(inputs)), dtype=float)[: len(inputs), 0]

    def _call(self, weights: Weights, inputs: Any) -> Any:
        with _keras_lock:
            fixed = [variable.value for variable in self._model.non_trainable_variables]
            return self._model.stateless_call(weights, fixed, inputs)[0]

    def _epoch(self, state: Any, data: Any, slots: Any, length: Any, batch_size: Any, squared: Any, width: int) -> Any:
        inputs, which, actual = data

        def batch_loss(weights: Weights, first: Any) -> Any:
            rows = jax.lax.dynamic_slice_in_dim(slots, first, width)
            real = jnp.arange(width) < jnp.minimum(batch_size, length - first)
            if len(inputs) == FEW_INPUTS:
                outputs = self._call(weights, inputs)[which[rows]]
            else:
                outputs = self._call(weights, inputs[rows])
            pair = actual[rows, None], outputs
            each = jnp.where(squared, keras.losses.mean_squared_error(*pair), keras.losses.mean_absolute_error(*pair))
            total = jnp.sum(real * each)
            return total / real.sum(), total

        def step(batch: Any, carry: Any) -> Any:
            (weights, optimizer_state), loss_so_far = carry
            gradients, total = jax.grad(batch_loss, has_aux=True)(weights, batch * batch_size)
            with _keras_lock:
                return self._optimizer.stateless_apply(optimizer_state, gradients, weights), loss_so_far + total

        state, total = jax.lax.fori_loop(0, -(-length // batch_size), step, (state, 0.0))
        return state, total / length


_cached_network = cache(Network)


def network(units: int, window_shape: tuple[int, ...]) -> Network:
    with _keras_lock:
        return _cached_network(units, window_shape)


def _pad(values: Floats | Ints, capacity: int = LEAST_CAPACITY, dtype: type = np.float32) -> Any:
    """Add rows up to one of a few sizes, since each new size is compiled anew."""
    while capacity < len(values):
        capacity *= 4
    padded: Any = np.zeros((capacity, *values.shape[1:]), dtype)
    padded[: len(values)] = values
    return padded
