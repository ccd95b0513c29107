"""The paper's central claim, that de-noising makes the exponent more accurate, put to known systems."""

from collections.abc import Iterable
from itertools import product

import pandas as pd

from sectorcast.chaos.paper import identify
from sectorcast.chaos.systems import SYSTEMS


def denoising_trial(length: int, noises: Iterable[float], seeds: Iterable[int]) -> pd.DataFrame:
    """The relative error of the paper's exponent, with and without de-noising, on each noisy sample.

    The paper does not say how much of the divergence curve to fit, so `fit` is both the whole curve and
    the part before it saturates.
    """
    rows = []
    for (name, system), noise, seed in product(SYSTEMS.items(), noises, seeds):
        series = system.sample(length, seed, noise)
        raw, denoised = (identify(series, denoised=choice).divergence for choice in (False, True))
        fits = {
            "whole curve": (raw, denoised),
            "before saturation": (raw.before_saturation(), denoised.before_saturation()),
        }
        for fit, curves in fits.items():
            errors = [abs(curve.exponent / system.exponent - 1) for curve in curves]
            rows.append((name, noise, seed, fit, *errors))
    return pd.DataFrame(rows, columns=["system", "noise", "seed", "fit", "raw", "de-noised"])
