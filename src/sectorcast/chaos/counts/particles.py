"""A particle filter and smoother for a hidden value that follows a map, with random kicks."""

from typing import Any

import numba
import numpy as np

from sectorcast.base.units import Floats

# The hidden value lies within this many SDs of its mean, and likelihoods are tabulated at that many levels.
REACH = 4.0
LEVELS = 256
PATHS = 4
NORMALS_PER_PARTICLE = 16
# A hidden value is read back from the particles one to two times this many steps later.
HINDSIGHT = 6


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _advance(states: Any, centres: Any, weights: Any, sharpness: float, values: Any, scratch: Any) -> None:
    """Put the map of each particle into `values`. Particles are the inner loop, which vectorises."""
    size, count = states.shape
    values[:] = weights[-1]
    for lag in range(size):
        slope = weights[len(centres) + lag]
        for particle in range(count):
            values[particle] += slope * states[lag, particle]
    for centre in range(len(centres)):
        scratch[:] = 1
        for lag in range(size):
            place = centres[centre, lag]
            for particle in range(count):
                offset = states[lag, particle] - place
                scratch[particle] += offset * offset * sharpness
        height = weights[centre]
        for particle in range(count):
            values[particle] += height / scratch[particle]


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _resample(cumulative: Any, shift: float, parents: Any) -> None:
    """Systematic resampling, from the running total of the weights and one uniform draw."""
    count = len(parents)
    scale = count / cumulative[-1]
    parents[:] = 0
    for particle in range(count - 1):
        first_of_next = int(cumulative[particle] * scale + shift)
        if first_of_next < count:
            parents[first_of_next] = particle + 1
    for particle in range(1, count):
        parents[particle] = max(parents[particle], parents[particle - 1])


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def run_filter(
    table: Floats, centres: Any, weights: Any, sharpness: float, kick: float, normals: Any, draws: Floats
) -> tuple[Floats, Any, Any]:
    """The log likelihood of each count given those before, and each step's particles and their parents.

    `table[t]` is the likelihood of count t at each level. Each step takes its kicks from a random
    stretch of `normals`, which holds NORMALS_PER_PARTICLE for each. `draws` holds two uniform numbers a step.
    """
    size, count = centres.shape[1], len(normals) // NORMALS_PER_PARTICLE
    history = np.empty((len(table) + size, count), np.float32)
    parents = np.empty(history.shape, np.int32)
    states = normals[: size * count].copy().reshape(size, count)
    history[:size] = states
    parents[:size] = np.arange(count)
    values, scratch = np.empty(count, np.float32), np.empty(count, np.float32)
    likelihoods = np.empty(len(table))
    for step in range(len(table)):
        _advance(states, centres, weights, sharpness, values, scratch)
        shocks = normals[int(draws[step, 0] * (len(normals) - count)) :]
        for particle in range(count):
            values[particle] = min(max(values[particle] + kick * shocks[particle], -REACH), REACH)
        total, by_level = 0.0, table[step]
        for particle in range(count):
            total += by_level[int((values[particle] + REACH) * ((LEVELS - 1) / (2 * REACH)) + 0.5)]
            scratch[particle] = total
        likelihoods[step] = np.log(total / count)
        chosen = parents[step + size]
        _resample(scratch, draws[step, 1], chosen)
        for lag in range(size):
            source = values if lag == size - 1 else states[lag + 1]
            for particle in range(count):
                states[lag, particle] = source[chosen[particle]]
        for particle in range(count):
            history[step + size, particle] = states[size - 1, particle]
    return likelihoods, history, parents


@numba.njit(cache=True, nogil=True)
def trace_back(history: Any, parents: Any, size: int) -> Floats:
    """For each path and step, a draw of the `size` hidden values before it and its own, given later counts too."""
    steps, count = len(history) - size, history.shape[1]
    windows = np.empty((PATHS, steps, size + 1))
    for start in range(0, steps, HINDSIGHT):
        stop = min(steps, start + HINDSIGHT)
        for path in range(PATHS):
            particle = (2 * path + 1) * count // (2 * PATHS)
            for time in range(min(steps - 1, start + 2 * HINDSIGHT) + size, start - 1, -1):
                for step in range(max(start, time - size), min(stop, time + 1)):
                    windows[path, step, time - step] = history[time, particle]
                particle = parents[time, particle]
    return windows
