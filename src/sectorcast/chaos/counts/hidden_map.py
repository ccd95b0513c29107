"""A map of the hidden intensity, fitted to counts by stochastic expectation-maximisation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import poisson

from sectorcast.base.units import Floats
from sectorcast.chaos.counts.particles import LEVELS, NORMALS_PER_PARTICLE, PATHS, REACH, run_filter, trace_back
from sectorcast.chaos.fitted_map import spread_out
from sectorcast.chaos.series import delay_vectors, standardise
from sectorcast.chaos.tangent import log_growth

PARTICLES = 128
ROUNDS = 36
# The last rounds, which run twice the particles, are the ones read.
READ_ROUNDS = 6
WIDTH = 1.5
PRIOR_HEIGHT = 3.0
PRIOR_SLOPE = 1.4
MIN_KICK = 0.08
# The kick's size converges slowly, so each round's change is raised to this power. Where it settles is the same.
HASTE = 2.0
# This share of counts may be anything, so that one outlier does not kill every particle.
STRAY_SHARE = 1e-3
MAX_VARIANCE = 0.3


@dataclass(frozen=True)
class Counts:
    """Counts, and the likelihood of each at every level of a hidden value: the intensity's root, standardised."""

    first_guess: Floats
    table: Floats

    @classmethod
    def of(cls, values: Floats, expected: Floats | None = None) -> Counts:
        """With `expected`, the hidden value scales those counts in place of the mean."""
        mean = float(np.nanmean(values))
        expected = np.full(len(values), mean) if expected is None else expected
        excess = np.nanmean((values - expected) ** 2 - values) / np.mean(expected**2)
        variance = np.clip(excess / 4, 0.02 / max(mean, 1), MAX_VARIANCE)
        levels = np.sqrt(1 - variance) + np.sqrt(variance) * np.linspace(-REACH, REACH, LEVELS)
        table = poisson.pmf(values[:, None], np.outer(expected, np.maximum(levels, 0) ** 2 + 0.01))
        table += STRAY_SHARE * table.mean(axis=1, keepdims=True) + 1e-30
        first_guess = standardise(roots(values) - roots(expected))
        return cls(first_guess, np.nan_to_num(table, nan=1.0))  # a missing count says nothing


@dataclass(frozen=True)
class HiddenMap:
    """How well a map explains the counts, and how it stretches.

    `kick` is the SD of the random part of each step, in SDs of the hidden value. `growth` has the log growth
    of a tangent vector at each step, for each of several likely paths.
    """

    dimension: int
    log_likelihood: float
    kick: float
    growth: Floats


def roots(counts: Floats) -> Floats:
    """Anscombe's transform, on which Poisson noise has variance 1/4 at any rate but the lowest."""
    return np.sqrt(counts + 3 / 8)


def fit_hidden_map(
    counts: Counts, dimension: int, centre_count: int, rng: np.random.Generator, rounds: int = ROUNDS
) -> HiddenMap:
    """Alternate between drawing likely hidden paths and regressing on them. With no centres the map is linear."""
    observed = ~np.isnan(counts.first_guess)
    observed[:dimension] = False
    windows = delay_vectors(np.nan_to_num(counts.first_guess), np.flatnonzero(observed), 1, dimension + 1)[None]
    centres = spread_out(0.9 * windows[0, :, :-1], centre_count)[:centre_count]
    sharpness = 1 / (WIDTH**2 * dimension)

    def basis(states: Floats) -> Floats:
        return 1 / (1 + sharpness * cdist(states, centres, "sqeuclidean"))

    prior = np.diag(np.append(np.full(centre_count, 1e-6), np.full(dimension + 1, PRIOR_SLOPE**-2)))
    prior[:centre_count, :centre_count] += basis(centres) / PRIOR_HEIGHT**2
    kick, likelihoods, growth = 0.7, [], []
    for number in range(rounds):
        stacked = windows.reshape(-1, dimension + 1)
        states, outcomes = stacked[:, :-1], stacked[:, -1]
        features = np.column_stack([basis(states), states, np.ones(len(states))])
        penalty = len(windows) * max(kick, 0.2) ** 2 * prior
        weights = np.linalg.solve(features.T @ features + penalty, features.T @ outcomes)
        misfit = float(np.std(outcomes - features @ weights))
        # The first misfit holds the counting noise too.
        kick = float(np.clip(kick * (misfit / kick) ** HASTE if number else 0.6 * misfit, MIN_KICK, 1.5))

        read = number >= rounds - READ_ROUNDS
        normals = rng.standard_normal(NORMALS_PER_PARTICLE * PARTICLES * (1 + read), np.float32)
        model: list[Any] = [np.float32(part) for part in (centres, weights, sharpness, kick)]
        model += [normals, rng.random((len(observed), 2))]
        by_count, history, parents = run_filter(counts.table, *model)
        windows = trace_back(history, parents, dimension)[:, observed]
        if read:
            likelihoods.append(by_count.sum())
            path = windows[number % PATHS, :, :-1]
            pull = 2 * sharpness * weights[:centre_count] * basis(path) ** 2
            gradients = pull @ centres - pull.sum(axis=1, keepdims=True) * path + weights[centre_count:-1]
            growth.append(log_growth(gradients, np.zeros(len(path), bool)))
    return HiddenMap(dimension, float(np.mean(likelihoods)), kick, np.array(growth))
