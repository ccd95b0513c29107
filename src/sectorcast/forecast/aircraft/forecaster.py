"""From the aircraft at some moments to any number of periods ahead, whether by learning or from priors."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sectorcast.base.geodesy import to_degrees
from sectorcast.base.times import to_timestamps
from sectorcast.base.units import DAY_S, M_PER_NM, Floats, Ints
from sectorcast.forecast.aircraft.futures import Prospects
from sectorcast.forecast.aircraft.geometry import Candidates, candidates
from sectorcast.forecast.aircraft.question import Question, question_for
from sectorcast.forecast.aircraft.sky import Live, Seen, Sky
from sectorcast.forecast.aircraft.workload import minutes_before, workload
from sectorcast.forecast.distribution import CountLaw, Forecast, add_chances, with_moments

NAMED_FROM = 0.01
LONG_PERIOD_S, SHARED = 900, 2.0  # in so long a period an aircraft is in several pairs, which multiplies their variance


@dataclass(frozen=True, eq=False)
class View:
    """What was seen up to some moments."""

    sky: Sky
    as_of_s: Ints
    seen: Seen  # at every minute that the workload draws on

    @cached_property
    def workload(self) -> pd.DataFrame:
        """A row for each moment."""
        return workload(self.sky, self.seen.live, minutes_before(self.as_of_s)).loc[self.as_of_s]

    @cached_property
    def workload_with_pairs(self) -> pd.DataFrame:
        minutes_s = minutes_before(self.as_of_s)
        return workload(self.sky, self.seen.live, minutes_s, ("passings", "conflicts")).loc[self.as_of_s]

    def live(self, questions: Sequence[Question]) -> Live:
        earlier_s = np.unique([question.earlier_s for question in questions if question.is_within_reach])
        return self.seen.live.take(np.isin(self.seen.live.as_of_s, self.as_of_s[:, None] - earlier_s))


def daily_views(sky: Sky, as_of_s: Ints) -> Iterator[View]:
    """A day at a time, since the futures of many weeks take gigabytes."""
    for day_s in np.split(as_of_s, np.flatnonzero(np.diff(as_of_s // DAY_S)) + 1):
        yield View(sky, day_s, sky.seen_at(minutes_before(day_s)))


class Period(NamedTuple):
    """One period ahead of each moment: a chance for each visible candidate, and a negative binomial rest."""

    chance: Floats
    moment: Ints
    rest: Floats
    dispersion: float
    pairs: pd.DataFrame  # those worth naming
    shared: float = 1

    def forecast(self) -> Forecast:
        if self.shared > 1:
            return with_moments(*self.moments())
        return add_chances(CountLaw(self.dispersion).forecast(self.rest), self.chance, self.moment)

    def moments(self) -> Floats:
        """The mean and the variance."""
        mean, variance = (
            np.bincount(self.moment, p, len(self.rest)) for p in (self.chance, self.chance - self.chance**2)
        )
        return np.array([mean + self.rest, self.shared * (variance + self.rest) + self.dispersion * self.rest**2])


class Forecaster(ABC):
    def __init__(self, sky: Sky, target: str) -> None:
        self.sky, self.target, self.settings = sky, target, sky.traffic.settings
        self.question(1)

    @abstractmethod
    def prospects(self, live: Live, view: View) -> Prospects: ...

    @abstractmethod
    def chances(self, found: Candidates, question: Question) -> Floats: ...

    @abstractmethod
    def rest(self, view: View, horizon: int) -> tuple[Floats, float]:
        """The mean and dispersion of the count that no visible candidate accounts for."""

    @abstractmethod
    def clustering(self, periods: int) -> float:
        """The variance of a total, over the sum of its periods' variances. One event may count in several."""

    def question(self, horizon: int) -> Question:
        return question_for(self.target, horizon, self.settings)

    def shared(self, question: Question) -> float:
        is_long = self.settings.period_s >= LONG_PERIOD_S and question.is_within_reach
        return SHARED if is_long and question.of_pairs else 1

    def periods(self, view: View, horizons: Sequence[int], naming: bool = True) -> Iterator[Period]:
        questions = [self.question(horizon) for horizon in horizons]
        prospects = self.prospects(view.live(questions), view)
        for horizon, question in zip(horizons, questions, strict=True):
            chance, moment, pairs = np.zeros(0), np.zeros(0, int), pd.DataFrame()
            if question.is_within_reach:
                made_s = prospects.live.as_of_s + question.earlier_s
                found = candidates(prospects, question, among=np.isin(made_s, view.as_of_s))
                chance, moment = (
                    question.weight * self.chances(found, question),
                    np.searchsorted(view.as_of_s, made_s[found.a]),
                )
                if naming and question.of_pairs:
                    pairs = name_pairs(view.seen, prospects.live, found, chance, question)
            yield Period(chance, moment, *self.rest(view, horizon), pairs, self.shared(question))

    def total(self, summed: Floats, periods: int) -> Forecast:
        """From the sum of the periods' `moments`."""
        return with_moments(summed[0], self.clustering(periods) * summed[1])


def name_pairs(seen: Seen, live: Live, found: Candidates, chance: Floats, question: Question) -> pd.DataFrame:
    named = chance >= NAMED_FROM
    (a, b), closest = np.sort([found.a[named], found.b[named]], axis=0), found.closest[named]
    latitude, longitude = to_degrees(closest[:, 1:4])
    columns = {
        "time": to_timestamps(live.as_of_s[a] + question.start_s + question.counted_after_s),
        "aircraft_a": seen.aircraft_names[live.aircraft[a]],
        "aircraft_b": seen.aircraft_names[live.aircraft[b]],
        "callsign_a": seen.callsign_names.take(live.callsign[a], fill_value=np.nan),
        "callsign_b": seen.callsign_names.take(live.callsign[b], fill_value=np.nan),
        "closest": to_timestamps(live.as_of_s[a] + closest[:, 0]),
        "latitude_deg": latitude.round(3),
        "longitude_deg": longitude.round(3),
        "lateral_nm": (closest[:, 4] / M_PER_NM).round(1),
        "present_altitude_a_ft": live.altitude_ft[a],
        "present_altitude_b_ft": live.altitude_ft[b],
        "probability": chance[named],
    }
    return pd.DataFrame(columns).sort_values(["time", "probability"], ascending=[True, False], ignore_index=True)
