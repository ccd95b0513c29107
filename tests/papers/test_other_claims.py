"""Each claim about correlation and chaos, made true and false by construction."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from counts import autoregressive

import sectorcast as sc
from sectorcast.chaos.systems import SYSTEMS
from sectorcast.papers import claims
from sectorcast.papers.chaos import cases, holdout
from sectorcast.papers.claim import INCONCLUSIVE, NOT_SUPPORTED, SUPPORTED
from sectorcast.stats.coefficients import coefficients
from sectorcast.stats.lags import shift


def traffic(length, slope, delay=0, memory=0.8):
    rng = np.random.default_rng(0)
    volume = autoregressive(length, memory, rng)
    index = slope * shift(volume, delay) + rng.normal(size=length)
    return pd.DataFrame({"volume": volume, "density": volume + rng.normal(0, 0.2, length), "min_index": index})


def case_of(counts):
    return cases.Case("Made", pd.DataFrame({cases.TARGET: counts}, dtype=float), 60)


@pytest.mark.parametrize(
    ("length", "slope", "verdict"),
    [(1000, -0.5, SUPPORTED), (1000, 0, NOT_SUPPORTED), (1000, 0.5, NOT_SUPPORTED), (25, -0.3, INCONCLUSIVE)],
)
def test_the_sign_of_the_correlation(length, slope, verdict):
    table = coefficients(traffic(length, slope), ["volume", "density"], ["min_index"], 200, 1, ["Pearson"])
    found = claims.correlation_is_negative.judge(table, 1)
    assert found.verdict == verdict
    assert np.isclose(table[["r", "low", "high"]], [found.effect, found.low, found.high]).all(axis=1).any()


@pytest.mark.parametrize(
    ("delay", "memory", "verdict"),
    [(0, 0.8, SUPPORTED), (1, 0.8, NOT_SUPPORTED), (6, 0, NOT_SUPPORTED), (0, 0.995, INCONCLUSIVE)],
)
def test_the_lag(delay, memory, verdict):
    assert claims.strongest_at_no_lag.judge(traffic(1000, -0.7, delay, memory), 10, 1).verdict == verdict


def test_a_second_and_stronger_peak_refutes_the_lag():
    series = traffic(2000, -1, delay=6, memory=0)
    series["min_index"] -= 0.5 * series["volume"]
    found = claims.strongest_at_no_lag.judge(series, 10, 1)
    assert (found.verdict, found.tests["reading"].tolist()) == (NOT_SUPPORTED, [*["as claimed"] * 2, "the opposite"])


@pytest.mark.parametrize(
    ("ratio", "scatter", "verdict"), [(0.5, 0.1, SUPPORTED), (1, 0.02, NOT_SUPPORTED), (0.9, 0.5, INCONCLUSIVE)]
)
def test_denoising(ratio, scatter, verdict):
    trial = pd.DataFrame(product("abcde", ["short", "long"]), columns=["system", "fit"]).assign(raw=0.4)
    trial["de-noised"] = 0.4 * ratio * np.random.default_rng(0).lognormal(0, scatter, len(trial))
    assert claims.denoising_helps.judge(trial).verdict == verdict


def chaotic_counts(mean):
    orbit = SYSTEMS["Henon"].sample(256, 1, noise=0)
    return np.random.default_rng(0).poisson(mean * (orbit - orbit.min()) / (orbit - orbit.min()).mean())


def test_the_grey_test_fails_a_claim_only_where_something_could_pass():
    def judge(counts):
        return claims.wolf_passes.judge(holdout.forecast_holdout(counts.astype(float)), case_of(counts), 100)

    rng, cycle = np.random.default_rng(0), 1 + np.sin(np.arange(1000) / 30)
    assert judge(rng.poisson(200 * cycle)).verdict == SUPPORTED
    assert judge(rng.poisson(rng.uniform(0, 200, 1000))).verdict == NOT_SUPPORTED
    sparse = judge(rng.poisson(0.2 * cycle))
    assert (sparse.verdict, sparse.power < 0.05, sparse.smallest_visible > 0.85) == (INCONCLUSIVE, True, True)
    assert sparse.days_needed > 1


def test_chaos(monkeypatch):
    monkeypatch.setattr("sectorcast.chaos.power.TRIALS", 3)

    def judge(counts):
        return claims.is_chaotic.judge(sc.chaos.judge(counts), case_of(counts))

    assert judge(chaotic_counts(2000)).verdict == SUPPORTED
    assert judge(np.random.default_rng(0).poisson(2000, 256)).verdict == NOT_SUPPORTED
    sparse = judge(chaotic_counts(0.1))
    assert (sparse.verdict, sparse.power < 0.3) == (INCONCLUSIVE, True)
