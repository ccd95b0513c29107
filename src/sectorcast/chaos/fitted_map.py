"""A smooth map from the last few values of an orbit to the next, and its derivative."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cholesky, solve_triangular, solveh_banded
from scipy.spatial.distance import cdist

from sectorcast.base.units import Floats
from sectorcast.chaos.orbit import Orbit
from sectorcast.chaos.ridge import RidgeFit, fit_ridge
from sectorcast.chaos.series import window_ends

CENTRES = 100
# Weight of obeying the map against staying near the observations.
OBEDIENCE = 3.0


@dataclass(frozen=True)
class FittedMap:
    """A linear term plus inverse multiquadric radial basis functions."""

    centres: Floats
    width: float
    heights: Floats
    slopes: Floats
    offset: float
    fit: RidgeFit

    @property
    def dimension(self) -> int:
        return len(self.slopes)

    def __call__(self, states: Floats) -> tuple[Floats, Floats]:
        """The next value after each state, and its gradient with respect to that state."""
        basis = _basis(states, self.centres, self.width)
        pull = basis * basis * basis * (self.heights / (self.width**2 * self.dimension))
        gradient = pull @ self.centres - pull.sum(axis=1, keepdims=True) * states + self.slopes
        return basis @ self.heights + states @ self.slopes + self.offset, gradient


def _basis(states: Floats, centres: Floats, width: float) -> Floats:
    return 1 / np.sqrt(1 + cdist(states, centres, "sqeuclidean") / (width**2 * centres.shape[1]))


def spread_out(states: Floats, count: int) -> Floats:
    """Each next state is the farthest from those before, so that rarely visited regions get centres too."""
    chosen = [0]
    distances = np.full(len(states), np.inf)
    while len(chosen) < count:
        distances = np.minimum(distances, cdist(states[chosen[-1:]], states, "sqeuclidean")[0])
        chosen.append(int(distances.argmax()))
    return states[chosen]


def fit_map(orbit: Orbit, dimension: int, width: float, max_centres: int = CENTRES) -> FittedMap:
    """Kernel ridge regression on a subset of centres. `width` is in SDs of the series."""
    rows = orbit.rows(dimension)
    states = orbit.states_before(rows, dimension)
    centres = spread_out(states, min(max_centres, 3 * len(rows) // 4))
    identity = np.eye(len(centres))
    # In these coordinates a plain ridge penalty is the kernel's own measure of roughness.
    whitening = solve_triangular(cholesky(_basis(centres, centres, width) + 1e-10 * identity), identity)
    features = np.column_stack([_basis(states, centres, width) @ whitening, states, np.ones(len(rows))])
    fit = fit_ridge(features, orbit.values[rows])
    heights, slopes, offset = np.split(fit.weights, [len(centres), -1])
    return FittedMap(centres, width, whitening @ heights, slopes, float(offset[0]), fit)


def shadow(observed: Orbit, guess: Orbit, model: FittedMap) -> Orbit:
    """Move a guess one Gauss-Newton step towards the orbit that best fits both the map and the data.

    Noise in the inputs flattens a fitted map and lowers its exponent; refitting to this orbit undoes that.
    """
    size = model.dimension
    rows = window_ends(guess.values, size)
    predicted, gradient = model(guess.states_before(rows, size))
    misfit = guess.values[rows] - predicted
    jacobian = np.column_stack([-gradient, np.ones(len(rows))])
    bands = np.zeros((size + 1, len(guess.values)))
    bands[0] = 1
    pull = np.nan_to_num(observed.values - guess.values)
    for column in range(size + 1):
        positions = rows - size + column
        weighted = OBEDIENCE * jacobian[:, column]
        pull[positions] -= weighted * misfit
        bands[: size + 1 - column, positions] += weighted * jacobian[:, column:].T
    return replace(guess, values=guess.values + solveh_banded(bands, pull, lower=True))
