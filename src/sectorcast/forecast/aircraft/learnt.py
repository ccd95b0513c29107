"""One fit for every horizon of a target."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from sklearn.isotonic import isotonic_regression

from sectorcast.base.errors import NotAnalysable
from sectorcast.base.memory import release_unused
from sectorcast.base.units import Floats, Ints
from sectorcast.extract.windows import OVERLAP_GAPS
from sectorcast.forecast.aircraft.background import Background
from sectorcast.forecast.aircraft.classifier import Classifier, lesson_from
from sectorcast.forecast.aircraft.forecaster import Forecaster, Period, View
from sectorcast.forecast.aircraft.futures import Prospects
from sectorcast.forecast.aircraft.geometry import Candidates
from sectorcast.forecast.aircraft.priors import prior_chances, prior_clustering
from sectorcast.forecast.aircraft.question import FURTHEST_S, VOLUME, Question
from sectorcast.forecast.aircraft.sky import Live
from sectorcast.forecast.aircraft.training import Examples, Training

LEAST_PERIODS = 20
PRIOR_EVENTS = 150  # with so many in training, the classifier and the priors weigh the same
LEAST_TOTALS = 8  # that do not overlap, to measure their spread


class Learnt(Forecaster):
    def __init__(self, training: Training, series: pd.DataFrame, target: str, reach: int) -> None:
        """`series` is indexed by seconds, and ends with the training part. `reach` is the furthest horizon."""
        super().__init__(training.sky, target)
        self.training, period_s = training, self.settings.period_s
        workload = training.workload  # first, while little else is in memory
        history = self._settled(series)
        self.counts = history[target]
        known_s = history.index[history.index >= training.start_s].to_numpy()
        if len(history) < LEAST_PERIODS or not len(known_s):
            raise NotAnalysable(f"The series is too short: {len(history)} periods are settled by the end of training.")
        self.background = Background(history, target, workload, period_s, reach)

        followed = [
            horizon for horizon in range(1, 2 * FURTHEST_S // period_s + 2) if self.question(horizon).is_within_reach
        ]
        examples = [list(training.examples(target, self.question(horizon), known_s)) for horizon in followed]
        lesson = lesson_from([part for parts in examples for part in parts], training.seed)
        events = self.counts[known_s].sum() * (lesson is not None)
        self.trust = events / (events + PRIOR_EVENTS)
        real = [parts[0] for parts in examples]
        self.unseen_share = self._unseen_share(real)
        self.origins_s = np.sort(real[-1].origins_s if len(real[-1].origins_s) else real[0].origins_s)
        real = [part.at(self.origins_s) for part in real]
        del examples  # before the fit, which takes as much memory again
        release_unused()
        self.classifier = Classifier(lesson, training.seed)
        self._visible = [self._chances_at_origins(part, ahead + 1) for ahead, part in enumerate(real)]
        self._moments: dict[int, Floats] = {}

    def _settled(self, series: pd.DataFrame) -> pd.DataFrame:
        """The latest counts are worked out again, since the series' own depend on reports from after training."""
        training, settings = self.training, self.settings
        history = series[list(dict.fromkeys([self.target, VOLUME]))].dropna()
        history = history[history.index + settings.period_s <= training.settled_s]
        unsure_s = max(training.end_s - 2 * OVERLAP_GAPS * settings.max_gap_s - settings.period_s, training.start_s)
        latest_s = history.index[history.index >= unsure_s]
        for name in history:
            history.loc[latest_s, name] = training.outcomes.counts(name).reindex(latest_s, fill_value=0)
        return history

    def _unseen_share(self, examples: list[Examples]) -> Floats:
        """Of the count at each horizon, the share that no candidate accounted for. It can only rise."""
        period_s, explained, counted = self.settings.period_s, [], []
        for ahead, part in enumerate(examples):
            prior = prior_chances(self.target, part.features, self.question(ahead + 1))
            foreseen = self.trust * part.happened + (1 - self.trust) * prior
            explained.append(foreseen[part.as_of_s % period_s == 0].sum())
            counted.append(self.counts.reindex(part.origins_s + ahead * period_s).sum())
        weight = np.array(counted) + 1.0
        share = isotonic_regression(1 - np.array(explained) / weight, sample_weight=weight, y_min=1e-3)
        # The share rises fastest at first, where it is also best measured.
        trust = np.exp(-np.arange(len(share)) * period_s / 600)
        share = trust * share + (1 - trust) * gaussian_filter1d(share, max(120 / period_s, 0.1), mode="nearest")
        return 1 - (1 - share) * [self.question(ahead + 1).weight for ahead in range(len(share))]

    def prospects(self, live: Live, view: View) -> Prospects:
        return self.training.past.prospects(live, view.seen.aircraft_names)

    def chances(self, found: Candidates, question: Question) -> Floats:
        return self._chances(found.features, question)

    def _chances(self, features: pd.DataFrame, question: Question) -> Floats:
        """The fewer events training has, the more the priors weigh the borrowed futures."""
        learnt, prior = self.classifier.chances(features), prior_chances(self.target, features, question)
        return self.trust * learnt + (1 - self.trust) * prior

    def rest(self, view: View, horizon: int) -> tuple[Floats, float]:
        return self._rest(view.workload, horizon)

    def _rest(self, workload: pd.DataFrame, horizon: int) -> tuple[Floats, float]:
        mean, dispersion = self.background.forecast(workload, horizon)
        return mean * (self.unseen_share[horizon - 1] if horizon <= len(self.unseen_share) else 1), dispersion

    def clustering(self, periods: int) -> float:
        """As measured on the training part, and a little more for the error of that measurement."""
        period_s, origins_s = self.settings.period_s, self.origins_s
        totals = self.counts.reindex((origins_s[:, None] + period_s * np.arange(periods)).ravel())
        totals = totals.to_numpy().reshape(-1, periods).sum(axis=1)
        known = np.isfinite(totals)
        if (apart := len(np.unique(origins_s[known] // (periods * period_s)))) < LEAST_TOTALS:
            return prior_clustering(self.target, periods, period_s)
        mean, variance = np.sum([self._in_training(horizon) for horizon in range(1, periods + 1)], axis=0)[:, known]
        return float(np.sum((totals[known] - mean) ** 2) / variance.sum() * (1 + 2 / apart))

    def _chances_at_origins(self, examples: Examples, horizon: int) -> tuple[Floats, Ints]:
        """Each candidate's chance, and its moment's place among `origins_s`."""
        question = self.question(horizon)
        chance = question.weight * self._chances(examples.features, question)
        return chance, np.searchsorted(self.origins_s, examples.as_of_s)

    def _in_training(self, horizon: int) -> Floats:
        """The mean and variance that are forecast from each of `origins_s`."""
        if horizon not in self._moments:
            chance, moment = np.zeros(0), np.zeros(0, int)
            if horizon <= len(self._visible):
                chance, moment = self._visible[horizon - 1]
            rest = self._rest(self.training.workload.reindex(self.origins_s), horizon)
            period = Period(chance, moment, *rest, pd.DataFrame(), self.shared(self.question(horizon)))
            self._moments[horizon] = period.moments()
        return self._moments[horizon]
