"""The circular block bootstrap, for statistics of series whose neighbouring values are alike."""

from collections.abc import Callable
from typing import Annotated

import numba
import numpy as np
from pydantic import Field
from scipy import special

from sectorcast.base.settings import Settings
from sectorcast.base.threads import in_parallel
from sectorcast.base.units import Floats, Ints
from sectorcast.stats.lags import autocorrelation
from sectorcast.stats.long_run import fading_lag, variance_of_mean
from sectorcast.stats.significance import LEVEL

LEAST_BLOCKS = 8
BATCH_CELLS = 2_500_000

Seed = Annotated[int, Field(ge=0, lt=2**30)]


class Sampling(Settings):
    resamples: Annotated[int, Field(ge=20)] = 500
    seed: Seed = 1


def block_length(values: Floats) -> int:
    """Twice the lag at which autocorrelation fades into noise, from n^(1/3) up to an eighth of the series."""
    shortest, longest = int(np.ceil(len(values) ** (1 / 3))), max(len(values) // LEAST_BLOCKS, 1)
    return min(max(2 * fading_lag(values), shortest), longest)


def rows_to_draw(influence: Floats, length: int) -> int:
    """How many rows a resample takes: fewer than there are, so that resamples vary as much as they should.

    At full length they vary too little, since blocks are few and cut the memory at their ends. The interval is made as
    wide as Student's for that many blocks, or as that of `variance_of_mean`, whichever is wider.
    """
    count, known = len(influence), np.isfinite(influence)
    blocks = max(count / length, 2)
    reach = -special.stdtrit(blocks - 1, LEVEL / 2) / np.sqrt(1 - 1 / blocks)
    if known.sum() > 1 and np.ptp(influence[known]):
        lags = np.arange(1, min(length, count))
        inflation = 1 + 2 * np.sum((1 - lags / length) * autocorrelation(influence)[lags])
        of_resamples = influence[known].var() * max(inflation, 1e-12) / known.sum()
        variance, degrees = variance_of_mean(influence)
        reach = max(reach, -special.stdtrit(degrees, LEVEL / 2) * np.sqrt(variance / of_resamples))
    return max(round(count * (special.ndtri(LEVEL / 2) / reach) ** 2), min(length, count))


def interval(statistic: Callable[[Floats], Floats], influence: Floats, resamples: int, seed: int) -> Floats:
    """The 95% interval of a statistic. `influence`, each row's part in it, sets the block length.

    `statistic` is given each row's weight, as (resample, row), and returns (resample, value). A resample's weights add
    up to the number of rows.
    """
    count, length = len(influence), block_length(influence)
    rows = rows_to_draw(influence, length)
    starts = np.random.default_rng(seed).integers(0, count, (resamples, -(-rows // length)))
    batches = np.array_split(starts, min(-(-resamples * count // BATCH_CELLS), resamples))
    values = np.concatenate(in_parallel(lambda batch: statistic(_times_drawn(batch, length, count, rows)), batches))
    if np.isnan(values).all(axis=0).any():
        return np.full((2, *values.shape[1:]), np.nan)
    return np.nanquantile(values, [LEVEL / 2, 1 - LEVEL / 2], axis=0, method="weibull")


def divide(above: Floats, below: Floats) -> Floats:
    """NaN where a resample has nothing to divide by."""
    return above / np.where(below > 0, below, np.nan)


@numba.njit(cache=True, nogil=True)
def _times_drawn(starts: Ints, length: int, count: int, rows: int) -> Floats:
    """Blocks wrap around the end, and the last is cut to make up the rows."""
    drawn = np.zeros((len(starts), count))
    for resample in range(len(starts)):
        for block in range(starts.shape[1]):
            start = starts[resample, block]
            stop = start + min(length, rows - block * length)
            for row in range(start, min(stop, count)):
                drawn[resample, np.uint64(row)] += count / rows
            for row in range(stop - count):
                drawn[resample, row] += count / rows
    return drawn
