"""The models that read the aircraft, and only from reports strictly before each moment."""

from abc import abstractmethod

import numpy as np
import pandas as pd

from sectorcast.base.errors import NotAnalysable
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.chaos.series import evenly
from sectorcast.extract.windows import OVERLAP_GAPS
from sectorcast.forecast.aircraft.forecaster import Forecaster, daily_views, name_pairs
from sectorcast.forecast.aircraft.geometry import Candidates, candidates
from sectorcast.forecast.aircraft.learnt import LEAST_PERIODS, Learnt
from sectorcast.forecast.aircraft.priors import Priors
from sectorcast.forecast.aircraft.question import FURTHEST_S, Question, question_for
from sectorcast.forecast.aircraft.reckoning import ThinnedLaw, least_squares, on_straight_lines
from sectorcast.forecast.aircraft.sky import Live, Sky
from sectorcast.forecast.aircraft.training import Training, training_for
from sectorcast.forecast.baselines import daily_waves, has_daily_cycle
from sectorcast.forecast.distribution import LEAST_DISPERSION, CountLaw, Forecast, add_chances, stacked
from sectorcast.forecast.lstm import Lstm
from sectorcast.forecast.model import Model
from sectorcast.forecast.moments import Moments

MOST_PROJECTIONS = 20_000  # moments, times periods, from which dead reckoning's law is fitted
LEAST_RECENT = 2_000  # periods; with fewer, the LSTM is given the earlier ones too


class AircraftModel(Model):
    @property
    def horizons(self) -> range:
        """The periods that the count covers."""
        return range(1 if self.task.total else self.task.horizon, self.task.horizon + 1)

    def training(self, moments: Moments) -> Training:
        return training_for(moments.sky, self.task.replays, self.task.seed)

    def questions(self, sky: Sky) -> list[Question]:
        return [question_for(self.task.target, horizon, sky.traffic.settings) for horizon in self.horizons]


class NamingModel(AircraftModel):
    """After `predict`, `pairs` has those behind the forecast of a single period, each with its probability."""

    pairs = pd.DataFrame()


class FromFutures(NamingModel):
    """A probability for each visible aircraft or pair, plus a count for what none of them accounts for."""

    def fit(self, moments: Moments, actual: Floats) -> None:
        self.forecaster = self.prepared(moments)

    @abstractmethod
    def prepared(self, moments: Moments) -> Forecaster: ...

    def predict(self, moments: Moments) -> Forecast:
        forecaster, horizons, views = self.forecaster, self.horizons, daily_views(moments.sky, moments.as_of_s)
        if len(horizons) > 1:
            sums = [sum(period.moments() for period in forecaster.periods(view, horizons, False)) for view in views]
            return forecaster.total(np.column_stack(sums), len(horizons))
        periods = [period for view in views for period in forecaster.periods(view, horizons)]
        self.pairs = pd.concat([period.pairs for period in periods], ignore_index=True)
        return stacked([period.forecast() for period in periods])


