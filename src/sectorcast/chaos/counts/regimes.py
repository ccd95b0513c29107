"""Counts that jump at random between a few steady rates. A chaotic map can imitate that, so it is a rival."""

import numba
import numpy as np
from scipy.stats import poisson

from sectorcast.base.units import Floats

ROUNDS = 25


@numba.njit(cache=True, nogil=True)
def _forward_backward(likelihoods: Floats, moves: Floats) -> tuple[float, Floats, Floats]:
    """The log likelihood, each regime's probability at each step, and the expected number of each move."""
    steps, regimes = likelihoods.shape
    shares, scales = np.zeros((steps, regimes)), np.zeros(steps)
    for step in range(steps):
        for new in range(regimes):
            for old in range(regimes):
                before = shares[step - 1, old] if step else 1 / regimes
                shares[step, new] += before * moves[old, new] * likelihoods[step, new]
            scales[step] += shares[step, new]
        for new in range(regimes):
            shares[step, new] /= scales[step]
    later, made = np.zeros((steps, regimes)), np.zeros((regimes, regimes))
    later[-1] = 1
    for step in range(steps - 1, 0, -1):
        for old in range(regimes):
            for new in range(regimes):
                onward = moves[old, new] * likelihoods[step, new] * later[step, new] / scales[step]
                later[step - 1, old] += onward
                made[old, new] += shares[step - 1, old] * onward
    return np.log(scales).sum(), shares * later, made


def regime_log_likelihood(counts: Floats, regimes: int) -> float:
    """The log likelihood of a Poisson hidden Markov model, fitted by Baum and Welch's method."""
    observed = ~np.isnan(counts)
    rates = np.nanmean(counts) * np.linspace(0.5, 1.5, regimes)
    moves = (np.eye(regimes) + 1 / regimes) / 2
    for _ in range(ROUNDS):
        likelihoods = np.nan_to_num(poisson.pmf(counts[:, None], rates), nan=1.0) + 1e-30
        total, shares, made = _forward_backward(likelihoods, moves)
        moves = (made + 1e-3) / (made + 1e-3).sum(axis=1, keepdims=True)
        rates = (counts[observed] @ shares[observed] + 1e-3) / (shares[observed].sum(axis=0) + 1e-3)
    return float(total)
