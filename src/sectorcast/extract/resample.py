"""Tracks interpolated to instants that all aircraft share."""

from dataclasses import dataclass

import numpy as np

from sectorcast.extract.motion import complete_motion
from sectorcast.ingest.cleaning import Tracks
from sectorcast.units import Floats, Ints


@dataclass(frozen=True)
class States:
    """One row for each aircraft at each instant, in order of time, then aircraft."""

    time_s: Ints
    aircraft: Ints
    report: Ints  # the row of the tracks at or just before this instant
    successor: Ints  # the same aircraft's row at the next instant, or this row where its track ends
    position_m: Floats
    altitude_ft: Floats
    velocity_ms: Floats
    groundspeed_kt: Floats
    vertical_rate_fpm: Floats

    def __len__(self) -> int:
        return len(self.time_s)


def resample(tracks: Tracks, step_s: int, max_gap_s: float) -> States:
    """Interpolate linearly to every multiple of `step_s`, never across a gap or an impossible leg."""
    joined = tracks.joined(max_gap_s)
    motion = complete_motion(tracks, joined)
    first = np.ceil(tracks.time_s / step_s).astype(np.int64)
    counts = np.where(joined, np.roll(first, -1) - first, first * step_s == tracks.time_s)
    report = np.repeat(np.arange(len(tracks)), counts)
    instant = first[report] + np.arange(len(report)) - (np.cumsum(counts) - counts)[report]

    piece: Ints = (np.cumsum(~joined) - ~joined)[report]
    continues = np.append(piece[1:] == piece[:-1], False)[: len(report)]
    elapsed = instant - instant.min(initial=np.iinfo(np.int64).max)
    # The narrowest integer type lets NumPy use its radix sort.
    order = np.argsort(elapsed.astype(np.min_scalar_type(elapsed.max(initial=0))), kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))

    report, time_s = report[order], instant[order] * step_s
    since_s = time_s - tracks.time_s[report]
    between = np.flatnonzero(since_s > 0)
    earlier = report[between]
    share = since_s[between] / (tracks.time_s[earlier + 1] - tracks.time_s[earlier])

    def interpolate(values: Floats) -> Floats:
        result = values.take(report, axis=0)
        start, end = values.take(earlier, axis=0), values.take(earlier + 1, axis=0)
        result[between] = np.where(np.isnan(start), end, start + ((end - start).T * share).T)
        return result

    return States(
        time_s,
        tracks.aircraft[report],
        report,
        rank[order + continues[order]],
        *map(interpolate, (tracks.position_m, tracks.altitude_ft)),
        *map(interpolate, (motion.velocity_ms, motion.groundspeed_kt, motion.vertical_rate_fpm)),
    )
