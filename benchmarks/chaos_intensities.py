"""Intensities that are not chaotic, to drive counts. Each draws its own parameters."""

import numpy as np
from chaos_systems import drifting_oscillator, sawtooth, threshold_autoregression, two_tones

from sectorcast.chaos.lookalikes import DAY, LOOKALIKES, daily_rate


def iterated(rule, rng, length):
    values = [0.5, 0.5]
    for shock in rng.standard_normal(length + 50):
        values.append(rule(values[-1], values[-2], shock))
    return np.array(values[-length:])


def noisy_logistic_cycle(rng, length):
    """Period two, kicked. At a growth of 3.5 such kicks make the exponent positive."""
    growth, kick = rng.uniform(3.1, 3.4), rng.uniform(0.005, 0.03)
    return iterated(lambda x, _, shock: np.clip(growth * x * (1 - x) + kick * shock, 0.01, 0.99), rng, length)


def noisy_ricker(rng, length):
    """A stable point or period two, kicked hard."""
    growth, kick = rng.uniform(1.2, 2.2), rng.uniform(0.1, 0.3)
    return iterated(lambda x, _, shock: x * np.exp(growth * (1 - x) + kick * shock), rng, length)


def noisy_limit_cycle(rng, length):
    """The delayed Ricker map, on its invariant circle."""
    growth, kick = rng.uniform(1.05, 1.3), rng.uniform(0.02, 0.15)
    return iterated(lambda x, old, shock: x * np.exp(growth * (1 - old) + kick * shock), rng, length)


def double_well(rng, length):
    kick = rng.uniform(0.3, 0.6)
    return iterated(lambda x, _, shock: 1.2 * np.tanh(1.5 * x) + kick * shock, rng, length)


def resonance(rng, length):
    radius, angle = rng.uniform(0.8, 0.98), rng.uniform(0.3, 2.5)
    return iterated(lambda x, old, shock: 2 * radius * np.cos(angle) * x - radius**2 * old + shock, rng, length)


def bursts(rng, length):
    decay = rng.uniform(0.5, 0.9)
    return iterated(lambda x, _, shock: decay * x + (shock > 1.4) * shock, rng, length)


def busy_and_quiet_days(rng, length):
    return daily_rate(rng, length) * np.repeat(rng.lognormal(0, 0.3, length // DAY + 1), DAY)[:length]


# Shapes, which `counts_driven_by` scales to a mean and a contrast.
SHAPES = {
    "autoregression": LOOKALIKES["autoregression"],
    "resonance": resonance,
    "drift": LOOKALIKES["random walk"],
    "trend": lambda rng, length: np.arange(length) ** rng.uniform(0.5, 2),
    "noisy sine": LOOKALIKES["noisy sine"],
    "two tones": two_tones,
    "sawtooth": sawtooth,
    "drifting oscillator": drifting_oscillator,
    "switching": lambda rng, length: np.cumsum(rng.random(length) < rng.uniform(0.04, 0.2)) % 2.0,
    "threshold autoregression": threshold_autoregression,
    "double well": double_well,
    "bursts": bursts,
    "noisy logistic cycle": noisy_logistic_cycle,
    "noisy Ricker": noisy_ricker,
    "noisy limit cycle": noisy_limit_cycle,
}
# Rates, which are only scaled to a mean.
RATES = {
    "constant": lambda rng, length: np.ones(length),
    "overdispersed": lambda rng, length: rng.gamma(rng.uniform(0.5, 5), size=length),
    "daily cycle": daily_rate,
    "busy and quiet days": busy_and_quiet_days,
    "overdispersed daily cycle": lambda rng, length: (
        daily_rate(rng, length) * rng.gamma(rng.uniform(2, 10), size=length)
    ),
    "overdispersed drift": lambda rng, length: (
        np.exp(np.cumsum(rng.normal(0, 1.3 / np.sqrt(length), length))) * rng.gamma(rng.uniform(2, 10), size=length)
    ),
}
