import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from sectorcast.chaos import ridge
from sectorcast.chaos.exponent import largest_exponent
from sectorcast.chaos.fitted_map import fit_map, shadow
from sectorcast.chaos.lookalikes import LOOKALIKES
from sectorcast.chaos.orbit import resample
from sectorcast.chaos.rivals import spectral_lines, strongest_cycle
from sectorcast.chaos.series import busiest_stretch, standardise
from sectorcast.chaos.summary import both_verdicts
from sectorcast.chaos.surrogates import iaaft, slot_shuffles
from sectorcast.chaos.systems import SYSTEMS, exponent_from_equations
from sectorcast.chaos.verdict import judge

pytestmark = pytest.mark.filterwarnings("error")

TIME = np.arange(256.0)
NOISE = np.random.default_rng(0).standard_normal(256)
HENON = SYSTEMS["Henon"].sample(256, seed=0)


@pytest.mark.parametrize("name", ["logistic", "Henon", "Lorenz"])
def test_quoted_exponents_follow_from_the_equations(name):
    system = SYSTEMS[name]
    assert exponent_from_equations(system.step, system.start, 20_000) == pytest.approx(
        system.exponent_per_step, rel=0.1
    )


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_exponent_of_a_noisy_known_system(name):
    found = largest_exponent(SYSTEMS[name].sample(2000, seed=0, noise=0.05))
    assert found.value == pytest.approx(SYSTEMS[name].exponent, rel=0.25)
    assert 0 < found.low < found.value < found.high


def test_the_exponent_of_an_autoregression_is_the_log_of_its_coefficient():
    series = lfilter([1], [1, -0.6], np.random.default_rng(0).standard_normal(3000))
    found = largest_exponent(series)
    assert found.low < np.log(0.6) < found.high
    assert found.value < 0


def test_the_exponent_ignores_units():
    found = largest_exponent(HENON)
    assert largest_exponent(1024 * HENON) == found
    # An offset changes the rounding, and the maps' own chaotic orbits amplify that.
    assert largest_exponent(1e6 + HENON).value == pytest.approx(found.value, rel=1e-3)


def test_the_exponent_survives_scattered_gaps():
    series = SYSTEMS["Henon"].sample(1000, seed=0)
    series[np.random.default_rng(0).random(1000) < 0.15] = np.nan
    assert largest_exponent(series).value == pytest.approx(0.419, rel=0.1)


def test_ridge_equals_scikit_learn():
    features = np.random.default_rng(1).standard_normal((256, 20))
    target = features[:, 0] + NOISE
    models = [Ridge(penalty, fit_intercept=False) for penalty in ridge.PENALTIES]
    errors = np.array([cross_val_predict(model, features, target, cv=KFold(ridge.FOLDS)) - target for model in models])
    best = np.abs(errors).sum(axis=1).argmin()
    fit = ridge.fit_ridge(features, target)
    assert fit.held_out_errors == pytest.approx(errors[best])
    assert fit.weights == pytest.approx(models[best].fit(features, target).coef_)


def test_a_maps_gradient_equals_finite_differences():
    model = fit_map(resample(standardise(HENON), 1), dimension=3, width=1.0)
    state, step = np.array([[0.3, -0.2, 0.9]]), 1e-4
    differences = (model(state + step * np.eye(3))[0] - model(state - step * np.eye(3))[0]) / (2 * step)
    assert model(state)[1][0] == pytest.approx(differences, abs=1e-4)


def test_shadowing_removes_noise():
    clean = resample(standardise(HENON), 1)
    noisy = resample(standardise(HENON) + 0.05 * NOISE, 1)
    cleaned = shadow(noisy, noisy, fit_map(clean, dimension=2, width=3.0))
    assert np.nanstd(cleaned.values - clean.values) < 0.7 * np.nanstd(noisy.values - clean.values)


