"""The cold start: forecasts from the aircraft and stated priors, with nothing learnt."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid

from sectorcast.base.measures import EVENT_KINDS
from sectorcast.base.units import HOUR_S, Floats
from sectorcast.forecast.aircraft.blurred import Blurred
from sectorcast.forecast.aircraft.coverage import AGES_S, covered_s, visible_shares
from sectorcast.forecast.aircraft.forecaster import Forecaster, Period, View
from sectorcast.forecast.aircraft.futures import DRAWN, Prospects, batches
from sectorcast.forecast.aircraft.geometry import Candidates
from sectorcast.forecast.aircraft.question import VOLUME, Question
from sectorcast.forecast.aircraft.sky import Live, Sky


class Prior(NamedTuple):
    per_hour: float  # periods of a minute that count, in a flight hour
    lasts_min: float  # in how many of those one event counts
    now: float  # the share of what the futures foresee that happens, in the next moments
    cruising: float  # that share once a controller has had time to act, for level pairs high up
    otherwise: float  # and for the others
    unforeseen: float  # the share of events that the futures then miss, with every aircraft in sight


PRIORS = {
    VOLUME: Prior(60, 18, 1, 0.86, 0.86, 0.18),
    "passings": Prior(2.2, 1.6, 1, 0.9, 0.1, 0.25),
    "paper_conflicts": Prior(0.2, 1, 0.5, 0.15, 0.1, 0.3),
    "losses": Prior(0.003, 1.5, 0.3, 0.002, 0.002, 0.7),
    "conflicts": Prior(0.6, 1.8, 0.95, 0.5, 0.15, 0.7),
    "level_conflicts": Prior(0.1, 2.5, 0.25, 0.4, 0.01, 0.5),
    "conflict_amount": Prior(0.35, 1, 0.2, 0.15, 0.08, 0.8),
    "interventions": Prior(0.06, 1, 0.06, 0.05, 0.01, 0.8),
}
CONTROL_S, BLURRING_S = 60, 400  # how fast `now` fades, for pairs and for volume
SETTLING_S, WATCHED_S = 120, 1800  # appearances count from so long after the first report, and for so long
PRIOR_MIN, UNHEARD_S = 8, 3600  # the weight of the guess at them, and the mean time since an aircraft was last unheard
STRAIGHT_SHARE = 0.7  # of a pair's chance in the next moments
PRIORS_ERROR = 0.07  # as a share of the volume
PRIOR_EVENTS = 3  # the weight of a prior rate, against the events seen lately
# For volume and for pairs: the dispersion at once, and added each hour ahead; and how a total's errors go together.
DISPERSION, DRIFT, TOGETHER = (0.02, 0.15), (0.06, 0.3), (0.04, 0.08)


class Priors(Forecaster):
    def __init__(self, sky: Sky, target: str) -> None:
        super().__init__(sky, target)
        self.prior = PRIORS[target]

    def prospects(self, live: Live, view: View) -> Prospects:
        return _blurred(live, view)

    def chances(self, found: Candidates, question: Question) -> Floats:
        return prior_chances(self.target, found.features, question)

    def rest(self, view: View, horizon: int) -> tuple[Floats, float]:
        question, prior, volume = (
            self.question(horizon),
            self.prior,
            view.workload["volume_30"].fillna(0).to_numpy() + 0.1,
        )
        of_pairs, ahead_s = question.of_pairs, (question.start_s + question.end_s) / 2
        share = np.ones(len(volume))  # past the hour that aircraft are followed, traffic is taken to go on as it is
        if question.is_within_reach:
            age_s = ahead_s if of_pairs else ahead_s + 30  # one that appears late in a minute still counts in it
            unseen = np.array([np.interp(age_s, AGES_S, row) for row in _unseen(view)]) / volume
            visible = np.maximum(1 - unseen, 0) ** (1 + of_pairs)
            foreseen = (1 - visible if of_pairs else unseen) + visible * prior.unforeseen * (
                1 - _freshness(question, ahead_s)
            )
            share += question.weight * (foreseen - 1)
        mean = volume * self._in_a_period * share * (self._busyness(view) if of_pairs else 1)
        return mean, DISPERSION[of_pairs] + DRIFT[of_pairs] * ahead_s / HOUR_S

    def periods(self, view: View, horizons: Sequence[int], naming: bool = True) -> Iterator[Period]:
        """A large volume varies by less than the priors err, so it is drawn back towards its present value."""
        for period in super().periods(view, horizons, naming):
            if self.target == VOLUME:
                present = view.workload["volume_10"].fillna(0).to_numpy() * self._in_a_period
                change = (present - period.moments()[0]) * (1 - 1 / (1 + PRIORS_ERROR**2 * present))
                period = period._replace(rest=np.maximum(period.rest + change, period.rest / 10))
            yield period

    @property
    def _in_a_period(self) -> float:
        """The prior count for each aircraft that is inside at an instant."""
        further_min = self.settings.period_s / 60 - (self.target != VOLUME)
        return self.prior.per_hour / 60 * (1 + further_min / self.prior.lasts_min)

    def _busyness(self, view: View) -> Floats:
        """The rate of such events on straight lines lately, over the prior rate."""
        kind = "conflicts" if EVENT_KINDS[self.target] == "conflict" else "passings"
        workload, usual = view.workload_with_pairs.fillna(0), PRIORS[kind]
        lifetimes = np.minimum((view.as_of_s - self.sky.traffic.first_report_s) / 60, 30) / usual.lasts_min
        expected = workload["volume_30"] * usual.per_hour / 60 * lifetimes
        return ((workload[f"{kind}_30"] * lifetimes + PRIOR_EVENTS) / (expected + PRIOR_EVENTS)).to_numpy()

    def clustering(self, periods: int) -> float:
        return prior_clustering(self.target, periods, self.settings.period_s)


def prior_chances(target: str, features: pd.DataFrame, question: Question) -> Floats:
    """The share of drawn futures that count, less what controllers and chance prevent."""
    prior = PRIORS[target]
    later = np.where(features.get("cruising", 1), prior.cruising, prior.otherwise)
    fresh, foreseen = _freshness(question, question.start_s), features["drawn_event"]
    at_once = (
        STRAIGHT_SHARE * features["straight_event"] + (1 - STRAIGHT_SHARE) * foreseen if question.of_pairs else foreseen
    )
    chance = fresh * prior.now * at_once + (1 - fresh) * later * foreseen
    counted = 1 - features.get("at_aerodrome", 0) * (not question.counts_formations)
    return np.minimum((chance * counted).to_numpy(float), 0.99)


def prior_clustering(target: str, periods: int, period_s: int) -> float:
    """An event's periods go together, and so does the error in the general level."""
    lasts = 1 + (PRIORS[target].lasts_min - 1) * 60 / period_s
    within_events = (lasts - 1) * (1 - 1 / periods) * min(periods / lasts / 2, 1)
    return 1 + within_events + TOGETHER[target != VOLUME] * (periods - 1)


