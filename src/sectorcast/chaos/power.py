"""How often the test would find chaos in counts like those in hand."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

import numpy as np

from sectorcast.base.errors import NotAnalysable
from sectorcast.base.units import Floats
from sectorcast.chaos.counts.bins import MAX_BINS
from sectorcast.chaos.series import busiest_stretch, require_variation, standardise
from sectorcast.chaos.systems import SYSTEMS
from sectorcast.chaos.verdict import judge
from sectorcast.stats.given import as_column

# Strong chaos. That of Rossler and Mackey-Glass is too weak to tell from a cycle behind counting noise.
DRIVERS = ("logistic", "Henon", "Lorenz")
CONTRAST = 0.6
WANTED = 0.8
TRIALS = 12
LONG_SERIES = 512  # samples, over which half the trials are run


@dataclass(frozen=True)
class Power:
    """Of `trials` simulated series with a chaotic intensity, the `share` that the test called chaotic.

    `needed_length` is about how many samples would give 80% at the same mean. It is None if even `longest`,
    the most that the test reads, would not: the counts then have to be higher, not more numerous.
    """

    share: float
    trials: int
    length: int
    mean: float
    needed_length: int | None
    longest: int = MAX_BINS


def counts_driven_by(shape: Floats, mean: float, rng: np.random.Generator, contrast: float = CONTRAST) -> Floats:
    """Poisson counts whose intensity follows `shape`, with an SD of about `contrast` times its mean."""
    intensity = np.maximum(1 + contrast * standardise(shape), 0.02)
    return rng.poisson(mean * intensity / intensity.mean()).astype(float)


def power(series: Any, seed: int = 0) -> Power:
    """Put simulated chaotic counts with the length, gaps and mean of a series to `judge`.

    Their intensities follow the logistic map, the Henon map and the Lorenz flow in turn. The trials are few,
    so the share is rough, and the needed length is good to about a factor of two.

    Parameters
    ----------
    series : list, array or Series
        Counts, NaN where one is missing.
    seed : int
        Seeds the simulation.

    Returns
    -------
    Power

    Examples
    --------
    >>> from sectorcast.chaos.power import power
    >>> power([0] * 250 + [1] * 6).share
    0.0
    """
    counts = as_column(series).to_numpy()
    require_variation(counts)
    if np.nanmin(counts) < 0:
        raise NotAnalysable("The power is worked out for counts, and the series has a negative value.")
    mean, rng = float(np.nanmean(counts)), np.random.default_rng(seed)
    gaps = 0 * counts[busiest_stretch(counts, MAX_BINS)]

    def found(blank: Floats, trials: int) -> Iterator[bool]:
        for name in islice(cycle(DRIVERS), trials):
            shape = SYSTEMS[name].sample(len(blank), int(rng.integers(2**32)))
            try:
                yield judge(blank + counts_driven_by(shape, mean, rng)).chaotic
            except NotAnalysable:  # a draw with no event at all
                yield False

    trials = TRIALS if len(gaps) <= LONG_SERIES else TRIALS // 2
    share = float(np.mean(list(found(gaps, trials))))
    needed = len(gaps) if share >= WANTED else None
    length = len(gaps)
    while needed is None and length < MAX_BINS:
        length = min(2 * length, MAX_BINS)
        # At 80%, three in a row are found half the time.
        needed = length if all(found(np.zeros(length), len(DRIVERS))) else None
    return Power(share, trials, len(counts), mean, needed)
