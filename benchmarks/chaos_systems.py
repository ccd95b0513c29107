"""More chaotic systems, and harder series that are not chaotic. Flows are sampled 10 to 20 times an orbit."""

from math import cos, exp, pi, sin

import numpy as np

from sectorcast.chaos.systems import System, exponent_from_equations, mackey_glass, runge_kutta


def ikeda(state):
    x, y = state
    turn = 0.4 - 6 / (1 + x * x + y * y)
    return [1 + 0.9 * (x * cos(turn) - y * sin(turn)), 0.9 * (x * sin(turn) + y * cos(turn))]


def chua(state):
    x, y, z = state
    diode = -5 / 7 * x - 3 / 14 * (abs(x + 1) - abs(x - 1))
    return [9 * (y - x - diode), x - y + z, -100 / 7 * y]


def chen(state):
    x, y, z = state
    return [35 * (y - x), -7 * x - x * z + 28 * y, x * y - 3 * z]


def rucklidge(state):
    x, y, z = state
    return [-2 * x + 6.7 * y - y * z, x, y * y - z]


def halvorsen(state):
    x, y, z = state
    return [-1.27 * a - 4 * b - 4 * c - b * b for a, b, c in ((x, y, z), (y, z, x), (z, x, y))]


def duffing(state):
    x, speed, phase = state
    return [speed, -0.25 * speed + x - x**3 + 0.4 * sin(phase), 1.0]


def further_systems():
    """Used, with the package's five, to settle the estimator's constants."""
    recipes = {
        "Ricker": (lambda s: [s[0] * exp(3 * (1 - s[0]))], [0.5], 1),
        "Lozi": (lambda s: [1 - 1.7 * abs(s[0]) + 0.5 * s[1], s[0]], [0.0, 0.0], 1),
        "cubic map": (lambda s: [2.77 * s[0] - s[0] ** 3 - 0.2 * s[1], s[0]], [0.5, 0.5], 1),
        "Ikeda": (ikeda, [0.0, 0.0], 1),
        "Chua": (runge_kutta(chua, 0.03), [0.1, 0.0, 0.0], 5),
        "Chen": (runge_kutta(chen, 0.01), [-10.0, 0.0, 37.0], 4),
        "Rucklidge": (runge_kutta(rucklidge, 0.05), [1.0, 0.0, 4.5], 5),
        "Halvorsen": (runge_kutta(halvorsen, 0.02), [-5.0, 0.0, 0.0], 5),
        "Duffing": (runge_kutta(duffing, 0.1), [0.2, 0.0, 0.0], 4),
        "Mackey-Glass 30": (mackey_glass, [1.1] * 61, 12),
    }
    return with_exponents(recipes)


def tinkerbell(state):
    x, y = state
    return [x * x - y * y + 0.9 * x - 0.6 * y, 2 * x * y + 2 * x + 0.5 * y]


def lorenz_84(state):
    x, y, z = state
    return [-y * y - z * z - x / 4 + 2, x * y - 4 * x * z - y + 1, 4 * x * y + x * z - z]


def unseen_systems():
    """First run after the estimator was final. Tuning on these would spoil what they measure."""
    maps = {
        "skew tent": (lambda s: [min(s[0] / 0.37, (1 - s[0]) / 0.63)], [0.2], 1),
        "Tinkerbell": (tinkerbell, [0.0, 0.45], 1),
        "delayed logistic": (lambda s: [2.27 * s[0] * (1 - s[1]), s[0]], [0.1, 0.1], 1),
        "sine circle": (lambda s: [(s[0] + 0.5 - sin(2 * pi * s[0]) / pi) % 1], [0.1], 1),
    }
    flows = {
        "Lorenz 84": (lorenz_84, 0.03, [1.0, 1.0, 1.0], 4),
        "Ueda": (lambda s: [s[1], 7.5 * sin(s[2]) - s[0] ** 3 - 0.05 * s[1], 1.0], 0.05, [2.5, 0.0, 0.0], 4),
        "Thomas": (lambda s: [sin(s[i - 2]) - 0.18 * s[i] for i in range(3)], 0.2, [0.1, 0.0, 0.0], 5),
        "Shimizu-Morioka": (
            lambda s: [s[1], s[0] * (1 - s[2]) - 0.75 * s[1], s[0] ** 2 - 0.45 * s[2]],
            0.1,
            [0.5, 0.1, 0.5],
            6,
        ),
        "Sprott H": (lambda s: [s[2] ** 2 - s[1], s[0] + s[1] / 2, s[0] - s[2]], 0.1, [0.05, 0.05, 0.05], 4),
        "Linz-Sprott": (lambda s: [s[1], s[2], abs(s[0]) - 1 - s[1] - 0.6 * s[2]], 0.1, [0.0, 0.0, 0.0], 4),
    }
    return with_exponents(
        maps | {name: (runge_kutta(velocity, step), *rest) for name, (velocity, step, *rest) in flows.items()}
    )


def with_exponents(recipes):
    return {
        name: System(step, start, exponent_from_equations(step, start, 60_000), steps_per_sample)
        for name, (step, start, steps_per_sample) in recipes.items()
    }


def threshold_autoregression(rng, length):
    values = [0.0]
    for shock in rng.standard_normal(length):
        values.append(shock - 0.8 * abs(values[-1]))
    return np.array(values[1:])


def switching_counts(rng, length):
    return rng.poisson(np.where(np.cumsum(rng.random(length) < 0.05) % 2, 20, 3)).astype(float)


def two_tones(rng, length):
    first, second = np.sin(np.outer(rng.uniform([0.2, 0.6], [0.6, 1.1]), np.arange(length)))
    return np.exp(first + 0.6 * second) + 0.02 * rng.standard_normal(length)


def drifting_oscillator(rng, length):
    phase = np.cumsum(rng.normal(0.4, 0.04, length))
    return np.sin(phase) + 0.5 * np.sin(2 * phase + 1) + 0.02 * rng.standard_normal(length)


def sawtooth(rng, length):
    return np.arange(length) / rng.uniform(10, 40) % 1 + 0.02 * rng.standard_normal(length)


NONLINEAR_LOOKALIKES = {
    "threshold autoregression": threshold_autoregression,
    "switching counts": switching_counts,
    "two tones, distorted": two_tones,
    "drifting oscillator": drifting_oscillator,
    "sawtooth": sawtooth,
}