def _freshness(question: Question, ahead_s: float) -> float:
    return float(np.exp(-ahead_s / (CONTROL_S if question.of_pairs else BLURRING_S)))


def _blurred(live: Live, view: View) -> Blurred:
    traffic = view.sky.traffic
    return Blurred(live, traffic.sector, traffic.settings.level_rate_fpm, covered_s(live, view.seen))


@lru_cache(maxsize=1)
def _unseen(view: View) -> Floats:
    """At each of `AGES_S` after each moment, how many aircraft will be inside that have yet to appear.

    They will go on appearing as they lately have. Until that has been watched for some minutes, as many are taken to
    be new as are new now, judging by their straight lines backwards.
    """
    live, since_s = view.seen.live, max(view.sky.traffic.first_report_s + SETTLING_S, view.as_of_s[0] - WATCHED_S)
    when = live.aircraft.astype(np.int64) << 32 | live.as_of_s
    appeared = live.take(~np.isin(when - 60, when) & (live.as_of_s > since_s))
    prospects, inside = _blurred(appeared, view), np.zeros((len(appeared) + 1, len(AGES_S)))
    for rows in batches(len(appeared)):
        inside[rows + 1] = prospects.futures(rows, AGES_S).inside[:, DRAWN].mean(axis=1)
    minutes_inside = cumulative_trapezoid(inside, AGES_S / 60, initial=0).cumsum(axis=0)
    from_s = np.clip(view.as_of_s - WATCHED_S, since_s, view.as_of_s)
    first, stop = (np.searchsorted(appeared.as_of_s, at_s, "right") for at_s in (from_s, view.as_of_s))
    guess = view.workload[["volume_30"]].fillna(0).to_numpy() * (1 - visible_shares(view) * np.exp(-AGES_S / UNHEARD_S))
    watched_min = (view.as_of_s - from_s)[:, None] / 60
    return (minutes_inside[stop] - minutes_inside[first] + PRIOR_MIN * guess) / (watched_min + PRIOR_MIN)
