"""Readings of the exponent that fail in other ways than a map of a few lags does.

Such a map is free to slope across the attractor, where there is no data, and on spiky or coarsely sampled flows
it invents growth there. A map of a long, fading window has little slope to spare, and neighbours need no map.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

from sectorcast.base.units import Floats
from sectorcast.chaos.tangent import block_error, log_growth

TRAINING_SHARE = 0.85
KERNEL_WIDTH = 3.0
RIDGE = 1e-6
SETTLING_STEPS = 40
NEIGHBOUR_WINDOW = 15
FOLLOWED_STEPS = 300
FITTED_SHARE = 0.3
MIN_FITTED_STEPS = 6
REPEAT_STEPS = 500
REPEAT_SDS = 0.1


@dataclass(frozen=True)
class MapReading:
    """The exponent per step, its sampling error, and the map's mean absolute error on the last of the series."""

    value: float
    error: float
    mae: float


def read_window_map(series: Floats, window: int, fading: float, rough: bool = False) -> MapReading:
    """Kernel regression of an unbroken, standardised series on a window whose older values count for less.

    The smooth kernel is Matern's of order 3/2. The rough one invents less growth, but reads about a fifth low.
    """
    weights = fading ** np.arange(window)[::-1]
    weights /= KERNEL_WIDTH * np.linalg.norm(weights)
    states, outcomes = sliding_window_view(series[:-1], window) * weights, series[window:]
    known = int(TRAINING_SHARE * len(states))
    distances = cdist(states, states[:known])
    # `pull` is the kernel's downward slope over the distance.
    if rough:
        roots = np.sqrt(distances)
        kernel = np.exp(-distances * roots)
        pull = 1.5 * kernel / (roots + 0.01)
    else:
        pull = np.exp(-distances)
        kernel = (1 + distances) * pull
    heights = cho_solve(cho_factor(kernel[:known] + RIDGE * np.eye(known)), outcomes[:known])
    gradients = (pull @ (heights[:, None] * states[:known]) - (pull @ heights)[:, None] * states) * weights
    growth = log_growth(gradients, np.zeros(len(states), bool))[SETTLING_STEPS:]
    mae = np.abs(kernel[known:] @ heights - outcomes[known:]).mean()
    return MapReading(float(growth.mean()), block_error(growth), float(mae))


@dataclass(frozen=True)
class Parting:
    """The mean log distance between nearest neighbours at each later step, less that between any two states."""

    curve: Floats

    @classmethod
    def of(cls, series: Floats) -> Parting:
        futures = sliding_window_view(series, NEIGHBOUR_WINDOW + FOLLOWED_STEPS)
        states, times = futures[:, :NEIGHBOUR_WINDOW], np.arange(len(futures))
        distances = cdist(states[::3], states, "sqeuclidean") / NEIGHBOUR_WINDOW
        typical = np.log(distances + 1e-12).mean()
        distances[np.abs(times[::3, None] - times) < 2 * NEIGHBOUR_WINDOW] = np.inf
        squares = (futures[::3] - futures[distances.argmin(axis=1)]) ** 2
        apart = sliding_window_view(squares, NEIGHBOUR_WINDOW, axis=1).mean(axis=2)
        return cls((np.log(apart + 1e-12).mean(axis=0) - typical) / 2)

    @property
    def rate(self) -> float:
        """The early slope, from the step at which the samples that the neighbours were matched on are past."""
        later = self.curve[NEIGHBOUR_WINDOW:]
        steps = max(MIN_FITTED_STEPS, int(np.argmax(np.append(later > (1 - FITTED_SHARE) * later[0], True))))
        return float(np.polyfit(np.arange(steps), later[:steps], 1)[0])

    @property
    def final(self) -> float:
        """Near zero if neighbours end up as strangers."""
        return float(self.curve[-4 * NEIGHBOUR_WINDOW :].mean())

    @property
    def rise(self) -> float:
        """How much of the parting is left to see after the first few windows."""
        return self.final - float(self.curve[NEIGHBOUR_WINDOW : 3 * NEIGHBOUR_WINDOW].mean())


def repeats_itself(series: Floats) -> bool:
    """Whether a standardised series retraces a long stretch, as a long cycle does whose neighbours part for a time."""
    lags = range(FOLLOWED_STEPS, len(series) - REPEAT_STEPS)
    return any(np.mean((series[lag:] - series[:-lag]) ** 2) < REPEAT_SDS**2 for lag in lags)