def test_iaaft_keeps_values_spectrum_and_gaps():
    series = np.concatenate([HENON, [np.nan], NOISE + 10])
    for row in iaaft(series, 3, np.random.default_rng(0)):
        assert np.isnan(row[256])
        assert sorted(row[:256]) == sorted(HENON)
        assert np.mean(row[:256] == HENON) < 0.1
        assert np.corrcoef(np.abs(np.fft.rfft([row[:256], HENON])))[0, 1] > 0.99


@given(st.integers(1, 50))
def test_shuffles_stay_within_their_slot(cycle):
    series = np.where(NOISE > 1, np.nan, TIME)
    (row,) = slot_shuffles(series, cycle, 1, np.random.default_rng(0))
    assert np.array_equal(row % cycle, series % cycle, equal_nan=True)
    assert np.array_equal(np.sort(row), np.sort(series), equal_nan=True)
    assert not np.array_equal(row, series, equal_nan=True)


def test_cycles_are_found():
    assert strongest_cycle((TIME % 48 < 5) + 0.1 * NOISE) == 48
    tones = np.sin(2 * np.pi * 0.07 * TIME) + 0.5 * np.sin(2 * np.pi * 0.19 * TIME)
    assert spectral_lines(tones)[:2] == pytest.approx([0.07, 0.19], abs=3e-4)


def test_the_busiest_stretch_avoids_zeros_and_gaps():
    series = np.concatenate([np.zeros(500), NOISE, np.full(500, np.nan)])
    assert busiest_stretch(series, 256).start in (499, 500)


@pytest.mark.parametrize("name", SYSTEMS)
def test_chaos_is_recognised(name):
    assert judge(SYSTEMS[name].sample(256, seed=0, noise=0.05)).chaotic


def test_chaos_is_recognised_in_counts_whatever_cycle_is_declared():
    assert judge(np.round(20 + 10 * HENON), cycle=1440).chaotic


@pytest.mark.parametrize("kind", LOOKALIKES)
def test_lookalikes_are_not(kind):
    verdict = judge(LOOKALIKES[kind](np.random.default_rng(0), 256))
    assert not verdict.chaotic
    assert not verdict.beats_rivals.passed and verdict.beats_rivals.finding in verdict.reason.lower()


@pytest.mark.parametrize(
    ("series", "reason"),
    [
        (np.zeros(256), "Every observed value is 0"),
        (np.full(256, 0.1), "Every observed value is 0.1"),
        (np.full(256, np.nan), "0 observed samples"),
        (np.empty(0), "0 observed samples"),
        (HENON[:20], "20 observed samples"),
        (np.append(HENON, np.inf), "infinite"),
        (np.where(TIME % 2, np.nan, HENON), "fewer gaps"),
    ],
)
def test_what_cannot_be_analysed_says_why(series, reason):
    summary = both_verdicts(series)
    assert summary["lyapunov"] is summary["delay"] is summary["dimension"] is summary["paper_lyapunov"] is None
    assert summary["verdict"] == summary["paper_verdict"] == "no evidence"
    assert reason in summary["reason"]
    assert reason in summary["paper_reason"]


AWKWARD = {
    "one event": (TIME == 100) * 1.0,
    "one step": (TIME[:80] > 30) * 1.0,
    "sparse": (NOISE > 1.8) * 1.0,
    "exactly periodic": TIME % 7,
    "ramp": TIME,
    "exponential growth": np.exp(TIME / 10),
    "shortest": NOISE[:64],
    "gappy": np.where(TIME % 9 == 0, np.nan, np.round(NOISE)),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_series_get_an_exponent_or_a_reason_and_no_alarm(name):
    summary = json.loads(json.dumps(both_verdicts(AWKWARD[name]), allow_nan=False))
    assert summary["verdict"] == "no evidence"
    assert isinstance(summary["lyapunov"], float) != bool(summary["lyapunov_declined"])
    assert summary["reason"] and summary["paper_reason"]
