"""Reports as tracks: arrays in order of aircraft, then time."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from sectorcast.base.compiled import kernel
from sectorcast.base.flight import too_far, too_steep
from sectorcast.base.geodesy import distances_m, to_cartesian
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.io.names import alphabetical
from sectorcast.io.reports import DETAILS, MEASURED

MOVED_ROWS = 30_000
OWN_ADSB, RELAYED, NO_ADDRESS, ANONYMOUS = range(4)  # readsb marks the last with a tilde


class Reach(NamedTuple):
    """How far a cleaning rule may look from a report: across gaps up to a limit and, if causal, only backwards."""

    max_gap_s: float
    causal: bool = False


@dataclass(frozen=True)
class Tracks:
    """`aircraft` and `callsign` are places in alphabetical lists of names. No callsign is -1.

    `target` rises through the rows. It differs between two aircraft that fly under one name at once.
    """

    aircraft: Ints
    target: Ints
    callsign: Ints
    time_s: Floats
    position_m: Floats
    altitude_ft: Floats
    groundspeed_kt: Floats
    track_deg: Floats
    vertical_rate_fpm: Floats
    selected_altitude_ft: Floats
    position_age_s: Floats
    standing: Ints  # how surely it is an aircraft of its own: one of the four above

    def __len__(self) -> int:
        return len(self.time_s)

    def copy_of(self, wanted: Flags) -> Self:
        return type(self)(*(getattr(self, column.name)[wanted] for column in fields(self)))

    def dropping(self, faulty: Flags) -> Self:
        """The arrays are closed up in place, since a copy may not fit in memory. Use only the result afterwards."""
        if not faulty.any():
            return self
        columns = (getattr(self, column.name) for column in fields(self))
        return type(self)(*(_closed_up(column, faulty) for column in columns))

    def regrouped(self, target: Ints) -> Self:
        """Under new targets, which rise with the aircraft. As with `dropping`, use only the result afterwards."""
        tracks, rows = replace(self, target=target), np.empty(len(self), np.int64)
        if len(rows := rows[: _out_of_order(self.aircraft, target, self.time_s, rows)]):
            ordered = rows[np.lexsort([self.time_s[rows], target[rows]])]
            for column in fields(tracks):
                getattr(tracks, column.name)[rows] = getattr(tracks, column.name)[ordered]
        return tracks

    @cached_property
    def moved_m(self) -> Floats:
        """From each report to the next."""
        return distances_m(self.position_m, 1)

    def follows(self, max_gap_s: float, apart: int = 1) -> Flags:
        """For each report, whether the one `apart` rows on is the same target within the gap limit."""
        return _follows(self.target, self.time_s, max_gap_s, apart)

    def flyable(self, apart: int = 1) -> Flags:
        """For each report, whether an aircraft could get to the one `apart` rows on."""
        moved_m = self.moved_m if apart == 1 else distances_m(self.position_m, apart)
        flyable = np.empty(len(moved_m), bool)
        _mark_flyable(self.time_s, moved_m, self.altitude_ft, np.uint64(apart), flyable)
        return flyable

    def joined(self, max_gap_s: float) -> Flags:
        """For each report, whether a track is drawn from it to the next."""
        return np.append(self.follows(max_gap_s) & self.flyable(), False)[: len(self)]


NamedTracks = tuple[Tracks, pd.Index, pd.Index]


def _closed_up(column: np.ndarray, faulty: Flags) -> np.ndarray:
    kept = 0
    for first in range(0, len(column), MOVED_ROWS):
        block = slice(first, first + MOVED_ROWS)
        values = column[block].compress(~faulty[block], axis=0)
        column[kept : kept + len(values)] = values
        kept += len(values)
    return column[:kept]


def _follows(aircraft: Ints, time_s: Floats, max_gap_s: float, apart: int) -> Flags:
    follows = np.empty(len(time_s[apart:]), bool)
    _mark_following(aircraft, time_s, float(max_gap_s), np.uint64(apart), follows)
    return follows


@kernel
def _mark_following(aircraft: Ints, time_s: Floats, max_gap_s: float, apart: np.uint64, follows: Flags) -> None:
    for row in range(np.uint64(len(follows))):
        follows[row] = (aircraft[row + apart] == aircraft[row]) & (time_s[row + apart] - time_s[row] <= max_gap_s)


@kernel
def _mark_flyable(time_s: Floats, moved_m: Floats, altitude_ft: Floats, apart: np.uint64, flyable: Flags) -> None:
    for row in range(np.uint64(len(flyable))):
        elapsed_s, climbed_ft = time_s[row + apart] - time_s[row], abs(altitude_ft[row + apart] - altitude_ft[row])
        flyable[row] = not (too_far(moved_m[row], elapsed_s) | too_steep(climbed_ft, elapsed_s))


@kernel
def _out_of_order(aircraft: Ints, target: Ints, time_s: Floats, rows: Ints) -> int:
    """List all rows of each aircraft that has some out of order, and return their number."""
    count, first, disordered = 0, 0, False
    for row in range(1, len(target) + 1):
        if row < len(target) and aircraft[row] == aircraft[first]:
            disordered |= (target[row] < target[row - 1]) | (target[row] == target[row - 1]) & (
                time_s[row] < time_s[row - 1]
            )
            continue
        for moved in range(first, row if disordered else first):
            rows[count], count = moved, count + 1
        first, disordered = row, False
    return count


def to_tracks(reports: pa.Table) -> NamedTracks:
    """The tracks, the aircraft's names and the callsigns, from a table of `reports.COLUMNS` in any order."""
    (aircraft, callsign), names = zip(*map(alphabetical, (reports["aircraft"], reports["callsign"])), strict=True)
    aircraft_names, callsign_names = (pd.Index(text, dtype="str") for text in names)
    counts = np.bincount(aircraft, minlength=len(aircraft_names))
    place = _places(aircraft, counts, np.require(reports["time_s"].to_numpy(), requirements="W"))
    aircraft = np.repeat(np.arange(len(counts), dtype=aircraft.dtype), counts)
    callsign = _placed([callsign], place, aircraft.dtype)
    values = [_placed(reports[name].chunks, place, float) for name in MEASURED]
    details = [_detail(reports, name, place) for name in (*DETAILS, "lane") if name in reports.column_names]
    del reports, place  # this is the peak of an extraction's memory
    pa.default_memory_pool().release_unused()
    _order_simultaneous(aircraft, callsign, values, details)
    (time_s, latitude, longitude, *motion), (selected_ft, age_s, relayed, *lane) = values, details
    by_name = np.where(aircraft_names.str.fullmatch("[0-9a-f]+"), OWN_ADSB, NO_ADDRESS).astype(np.int8)
    by_name[aircraft_names.str.startswith("~")] = ANONYMOUS
    standing = np.maximum(np.repeat(by_name, counts), relayed > 0)
    columns = callsign, time_s, to_cartesian(latitude, longitude), *motion, selected_ft, age_s, standing
    tracks = Tracks(aircraft, aircraft.copy(), *columns)
    if lane and lane[0].any():
        target = np.unique(
            aircraft.astype(np.int64) << 32 | np.nan_to_num(lane[0]).astype(np.int64), return_inverse=True
        )[1]
        tracks = tracks.regrouped(target.astype(aircraft.dtype))
    return tracks, aircraft_names, callsign_names


