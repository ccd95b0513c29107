"""The verdicts on claims that are true or false by construction, at the rates of the Swiss day."""

import argparse
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

import sectorcast as sc
from sectorcast.chaos.grey import grey_test
from sectorcast.papers import claims
from sectorcast.papers.chaos import cases, holdout
from sectorcast.papers.lstm.effects import CLAIMED_STEADINESS, SPREAD, spread_cut
from sectorcast.papers.lstm.protocol import PAPER_COUNT, run_experiment, under_both_losses
from sectorcast.papers.lstm.trials import Trials
from sectorcast.papers.weighing import weigh

GRID = {"lstm_units": [20], "lstm_batch_sizes": [120]}  # with all three learning rates
OF_INPUTS = [claims.parameters_cut_error, claims.volume_helps_most]


def report(title, findings):
    counts = ", ".join(
        f"{count} {verdict}" for verdict, count in Counter(one.verdict for one in findings).most_common()
    )
    print(f"{title}: {counts}. Median stated power {np.median([one.power for one in findings]):.0%}.", flush=True)


def intensity(series, exponent, count):
    """A power of the last period's volume, with the count's own mean."""
    shape = series["volume"].shift().bfill().to_numpy() ** exponent
    return shape / shape.mean() * series[count].mean()


def inputs(series, seeds, repeats):
    series = pd.concat([series] * repeats, ignore_index=True)
    for title, exponent in {"Counts follow volume to the fourth": 4, "Counts ignore traffic": 0}.items():
        findings = []
        for seed in seeds:
            counts = np.random.default_rng(seed).poisson(intensity(series, exponent, PAPER_COUNT))
            made = series.assign(**{PAPER_COUNT: counts})
            results = {(PAPER_COUNT, "5:2"): sc.backtest(made, PAPER_COUNT, ["lstm"], seed=seed, **GRID)}
            both = under_both_losses(run_experiment(results, 10), results, len(series) / 1440)
            findings.append([claim.judge(both) for claim in OF_INPUTS])
        for claim, own in zip(OF_INPUTS, zip(*findings, strict=True), strict=True):
            report(f"{title}. {claim.words}", own)


def grey(series, seeds):
    findings, ratios, case = [], [], cases.Case("Made", series, 60)
    known = pd.Series(intensity(series, 2, cases.TARGET))
    for seed in seeds:
        counts = pd.Series(np.random.default_rng(seed).poisson(known), dtype=float)
        forecasts = pd.DataFrame(dict.fromkeys([holdout.LEAKY, holdout.CAUSAL, holdout.RAW], known.tail(199)))
        result = holdout.Holdout(counts.tail(199), counts.tail(199), forecasts, {})
        findings.append(claims.wolf_passes.judge(result, replace(case, table=counts.to_frame(cases.TARGET)), 200))
        ratios.append(grey_test(counts.tail(199).to_numpy(), known.tail(199).to_numpy()).c)
    report(f"The grey test given the true intensity (C {min(ratios):.2f} to {max(ratios):.2f})", findings)


def density(seeds):
    """Each trial's MAE is drawn from a normal law, under each of two losses."""
    rng = np.random.default_rng(seeds[0])

    def runs(trials, spread):
        return Trials(pd.RangeIndex(1), np.zeros(1), *[rng.normal(10, spread, (trials, 1))] * 2)

    def way(trials, spread):
        ours = runs(trials, spread)
        return [spread_cut(rival, ours, runs(trials, 1)) for rival in ("volume", "velocity")]

    for trials, spread in ((10, 1), (10, np.exp(-CLAIMED_STEADINESS)), (100, np.exp(-CLAIMED_STEADINESS))):
        drawn = ({loss: way(trials, spread) for loss in "ab"} for _ in range(200))
        report(
            f"Density's spread is {spread:.2f}, {trials} trials", [weigh(one, SPREAD, trials=trials) for one in drawn]
        )


def lag(series, seeds):
    def judge(table):
        return claims.strongest_at_no_lag.judge(table, 30, len(table) / 1440)

    minute = np.arange(len(series))
    cuts = [series.mask(pd.Series(minute // 10 == cut, series.index), axis=0) for cut in range(len(series) // 10)]
    report("Lag 0 on the Swiss day, less any ten minutes", [judge(table) for table in cuts])
    for repeats, delay in ((1, 0), (1, 10), (7, 0), (7, 10)):
        volume = pd.concat([series["volume"]] * repeats, ignore_index=True)
        noises = (np.random.default_rng(seed).normal(0, 2 * volume.std(), len(volume)) for seed in seeds)
        made = [pd.DataFrame({"volume": volume, "min_index": noise - volume.shift(delay)}) for noise in noises]
        report(f"Lag 0, where volume acts after {delay} minutes, {repeats} days", [judge(table) for table in made])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", nargs="+", default=["grey", "density", "lag", "inputs"])
    parser.add_argument("--series", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=1, help="of the Swiss day's traffic, for the inputs")
    given = parser.parse_args()
    swiss, chosen = sc.open_study("swiss-day")[1].series, range(100, 100 + given.series)
    checks = {
        "grey": lambda: grey(swiss, chosen),
        "density": lambda: density(chosen),
        "lag": lambda: lag(swiss, chosen),
        "inputs": lambda: inputs(swiss, chosen, given.repeats),
    }
    for name in given.checks:
        checks[name]()
