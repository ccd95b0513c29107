"""The time of a whole extraction from each input format, on a simulated day and week.

Each format is written by the tests' writers, so this takes longer to prepare than to measure.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from sectorcast.extract.pipeline import extract
from sectorcast.simulate.run import TRAFFIC, simulated_folder

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from writers import WRITERS

FORMATS = {"parquet": lambda reports, folder: reports.to_parquet(folder / "a.parquet")} | WRITERS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("formats", nargs="*", default=FORMATS)
parser.add_argument("--days", type=float, nargs="*", default=[1, 7])
options = parser.parse_args()

for days in options.days:
    reports = pd.read_parquet(simulated_folder("enroute", days, 1) / TRAFFIC)
    # Snapshots hold all aircraft at one time.
    reports = reports.assign(timestamp=reports["timestamp"].dt.floor("10s")).drop_duplicates(["icao24", "timestamp"])
    for name in options.formats:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            FORMATS[name](reports, folder)
            files = [path.stat().st_size for path in folder.iterdir()]
            started = time.perf_counter()
            rows = extract([folder], folder / "out").intake["rows_kept"]
            took_s = time.perf_counter() - started
        size = f"{rows:,} reports, {len(files):,} files, {sum(files) / 1e6:.0f} MB"
        print(f"{name}, {days:g} days: {took_s:.2f} s ({size})", flush=True)
