"""The time of a whole `extract` command through each reader, on a simulated day, week and ten weeks.

Each aircraft reports once a minute, and longer data repeats a week. The tests' writers make the files, which takes
longer than reading them.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd
from _commands import timed_extract

from sectorcast.simulate.run import TRAFFIC, simulated_folder

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from writers import WRITERS

FORMATS = {"parquet": lambda reports, folder: reports.to_parquet(folder / "a.parquet")} | WRITERS
ONE_OF_EACH = ["parquet", "traffic_csv", "opensky_dump", "sbs", "traffic_json", "adsblol_day"]
ONE_OF_EACH += ["readsb_snapshots", "opensky_rest", "jet1090", "flightradar_web"]


def once_a_minute(days):
    reports = pd.read_parquet(simulated_folder("enroute", min(days, 7), 1) / TRAFFIC)
    reports["timestamp"] = reports["timestamp"].dt.floor("10s")
    reports = reports[reports["timestamp"].dt.second == 0].drop_duplicates(["icao24", "timestamp"])
    reports = reports[reports.groupby("icao24")["icao24"].transform("size") > 3]
    weeks = [
        reports.assign(
            timestamp=reports["timestamp"] + pd.Timedelta(weeks=week), callsign=reports["callsign"] + chr(65 + week)
        )
        for week in range(max(1, round(days / 7)))
    ]
    return pd.concat(weeks, ignore_index=True)


def written(name, days, reports, root):
    if not (folder := root / f"{name}-{days:g}").exists():
        unfinished = Path(tempfile.mkdtemp(dir=root))
        FORMATS[name](reports, unfinished)
        unfinished.rename(folder)
    return folder


def measured(folder, reports, other):
    ours, intake = timed_extract(folder)
    kept = intake["rows_kept"]
    assert kept > 0.99 * len(reports), f"{folder.name}: {kept:,} reports of {len(reports):,}"
    sizes = [path.stat().st_size for path in folder.iterdir()]
    text = f"{kept:,} reports, {len(sizes):,} files, {sum(sizes) / 1e6:.0f} MB: {ours}"
    if other:
        theirs, _ = timed_extract(folder, source=other)
        text += f"; the other version {theirs}: {theirs.wall_s / ours.wall_s:.1f} times as fast"
    return text


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("formats", nargs="*", default=ONE_OF_EACH, help=", ".join(FORMATS))
parser.add_argument("--days", type=float, nargs="+", default=[1, 7, 70])
parser.add_argument("--against", type=Path, help="the src folder of another version, to time on the same files")
parser.add_argument("--keep", type=Path, help="a folder in which to keep the files for the next run")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    root, reports = options.keep or Path(scratch), once_a_minute(1)
    measured(written("parquet", 1, reports, root), reports, options.against)  # to compile the numerical code
    for days in options.days:
        reports = once_a_minute(days)
        for name in options.formats:
            folder = written(name, days, reports, root)
            print(f"{name}, {days:g} days, {measured(folder, reports, options.against)}", flush=True)
