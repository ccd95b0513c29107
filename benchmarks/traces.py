"""The whole `extract` command on an archive of gzipped readsb traces, against a loop that only decodes them.

The archive is made of the real traces that you give, moved about the globe and in time. None comes with sectorcast:
take a few `trace_full_*.json` from any readsb feeder, or from an ADSB.lol day.
"""

import argparse
import gzip
import io
import json
import tarfile
import tempfile
import time
from functools import lru_cache
from pathlib import Path

import numpy as np
from _commands import timed_extract
from isal import igzip

WEST, SOUTH, EAST, NORTH = BOX = (5.9, 45.8, 10.5, 47.9)
MIDNIGHT_S = 1_727_740_800
DISTANT_PLACES = 500  # for each sample


def compact(value):
    return json.dumps(value, separators=(",", ":"))


class Sample:
    def __init__(self, path):
        content = path.read_bytes()
        self.header = json.loads(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content)
        points = self.header.pop("trace")
        self.after_s, self.latitude, self.longitude = np.array([point[:3] for point in points]).T
        self.rests = [compact(point[3:])[1:] for point in points]

    def moved(self, rng, latitude, longitude):
        """The points as readsb writes them, with one of them at this place. Also whether any is in the box."""
        row = rng.integers(len(self.rests))
        latitudes = self.latitude - self.latitude[row] + latitude
        longitudes = (self.longitude - self.longitude[row] + longitude + 180) % 360 - 180
        points = zip(self.after_s.tolist(), latitudes.tolist(), longitudes.tolist(), self.rests, strict=True)
        text = ",\n".join(f"[{after_s:.2f},{north:.6f},{east:.6f},{rest}" for after_s, north, east, rest in points)
        is_near = (np.abs(latitudes - (SOUTH + NORTH) / 2) < 3) & (np.abs(longitudes - (WEST + EAST) / 2) < 5)
        return text, is_near.any()

    @lru_cache(None)  # noqa: B019
    def elsewhere(self, seed):
        """Anywhere that is not near the sector, which leaves some within the upstream hour."""
        rng, is_near = np.random.default_rng(seed), True
        while is_near:
            text, is_near = self.moved(rng, rng.uniform(-50, 55), rng.uniform(-180, 180))
        return text


def write_archive(path, samples, points, near_share):
    rng = np.random.default_rng(1)
    count = round(points / np.mean([len(sample.rests) for sample in samples]))
    with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as archive:
        for number, is_near in enumerate(rng.permutation(count) < near_share * count):
            sample, address = samples[number % len(samples)], f"{0x400000 + number:06x}"
            if is_near:
                text, _ = sample.moved(rng, rng.uniform(SOUTH, NORTH), rng.uniform(WEST, EAST))
            else:
                text = sample.elsewhere(int(rng.integers(DISTANT_PLACES)))
            spare_s = max(86_400 - np.ptp(sample.after_s), 6 * 3600)
            start_s = round(MIDNIGHT_S - sample.after_s[0] + rng.uniform(0, spare_s), 3)
            header = compact(sample.header | {"icao": address, "timestamp": start_s})
            content = igzip.compress(f'{header[:-1]},\n"trace":[ \n{text}\n]\n}}\n'.encode())
            member = tarfile.TarInfo(f"./traces/{address[-2:]}/trace_full_{address}.json")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def timed_loop(path):
    started, points = time.perf_counter(), 0
    with tarfile.open(path) as archive:
        for member in archive:
            points += len(json.loads(gzip.decompress(archive.extractfile(member).read()))["trace"])
    return time.perf_counter() - started, points


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("samples", nargs="*", type=Path, help="real traces, gzipped or not")
parser.add_argument("--million-points", type=float, nargs="+", default=[5, 50])
parser.add_argument("--near", type=float, default=0.04, help="the share of the traces that cross the sector")
parser.add_argument("--keep", type=Path, help="a folder in which to keep the archives for the next run")
options = parser.parse_args()
if not options.samples:
    parser.exit(0, "Nothing measured: this needs the paths of some real traces. See --help.\n")

samples = [Sample(path) for path in options.samples]
with tempfile.TemporaryDirectory() as scratch:
    box = f"--bbox={','.join(map(str, BOX))}"
    for millions in [0.2, *options.million_points]:
        path = (options.keep or Path(scratch)) / f"traces-{millions:g}-{options.near:g}.tar"
        if not path.exists():
            write_archive(Path(scratch, "next"), samples, millions * 1e6, options.near)
            Path(scratch, "next").move(path)
        ours, intake = timed_extract(path, box)
        if millions not in options.million_points:
            continue  # that was to compile the numerical code
        loop_s, points = timed_loop(path)
        assert intake["rows_read"] == points, f"{intake['rows_read']:,} points of {points:,}"
        print(
            f"{points:,} points, {path.stat().st_size / 1e6:,.0f} MB: the loop {loop_s:.1f} s, "
            f"extract {ours}: {loop_s / ours.wall_s:.1f} times as fast",
            flush=True,
        )
