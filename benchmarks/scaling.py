"""Each command's time and peak memory on a simulated day, week and ten weeks.

`--reports` also makes the whole report on each, which takes about an hour. `--large` extracts 100 million reports
from one unsorted CSV, and 29 million at one a second from 2,000 aircraft; it needs 15 GB of disk.
"""

import argparse
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
from _commands import timed
from _continent import START_S, continent

from sectorcast.simulate import run as simulator


def measured(label, *arguments, **environment):
    print(f"{label}: {timed(*arguments, **environment)}", flush=True)


def first_runs(folder):
    """With an empty cache of compiled code, and then with what that run left."""
    simulator.simulate("enroute", 1, 1).write(folder)
    for arguments in (
        ("extract", folder / simulator.TRAFFIC, "--out", folder / "out"),
        ("backtest", folder / "out", "--models", "trajectory"),
        ("chaos", folder / "out", "--column", "conflict_amount"),
    ):
        for run in ("first", "second"):
            measured(f"{arguments[0]}, {run} run", *arguments, NUMBA_CACHE_DIR=str(folder / "compiled"))


def commands(days, folder, with_report):
    measured(f"simulate, {days} days", "simulate", "enroute", "--days", str(days), "--out", folder)
    airspace = "--sector", folder / simulator.SECTOR, "--routes", folder / simulator.ROUTES, "--rules", "china"
    inputs = folder / simulator.TRAFFIC, folder / simulator.UPSTREAM
    measured(f"extract, {days} days", "extract", *inputs, *airspace, "--out", folder / "out")
    measured(f"chaos, {days} days", "chaos", folder / "out", "--column", "conflict_amount")
    for models in ("zero,persistence,ar,glm,ridge,svr,wolf,analogue,combination", "lstm", "trajectory"):
        measured(f"backtest of {models}, {days} days", "backtest", folder / "out", "--models", models)
    measured(f"forecast, {days} days", "forecast", folder / "out", "--horizon", "60")
    if with_report:
        measured(f"report, {days} days", "report", folder / simulator.STUDY, "--out", folder / "report")


def one_unsorted_csv(folder):
    """Ten stretches of ten million reports. Each write draws shuffled rows from all ten."""
    table, length_s = continent(50_000).sample(frac=1, random_state=0), 50_000
    table["timestamp"] = (table["timestamp"] - table["timestamp"].min()).dt.total_seconds().round(1) + START_S
    with (folder / "traffic.csv").open("wb") as file:
        for turn in range(10):
            moved = table.assign(timestamp=table["timestamp"] + (table.index + turn) % 10 * (length_s + 600))
            options = pyarrow.csv.WriteOptions(include_header=turn == 0, quoting_style="none")
            pyarrow.csv.write_csv(pa.Table.from_pandas(moved, preserve_index=False), file, options)
    measured(
        f"extract, {10 * len(table):,} reports in one CSV", "extract", folder / "traffic.csv", "--out", folder / "out"
    )


def one_a_second(folder):
    for hour in range(4):
        table = continent(3600, seed=hour, start_s=START_S + 3600 * hour, step_s=1)
        table.to_parquet(folder / f"{hour}.parquet", index=False)
    measured(f"extract, 4 hours of {len(table):,} reports", "extract", folder, "--out", folder / "out")


def in_scratch(work, **options):
    with tempfile.TemporaryDirectory() as scratch:
        work(folder=Path(scratch), **options)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--days", type=int, nargs="*", default=[1, 7, 70])
parser.add_argument("--reports", action="store_true")
parser.add_argument("--large", action="store_true")
options = parser.parse_args()
measured("--help", "--help")
in_scratch(first_runs)
for days in options.days:
    in_scratch(commands, days=days, with_report=options.reports)
if options.large:
    in_scratch(one_unsorted_csv)
    in_scratch(one_a_second)
