"""The exponent of a long series, checked against other readings, and declined where it cannot be trusted."""

from dataclasses import replace
from math import ceil, hypot

import numpy as np

from sectorcast.base.units import Floats
from sectorcast.chaos.exponent import Exponent, largest_exponent
from sectorcast.chaos.fitted_map import fit_map
from sectorcast.chaos.orbit import memory, resample
from sectorcast.chaos.ridge import on_one_thread
from sectorcast.chaos.second_readings import FOLLOWED_STEPS, Parting, read_window_map, repeats_itself
from sectorcast.chaos.series import busiest_stretch, longest_run, standardise
from sectorcast.chaos.tangent import BLOCK_T

MIN_STEPS = 1000
MAX_STEPS = 2000
SHORT_WINDOW, LONG_WINDOW = (20, 0.9), (30, 0.92)  # steps, and how each older one fades
# In log distance. Neighbours that rise by less stay together; by more, their rate can be measured.
NO_RISE, CLEAR_RISE = 0.1, 0.7
STILL_CLOSE = -1.5
NEAR_ZERO = 2 * CLEAR_RISE / FOLLOWED_STEPS  # growth per step
# Errors in SDs. A map that is all but exact is believed, and one that misses by much says nothing.
EXACT_MAE, USELESS_MAE = 0.0015, 0.3
# Noise flattens the window maps. The first estimate allows for it, and is kept if they roughly bear it out.
NOISY_MAE, AGREEMENT = 0.04, 0.3
# Maps that read this many times the neighbours' rate have invented growth. Neighbours read a little low.
OVERSHOOT = 1.8
NEIGHBOUR_CORRECTION = 1.2
NEIGHBOUR_MARGIN = 0.6
MAX_RELATIVE_ERROR = 0.21  # the sampling error at which a value is declined, unless both are near zero
# The interval allows for the readings' spread, a share of the value, and more of it where the map fits badly.
SPREAD_MARGIN = 2.0
LEAST_MARGIN = 0.2
MISFIT_MARGIN = 3.0


@on_one_thread()
def checked_exponent(series: Floats) -> tuple[Exponent, float]:
    """The exponent, and the least growth per sample that the readings vouch for, which a verdict can rest on.

    A series with too short an unbroken run to check keeps the estimate of `largest_exponent`.
    """
    first = largest_exponent(series)
    steps, stride = _steps(series, first.delay)
    if len(steps) < MIN_STEPS or not steps.std() or first.high < 0:
        return first, first.value
    steps = standardise(steps)

    def estimate(value: float, margin: float) -> Exponent:
        return replace(first, value=value / stride, low=(value - margin) / stride, high=(value + margin) / stride)

    def decline(reason: str) -> Exponent:
        return Exponent.unknown(reason, first.delay, first.dimension)

    parting = Parting.of(steps)
    if parting.final < STILL_CLOSE and parting.rise < NO_RISE:
        return estimate(0.0, NEAR_ZERO / 2), 0.0

    short = read_window_map(steps, *SHORT_WINDOW)
    few_lags_mae = fit_map(resample(steps, 1), first.dimension, 1.0).fit.mae
    if min(short.mae, few_lags_mae) > USELESS_MAE:
        return decline(f"the next value cannot be predicted to within {USELESS_MAE} SDs"), first.value
    # A rule that forgets within a window, as a map does, is better read from the few lags that predict it better.
    if parting.rise < CLEAR_RISE / 2 and few_lags_mae < 0.9 * short.mae:
        return first, first.value

    long, rough = read_window_map(steps, *LONG_WINDOW), read_window_map(steps, *SHORT_WINDOW, rough=True)
    value, error = (short.value + long.value) / 2, (short.error + long.error) / 2
    readings = np.array([first.value * stride, short.value, long.value, rough.value, parting.rate])
    vouched = 0.0 if repeats_itself(steps) else min(value - BLOCK_T * error, rough.value) / stride
    overshoots = short.mae > EXACT_MAE and value > OVERSHOOT * max(parting.rate, 0)
    if overshoots and parting.final < STILL_CLOSE and parting.rise < CLEAR_RISE:
        return decline("maps read growth, but neighbours stay close, as they do on a cycle"), 0.0
    if overshoots and parting.rise > CLEAR_RISE and parting.rate > 0:
        value = NEIGHBOUR_CORRECTION * parting.rate
        doubt, vouched = NEIGHBOUR_MARGIN * value, min(vouched, parting.rate / stride)
    elif overshoots and value > OVERSHOOT * rough.value:
        return decline("maps disagree on it, and neighbours part too fast to settle which is right"), vouched
    else:
        if short.mae > NOISY_MAE and abs(readings[0] - value) < AGREEMENT * value:
            value = float(readings[0])
        spread = np.median(np.abs(readings - value))
        doubt = hypot(SPREAD_MARGIN * spread, LEAST_MARGIN * value, MISFIT_MARGIN * short.mae * value)
    margin = hypot(BLOCK_T * error, doubt)
    vouched = vouched if margin < value else min(vouched, 0.0)
    if error > MAX_RELATIVE_ERROR * abs(value) and BLOCK_T * error > NEAR_ZERO:
        return decline("the growth differs too much from one stretch of the series to another"), vouched
    if margin > max(abs(value), 2 * NEAR_ZERO):
        return decline("the readings leave even its sign open"), vouched
    return estimate(value, margin), vouched


def _steps(series: Floats, delay: int) -> tuple[Floats, int]:
    """The longest unbroken run, averaged down to about 15 steps an orbit if it is sampled more finely."""
    run = longest_run(series)
    if len(run) < MIN_STEPS or not np.diff(run).std():
        return run[:0], 1
    # The changes follow the fastest motion, unless noise swamps them.
    smoothness = memory(standardise(np.diff(run)))
    stride = smoothness // 2 if smoothness > 1 else ceil(delay / 3)
    steps = run[: len(run) // stride * stride].reshape(-1, stride).mean(axis=1)
    return steps[busiest_stretch(steps, MAX_STEPS)], stride
