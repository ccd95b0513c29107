"""Which periods were not really observed: outages, by what this sector usually hears, and the partial ends."""

import numpy as np
import pandas as pd

from sectorcast.base.geodesy import to_degrees
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.units import DAY_S, HOUR_S, Floats
from sectorcast.extract.scene import Columns, Slice
from sectorcast.io.outages import LAST_HEARD_S, SILENCE_S, WITNESSES, Coverage

MISSED_AIRCRAFT, MISSED_IN_SILENCE = 10, 4  # expected, when others were heard elsewhere and when nothing was
LONG_SILENCE_S, LONGEST_NIGHT_S = 3 * HOUR_S, 18 * HOUR_S
DEEPEST_NIGHT_S = 3 * HOUR_S  # after local midnight
DAYS_COMPARED = 7
PARTIAL_SHARE, PARTIAL_S = 0.1, 30  # a period may lack the greater of these


def presence(part: Slice) -> Columns:
    """For each instant with aircraft over the sector, at any level: how many, and how many are last seen there."""
    states, over = part.states, part.over
    rows = np.flatnonzero(over[: part.own])
    successor, instant = states.successor[rows], (states.time_s[rows] - part.start_s) // part.scene.settings.step_s
    ends = successor == rows
    aircraft = np.bincount(instant)
    heard = np.flatnonzero(aircraft)
    counts = {"vanish": ends, "leave": ends | ~over[successor], "off_levels": ~part.inside[rows]}
    first = rows[np.cumsum(aircraft)[heard] - aircraft[heard]]
    return {
        "time_s": states.time_s[first],
        "longitude_deg": to_degrees(states.position_m[first])[1],
        **{name: np.bincount(instant[flags], minlength=len(aircraft))[heard] for name, flags in counts.items()},
    }


def find_outages_s(coverage: Coverage, present: pd.DataFrame, settings: ExtractionSettings) -> Floats:
    """The listed outages, and silences over the sector that are not an empty sky. Each is judged by the time before."""
    heard_s = coverage.stretches_s()
    silent_s = np.column_stack([heard_s[:-1, 1], heard_s[1:, 0]])
    long_s = silent_s[np.diff(silent_s)[:, 0] > LONG_SILENCE_S]
    history = _History(present, heard_s[0, 0], coverage.outages_s().tolist())
    edges_s = np.r_[heard_s[0, 0], history.time_s, heard_s[-1, 1]]
    for place in np.flatnonzero(np.diff(edges_s) > SILENCE_S):
        start_s, end_s = edges_s[place : place + 2]
        cut_off = history.total("vanish", start_s - LAST_HEARD_S, start_s) >= WITNESSES
        if cut_off or history.missed(start_s, end_s, history.by_last_hour(start_s, end_s)) >= MISSED_AIRCRAFT:
            history.outages_s.append([start_s, end_s])
            continue
        for first_s, last_s in long_s[(long_s[:, 0] < end_s) & (long_s[:, 1] > start_s)]:
            if last_s - first_s > LONGEST_NIGHT_S or history.missed(first_s, last_s, np.inf) >= MISSED_IN_SILENCE:
                history.outages_s.append([first_s, last_s])
    return _united(history.outages_s + listed_outages_s(settings).tolist())


class _History:
    """What has been heard over the sector, and the outages found so far."""

    def __init__(self, present: pd.DataFrame, first_s: float, outages_s: list[list[float]]) -> None:
        self.time_s, self.outages_s = present["time_s"].to_numpy(float), outages_s
        self._running = {name: np.r_[0, np.cumsum(present[name])] for name in ("vanish", "leave")}
        self._longitude_deg, self._first_s = present["longitude_deg"].to_numpy(), first_s

    def total(self, name: str, start_s: float, end_s: float) -> float:
        first, stop = np.searchsorted(self.time_s, start_s), np.searchsorted(self.time_s, end_s, side="right")
        return self._running[name][stop] - self._running[name][first]

    def missed(self, start_s: float, end_s: float, otherwise: float) -> float:
        """The aircraft usual at these hours on earlier days. With no such day, none at night, and else `otherwise`."""
        earlier = [(start_s - days * DAY_S, end_s - days * DAY_S) for days in range(1, DAYS_COMPARED + 1)]
        if usual := [self.total("leave", *span) for span in earlier if span[1] <= start_s and self._is_known(*span)]:
            return float(np.median(usual))
        longitude_deg = self._longitude_deg[max(np.searchsorted(self.time_s, start_s) - 1, 0)]
        until_night_s = (DEEPEST_NIGHT_S - start_s - longitude_deg / 360 * DAY_S) % DAY_S
        return 0 if until_night_s < end_s - start_s <= LONGEST_NIGHT_S else otherwise

    def by_last_hour(self, start_s: float, end_s: float) -> float:
        """The aircraft to expect from the hour before: fewer than in proportion, as a rate from a few is unsure."""
        before_s = np.clip(start_s - self._first_s, SILENCE_S, HOUR_S)
        return self.total("leave", start_s - before_s, start_s) * np.log1p((end_s - start_s) / before_s)

    def _is_known(self, start_s: float, end_s: float) -> bool:
        return start_s >= self._first_s and not any(first < end_s and last > start_s for first, last in self.outages_s)


def listed_outages_s(settings: ExtractionSettings) -> Floats:
    """A listed outage includes its start, where a silence begins just after the last report."""
    return np.reshape([(start.timestamp() - 1e-3, end.timestamp()) for start, end in settings.outages], (-1, 2))


def partial_ends_s(span_s: tuple[float, float], settings: ExtractionSettings) -> Floats:
    """What the first and last periods lack, if that is too much for them to pass as whole."""
    (first_s, last_s), period_s = span_s, settings.period_s
    lacking_s = np.array(
        [[first_s // period_s * period_s - 1e-3, first_s], [last_s, (last_s // period_s + 1) * period_s]]
    )
    return lacking_s[np.diff(lacking_s)[:, 0] - [1e-3, settings.step_s] > max(PARTIAL_SHARE * period_s, PARTIAL_S)]


def _united(spans_s: list[list[float]]) -> Floats:
    """In order, with those that overlap made one."""
    joined: list[list[float]] = []
    for start_s, end_s in sorted(spans_s):
        if joined and start_s < joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end_s)
        else:
            joined.append([start_s, end_s])
    return np.reshape(joined, (-1, 2))
