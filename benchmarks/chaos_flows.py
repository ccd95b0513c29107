"""The flows of the `dysts` collection, integrated here, with exponents computed from their equations.

The collection is that of "Chaos as an interpretable benchmark for forecasting and data-driven modelling".
Its stored exponents are not used. Its delay equations are left out.
"""

import inspect
from pathlib import Path

import numba
import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple
from scipy.integrate import odeint

SAMPLES_PER_ORBIT = 15
ORBITS = 1000
TRANSIENT_ORBITS = 50
SAMPLES_PER_RESCALING = 5
TWIN_DISTANCE = 1e-6
# Below this growth an orbit is periodic or quasi-periodic, as far as that many orbits can tell.
MIN_GROWTH_PER_ORBIT = 0.02
# Their equations have kinks or jumps, at which the integrator stalls.
LEFT_OUT = ("MacArthur", "StickSlipOscillator")


def halves():
    """In alphabetical order, the first, third, ... flow is for development and the rest are held back."""
    from dysts import flows

    names = sorted(name for name, kind in inspect.getmembers(flows, inspect.isclass) if flows.DynSys in kind.mro()[1:])
    return {"development": names[::2], "held": names[1::2]}


def twin_velocity(flow):
    """The velocity of two states laid end to end, compiled where the collection's equations are."""
    size, rhs, parameters = len(flow.ic), flow._rhs, tuple(flow.param_list)
    if not hasattr(rhs, "py_func"):
        return lambda pair, time: [*flow.rhs(pair[:size], time), *flow.rhs(pair[size:], time)]

    @numba.njit
    def velocity(pair, time):
        first = rhs(*to_fixed_tuple(pair[:size], size), time, *parameters)
        return first + rhs(*to_fixed_tuple(pair[size:], size), time, *parameters)

    return velocity


def integrate(name):
    """The first coordinate, and the exponent per sample from a twin orbit that is pulled back as it strays."""
    from dysts import flows

    flow = getattr(flows, name)()
    velocity, state = twin_velocity(flow), np.array(flow.ic, float)
    offset = np.cos(np.arange(len(state)))
    states, growth = [], []
    for start in range(-TRANSIENT_ORBITS * SAMPLES_PER_ORBIT, ORBITS * SAMPLES_PER_ORBIT, SAMPLES_PER_RESCALING):
        times = (start + np.arange(SAMPLES_PER_RESCALING + 1)) * flow.period / SAMPLES_PER_ORBIT
        pair = np.append(state, state + TWIN_DISTANCE * offset / np.linalg.norm(offset))
        path, twin = np.hsplit(odeint(velocity, pair, times, rtol=1e-9, atol=1e-9, mxstep=100_000), 2)
        state, offset = path[-1], twin[-1] - path[-1]
        if start >= 0:
            states.append(path[1:])
            growth.append(np.log(np.linalg.norm(offset) / TWIN_DISTANCE) / SAMPLES_PER_RESCALING)
    coordinates = np.concatenate(states).T
    if hasattr(flow, "_postprocessing"):  # wraps the angles, which grow without bound
        coordinates = flow._postprocessing(*coordinates)
    return coordinates[0], np.mean(growth)


def cached_flow(name, folder: Path):
    path = folder / f"{name}.npz"
    if not path.exists():
        series, exponent = integrate(name)
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(path, series=series, exponent=exponent)
    with np.load(path) as stored:
        return stored["series"], float(stored["exponent"])
