"""A one-layer Keras LSTM, trained by one compiled JAX loop.

Keras `fit` compiles for each model and returns to Python after each batch. Here the same cell and optimiser run
through Keras' stateless calls, hundreds of batches at a time. Compiling takes far longer than training, so sizes are
padded to a few shapes, each of which serves every seed, loss, learning rate and length of data.
"""

import threading
from collections.abc import Iterator
from functools import cache
from itertools import batched, islice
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

UNIT_STEP, COLUMN_STEP, WIDTH_STEP = 16, 4, 384  # units, columns and batches are padded to multiples of these
FEW_INPUTS = 32  # with no more distinct inputs than this, a batch runs the network once on each
TRAINED_PERIODS, PREDICTED_PERIODS = 100_000, 1024  # of input, in one compiled call
PIECE_ROWS = 64  # any other batch is run in pieces, so that most of its padding is skipped
GATES = 4
_keras_lock = threading.Lock()  # building and tracing touch Keras' global state


def build_keras(units: int, window_shape: tuple[int, ...]) -> keras.Model:
    """The model that `train` and `predict` stand for."""
    return keras.Sequential(
        [keras.Input(window_shape), keras.layers.LSTM(units, unroll=window_shape[0] == 1), keras.layers.Dense(1)]
    )


def initial_weights(units: int, columns: int, seed: int) -> Weights:
    """Keras' default scheme: Glorot kernels, an orthogonal recurrence, and a forget-gate bias of one."""
    rng = np.random.default_rng(seed)

    def glorot(*shape: int) -> Floats:
        return rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))

    basis, triangle = np.linalg.qr(rng.normal(size=(GATES * units, units)))
    recurrent, bias = (basis * np.sign(np.diag(triangle))).T, np.repeat([0, 1, 0, 0], units)
    return [glorot(columns, GATES * units), recurrent, bias, glorot(units, 1), np.zeros(1)]


def epoch_orders(length: int, epochs: int, seed: int) -> Iterator[Ints]:
    rng = np.random.default_rng(seed)
    return (rng.permutation(length) for _ in range(epochs))


