"""Tracks interpolated to instants that all aircraft share."""

from math import ceil
from typing import NamedTuple, Self

import numpy as np

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.geodesy import flatten
from sectorcast.base.runs import run_bounds
from sectorcast.base.units import MS_PER_KT, Flags, Floats, Ints
from sectorcast.tracks.motion import Motion, complete_motion
from sectorcast.tracks.tracks import Tracks

ALL_TIME_S = 0, 2**40

type Row = int | np.uint64


class States(NamedTuple):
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


class Fixes(NamedTuple):
    """What a state takes from its `report`."""

    target: Ints
    callsign: Ints
    selected_altitude_ft: Floats
    time_s: Floats
    next_s: Floats  # the time of the next report on the track; NaN where it ends

    @classmethod
    def of(cls, tracks: Tracks, time_s: Floats, next_s: Floats) -> Self:
        return cls(tracks.target, tracks.callsign, tracks.selected_altitude_ft, time_s, next_s)


class Reported(NamedTuple):
    edges: Ints  # each target's first report
    aircraft: Ints
    time_s: Floats
    joined: Flags
    position_m: Floats
    altitude_ft: Floats
    velocity_ms: Floats
    groundspeed_kt: Floats
    vertical_rate_fpm: Floats


class Timeline:
    """States, interpolated when they are asked for, at each multiple of `step_s` from start to end.

    `joined` says from which reports a track is drawn to the next.
    """

    def __init__(
        self, tracks: Tracks, joined: Flags, motion: Motion, fixes: Fixes, step_s: int, span_s: tuple[int, int]
    ) -> None:
        self.fixes, self.step_s = fixes, step_s
        self._reported = Reported(
            run_bounds(tracks.target),
            tracks.aircraft,
            tracks.time_s,
            joined,
            tracks.position_m,
            tracks.altitude_ft,
            *motion,
        )
        start_s, end_s = span_s
        earliest_s, latest_s = (tracks.time_s.min(), tracks.time_s.max()) if len(tracks) else (start_s, start_s)
        self._first = int(np.ceil(max(start_s, earliest_s) / step_s))
        counts = np.zeros(max(int(min(end_s, latest_s) // step_s) + 1 - self._first, 0), np.int64)
        _count(tracks.time_s, joined, step_s, self._first, counts)
        self._before = np.r_[0, np.cumsum(counts)]

    @classmethod
    def of(cls, tracks: Tracks, step_s: int, max_gap_s: float, span_s: tuple[int, int] = ALL_TIME_S) -> Self:
        """Never across a gap or an impossible leg."""
        joined = tracks.joined(max_gap_s)
        fixes = Fixes.of(tracks, tracks.time_s, np.where(joined, np.roll(tracks.time_s, -1), np.nan))
        return cls(tracks, joined, complete_motion(tracks, joined), fixes, step_s, span_s)

    def at(self, report: Ints, time_s: Ints) -> States:
        """The state of each report's target at any shared instant, even outside the span. NaN where it has none.

        The rows are those asked for, and `successor` means nothing.
        """
        states = _empty_states(time_s.astype(np.int64))
        _look_up(states, report.astype(np.int64), self._reported)
        return states

    @property
    def span_s(self) -> tuple[int, int]:
        """The first and last instants."""
        return self._first * self.step_s, (self._first + max(len(self._before) - 2, 0)) * self.step_s

    def count_before(self, time_s: Ints) -> Ints:
        """The number of states before each time."""
        return self._before[self._instant(time_s)]

    def states(self, start_s: int, end_s: int) -> States:
        """Both ends are included."""
        first, stop = self._instant(np.array([start_s, end_s + 1]))
        before, first = self._before[first : stop + 1] - self._before[first], self._first + first
        time_s = np.repeat(np.arange(first, first + len(before) - 1) * self.step_s, np.diff(before))
        states = _empty_states(time_s)
        _fill(states, before[:-1], self._reported, self.step_s, first)
        return states

    def _instant(self, time_s: Ints) -> Ints:
        return np.clip(-(-time_s // self.step_s) - self._first, 0, len(self._before) - 1)


@inlined
def _instants(time_s: Floats, joined: Flags, report: Row, step_s: int, first: int, last: int) -> tuple[int, int]:
    """The range of instants from a report to before the next one on its track, counted from `first`."""
    start = ceil(time_s[report] / step_s)
    stop = (
        ceil(time_s[report + np.uint64(1)] / step_s) if joined[report] else start + (start * step_s == time_s[report])
    )
    return max(start, first) - first, min(stop, last + 1) - first


@kernel
def _count(time_s: Floats, joined: Flags, step_s: int, first: int, counts: Ints) -> None:
    """The number of states at each instant from `first`."""
    for report in range(np.uint64(len(time_s))):
        start, stop = _instants(time_s, joined, report, step_s, first, first + len(counts) - 1)
        for instant in range(start, stop):
            counts[np.uint64(instant)] += 1


def _empty_states(time_s: Ints) -> States:
    rows, vectors, scalars = (
        np.empty((3, len(time_s)), np.int32),
        np.empty((2, len(time_s), 3)),
        np.empty((3, len(time_s))),
    )
    return States._make([time_s, *rows, vectors[0], scalars[0], vectors[1], *scalars[1:]])


@kernel
def _fill(states: States, free: Ints, reported: Reported, step_s: int, first: int) -> None:
    """A counting sort by instant. `free` has each instant's first row."""
    edges, time_s, joined, successor = reported.edges, reported.time_s, reported.joined, states.successor
    last = first + len(free) - 1
    for own in range(len(edges) - 1):
        previous, stop = np.int64(-1), np.uint64(edges[own + 1])
        for report in range(np.uint64(_latest(time_s, edges[own], edges[own + 1], first * step_s)), stop):
            if time_s[report] > last * step_s:
                break
            start, end = _instants(time_s, joined, report, step_s, first, last)
            for instant in range(start, end):
                row = np.uint64(free[np.uint64(instant)])
                free[np.uint64(instant)] += 1
                _interpolate(states, row, reported, report, (first + instant) * step_s - time_s[report])
                if previous >= 0:
                    successor[np.uint64(previous)] = row
                previous = np.int64(row)
            if not joined[report]:
                previous = np.int64(-1)


@kernel
def _look_up(states: States, reports: Ints, reported: Reported) -> None:
    edges, time_s, own, report = reported.edges, reported.time_s, 0, 0
    for row in range(len(reports)):
        now_s = states.time_s[row]
        if row and reports[row] == reports[row - 1] and now_s >= states.time_s[row - 1]:
            while report + 1 < edges[own + 1] and time_s[report + 1] <= now_s:
                report += 1
        else:
            own = _latest(edges, 0, len(edges), reports[row])
            report = _latest(time_s, edges[own], edges[own + 1], now_s)
        since_s = now_s - time_s[report]
        is_there = since_s == 0 or (since_s > 0 and reported.joined[report])
        _interpolate(states, np.uint64(row), reported, np.uint64(report), since_s if is_there else np.nan)


@inlined
def _interpolate(states: States, row: np.uint64, reported: Reported, report: Row, since_s: float) -> None:
    """A time of NaN gives NaN."""
    _, to_aircraft, to_report, successor, to_m, to_ft, to_ms, to_kt, to_fpm = states
    _, aircraft, time_s, _, position_m, altitude_ft, velocity_ms, speed_kt, rate_fpm = reported
    then = report + np.uint64(since_s > 0)
    share = since_s / (time_s[then] - time_s[report]) if since_s > 0 else since_s
    to_aircraft[row], to_report[row], successor[row] = aircraft[report], report, row
    for axis in range(3):
        to_m[row, axis] = _between(position_m[report, axis], position_m[then, axis], share)
        to_ms[row, axis] = _between(velocity_ms[report, axis], velocity_ms[then, axis], share)
    to_ft[row] = _between(altitude_ft[report], altitude_ft[then], share)
    to_kt[row] = _between(speed_kt[report], speed_kt[then], share)
    to_fpm[row] = _between(rate_fpm[report], rate_fpm[then], share)
    if since_s > 0:
        flatten(to_m, to_ms, row, to_kt[row] * MS_PER_KT)


@inlined
def _latest(time_s: Floats | Ints, first: int, stop: int, by_s: int) -> int:
    """The last of these reports by a time, or else the first."""
    while stop - first > 1:
        middle = (first + stop) // 2
        first, stop = (middle, stop) if time_s[middle] <= by_s else (first, middle)
    return first


@inlined
def _between(start: float, end: float, share: float) -> float:
    """Where a track is too new to have a value, the next report's is used."""
    return end if np.isnan(start) else start + (end - start) * share
