"""Each claim about forecasts, made true and false by construction."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from counts import SMALL_LSTM, autoregressive, traffic_series

import sectorcast as sc
from sectorcast.base.errors import NotAnalysable
from sectorcast.forecast.split import split_series
from sectorcast.forecast.task import Task
from sectorcast.papers import claims
from sectorcast.papers.claim import INCONCLUSIVE, NOT_SUPPORTED, SUPPORTED
from sectorcast.papers.lstm.effects import level_variance
from sectorcast.papers.lstm.protocol import INPUT_SETS, PAPER_COUNT, BothLosses, Run, run_experiment, under_both_losses
from sectorcast.papers.lstm.trials import Trials

SPLIT = split_series(traffic_series(2000).rename(columns={"conflicts": PAPER_COUNT}), Task(target=PAPER_COUNT), "5:2")
RUNS = [("lstm", inputs, "5:2") for inputs in INPUT_SETS]
RUNS += [("lstm", "counts alone", at) for at in ("4:3", "6:1")] + [
    (name, "counts alone", "5:2") for name in ("svr", "ridge")
]


def made(better=(), steadier=(), periods=1500, trials=4, spread=0.01):
    """Every run misses the intensity by noise of its own, and by less if its model, inputs or split is `better`."""
    rng, runs = np.random.default_rng(0), {"absolute": {}, "squared": {}}
    intensity = rng.uniform(10, 30, periods)
    actual = rng.poisson(intensity)
    for loss, run in product(runs, sorted(RUNS, key=lambda run: run[2])):
        size = (1 if set(run) & set(better) else 3) * rng.normal(1, spread / (4 if run[1] in steadier else 1), trials)
        mean = intensity + size[:, None] * rng.normal(size=periods)
        runs[loss][Run(PAPER_COUNT, run[2], *run[:2])] = Trials(pd.RangeIndex(periods), actual, mean, mean)
    return BothLosses(runs, SPLIT, days=1)


def changed(both, change):
    runs = {loss: {run: change(run, trials) for run, trials in own.items()} for loss, own in both.runs.items()}
    return replace(both, runs=runs)


ERROR_CLAIMS = [
    (claims.lstm_wins, "lstm", "ridge"),
    (claims.more_data_helps, "6:1", "4:3"),
    (claims.parameters_cut_error, "all three", "counts alone"),
    (claims.volume_helps_most, "volume", "density"),
]


@pytest.mark.parametrize(("claim", "hero", "rival"), ERROR_CLAIMS, ids=lambda value: getattr(value, "name", ""))
def test_a_claim_about_errors(claim, hero, rival):
    found = claim.judge(made(better=[hero]))
    assert found.verdict == SUPPORTED and found.low < found.effect < found.high < 0
    assert claim.judge(made(better=[rival])).verdict == NOT_SUPPORTED
    assert claim.judge(made(periods=8000)).verdict == NOT_SUPPORTED
    short = claim.judge(made(periods=30))
    assert (short.verdict, short.power < 0.3, short.days_needed > 5) == (INCONCLUSIVE, True, True)


@pytest.mark.parametrize(
    ("claim", "hero", "rival"),
    [(claims.parameters_steady, "all three", "counts alone"), (claims.density_is_steadiest, "density", "velocity")],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_claim_about_stability(claim, hero, rival):
    def judge(*steadier, trials):
        return claim.judge(made(steadier=steadier, periods=200, trials=trials, spread=0.2))

    assert judge(hero, trials=20).verdict == SUPPORTED
    assert judge(rival, trials=20).verdict == NOT_SUPPORTED
    few = judge(trials=5)
    assert (few.verdict, "trials" in few.sensitivity, np.isnan(few.days_needed)) == (INCONCLUSIVE, True, True)


def test_a_win_by_saying_zero_is_called_that():
    actual = np.random.default_rng(1).poisson(0.1, 1500)

    def rare(run, trials):
        return replace(trials, actual=actual, mean=np.full_like(trials.mean, 0 if run.model == "lstm" else 0.1))

    found = claims.lstm_wins.judge(changed(made(), rare))
    assert (found.verdict, "shows no skill" in found.this_data) == (SUPPORTED, True)
    assert "no skill" not in claims.lstm_wins.judge(made(better=["lstm"])).this_data


def test_a_test_part_without_events_decides_nothing():
    both = made(periods=30)
    with pytest.raises(NotAnalysable, match="Only 0 of the test periods"):
        claims.parameters_cut_error.judge(changed(both, lambda _, trials: replace(trials, actual=np.zeros(30))))


def test_the_luck_of_a_useless_input_matches_refitting():
    rng, gaps, stated = np.random.default_rng(0), [], []
    volume = autoregressive(700, 0.9, rng) - 2 * (np.arange(700) >= 500)
    for _ in range(150):
        series = pd.DataFrame({"volume": volume, PAPER_COUNT: rng.poisson(0.1, 700)})
        split = split_series(series, Task(target=PAPER_COUNT), "5:2")
        line = np.polyfit(volume[split.training.rows - 1], split.training_actual, 1)
        gaps.append(np.polyval(line, volume[split.test.rows - 1].mean()) - split.training_actual.mean())
        stated.append(level_variance(split, ["volume"], []))
    assert np.mean(stated) == pytest.approx(np.var(gaps), rel=0.35)


def test_real_networks_find_that_volume_helps_and_either_loss_may_come_first():
    rng = np.random.default_rng(0)
    series = traffic_series(1000).assign(volume=rng.uniform(0, 30, 1000))
    series[PAPER_COUNT] = rng.poisson(series["volume"].shift().bfill() ** 2 / 100)

    def under(loss):
        results = {(PAPER_COUNT, "5:2"): sc.backtest(series, PAPER_COUNT, ["lstm"], lstm_loss=loss, **SMALL_LSTM)}
        return under_both_losses(run_experiment(results, 4), results, days=1)

    both = under("mae")
    assert [claim.judge(both).verdict for claim in (claims.parameters_cut_error, claims.volume_helps_most)] == [
        SUPPORTED
    ] * 2
    assert both.lstm("absolute").mean.mean() != both.lstm("squared").mean.mean()
    for loss, runs in under("mse").runs.items():
        assert list(runs) == list(both.runs[loss])
        for run, trials in runs.items():
            np.testing.assert_array_equal(trials.mean, both.runs[loss][run].mean)