def train(
    inputs: Floats,
    actual: Floats,
    *,
    units: int,
    batch_size: int,
    learning_rate: float,
    epochs: int,
    seed: int,
    loss: str,
    reported_every: int = 1,
) -> Iterator[tuple[Weights, float]]:
    """After every so many epochs, yield the weights and the mean training loss over those epochs."""
    length, look_back, columns = inputs.shape
    weights = _widened(initial_weights(units, columns, seed))
    network, batch_size = _network(weights), min(batch_size, length)
    distinct, which = distinct_rows(inputs)
    few = _padded_inputs(distinct, FEW_INPUTS) if len(distinct) <= FEW_INPUTS else None
    # The row after the last stands for no example.
    examples = _padded_inputs(inputs, length + 1) if few is None else _padded(which, (length + 1,), np.int32)
    outcomes = np.append(actual, np.nan).astype(np.float32)
    width = _rounded_up(batch_size, WIDTH_STEP)
    capacity = max(TRAINED_PERIODS // (width * look_back), 1)

    state, orders = (weights, network.optimizer_state(learning_rate)), epoch_orders(length, epochs, seed)
    for stretch in batched(range(epochs), reported_every, strict=False):
        total = np.float32(0)
        for rows, count in _batches(islice(orders, len(stretch)), length, batch_size, (capacity, width)):
            batches = examples.take(rows, axis=0), outcomes.take(rows)
            jax.block_until_ready(total)  # or all the batches would queue up in memory
            state, total = network.steps(state, total, few, batches, count, loss == "mse")
        yield jax.device_get(state[0]), float(total) / length / len(stretch)


def predict(weights: Weights, inputs: Floats) -> Floats:
    network, (distinct, which) = _network(weights), distinct_rows(inputs)
    size = max(PREDICTED_PERIODS // inputs.shape[1], FEW_INPUTS)
    pieces = _padded_inputs(distinct, _rounded_up(len(distinct), size))
    outputs = [network.outputs(weights, piece) for piece in np.split(pieces, len(pieces) // size)]
    return np.concatenate(outputs, dtype=float)[which, 0]


class _Network:
    """One architecture, with its compiled functions. The weights are kept by the caller."""

    def __init__(self, columns: int, units: int) -> None:
        self._cell = keras.layers.LSTMCell(
            units, kernel_initializer="zeros", recurrent_initializer="zeros", unit_forget_bias=False
        )
        self._head = keras.layers.Dense(1, kernel_initializer="zeros")
        self._optimizer = keras.optimizers.Adam()
        self._cell.build((None, columns))
        self._head.build((None, units))
        self._optimizer.build([*self._cell.trainable_variables, *self._head.trainable_variables])
        self.steps, self.outputs = jax.jit(self._steps), jax.jit(self._outputs)

    def optimizer_state(self, learning_rate: float) -> list[Any]:
        return [
            np.full(variable.shape, learning_rate if variable.name == "learning_rate" else 0, variable.dtype)
            for variable in self._optimizer.variables
        ]

    def _outputs(self, weights: Weights, inputs: Any) -> Any:
        def advanced(memory: Any, period: Any) -> Any:
            with _keras_lock:
                fixed = [variable.value for variable in self._cell.non_trainable_variables]
                return self._cell.stateless_call(weights[:3], fixed, period, memory)[0][1], None

        # All examples start from the same memory, so one row of it serves, which saves most of the arithmetic.
        memory = advanced([jnp.zeros((1, self._cell.units))] * 2, inputs[:, 0])[0]
        if inputs.shape[1] > 1:
            memory = jax.lax.scan(advanced, memory, inputs[:, 1:].swapaxes(0, 1))[0]
        with _keras_lock:
            return self._head.stateless_call(weights[3:], [], memory[0])[0]

    def _steps(self, state: Any, total: Any, few: Any, batches: Any, count: Any, squared: Any) -> Any:
        """A batch holds inputs, or places among the `few`; and their outcomes, which are NaN in its padding."""

        def summed_loss(weights: Weights, examples: Any, actual: Any) -> Any:
            outputs = self._outputs(weights, examples) if few is None else self._outputs(weights, few)[examples]
            pair = jnp.nan_to_num(actual)[:, None], outputs
            each = jnp.where(squared, keras.losses.mean_squared_error(*pair), keras.losses.mean_absolute_error(*pair))
            return jnp.sum(each, where=~jnp.isnan(actual))

        def step(number: Any, carry: Any) -> Any:
            (weights, optimizer_state), so_far = carry
            examples, actual = (part[number] for part in batches)
            size, rows = jnp.sum(~jnp.isnan(actual)), PIECE_ROWS if few is None else len(actual)

            def with_piece(piece: Any, sums: Any) -> Any:
                parts = (jax.lax.dynamic_slice_in_dim(part, piece * rows, rows) for part in (examples, actual))
                return jax.tree.map(jnp.add, sums, jax.value_and_grad(summed_loss)(weights, *parts))

            sums = so_far, jax.tree.map(jnp.zeros_like, weights)
            so_far, gradients = jax.lax.fori_loop(0, -(-size // rows), with_piece, sums)
            with _keras_lock:
                means = [gradient / size for gradient in gradients]
                return self._optimizer.stateless_apply(optimizer_state, means, weights), so_far

        return jax.lax.fori_loop(0, count, step, (state, total))


_cached_network = cache(_Network)


def _network(weights: Weights) -> _Network:
    with _keras_lock:
        return _cached_network(len(weights[0]), len(weights[1]))


def _batches(
    orders: Iterator[Ints], length: int, batch_size: int, shape: tuple[int, int]
) -> Iterator[tuple[Ints, int]]:
    """Tables with a row for each batch, and how many rows are in use. `length` fills the gaps."""
    capacity, in_an_epoch = shape[0], -(-length // batch_size)
    for some in batched(orders, max(capacity // in_an_epoch, 1), strict=False):
        batches = _padded(np.array(some), (len(some), in_an_epoch * batch_size), int, length).reshape(-1, batch_size)
        for first in range(0, len(batches), capacity):
            piece = batches[first : first + capacity]
            yield _padded(piece, shape, int, length), len(piece)


def _widened(weights: Weights) -> Weights:
    """With further units and columns whose weights are zero. They put out nothing and get no gradient."""
    kernel, recurrent, bias, head, head_bias = weights
    columns, units = _rounded_up(len(kernel), COLUMN_STEP), _rounded_up(len(head), UNIT_STEP)

    def by_gate(values: Floats, *rows: int) -> Floats:
        return _padded(values.reshape(*values.shape[:-1], GATES, -1), (*rows, GATES, units)).reshape(*rows, -1)

    gates = [by_gate(kernel, columns), by_gate(recurrent, units), by_gate(bias)]
    return [*gates, _padded(head, (units, 1)), _padded(head_bias, (1,))]


def _padded_inputs(inputs: Floats, rows: int) -> Any:
    return _padded(inputs, (rows, inputs.shape[1], _rounded_up(inputs.shape[2], COLUMN_STEP)))


def _padded(values: Floats | Ints, shape: tuple[int, ...], dtype: type = np.float32, fill: int = 0) -> Any:
    padded: Any = np.full(shape, fill, dtype)
    padded[tuple(map(slice, values.shape))] = values
    return padded


def _rounded_up(size: int, step: int) -> int:
    return -(-size // step) * step
