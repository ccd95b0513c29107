from itertools import product

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import poisson

from sectorcast.base.errors import NotAnalysable
from sectorcast.chaos import judge, lyapunov
from sectorcast.chaos.counts import particles, regimes
from sectorcast.chaos.counts.bins import Bins
from sectorcast.chaos.counts.hidden_map import Counts, fit_hidden_map
from sectorcast.chaos.counts.verdict import noisy_counts
from sectorcast.chaos.power import counts_driven_by, power
from sectorcast.chaos.systems import SYSTEMS

pytestmark = pytest.mark.filterwarnings("error")

HENON = SYSTEMS["Henon"].sample(256, seed=0)
TIME = np.arange(256)


def counted(shape, mean=8):
    return counts_driven_by(shape, mean, np.random.default_rng(0))


@pytest.mark.parametrize("name", ["logistic", "Henon", "Lorenz"])
def test_a_chaotic_intensity_is_found(name):
    verdict = judge(counted(SYSTEMS[name].sample(256, seed=0)))
    assert (verdict.treatment, verdict.chaotic) == ("counts", True)
    assert 0 < verdict.exponent.low < SYSTEMS[name].exponent < verdict.exponent.high


def test_it_is_found_across_gaps_and_lyapunov_agrees():
    counts = np.where(TIME % 40 < 2, np.nan, counted(HENON))
    verdict = judge(counts)
    assert verdict.chaotic
    assert lyapunov(counts) == verdict.exponent


def test_nonlinear_noise_beats_its_surrogates_and_is_still_not_chaos():
    values = [0.0]
    for shock in np.random.default_rng(0).standard_normal(1000):
        values.append(shock - 0.8 * abs(values[-1]))
    verdict = judge(counted(np.array(values), mean=20))
    assert [check.passed for check in verdict.checks] == [True, True, True, False]
    assert verdict.exponent.value < 0


def test_random_switching_is_not_chaos():
    regime = np.cumsum(np.random.default_rng(1).random(512) < 0.1) % 2.0
    assert not judge(counted(regime)).chaotic


def test_plain_counts_get_no_exponent_and_a_reason():
    found = lyapunov(np.random.default_rng(0).poisson(8, 256))
    assert np.isnan([found.value, found.low, found.high]).all()
    assert "no nonlinear rule" in found.declined and found.declined in repr(found)


def test_only_counts_with_counting_noise_are_treated_so():
    assert noisy_counts(counted(HENON))
    assert noisy_counts(counted(HENON, mean=0.1))
    assert not noisy_counts(counted(HENON, mean=5000))
    assert not noisy_counts(np.round(20 + 10 * HENON))
    assert not noisy_counts(counted(HENON) - 1)
    assert not noisy_counts(counted(HENON) + 0.5)


def test_bins_follow_the_intensitys_memory_and_keep_gaps():
    assert Bins.of(counted(HENON)).width == 1
    assert Bins.of(counted(np.sin(TIME / 6))).width == 4
    totals = Bins(2, slice(None)).totals(np.array([1, 2, np.nan, 4, 5, 6, 7]))
    assert np.array_equal(totals, [3, np.nan, 11], equal_nan=True)


def test_the_particle_filter_equals_integration_on_a_grid():
    table = Counts.of(counted(HENON[:60])).table
    levels = np.linspace(-particles.REACH, particles.REACH, particles.LEVELS)
    moves = np.exp(-(((levels - (2 / (1 + (levels[:, None] - 0.5) ** 2) + 0.2 * levels[:, None] - 1)) / 0.6) ** 2) / 2)
    moves /= moves.sum(axis=1, keepdims=True)
    belief, exact = np.exp(-(levels**2) / 2), []
    for row in table:
        belief = (belief / belief.sum()) @ moves * row
        exact.append(np.log(belief.sum()))
    rng = np.random.default_rng(0)
    model = np.float32([[0.5]]), np.float32([2, 0.2, -1]), np.float32(1), np.float32(0.6)
    normals = rng.standard_normal(400_000, np.float32)
    assert particles.run_filter(table, *model, normals, rng.random((60, 2)))[0] == pytest.approx(exact, abs=0.1)


def test_a_hidden_autoregression_is_recovered():
    rng = np.random.default_rng(0)
    model = fit_hidden_map(Counts.of(counted(lfilter([1], [1, -0.7], rng.standard_normal(2000)))), 1, 0, rng)
    assert np.exp(model.growth.mean()) == pytest.approx(0.7, abs=0.06)


def test_a_map_may_reach_further_back_than_any_unbroken_run():
    counts = Counts.of(np.where(TIME % 5 == 0, np.nan, counted(HENON)))
    assert np.isfinite(fit_hidden_map(counts, 4, 0, np.random.default_rng(0)).log_likelihood)


def test_the_regimes_likelihood_equals_the_sum_over_all_paths():
    likelihoods = poisson.pmf(np.array([1, 7, 9, 2, 0])[:, None], [2, 8])
    moves = np.array([[0.7, 0.3], [0.4, 0.6]])
    total = sum(
        moves[path[:-1], path[1:]].prod() * likelihoods[range(5), path[1:]].prod() / 2
        for path in product((0, 1), repeat=6)
    )
    assert regimes._forward_backward(likelihoods, moves)[0] == pytest.approx(np.log(total))


def test_power_is_high_for_busy_counts_and_nil_for_rare_ones():
    busy, rare = (power(np.random.default_rng(0).poisson(mean, 256)) for mean in (12, 0.1))
    assert busy.share >= 0.8 and busy.needed_length == 256
    assert rare.share == 0 and rare.needed_length is None


def test_power_is_for_counts():
    with pytest.raises(NotAnalysable, match="negative value"):
        power(HENON)
