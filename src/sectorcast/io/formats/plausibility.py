"""Checks that a table's times, positions and identities can be those of aircraft."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sectorcast.base.errors import InputError
from sectorcast.base.flight import POSITION_SLACK_M, TOP_SPEED_MS
from sectorcast.base.geodesy import distances_m, to_cartesian
from sectorcast.base.text import quoted
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.io.formats.layout import IDENTITY
from sectorcast.io.formats.targets import says
from sectorcast.io.identity import with_identity
from sectorcast.io.names import as_names

MEASURED = ("time", "latitude", "longitude", "altitude", "speed", "climb")
SAMPLE_ROWS = 30_000
LEAST_LEGS = 8
FEEDS_APART_M = 40_000  # a jet's flight in the two minutes by which the clocks of two feeds may differ
SHARING = 4  # how many aircraft under one address the cleaning may be left to tell apart
ADDRESS = r"(?i)^\s*([~@']|0x)?([0-9a-f]{6}|0+)\s*$"


class Steps(NamedTuple):
    """Rows of a sample, each with the time, climb and distance since the same aircraft's last."""

    rows: Ints
    elapsed_s: Floats
    climbed: Floats
    moved_m: Floats

    def where(self, keep: Flags) -> Steps:
        return Steps._make(column[keep] for column in self)


class Sample:
    """The first rows of a table, with `values` for each role in the file's own units.

    Given the `flight` of each row, it has all the rows, and takes each flight for an aircraft.
    """

    def __init__(self, roles: dict[str, Any], flight: Ints | None = None) -> None:
        rows = SAMPLE_ROWS if flight is None else len(flight)
        given = {role: roles[role][:rows] for role in (*IDENTITY, "ground") if role in roles}
        self.values: dict[str, Floats] = {role: roles[role][:rows] for role in MEASURED if role in roles}
        self.names = with_identity(pa.table(given))["aircraft"].combine_chunks()
        self.aircraft = self.names.indices.fill_null(-1).to_numpy().astype(np.int64) if flight is None else flight
        # Flights that truly share an address, or a placeholder, are told apart by their other names.
        self.has_address = says(given, "address", ADDRESS) & (self.aircraft >= 0)
        for role in given.keys() & IDENTITY[1:] if self.has_address.any() else ():
            codes = (as_names(given[role]).indices.fill_null(-1).to_numpy() + 1) * self.has_address
            self.aircraft = self.aircraft * (int(codes.max(initial=0)) + 1) + codes
        known = np.isfinite(self.values["time"] + self.values["latitude"] + self.values["longitude"])
        self.placed = np.flatnonzero(known & (self.aircraft >= 0))

    def steps(self, rows: Ints, lag: int = 1) -> Steps:
        """Between some of the rows that are `placed`: to each from the one `lag` before it."""
        time, latitude, longitude, altitude = (self.values[role] for role in MEASURED[:4])
        rows = rows[np.lexsort([time[rows], self.aircraft[rows]])]
        later, earlier = rows[lag:], rows[:-lag]
        moved_m = distances_m(to_cartesian(latitude[rows], longitude[rows]), lag)
        steps = Steps(later, time[later] - time[earlier], altitude[later] - altitude[earlier], moved_m)
        return steps.where(self.aircraft[later] == self.aircraft[earlier])

    def first_of_each(self, rows: Ints, *keys: NDArray[Any]) -> Ints:
        """Of these rows, the first for each aircraft and combination of keys."""
        columns = [key[rows] for key in (*keys, self.aircraft)]
        order = np.lexsort(columns)
        changes = np.any([np.diff(column[order], prepend=np.nan) != 0 for column in columns], axis=0)
        return np.sort(rows[order[changes]])


def check_plausible(name: str, sample: Sample) -> None:
    steps = sample.steps(sample.placed)
    _check_degrees(name, sample.values["latitude"])
    _check_clock(name, sample, steps)
    _check_identity(name, sample, steps)


def may_be_implausible(sample: Sample) -> Ints:
    """At least the aircraft that `check_plausible` would refuse, if each were alone."""
    steps = sample.steps(sample.placed)
    odd_steps = np.bincount(sample.aircraft[steps.rows[_is_simultaneous(steps) | _leaps(steps)]])
    return np.r_[np.flatnonzero(odd_steps >= LEAST_LEGS), sample.aircraft[np.abs(sample.values["latitude"]) > 90]]


def _is_simultaneous(steps: Steps) -> Flags:
    return (steps.elapsed_s == 0) & (steps.moved_m > 100)


def _leaps(steps: Steps) -> Flags:
    return steps.moved_m > 2 * (TOP_SPEED_MS * steps.elapsed_s + POSITION_SLACK_M) + FEEDS_APART_M


def _check_clock(name: str, sample: Sample, steps: Steps) -> None:
    def is_split(steps: Steps) -> bool:
        simultaneous = _is_simultaneous(steps)
        return bool(simultaneous.sum() >= LEAST_LEGS and simultaneous.mean() > 0.3)

    # A second feed with another clock repeats positions, to within some 100 m.
    places = (np.round(sample.values[role], 3) for role in ("latitude", "longitude"))
    if not is_split(steps) or not is_split(sample.steps(sample.first_of_each(sample.placed, *places))):
        return
    time_s = sample.values["time"][steps.rows]
    if ((time_s % 60 == 0) | (time_s % 1000 == 0)).mean() > 0.3:  # 12:05, or 1.71724E+09
        raise InputError(
            f"{name} puts an aircraft in several places at once: its times have lost their seconds, as when a "
            "spreadsheet saves them. Use the original file, or format the times with seconds before saving."
        )


def _check_identity(name: str, sample: Sample, steps: Steps) -> None:
    too_far = _leaps(steps)
    for lag in range(2, SHARING + 1) if too_far.any() else ():
        further = sample.steps(sample.placed, lag)
        too_far &= ~np.isin(steps.rows, further.rows[~_leaps(further) & sample.has_address[further.rows]])
    if too_far.sum() >= 2 * LEAST_LEGS and too_far.mean() > 0.5:
        raise InputError(
            f"{name}: {quoted(sample.names[steps.rows[too_far][0]].as_py())} and others leap further than any "
            f"aircraft flies, in {too_far.mean():.0%} of the rows. Check which columns give the time and tell "
            "aircraft apart, as in -p columns=time=NAME,address=NAME."
        )


def _check_degrees(name: str, latitude: Floats) -> None:
    known = np.abs(latitude[~np.isnan(latitude)])
    if (known > 90).sum() > len(known) / 2:
        raise InputError(
            f"{name} has latitudes such as {np.median(known):g}. Positions must be in decimal "
            "degrees; check that latitude and longitude are not swapped."
        )
