"""Futures borrowed from earlier flights in a like state.

They carry what no rule knows: the turns, climbs and descents of that flow, and where tracks end.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.geodesy import norm
from sectorcast.base.threads import THREADS, in_parallel
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.extract.scene import Scene
from sectorcast.forecast.aircraft.futures import (
    LEVEL_SPACING_FT,
    RULED,
    Futures,
    Prospects,
    is_at_levels,
    is_beside,
    ruled_futures,
)
from sectorcast.forecast.aircraft.question import Question
from sectorcast.forecast.aircraft.sky import Live

BORROWED = 16
SPARE = 6  # further neighbours, since an aircraft's own states are passed over
STEP_S, KEY_STEPS = 20, 2
# The differences that count as one unit of unlikeness.
LIKE_M, LIKE_RAD, LIKE_FT, LIKE_FPM, LIKE_SELECTED_FT = 10_000, 0.05, 6_000, 500, 1_000
SEARCH_CELL, SOUGHT_AT_ONCE = 2, 50_000
MERGING_S = 800  # half of an aircraft's offset from its analogue's path has gone by then
STRAIGHT_S = 900  # a straight line says little beyond this
EARLY_S, EARLY_SHARE = 60, 0.08  # how far an aircraft may run ahead of, or behind, all its analogues


class Flown(NamedTuple):
    """Finished tracks, `STEP_S` apart, in order of aircraft. Rows `first` to `last` are one unbroken track.

    As with `Futures`, single precision is enough.
    """

    point: NDArray[np.float32]  # x, y, z in metres and altitude in feet
    velocity_ms: NDArray[np.float32]
    inside: Flags
    first: Ints
    last: Ints


class PastFlights:
    """The training flights, searchable by state. The scene's step must be `STEP_S`."""

    def __init__(self, scene: Scene) -> None:
        states = scene.timeline.states(scene.start_s, scene.end_s)
        self.sector, self.level_fpm = scene.sector, scene.settings.level_rate_fpm
        rows = np.argsort(states.report, kind="stable")
        ends = states.successor[rows] == rows
        place = np.arange(len(rows), dtype=np.int32)
        track, lasts = np.cumsum(ends) - ends, place[ends]
        position_m, altitude_ft, velocity_ms = (
            states.position_m[rows],
            states.altitude_ft[rows],
            states.velocity_ms[rows],
        )
        (inside, over), last = scene.sector.locate(position_m, altitude_ft), lasts[track]
        inside |= over & ~is_at_levels(scene.sector, altitude_ft)  # a borrower has a height of its own
        point = np.concatenate([position_m, altitude_ft[:, None]], axis=1, dtype=np.float32)
        self.flown = Flown(point, velocity_ms.astype(np.float32), inside, np.insert(lasts + 1, 0, 0)[track], last)

        # From each row, the time until its track is first and last beside the sector.
        beside = np.r_[-1, np.flatnonzero(is_beside(scene.sector, position_m, altitude_ft)), len(rows)]
        coming, going = beside[np.searchsorted(beside, place)], beside[np.searchsorted(beside, last, "right") - 1]
        self.beside_s = STEP_S * np.array([coming - place, going - place], np.float32)
        self.beside_s[:, coming > last] = [[np.inf], [-np.inf]]

        whole = states.time_s[rows][last] < scene.end_s - scene.settings.max_gap_s  # not cut by the split
        self._rows = place[whole & ((place - self.flown.first) % KEY_STEPS == 0) & (norm(velocity_ms) > 1)]
        del position_m, altitude_ft, velocity_ms, track, coming, going  # this is the peak of a forecast's memory
        keyed = rows[self._rows]
        rate_fpm = np.nan_to_num(states.vertical_rate_fpm[keyed])
        selected_ft = scene.timeline.fixes.selected_altitude_ft[states.report[keyed]]
        keys = _keys(
            states.position_m[keyed], states.altitude_ft[keyed], states.velocity_ms[keyed], rate_fpm, selected_ft
        )
        self._tree = KDTree(keys, balanced_tree=False)
        self._owner, self.names = states.aircraft[keyed], scene.aircraft_names
        # Levels are whole thousands of feet in most of the world, and 100 ft above them in China.
        level = np.abs(states.vertical_rate_fpm) < 100
        phase = np.angle(np.exp(2j * np.pi * states.altitude_ft[level] / LEVEL_SPACING_FT).sum())
        self.level_offset_ft = 100 * round(phase / (2 * np.pi) * LEVEL_SPACING_FT / 100)

    def __len__(self) -> int:
        return len(self._rows)

    def prospects(self, live: Live, aircraft_names: pd.Index) -> Analogues:
        """The likest rows of other aircraft's tracks."""
        keys = _keys(live.position_m, live.altitude_ft, live.velocity_ms, live.rate_fpm, live.selected_ft)
        order = np.lexsort((keys // SEARCH_CELL).T)  # like states in a row find the tree in the cache
        own = self.names.get_indexer(aircraft_names)[live.aircraft]
        rows, (unlikeness, first_s, last_s) = np.empty((len(live), BORROWED), np.int32), np.empty((3, len(live)))
        for some in np.array_split(order, len(order) // SOUGHT_AT_ONCE + 1):
            distance, found = self._tree.query(keys[some], BORROWED + SPARE, eps=0.5, workers=THREADS)
            kept = np.argsort(self._owner[found] == own[some, None], axis=1, kind="stable")[:, :BORROWED]
            rows[some] = lent = self._rows[np.take_along_axis(found, kept, 1)]
            unlikeness[some] = np.take_along_axis(distance, kept, 1).mean(axis=1)
            first_s[some], last_s[some] = self.beside_s[0, lent].min(axis=1), self.beside_s[1, lent].max(axis=1)
        return Analogues(live, self, rows, unlikeness, first_s, last_s)


@dataclass(frozen=True)
class Analogues(Prospects):
    past: PastFlights
    rows: Ints
    unlikeness: Floats
    first_beside_s: Floats
    last_beside_s: Floats

    def moved(self, rows: Ints, as_of_s: Ints) -> Analogues:
        """Those aircraft, as if they were seen at other moments."""
        columns = self.unlikeness, self.first_beside_s, self.last_beside_s
        return Analogues(
            replace(self.live.take(rows), as_of_s=as_of_s),
            self.past,
            self.rows[rows],
            *(column[rows] for column in columns),
        )

    def concerned(self, question: Question) -> Flags:
        start_s, end_s = question.times_s[0], question.times_s[-1] + question.look_ahead_s
        slack_s, age_s = EARLY_S + EARLY_SHARE * end_s, self.live.age_s
        concerned = (self.first_beside_s - slack_s <= end_s + age_s) & (self.last_beside_s + slack_s >= start_s + age_s)
        if start_s < STRAIGHT_S:
            others = self.live.take(~concerned)
            position_m = others.straight_on(np.array([start_s]), self.past.level_fpm)[0][:, 0]
            concerned[~concerned] = is_beside(self.past.sector, position_m, others.altitude_ft)
        return concerned

    def futures(self, rows: Ints, after_s: Floats) -> Futures:
        past, live, lent = self.past, self.live.take(rows), self.rows[rows]
        futures = ruled_futures(live, after_s, past.sector, past.level_fpm, BORROWED, past.level_offset_ft)
        own = np.column_stack([live.position_m, live.altitude_ft]), live.velocity_ms, live.age_s[:, None] + after_s
        in_parallel(
            lambda some: _borrow(past.flown, some, lent, *own, futures.point, futures.inside),
            np.array_split(np.argsort(live.aircraft, kind="stable"), THREADS),  # each borrows the same rows again
        )
        futures.inside[:] &= is_at_levels(past.sector, futures.point[..., 3])
        return futures._replace(unlikeness=self.unlikeness[rows])


def _keys(
    position_m: Floats, altitude_ft: Floats, velocity_ms: Floats, rate_fpm: Floats, selected_ft: Floats
) -> Floats:
    direction = velocity_ms / np.maximum(norm(velocity_ms), 1)[:, None]
    climbing = np.clip(rate_fpm / LIKE_FPM, -4, 4)
    to_go = np.clip(np.nan_to_num(selected_ft - altitude_ft) / LIKE_SELECTED_FT, -3, 3)
    return np.column_stack([position_m / LIKE_M, direction / LIKE_RAD, altitude_ft / LIKE_FT, climbing, to_go])


@kernel
def _borrow(
    flown: Flown, some: Ints, rows: Ints, own: Floats, own_ms: Floats, elapsed_s: Floats, point: Floats, inside: Flags
) -> None:
    """Fly the analogue's path at the aircraft's own pace, from its own place and heading."""
    at, flown_ms, flown_inside, firsts, lasts = flown
    for aircraft in some:
        speed_ms = np.sqrt(own_ms[aircraft, 0] ** 2 + own_ms[aircraft, 1] ** 2 + own_ms[aircraft, 2] ** 2)
        for number in range(BORROWED):
            row, future = rows[aircraft, number], len(RULED) + number
            first, last = firsts[row], lasts[row]
            ahead = squared = 0.0
            for axis in range(3):
                ahead += (own[aircraft, axis] - at[row, axis]) * flown_ms[row, axis]
                squared += flown_ms[row, axis] ** 2
            # Start from the analogue's point that is abeam of the aircraft.
            abeam = row + ahead / squared / STEP_S
            row = min(max(int(abeam + 0.5), first), last)
            pace, ahead_s = speed_ms / np.sqrt(squared), (abeam - row) * STEP_S * (abs(abeam - row) < 1)
            for time in range(elapsed_s.shape[1]):
                seconds = elapsed_s[aircraft, time]
                steps, kept = seconds * pace / STEP_S, 1 / (1 + (seconds / MERGING_S) ** 2)
                if abeam + steps > last + 0.5:
                    for axis in range(4):
                        point[aircraft, future, time, axis] = np.nan
                    inside[aircraft, future, time] = False
                    continue
                before = max(min(int(row + steps), last - 1), first)
                after, share = min(before + 1, last), row + steps - before
                for axis in range(3):
                    along_m = flown_ms[row, axis] * ahead_s
                    beside_m = own[aircraft, axis] - at[row, axis] - along_m
                    beside_m += (own_ms[aircraft, axis] - pace * flown_ms[row, axis]) * seconds
                    there_m = at[before, axis] + share * (at[after, axis] - at[before, axis])
                    point[aircraft, future, time, axis] = there_m + along_m + kept * beside_m
                climbed_ft = at[after, 3] - at[before, 3]
                there_ft = at[before, 3] + share * climbed_ft
                point[aircraft, future, time, 3] = _height_ft(own[aircraft, 3], at[row, 3], there_ft, climbed_ft)
                inside[aircraft, future, time] = flown_inside[after if abeam + steps - before > 0.5 else before]


@inlined
def _height_ft(own_ft: float, from_ft: float, to_ft: float, climbing_ft: float) -> float:
    """The analogue's change of height. If it has levelled off, so has the aircraft, on a level for its direction."""
    change_ft = to_ft - from_ft
    above_ft = (own_ft - from_ft) / (1 + (change_ft / LIKE_FT) ** 2)  # a long climb ends where the analogue's did
    if abs(change_ft) < 200 or abs(climbing_ft) > 60:
        return to_ft + above_ft
    level_ft = to_ft + 2 * LEVEL_SPACING_FT * np.rint(above_ft / (2 * LEVEL_SPACING_FT))
    return level_ft if (level_ft - own_ft) * change_ft > 0 else level_ft + np.sign(change_ft) * LEVEL_SPACING_FT
