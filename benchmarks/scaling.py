"""Each command's time and peak memory on a simulated day, week and ten weeks.

`--large` extracts 100 million reports from one unsorted CSV, and needs 15 GB of disk.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
from _continent import START_S, continent

from sectorcast.simulate import run as simulator


def measured(label, *arguments):
    """A small launcher reports the peak, since a child of this process would start with this one's."""
    launcher = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    launcher += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    command = [sys.executable, "-c", launcher, sys.executable, "-m", "sectorcast", *arguments]
    started = time.perf_counter()
    peak_kb = int(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    print(f"{label}: {time.perf_counter() - started:.2f} s, {peak_kb / 1e3:,.0f} MB", flush=True)


def commands(days, folder):
    measured(f"simulate, {days} days", "simulate", "enroute", "--days", str(days), "--out", folder)
    airspace = "--sector", folder / simulator.SECTOR, "--routes", folder / simulator.ROUTES, "--rules", "china"
    measured(f"extract, {days} days", "extract", folder / simulator.TRAFFIC, *airspace, "--out", folder / "out")
    measured(f"chaos, {days} days", "chaos", folder / "out", "--column", "conflict_amount")
    for models in ("zero,persistence,ar,glm,ridge,svr,wolf,analogue,combination", "lstm", "trajectory"):
        measured(f"backtest of {models}, {days} days", "backtest", folder / "out", "--models", models)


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


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--days", type=int, nargs="*", default=[1, 7, 70])
parser.add_argument("--large", action="store_true")
options = parser.parse_args()
measured("--help", "--help")
for days in options.days:
    with tempfile.TemporaryDirectory() as scratch:
        commands(days, Path(scratch))
if options.large:
    with tempfile.TemporaryDirectory() as scratch:
        one_unsorted_csv(Path(scratch))