def _detail(reports: pa.Table, name: str, place: Ints) -> np.ndarray:
    if reports[name].null_count == len(place):
        return np.full(len(place), np.nan, np.float32)
    return _placed(reports[name].cast(pa.float32(), safe=False).chunks, place, np.float32)


def _places(aircraft: Ints, counts: Ints, time_s: Floats) -> Ints:
    """Where each report goes. Most files need no sort by time, since each aircraft's reports are in order."""
    first, place = np.cumsum(counts) - counts, np.empty(len(aircraft), np.uint32)
    never_s = np.full(len(counts), -np.inf)
    if not _count_into_place(aircraft, time_s, first.copy(), never_s.copy(), place):
        order, in_order = np.argsort(time_s), np.empty_like(place)
        _count_into_place(aircraft[order], time_s[order], first, never_s, in_order)
        place[order] = in_order
    return place


@kernel
def _count_into_place(aircraft: Ints, time_s: Floats, free: Ints, latest_s: Floats, place: Ints) -> bool:
    """A counting sort by aircraft, which gives up if one goes back in time."""
    for row in range(len(aircraft)):
        own = aircraft[row]
        if time_s[row] < latest_s[own]:
            return False
        latest_s[own], place[row] = time_s[row], free[own]
        free[own] += 1
    return True


def _placed(pieces: list[pa.Array], place: Ints, kind: type | np.dtype) -> np.ndarray:
    column, first = np.empty(len(place), kind), 0
    for piece in pieces:
        values = np.asarray(piece).view()
        values.flags.writeable = False  # as most of Arrow's are, and each form would be compiled
        _scatter(values, place[first : first + len(piece)], column)
        first += len(piece)
    return column


@kernel
def _scatter(values: np.ndarray, place: Ints, column: np.ndarray) -> None:
    for row in range(len(values)):
        column[place[row]] = values[row]


def _order_simultaneous(aircraft: Ints, callsign: Ints, values: list[Floats], details: list[Floats]) -> None:
    """The freshest first, then the most complete, then by content, so that row order changes nothing."""
    tie = _follows(aircraft, values[0], 0, 1)
    rows = np.flatnonzero(np.r_[tie, False] | np.r_[False, tie])
    content = [column[rows] for column in (*details, *values[1:])]
    age_s, unknown = np.nan_to_num(details[DETAILS.index("position_age_s")][rows]), np.isnan(content[len(details) :])
    keys = [-callsign[rows], *content, unknown.sum(axis=0), age_s, values[0][rows], aircraft[rows]]
    ordered = rows[np.lexsort(keys)]
    for column in (callsign, *values, *details):
        column[rows] = column[ordered]
