"""Tracks interpolated to instants that all aircraft share."""

from dataclasses import dataclass

import numba
import numpy as np

from sectorcast.extract.motion import complete_motion
from sectorcast.ingest.cleaning import Tracks
from sectorcast.units import Flags, Floats, Ints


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


def resample(tracks: Tracks, step_s: int, max_gap_s: float, start_s: int, end_s: int) -> States:
    """Interpolate to each multiple of `step_s` from start to end, never across a gap or an impossible leg."""
    joined = tracks.joined(max_gap_s)
    motion = complete_motion(tracks, joined)
    time_s, report, successor, share = _place(tracks.time_s, joined, step_s, -(-start_s // step_s), end_s // step_s)
    position_m, altitude_ft, velocity_ms, groundspeed_kt, vertical_rate_fpm = (
        _interpolate(values.reshape(-1, *values.shape[1:] or [1]), report, share).reshape(-1, *values.shape[1:])
        for values in (tracks.position_m, tracks.altitude_ft, *motion)
    )
    rows = time_s, tracks.aircraft[report], report, successor
    return States(*rows, position_m, altitude_ft, velocity_ms, groundspeed_kt, vertical_rate_fpm)


@numba.njit(cache=True, nogil=True, inline="always")
def _instants(time_s: Floats, joined: Flags, report: int, step_s: int, first: int, last: int) -> range:
    """The instants from a report to before the next one on its track, counted from `first`."""
    start = int(np.ceil(time_s[report] / step_s))
    stop = int(np.ceil(time_s[report + 1] / step_s)) if joined[report] else start + (start * step_s == time_s[report])
    return range(max(start, first) - first, min(stop, last + 1) - first)


@numba.njit(cache=True, nogil=True)
def _place(time_s: Floats, joined: Flags, step_s: int, first: int, last: int) -> tuple[Ints, Ints, Ints, Floats]:
    """A counting sort by instant: each state's time, report and successor, and its share of the way to the next."""
    earliest_s, latest_s = np.inf, -np.inf
    for report_s in time_s:
        earliest_s, latest_s = min(earliest_s, report_s), max(latest_s, report_s)
    first, last = (max(first, int(earliest_s // step_s)), min(last, int(latest_s // step_s))) if len(time_s) else (0, 0)
    free = np.zeros(max(last - first, 0) + 2, np.int64)
    for report in range(len(time_s)):
        for instant in _instants(time_s, joined, report, step_s, first, last):
            free[instant + 1] += 1
    for instant in range(1, len(free)):
        free[instant] += free[instant - 1]

    instants_s, reports = np.empty(free[-1], np.int64), np.empty(free[-1], np.int64)
    successor, share = np.empty(free[-1], np.int64), np.zeros(free[-1])
    previous = -1
    for report in range(len(time_s)):
        for instant in _instants(time_s, joined, report, step_s, first, last):
            row = free[instant]
            free[instant] += 1
            instants_s[row], reports[row], successor[row] = (first + instant) * step_s, report, row
            if joined[report]:
                share[row] = (instants_s[row] - time_s[report]) / (time_s[report + 1] - time_s[report])
            if previous >= 0:
                successor[previous] = row
            previous = row
        if not joined[report]:
            previous = -1
    return instants_s, reports, successor, share


@numba.njit(cache=True, nogil=True)
def _interpolate(values: Floats, report: Ints, share: Floats) -> Floats:
    """Where a track is too new to have a value, the next report's is used."""
    result = np.empty((len(report), values.shape[1]))
    for row in range(len(report)):
        for column in range(values.shape[1]):
            start = end = values[report[row], column]
            if share[row] > 0:
                end = values[report[row] + 1, column]
            result[row, column] = end if np.isnan(start) else start + (end - start) * share[row]
    return result
