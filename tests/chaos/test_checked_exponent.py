import numpy as np
import pytest

from sectorcast.chaos import judge, lyapunov
from sectorcast.chaos.exponent import largest_exponent
from sectorcast.chaos.second_readings import Parting, read_window_map
from sectorcast.chaos.series import standardise
from sectorcast.chaos.systems import SYSTEMS, System, runge_kutta

pytestmark = pytest.mark.filterwarnings("error")


def rucklidge(state):
    x, y, z = state
    return [-2 * x + 6.7 * y - y * z, x, y * y - z]


def test_maps_and_neighbours_each_read_the_lorenz_exponent():
    series, truth = standardise(SYSTEMS["Lorenz"].sample(1500, seed=0)), SYSTEMS["Lorenz"].exponent
    assert read_window_map(series, 20, 0.9).value == pytest.approx(truth, rel=0.15)
    assert Parting.of(series).rate == pytest.approx(truth, rel=0.35)


def test_a_spiky_cycle_has_exponent_zero_and_is_not_chaotic():
    verdict = judge(np.exp(-60 * np.sin(0.2137 * np.arange(1200)) ** 2))
    assert verdict.exponent.low < 0 == verdict.exponent.value < verdict.exponent.high < 0.01
    assert not verdict.diverges.passed


def test_a_map_keeps_the_reading_of_its_few_lags():
    series = SYSTEMS["logistic"].sample(1100, seed=0)
    assert lyapunov(series) == largest_exponent(series)


def test_a_noisy_flow_keeps_the_estimate_that_allows_for_noise():
    series = SYSTEMS["Rossler"].sample(2000, seed=2001, noise=0.05)
    assert lyapunov(series).value == pytest.approx(SYSTEMS["Rossler"].exponent, rel=0.1)


def test_a_flow_sampled_too_coarsely_to_predict_gets_no_number():
    found = lyapunov(System(runge_kutta(rucklidge, 0.1), [1, 0, 4.5], np.nan, 60).sample(1100, seed=0))
    assert np.isnan(found.value)
    assert found.declined
