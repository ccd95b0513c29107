"""The training part as examples: aircraft as they were seen, and what they went on to do.

When real examples are few, the same flights are replayed with each one moved by some minutes. No controller has
separated those replays, so a feature marks them, and they teach mainly the geometry.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sectorcast.base.errors import NotAnalysable
from sectorcast.base.units import HOUR_S, Flags, Ints
from sectorcast.extract.gather import near_m
from sectorcast.extract.scene import Scene
from sectorcast.forecast.aircraft.futures import is_within
from sectorcast.forecast.aircraft.geometry import candidates
from sectorcast.forecast.aircraft.outcomes import Outcomes
from sectorcast.forecast.aircraft.past import BORROWED, SPARE, STEP_S, Analogues, PastFlights
from sectorcast.forecast.aircraft.question import Question
from sectorcast.forecast.aircraft.sky import Seen, Sky
from sectorcast.forecast.aircraft.workload import workload
from sectorcast.tracks.tracks import NamedTracks

MOST_REPORTS, UPSTREAM_WEIGHT = 2_500_000, 3  # the latest are kept; a thinned report is resampled to several states
# Aircraft in the sector, summed over the moments from which one period ahead is learnt.
NEXT_STATES, LEAST_STATES, LEAST_MOMENTS = 300_000, 5_000, 8
FAR_S, FAR_SPACING_S = 900, 300
FEW_REPORTS, DENSE_SPACING_S = 500_000, 20
LONGEST_SHIFT_MIN = 10


@dataclass(frozen=True)
class Examples:
    features: pd.DataFrame
    happened: Flags
    as_of_s: Ints  # when each forecast would have been made
    origins_s: Ints  # those of its moments that start a period, whether or not they had a candidate

    def at(self, origins_s: Ints) -> Examples:
        rows = np.isin(self.as_of_s, origins_s)
        return Examples(self.features[rows], self.happened[rows], self.as_of_s[rows], origins_s)


class Hindsight(NamedTuple):
    past: PastFlights
    outcomes: Outcomes
    to_replay: NamedTracks | None  # the tracks near the sector, if the training part is short


class Training:
    """Each part is made when it is first needed, and shared by every target and horizon."""

    def __init__(self, sky: Sky, most_replays: int, seed: int) -> None:
        self.sky, self.settings, self.seed = sky, sky.traffic.settings, seed
        (self.start_s, reports), self.end_s = _recent(sky), int(sky.training_end_s)
        # Tracks that the end of training cuts short would teach that events fail to happen.
        self.settled_s = self.end_s - self.settings.max_gap_s
        self._is_short, self._most_replays = reports < FEW_REPORTS, most_replays
        self._replays: dict[int, tuple[Ints, Outcomes]] = {}
        self.fits: dict[Any, Any] = {}

    @cached_property
    def seen(self) -> Seen:
        return self.sky.seen_at(self._moments_s)

    @cached_property
    def workload(self) -> pd.DataFrame:
        return workload(self.sky, self.seen.live, np.arange(self.start_s, self.end_s, 60))

    @cached_property
    def _moments_s(self) -> Ints:
        return np.arange(self.start_s, self.end_s, DENSE_SPACING_S if self._is_short else 60)

    @cached_property
    def _hindsight(self) -> Hindsight:
        flown, sector = self.sky.hindsight(self.start_s), self.sky.traffic.sector
        near = flown[0].copy_of(is_within(sector, flown[0].position_m, near_m(self.settings))), *flown[1:]
        outcomes, sparser = self._outcomes_of(near), self.settings.model_copy(update={"step_s": STEP_S})
        to_replay = near if self._is_short else None
        del near
        library = PastFlights(Scene.of(flown, (self.start_s, self.end_s), sector, sparser))
        if len(library) < BORROWED + SPARE:
            raise NotAnalysable("Too few flights end within the training part to learn from. Use more data.")
        return Hindsight(library, outcomes, to_replay)

    @property
    def past(self) -> PastFlights:
        return self._hindsight.past

    @property
    def outcomes(self) -> Outcomes:
        return self._hindsight.outcomes

    def _outcomes_of(self, tracks: NamedTracks) -> Outcomes:
        return Outcomes(Scene.of(tracks, (self.start_s, self.end_s), self.sky.traffic.sector, self.settings))

    @cached_property
    def _ranked_s(self) -> Ints:
        """The moments in the order in which they are used: at random, but the starts of periods first."""
        shuffled_s = np.random.default_rng(self.seed).permutation(self._moments_s)
        return shuffled_s[np.argsort(shuffled_s % self.settings.period_s > 0, kind="stable")]

    def _wanted(self, ahead_s: int) -> int:
        """How many moments to learn from. Every period ahead has the same first ones."""
        states = max(NEXT_STATES / (1 + ahead_s / 60) ** 1.5 * 60 / self.settings.period_s, LEAST_STATES)
        moments = states / (self.workload["volume_1"].fillna(0).mean() + 1)
        if ahead_s >= FAR_S:  # neighbouring moments then teach the same
            moments = min(moments, (self.end_s - self.start_s) / FAR_SPACING_S)
        return max(round(moments), LEAST_MOMENTS)

    @cached_property
    def _analogues(self) -> Analogues:
        """Of the moments that may be used, which in a replay is any."""
        live, used = self.seen.live, self._ranked_s[: self._wanted(0)]
        return self.past.prospects(live.take(np.isin(live.as_of_s, used)), self.seen.aircraft_names)

    def examples(self, target: str, question: Question, known_periods_s: Ints) -> Iterator[Examples]:
        """The candidates whose outcome falls in known periods: for the real world first, then each replay."""
        analogues, period_s = self._analogues, self.settings.period_s
        first_s, stop_s = question.counted_after_s + question.start_s, question.counted_after_s + question.end_s
        edges_s = self._ranked_s + np.array([[first_s], [stop_s - 1]])
        usable = np.isin(edges_s - edges_s % period_s, known_periods_s).all(axis=0)
        usable &= (self._ranked_s % 60 == 0) | (target != "paper_conflicts")
        aircraft = self.past.names.get_indexer(self.seen.aircraft_names)[analogues.live.aircraft]
        wanted = self._wanted(question.start_s)
        worlds = zip(range(wanted, 0, -len(usable)), self._worlds(question.of_pairs), strict=False)
        for number, (left, (shift_s, outcomes)) in enumerate(worlds):
            moments_s = self._ranked_s[:left][usable[:left]]
            as_of_s = analogues.live.as_of_s + shift_s[aircraft]
            rows = np.flatnonzero(np.isin(as_of_s, moments_s))
            rows = rows[np.argsort(as_of_s[rows], kind="stable")]
            if number:  # an aircraft whose own outcome is unknown would seem to vanish
                rows = rows[np.isin(analogues.live.as_of_s[rows], self._ranked_s[usable])]
            found = candidates(analogues.moved(rows, as_of_s[rows]), question)
            a, b, at_s = aircraft[rows[found.a]], aircraft[rows[found.b]], as_of_s[rows[found.a]]
            yield Examples(
                found.features.assign(replayed=np.float32(number > 0)),
                outcomes.happened(target, a, b, at_s + first_s, at_s + stop_s),
                at_s + question.earlier_s,
                (made_s := moments_s + question.earlier_s)[made_s % period_s == 0],
            )

    def _worlds(self, with_replays: bool) -> Iterator[tuple[Ints, Outcomes]]:
        """Each aircraft's shift in seconds, and what then happened. The first is the real world."""
        yield np.zeros(len(self.outcomes.names), int), self.outcomes
        if not with_replays or self._hindsight.to_replay is None:
            return
        tracks, aircraft_names, callsign_names = self._hindsight.to_replay
        for number in range(1, 1 + self._most_replays):
            if number not in self._replays:
                rng = np.random.default_rng([self.seed, number])
                shift_s = 60 * rng.integers(-LONGEST_SHIFT_MIN, LONGEST_SHIFT_MIN + 1, len(aircraft_names))
                moved = replace(tracks, time_s=tracks.time_s + shift_s[tracks.aircraft])
                self._replays[number] = shift_s, self._outcomes_of((moved, aircraft_names, callsign_names))
            yield self._replays[number]


@lru_cache(maxsize=1)
def training_for(sky: Sky, most_replays: int, seed: int) -> Training:
    """Shared by every model that is trained up to the same moment."""
    return Training(sky, most_replays, seed)


def _recent(sky: Sky) -> tuple[int, int]:
    """The start of the latest stretch that is not too large, and about how many reports it has."""
    store, start_s, kept = sky.traffic.store, sky.traffic.first_report_s, 0
    upstream = Counter(store.upstream.rows_by_hour)
    for hour_s, rows in reversed(store.rows_by_hour.items()):
        # The last hour is not counted: its number of rows depends on reports after the end of training.
        if (
            hour_s + HOUR_S <= sky.training_end_s
            and (kept := kept + rows + UPSTREAM_WEIGHT * upstream[hour_s]) > MOST_REPORTS
        ):
            start_s = max(hour_s, start_s)
            break
    period_s = sky.traffic.settings.period_s
    return int(start_s // period_s * period_s), kept