class Trajectory(FromFutures):
    def prepared(self, moments: Moments) -> Forecaster:
        training, task = self.training(moments), self.task
        fit = task.target, max(task.horizon, FURTHEST_S // training.settings.period_s)
        if fit not in training.fits:
            training.fits[fit] = Learnt(training, moments.training_series, *fit)
        return training.fits[fit]


class ColdStart(FromFutures):
    def prepared(self, moments: Moments) -> Forecaster:
        return Priors(moments.sky, self.task.target)


class DeadReckoning(NamingModel):
    """The count on straight lines, under a binomial-plus-Poisson law. Totals get a line and the shared count law."""

    def fit(self, moments: Moments, actual: Floats) -> None:
        training, questions = self.training(moments), self.questions(moments.sky)
        rows = np.flatnonzero(_is_settled(moments) & (moments.as_of_s - questions[0].earlier_s >= training.start_s))
        if len(rows) < LEAST_PERIODS:
            raise NotAnalysable(f"The series is too short: {len(rows)} periods are settled by the end of training.")
        rows = rows[evenly(len(rows), MOST_PROJECTIONS // min(len(questions), 60))]
        as_of_s, live = moments.as_of_s[rows], training.seen.live
        moment = np.concatenate([self._project(moments.sky, live, as_of_s, question)[0] for question in questions])
        projected = np.bincount(moment, minlength=len(rows))
        self.law = (ThinnedLaw.fit if len(questions) == 1 else least_squares)(projected, actual[rows])
        self.spread = CountLaw.fit(self.law.chance * projected + self.law.rate, actual[rows])

    def predict(self, moments: Moments) -> Forecast:
        questions, made_s, named = self.questions(moments.sky), [], []
        for view in daily_views(moments.sky, moments.as_of_s):
            for question in questions:
                moment, live, found = self._project(moments.sky, view.seen.live, view.as_of_s, question)
                made_s.append(view.as_of_s[moment])
                if len(questions) == 1 and question.of_pairs:
                    named.append(name_pairs(view.seen, live, found, np.full(len(moment), self.law.chance), question))
        moment = np.searchsorted(moments.as_of_s, np.concatenate(made_s))
        if len(questions) > 1:
            return self.spread.forecast(self.law.chance * np.bincount(moment, minlength=len(moments)) + self.law.rate)
        self.pairs = pd.concat(named, ignore_index=True) if named else pd.DataFrame()
        others = CountLaw(LEAST_DISPERSION).forecast(np.full(len(moments), self.law.rate))
        return add_chances(others, np.full(len(moment), self.law.chance), moment)

    def _project(self, sky: Sky, live: Live, as_of_s: Ints, question: Question) -> tuple[Ints, Live, Candidates]:
        """Each projected event's place among the moments; the aircraft at those moments; and the events."""
        seen_s = as_of_s - question.earlier_s
        live = live.take(np.isin(live.as_of_s, seen_s) & question.is_within_reach)
        found = on_straight_lines(live, question, sky.traffic.sector, sky.traffic.settings.level_rate_fpm)
        return np.searchsorted(seen_s, live.as_of_s[found.a]), live, found


class LstmOnAircraft(AircraftModel):
    """The paper's LSTM, also given the workload and the sums over candidates of what each future projects."""

    def fit(self, moments: Moments, actual: Floats) -> None:
        training = self.training(moments)
        recent = moments.start_s >= training.start_s  # the stretch from which `trajectory` learns
        if recent.sum() >= LEAST_RECENT:
            moments, actual = moments.take(recent), actual[recent]
        self.past, self.daily = training.past, has_daily_cycle(moments)
        informed, names = self._informed(moments)
        self.lstm = Lstm(self.task.model_copy(update={"covariates": (*self.task.covariates, *names)}))
        self.lstm.fit(informed, actual)

    def predict(self, moments: Moments) -> Forecast:
        return self.lstm.predict(self._informed(moments)[0])

    def _informed(self, moments: Moments) -> tuple[Moments, list[str]]:
        questions, days = [one for one in self.questions(moments.sky) if one.is_within_reach], []
        for view in daily_views(moments.sky, moments.as_of_s):
            prospects, inputs = (
                self.past.prospects(view.live(questions), view.seen.aircraft_names),
                np.log1p(view.workload_with_pairs.fillna(0)),
            )
            for question in questions:
                found = candidates(prospects, question)
                sums = found.features.filter(regex="_(event|lateral)$").astype(float)
                sums = sums.groupby(prospects.live.as_of_s[found.a] + question.earlier_s).sum()
                inputs = inputs.add(sums.reindex(inputs.index, fill_value=0), fill_value=0)
            days.append(inputs)
        inputs = pd.DataFrame(np.column_stack([pd.concat(days), *[daily_waves(moments)] * self.daily]))
        inputs = inputs.add_prefix("aircraft_")
        return moments.with_columns(inputs), list(inputs)


def _is_settled(moments: Moments) -> Flags:
    """Whether each count is free of reports from after training. Cleaning and interpolation look a little ahead."""
    settings = moments.sky.traffic.settings
    return moments.start_s + settings.period_s + OVERLAP_GAPS * settings.max_gap_s <= moments.training_end_s
