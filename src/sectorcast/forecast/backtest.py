"""Fit on the training part, forecast the test part, and score."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sectorcast.base.errors import InputError, NotAnalysable
from sectorcast.base.progress import progress
from sectorcast.forecast.aircraft.models import NamingModel
from sectorcast.forecast.aircraft.pair_scores import score_pairs
from sectorcast.forecast.aircraft.question import VOLUME
from sectorcast.forecast.chaotic import Combination
from sectorcast.forecast.checking import fitted_forecast
from sectorcast.forecast.choosing import by_name, fresh
from sectorcast.forecast.model import Model
from sectorcast.forecast.registry import MODELS
from sectorcast.forecast.scores import forecast_columns, mean_scores
from sectorcast.forecast.skill import against_baseline
from sectorcast.forecast.split import Split, rolling_origins, split_series
from sectorcast.forecast.task import Task
from sectorcast.io.output.spreadsheet import publish_tables
from sectorcast.stats.bootstrap import Sampling
from sectorcast.stats.given import Source
from sectorcast.stats.printing import Printed


@dataclass(frozen=True, repr=False)
class Backtest(Printed):
    """`forecasts` has a row for each model and test period, and `models` holds the copies first fitted."""

    task: Task
    split: Split
    forecasts: pd.DataFrame
    models: dict[str, Model]
    skipped: dict[str, str]  # the reason, for each model that the data cannot support
    _named: dict[str, pd.DataFrame]

    @property
    def scores(self) -> pd.DataFrame:
        return mean_scores(self.forecasts, ["model", "horizon"])

    def compare(self, baseline: str, **settings: Any) -> pd.DataFrame:
        """Each other model's MAE, RMSE and CRPS as a ratio to those of one of them, on the same periods.

        `low` and `high` are the ratio's 95% block-bootstrap interval, under the settings `resamples` and `seed`.
        `p_holm` is from the Diebold-Mariano test, corrected over the table by Holm's method.

        >>> import sectorcast as sc
        >>> result = sc.backtest([3, 4] * 70, models=["zero", "persistence"])
        >>> print(result.compare("zero").set_index("score").loc["mae", "ratio"].round(3))
        0.286
        """
        sampling = Sampling.checked({"seed": self.task.seed} | settings, "compare")
        self.fitted(baseline)
        if len(self.models) < 2:
            raise InputError(f"This backtest has only {baseline}. Give it another model to compare.")
        return against_baseline(self.forecasts, baseline, sampling.resamples, sampling.seed)

    def fitted(self, name: str) -> Model:
        """One of `models`, or the reason why there is none."""
        if name in self.skipped:
            raise NotAnalysable(self.skipped[name])
        if name not in self.models:
            raise InputError(f"This backtest has no model {name!r}. Choose from {', '.join(self.models)}.")
        return self.models[name]

    def pairs(self, model: str = "trajectory") -> pd.DataFrame:
        """The pairs that a model named for each test period, with their probabilities."""
        if not isinstance(self.fitted(model), NamingModel):
            raise InputError("Only the built-in trajectory, cold-start and dead-reckoning models name pairs.")
        return self._named[model]

    def pair_scores(self) -> pd.DataFrame:
        """For each model that names pairs: the precision and recall of those that it gives even odds or better.

        Pairs that already counted when the forecast was made are scored apart, as `under way`.
        """
        if not self._named or self.task.total or self.task.target == VOLUME:
            raise InputError("Pairs are named for a count of pairs in one period, by trajectory or dead-reckoning.")
        return score_pairs(self._named, self.split.test, self.task.target)

    def _parts(self) -> list[str | pd.DataFrame]:
        times = self.forecasts["time"]
        ahead = f"summed over {self.task.horizon} periods" if self.task.total else f"at horizon {self.task.horizon}"
        heading = f"Backtest of {self.task.target} {ahead}, from {times.min()} to {times.max()}"
        scores = self.scores[["model", "periods", "mae", "rmse", "crps", "coverage_90", "width_90"]]
        return [heading, scores, *(f"Skipped {name}. {reason}" for name, reason in self.skipped.items())]

    def write(self, out: Path | str) -> None:
        publish_tables(Path(out), "backtest", {"forecasts.csv": self.forecasts, "scores.csv": self.scores})


def backtest(source: Source, task: Task, at: str = "5:2", names: Any = tuple(MODELS), origins: int = 1) -> Backtest:
    if not (chosen := by_name(names)):
        raise InputError("Give at least one model.")
    tables, named = defaultdict[str, list[pd.DataFrame]](list), defaultdict[str, list[pd.DataFrame]](list)
    models, skipped = dict[str, Model](), dict[str, str]()
    for split in rolling_origins(source, task, at, origins):
        fitted: list[Model] = []
        for name in progress([name for name in chosen if name not in skipped], "Fitting"):
            model = fresh(name, chosen[name], task)
            if isinstance(model, Combination):
                model.at_hand = tuple(fitted)
            try:
                tables[name].append(fit_and_forecast(name, model, split))
            except NotAnalysable as reason:
                skipped[name] = str(reason)
                continue
            fitted.append(model)
            models.setdefault(name, model)
            if isinstance(model, NamingModel):
                named[name].append(model.pairs)
    if not (models := {name: model for name, model in models.items() if name not in skipped}):
        raise NotAnalysable(" ".join(f"{name}: {reason}" for name, reason in skipped.items()))
    forecasts = pd.concat([table for name in models for table in tables[name]], ignore_index=True)
    pairs = {name: pd.concat(named[name], ignore_index=True) for name in models if name in named}
    return Backtest(task, split_series(source, task, at), forecasts, models, skipped, pairs)


def fit_and_forecast(name: str, model: Model, split: Split) -> pd.DataFrame:
    """The model's rows of `forecasts.csv`."""
    forecast = fitted_forecast(name, model, split.training, split.training_actual, split.test)
    labels = {"time": split.test_times, "model": name, "horizon": split.test.horizon}
    return pd.DataFrame(labels | forecast_columns(forecast, split.test_actual))
