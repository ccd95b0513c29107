"""The trajectory model against dead reckoning, the series models, boosted lags, AutoARIMA and Chronos-2.

Data: the Swiss day; the Swiss day with each flight moved by up to five minutes; and simulated weeks, by the minute and
by the hour. Seeds of one kind are scored together, as one long test period. A case is a target, a number of periods
ahead, and `+` for their total. The two slow peers are scored on about 120 periods of the first seed.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from _forecast_peers import Arima, BoostedLags, Chronos

import sectorcast as sc
from sectorcast.forecast.backtest import fit_and_forecast
from sectorcast.forecast.horizons import split_for
from sectorcast.forecast.registry import RIVALS, SERIES_MODELS
from sectorcast.forecast.scores import losses
from sectorcast.forecast.skill import against_best
from sectorcast.io.datasets import swiss_day
from sectorcast.study.study import load_study

TARGETS = "passings", "conflicts", "volume"
AHEAD = {
    "swiss": ["1", "5", "15", "60", "30+"],
    "shifted": ["1", "5", "15", "60", "30+"],
    "simulated": ["1", "5", "15", "60", "15+", "30+", "60+"],
    "hourly": ["1", "6", "24"],
}
SERIES = [*SERIES_MODELS, "boosted-lags"]
SMALL_LSTM = {"lstm_units": [20], "lstm_batch_sizes": [240], "lstm_learning_rates": [0.1, 0.01]}


def measured(kind, seed, folder):
    if kind in ("simulated", "hourly"):
        inputs, settings = load_study(
            "simulated-week", {"seed": seed, "period_s": 3600 if kind == "hourly" else 60}
        ).sources()
        return sc.measure(inputs, folder, **settings.model_dump())
    reports = pd.read_json(swiss_day(), dtype=False)
    flight = reports.groupby(["icao24", "callsign"]).ngroup().to_numpy()
    shift_ms = 1000 * np.random.default_rng(seed).integers(-300, 301, flight.max() + 1)[flight] * (kind == "shifted")
    moved = pd.to_datetime(reports["timestamp"] + shift_ms, unit="ms", utc=True)
    return sc.measure(reports.assign(timestamp=moved), folder, rules="icao")


def forecasts_of(kind, seed, with_peers):
    models = {name: name for name in ("trajectory", *RIVALS)} | {"boosted-lags": BoostedLags}
    with tempfile.TemporaryDirectory() as folder:
        data = measured(kind, seed, folder)
        for target in options.targets:
            for ahead in options.ahead or AHEAD[kind]:
                horizon, total = int(ahead.rstrip("+")), ahead.endswith("+")
                settings = {"horizon": horizon, "total": total, "origins": options.origins, **SMALL_LSTM}
                result = sc.backtest(data, target, models, split=split_for(data, "5:2", horizon), **settings)
                tables, split = [result.forecasts], result.split
                some = slice(None, None, max(len(split.test) // 120 if total else len(data.series) // 420, 1))
                split = replace(
                    split,
                    test=split.test.take(some),
                    test_actual=split.test_actual[some],
                    test_times=split.test_times[some],
                )
                for name, peer in {"auto-arima": Arima, "chronos-2": Chronos}.items() if with_peers else ():
                    tables.append(fit_and_forecast(name, peer(result.task), split))
                yield pd.concat(tables).assign(target=target, ahead=ahead, seed=seed)


def ratio(table, rivals, score="crps"):
    row = against_best(table, "trajectory", rivals, resamples=1000, seed=1).set_index("score").loc[score]
    return f"{row['ratio']:.2f} ({row['low']:.2f}-{row['high']:.2f})" + f" {row['best_rival']}" * (len(rivals) > 1)


def summary(table):
    ours, everyone = table[table["model"] == "trajectory"], [*SERIES, "dead-reckoning"]
    whole = table[table["model"].isin(["trajectory", *everyone])]
    row = {"dead reckoning": ratio(whole, ["dead-reckoning"]), "best series": ratio(whole, SERIES)}
    row |= {f"best, {score}": ratio(whole, everyone, score) for score in ("crps", "mae", "rmse")}
    for name in ("boosted-lags", "auto-arima", "chronos-2"):
        if len(theirs := table[table["model"] == name]):
            row[name] = ratio(pd.concat([ours.merge(theirs[["seed", "time"]]), theirs]), [name])
    return row | {"mass in 90": round(losses(ours)["mass_in_90"].mean(), 3)}


parser = argparse.ArgumentParser(description=__doc__)
for kind, seeds in {"swiss": [0], "shifted": [411, 412, 413], "simulated": [511, 512], "hourly": [511]}.items():
    parser.add_argument(f"--{kind}", type=int, nargs="*", default=seeds, metavar="SEED")
parser.add_argument("--targets", nargs="+", default=TARGETS)
parser.add_argument("--ahead", nargs="+", metavar="PERIODS")
parser.add_argument("--origins", type=int, default=1, help="fit again before each of so many stretches")
parser.add_argument("--no-peers", action="store_true", help="leave out AutoARIMA and Chronos-2")
parser.add_argument("--out", type=Path, help="a folder for every forecast")
options = parser.parse_args()

for kind in AHEAD:
    if seeds := getattr(options, kind):
        with_peers = not options.no_peers and kind != "shifted"
        forecasts = pd.concat(
            [part for seed in seeds for part in forecasts_of(kind, seed, with_peers and seed == seeds[0])]
        )
        if options.out:
            forecasts.to_parquet(options.out / f"{kind}.parquet")
        rows = {case: summary(table) for case, table in forecasts.groupby(["target", "ahead"], sort=False)}
        print(f"\n{kind}\n{pd.DataFrame(rows).T.to_string()}", flush=True)
