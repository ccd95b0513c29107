"""The circular block bootstrap, for statistics of series whose neighbouring values are alike."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from statsmodels.tsa.stattools import acf

from sectorcast.units import Floats, Ints

LEAST_BLOCKS = 8


def block_length(values: Floats) -> int:
    """Twice the lag at which autocorrelation fades into noise, from n^(1/3) up to an eighth of the series."""
    count, known = len(values), np.isfinite(values)
    shortest, longest = int(np.ceil(count ** (1 / 3))), max(count // LEAST_BLOCKS, 1)
    if known.sum() < 2 or not np.ptp(values[known]):
        return shortest
    faded = acf(values, nlags=longest, missing="conservative") < 2 / np.sqrt(known.sum())
    return min(max(2 * int(np.argmax(np.append(faded, True))), shortest), longest)


def interval(statistic: Callable[[Ints], ArrayLike], influence: Floats, resamples: int, seed: int) -> Floats:
    """The 2.5% and 97.5% points of `statistic(rows)`. `influence`, each row's part in it, sets the block length."""
    count, length = len(influence), block_length(influence)
    starts = np.random.default_rng(seed).integers(0, count, (resamples, -(-count // length), 1))
    values = np.array([statistic((start + np.arange(length)).ravel()[:count] % count) for start in starts], dtype=float)
    if np.isnan(values).all(axis=0).any():
        return np.full((2, *values.shape[1:]), np.nan)
    return np.nanquantile(values, [0.025, 0.975], axis=0)
