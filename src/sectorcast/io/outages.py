"""When the input as a whole was heard, over reports that arrive in any order."""

import re
from collections.abc import Iterable
from typing import Any, Self

import numba
import numpy as np
import pandas as pd
import pyarrow as pa

from sectorcast.base.units import HOUR_S, Flags, Floats
from sectorcast.io.sources import name_of

SILENCE_S = 180
LAST_HEARD_S = 30
WITNESSES = 3
STANDS_FOR = "stands_for"  # a column of thinned reports: how many each counts as
STRAY_GAP_S, STRAY_REPORTS, STRAY_SHARE = 20 * HOUR_S, 3, 0.01
HOUR_IN_NAME = re.compile(
    r"(?P<before>\D*)(?:(?P<year>\d{4})\D?(?P<month>\d\d)\D?(?P<day>\d\d)\D{0,6})?(?P<hour>[01]\d|2[0-3])(?:\D?00){0,2}"
    r"(?P<after>\D*(?:bz2)?)"
)


class Coverage:
    """The stretches of time in which anything was heard, who was heard as each one ended, and the files' hours."""

    def __init__(self, files: Iterable[str] = ()) -> None:
        self._stretches: list[Floats] = []
        self._last_heard: list[pd.DataFrame] = []
        self._filed_hours = _filed_hours(list(map(name_of, files)))

    def add(self, reports: pa.Table) -> None:
        if not len(reports):
            return
        time_s = reports["time_s"].to_numpy()
        ordered_s = np.sort(time_s) if (time_s[1:] < time_s[:-1]).any() else time_s
        firsts = np.r_[0, np.flatnonzero(np.diff(ordered_s) > SILENCE_S) + 1, len(time_s)]
        stretches = np.column_stack([ordered_s[firsts[:-1]], ordered_s[firsts[1:] - 1], np.diff(firsts)])
        if STANDS_FOR in reports.column_names:
            stretches[:, 2] = np.bincount(np.searchsorted(stretches[:, 1], time_s), reports[STANDS_FOR])
        last = np.flatnonzero(_near_an_end(time_s, stretches))
        self._stretches.append(stretches)
        aircraft = reports["aircraft"].take(last).cast(pa.string()).to_pandas()
        self._last_heard.append(pd.DataFrame({"time_s": time_s[last], "aircraft": aircraft}))

    def reach(self, time_s: float) -> None:
        """Make the span include a moment, without a report."""
        self._stretches.append(np.array([[time_s, time_s, 0]]))
        self._last_heard.append(pd.DataFrame({"time_s": [time_s], "aircraft": ""}))

    def reports(self) -> int:
        return int(self._all()[:, 2].sum())

    def to_json(self) -> dict[str, Any]:
        heard = self._heard().to_numpy().tolist() if self._last_heard else []
        return {"stretches": self._all().tolist(), "last_heard": heard, "filed_hours": self._filed_hours}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        coverage = cls()
        coverage._filed_hours = stored["filed_hours"]
        if stored["last_heard"]:
            coverage._stretches = [np.array(stored["stretches"])]
            coverage._last_heard = [pd.DataFrame(stored["last_heard"], columns=["time_s", "aircraft"])]
        return coverage

    def stretches_s(self) -> Floats:
        """Rows of start and end, with more than `SILENCE_S` between rows. Stray dates are left out."""
        stretches = self._all()
        return stretches[_without_strays(stretches), :2]

    def strays(self) -> int:
        """The number of reports that are dated far from all the rest."""
        stretches = self._all()
        return int(stretches[:, 2].sum() - stretches[_without_strays(stretches), 2].sum())

    def outages_s(self) -> Floats:
        """Silences that cut off several aircraft at once, and the hours of files that are absent."""
        stretches, heard = self._all(), self._heard()
        witnesses = heard["aircraft"].groupby(np.searchsorted(stretches[:, 1], heard["time_s"])).nunique().to_numpy()
        kept = _without_strays(stretches)
        stretches, witnesses = stretches[kept], witnesses[kept]
        silences = np.column_stack([stretches[:-1, 1], stretches[1:, 0]])
        on_the_hours = (
            (-silences[:, 0] % HOUR_S <= 60) & (silences[:, 1] % HOUR_S <= 60) & (np.diff(silences)[:, 0] >= HOUR_S)
        )
        return np.concatenate([silences[(witnesses[:-1] >= WITNESSES) | on_the_hours], self._unfiled_s(stretches)])

    def _unfiled_s(self, stretches: Floats) -> Floats:
        """If the files are one an hour, as their names and the reports agree, the hours that have none."""
        hours = np.arange(stretches[0, 0] // HOUR_S, stretches[-1, 1] // HOUR_S + 1)
        is_dated = max(self._filed_hours, default=0) >= 24
        if not self._filed_hours or (len(hours) > 24 and not is_dated):
            return np.empty((0, 2))
        start_s = HOUR_S * hours[~np.isin(hours if is_dated else hours % 24, self._filed_hours)]
        # A file may run a little over its hour.
        following = np.searchsorted(stretches[:, 1], start_s + SILENCE_S).clip(max=len(stretches) - 1)
        is_silent = (stretches[following, 0] > start_s + HOUR_S - SILENCE_S) | (
            stretches[following, 1] < start_s + SILENCE_S
        )
        return np.column_stack([start_s - 1e-3, start_s + HOUR_S])[: len(start_s) * is_silent.all()]

    def _all(self) -> Floats:
        """Rows of start, end and number of reports."""
        pieces = np.concatenate([np.empty((0, 3)), *self._stretches])
        if not len(pieces):
            return pieces
        start_s, end_s, reports = pieces[np.argsort(pieces[:, 0])].T
        reach_s = np.maximum.accumulate(end_s)
        begins = np.r_[True, start_s[1:] - reach_s[:-1] > SILENCE_S]
        return np.column_stack(
            [start_s[begins], reach_s[np.roll(begins, -1)], np.add.reduceat(reports, np.flatnonzero(begins))]
        )

    def _heard(self) -> pd.DataFrame:
        """Forget those whose stretch has turned out to go on."""
        heard = pd.concat(self._last_heard)
        self._last_heard = [heard[_near_an_end(heard["time_s"].to_numpy(), self._all())]]
        return self._last_heard[0]


@numba.njit(cache=True, nogil=True)
def shows_coverage(time_s: Floats, start_s: float, end_s: float) -> Flags:
    """Which reports give the same stretches and witnesses as all do, alone or among any others.

    That holds also once they are cut at `start_s` and `end_s`. The nearer they are to order of time, the fewer.
    """

    def follows(earlier_s: float, later_s: float) -> bool:
        is_cut = earlier_s < start_s <= later_s or earlier_s < end_s <= later_s
        return 0 <= later_s - earlier_s <= SILENCE_S and not is_cut

    needed, stretch_end_s, kept_s = np.empty(len(time_s), np.bool_), np.inf, -np.inf
    for row in range(len(time_s) - 1, -1, -1):
        if row == len(time_s) - 1 or not follows(time_s[row], time_s[row + 1]):
            stretch_end_s = time_s[row]
        needed[row] = stretch_end_s - time_s[row] <= LAST_HEARD_S
    for row in range(len(time_s)):
        if needed[row] or not (follows(kept_s, time_s[row]) and follows(kept_s, time_s[row + 1])):
            needed[row], kept_s = True, time_s[row]
    return needed


def _near_an_end(time_s: Floats, stretches_s: Floats) -> Flags:
    ends_s = stretches_s[:, 1]
    return (ends_s[np.searchsorted(ends_s, time_s)] if len(ends_s) > 1 else ends_s) - time_s <= LAST_HEARD_S


def _without_strays(stretches: Floats) -> slice:
    """Without a few reports at either end, beyond a gap that is longer than the rest of the data lasts."""
    if len(stretches) < 2:
        return slice(None)
    total, before = stretches[:, 2].sum(), np.cumsum(stretches[:-1, 2])
    few = min(max(STRAY_REPORTS, STRAY_SHARE * total), total / 10)
    first, last = np.searchsorted(before, few, side="right"), np.searchsorted(before, total - few)
    gap_s = stretches[1:, 0] - stretches[:-1, 1]
    is_far = gap_s > max(STRAY_GAP_S, stretches[last, 1] - stretches[first, 0])
    return slice(
        np.flatnonzero(is_far[:first]).max(initial=-1) + 1, last + 1 + np.flatnonzero(np.r_[is_far[last:], True])[0]
    )


def _filed_hours(names: list[str]) -> list[int]:
    """If several names differ only in an hour, with or without a date: those hours, of the day or since 1970."""
    found = [match for name in names if (match := HOUR_IN_NAME.fullmatch(name))]
    patterns = {(match["before"], match["after"], bool(match["year"])) for match in found}
    if len(found) < 2 or len(patterns) > 1:
        return []
    try:
        days = [np.datetime64("{year}-{month}-{day}".format_map(match) if match["year"] else "1970") for match in found]
    except ValueError:
        return []
    return [
        int(day.astype("datetime64[h]").astype(int)) + int(match["hour"])
        for day, match in zip(days, found, strict=True)
    ]
