"""Cleaning that compares a report with its neighbours on the same track.

No step looks further than the gap limit, so a time partition with enough overlap cleans as the whole would.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd

from sectorcast.geodesy import norm, to_cartesian
from sectorcast.ingest.reports import MEASURED
from sectorcast.units import Flags, Floats, Ints

TOP_SPEED_MS = 450
POSITION_SLACK_M = 2_000  # covers a few seconds of timing error
TOP_CLIMB_FTS = 12_000 / 60
ALTITUDE_SLACK_FT = 300


@dataclass(frozen=True)
class Tracks:
    """Reports in order of aircraft, then time. `aircraft` and `callsign` are category codes."""

    aircraft: Ints
    callsign: Ints
    time_s: Floats
    position_m: Floats
    altitude_ft: Floats
    groundspeed_kt: Floats
    track_deg: Floats
    vertical_rate_fpm: Floats

    def __len__(self) -> int:
        return len(self.time_s)

    def take(self, rows: Flags | Ints) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def follows(self, max_gap_s: float, apart: int = 1) -> Flags:
        """For each report, whether the one `apart` rows on is the same aircraft within the gap limit."""
        same = self.aircraft[apart:] == self.aircraft[:-apart]
        return same & (self.time_s[apart:] - self.time_s[:-apart] <= max_gap_s)

    def flyable(self, apart: int = 1) -> Flags:
        """For each report, whether an aircraft could get to the one `apart` rows on."""
        elapsed_s = self.time_s[apart:] - self.time_s[:-apart]
        moved_m = norm(self.position_m[apart:] - self.position_m[:-apart])
        climbed_ft = np.abs(self.altitude_ft[apart:] - self.altitude_ft[:-apart])
        too_far = moved_m > TOP_SPEED_MS * elapsed_s + POSITION_SLACK_M
        return ~(too_far | (climbed_ft > TOP_CLIMB_FTS * elapsed_s + ALTITUDE_SLACK_FT))

    def joined(self, max_gap_s: float) -> Flags:
        """For each report, whether a track is drawn from it to the next."""
        return np.append(self.follows(max_gap_s) & self.flyable(), False)[: len(self)]


def to_tracks(reports: pd.DataFrame) -> Tracks:
    """Sort reports whose `aircraft` and `callsign` are categories in alphabetical order."""
    aircraft, callsign = (reports[name].cat.codes.to_numpy() for name in ("aircraft", "callsign"))
    values = [reports[name].to_numpy() for name in MEASURED]
    order = np.argsort(values[0], kind="stable")
    order = order[np.argsort(aircraft[order], kind="stable")]
    # Simultaneous reports are ordered by content, the most complete first, so that row order changes nothing.
    tie = (np.diff(aircraft[order]) == 0) & (np.diff(values[0][order]) == 0)
    slots = np.flatnonzero(np.r_[tie, False] | np.r_[False, tie])
    tied = order[slots]
    content = [column[tied] for column in values[1:]]
    keys = [-callsign[tied], *content, np.isnan(content).sum(axis=0), values[0][tied], aircraft[tied]]
    order[slots] = tied[np.lexsort(keys)]
    time_s, latitude, longitude, *rest = (column[order] for column in values)
    codes = aircraft[order].astype(np.int64), callsign[order].astype(np.int64)
    return Tracks(*codes, time_s, to_cartesian(latitude, longitude), *rest)


def clean(tracks: Tracks, max_gap_s: float) -> tuple[Tracks, dict[str, Floats]]:
    """The tracks without their faulty reports, and the times of those dropped for each reason."""
    dropped_s = {}
    steps = {"duplicate": duplicates, "stale position": stale_repeats, "isolated jump": isolated_jumps}
    for reason, find in steps.items():
        faulty = find(tracks, max_gap_s)
        dropped_s[reason] = tracks.time_s[faulty]
        if faulty.any():
            tracks = tracks.take(~faulty)
    tracks = fill_altitude(tracks, max_gap_s)
    unknown = np.isnan(tracks.altitude_ft)
    dropped_s["no altitude"] = tracks.time_s[unknown]
    return (tracks.take(~unknown) if unknown.any() else tracks), dropped_s


def duplicates(tracks: Tracks, max_gap_s: float) -> Flags:
    return _on_later(tracks.follows(0), len(tracks))


def stale_repeats(tracks: Tracks, max_gap_s: float) -> Flags:
    unmoved = norm(np.diff(tracks.position_m, axis=0)) == 0
    return _on_later(tracks.follows(max_gap_s) & unmoved, len(tracks))


def isolated_jumps(tracks: Tracks, max_gap_s: float) -> Flags:
    """Reports that no neighbour can reach, beside a neighbour that is part of a track."""
    follows, flyable = tracks.follows(max_gap_s), tracks.flyable()
    broken, joined = (np.pad(legs, 2) for legs in (follows & ~flyable, follows & flyable))
    before, after = slice(1, len(tracks) + 1), slice(2, len(tracks) + 2)
    alone = ~joined[before] & ~joined[after]
    beside_track = (broken[before] & joined[: len(tracks)]) | (broken[after] & joined[3:])
    bridged = np.pad(tracks.follows(max_gap_s, 2) & tracks.flyable(2), 1)[: len(tracks)]
    return alone & (beside_track | (bridged & broken[before] & broken[after]))


def fill_altitude(tracks: Tracks, max_gap_s: float) -> Tracks:
    """Interpolate missing altitudes between known ones that are within the gap limit of each other."""
    missing = np.isnan(tracks.altitude_ft)
    known, rows = np.flatnonzero(~missing), np.flatnonzero(missing)
    if not len(known) or not len(rows):
        return tracks
    rows = rows[(rows > known[0]) & (rows < known[-1])]
    place = np.searchsorted(known, rows)
    before, after = known[place - 1], known[place]
    span_s = tracks.time_s[after] - tracks.time_s[before]
    usable = (tracks.aircraft[before] == tracks.aircraft[after]) & (span_s <= max_gap_s)
    rows, before, after = rows[usable], before[usable], after[usable]
    share = (tracks.time_s[rows] - tracks.time_s[before]) / span_s[usable]
    altitude_ft = tracks.altitude_ft.copy()
    altitude_ft[rows] = altitude_ft[before] + share * (altitude_ft[after] - altitude_ft[before])
    return replace(tracks, altitude_ft=altitude_ft)


def _on_later(legs: Flags, length: int) -> Flags:
    return np.r_[False, legs][:length]
