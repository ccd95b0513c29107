"""The LSTM paper's experiment: models, splits, trials and input sets, for one or more targets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import pandas as pd

from sectorcast.base.measures import TRAFFIC
from sectorcast.base.tables import stack
from sectorcast.base.threads import thread_pool
from sectorcast.forecast.backtest import Backtest
from sectorcast.forecast.checking import fitted_forecast
from sectorcast.forecast.lstm import Lstm
from sectorcast.forecast.model import TunedModel
from sectorcast.forecast.registry import PAPER_MODELS
from sectorcast.forecast.scores import Columns, forecast_columns
from sectorcast.forecast.split import Split
from sectorcast.papers.lstm.trials import Trials

PAPER_COUNT = "paper_conflicts"
LOSSES = {"mae": "absolute", "mse": "squared"}
COUNTS_ALONE, ALL_THREE = "counts alone", "all three"
INPUT_SETS = {COUNTS_ALONE: (), ALL_THREE: TRAFFIC} | {name: (name,) for name in TRAFFIC}


class Run(NamedTuple):
    """Only the LSTM has more than one set of inputs, and more than one trial."""

    target: str
    split: str
    model: str
    inputs: str = COUNTS_ALONE


@dataclass(frozen=True)
class Experiment:
    """Every table has `target` and `split` columns."""

    runs: dict[Run, Trials]
    grid: pd.DataFrame  # each point of the LSTM's grid, scored on the tail of the training part
    chosen: pd.DataFrame  # the settings that each tuned model chose
    curves: pd.DataFrame  # the LSTM's loss by trial and epoch, for the main split
    main_split: str


def run_experiment(backtests: Mapping[tuple[str, str], Backtest], trials: int) -> Experiment:
    """Each backtest, by target and split, has tuned the LSTM on counts alone. Every trial reuses those settings."""
    main_split = middle(at for _, at in backtests)
    runs, grids, chosen, curves = {}, {}, {}, {}
    for case, result in backtests.items():
        tuned = {
            name: model
            for name, model in result.models.items()
            if name in PAPER_MODELS and isinstance(model, TunedModel)
        }
        grids[case] = tuned["lstm"].search
        chosen[case] = pd.DataFrame({"model": list(tuned), "settings": [_in_words(model) for model in tuned.values()]})
        split = result.split
        for name, table in result.forecasts.groupby("model", sort=False):
            if name != "lstm":
                runs[Run(*case, name)] = Trials.of([table], split.test_times, split.test_actual, split.test.horizon)
        runs |= {Run(*case, "lstm", inputs): _trials(tuned["lstm"], split, trials, inputs) for inputs in INPUT_SETS}
        if case[1] == main_split:
            curves[case] = _loss_curves(tuned["lstm"], result.split, trials)
    return Experiment(runs, _stack(grids), _stack(chosen), _stack(curves), main_split)


@dataclass(frozen=True)
class BothLosses:
    """What the paper's claims about forecasts are judged on."""

    runs: dict[str, dict[Run, Trials]]  # of the paper's count, by training loss, with the splits in time order
    split: Split  # the middle one
    days: float  # the length of the study

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(run.split for runs in self.runs.values() for run in runs))

    @property
    def main_split(self) -> str:
        return middle(self.splits)

    @property
    def trials(self) -> int:
        return max(len(trials) for runs in self.runs.values() for trials in runs.values())

    def lstm(self, loss: str, inputs: str = COUNTS_ALONE, split: str | None = None) -> Trials:
        return self.runs[loss][Run(PAPER_COUNT, split or self.main_split, "lstm", inputs)]


def under_both_losses(experiment: Experiment, backtests: Mapping[tuple[str, str], Backtest], days: float) -> BothLosses:
    """The paper names no loss, so tune and train the LSTM again under the one that the experiment did not use.

    That is on counts alone at the first and last split, and with every set of inputs at the middle one.
    """
    results = {at: result for (target, at), result in backtests.items() if target == PAPER_COUNT}
    ordered = sorted(results, key=lambda at: len(results[at].split.training))
    done, main_split = experiment.runs, middle(ordered)
    runs: dict[str, dict[Run, Trials]] = {name: {} for name in LOSSES.values()}
    for (loss, name), at in product(LOSSES.items(), dict.fromkeys([ordered[0], main_split, ordered[-1]])):
        task, split, inputs = results[at].task, results[at].split, [*INPUT_SETS] if at == main_split else [COUNTS_ALONE]
        wanted = [Run(PAPER_COUNT, at, *run) for run in product(PAPER_MODELS, inputs)]
        own = {run: done[run] for run in wanted if run in done}
        if loss != task.lstm_loss:
            tuned = Lstm(task.model_copy(update={"lstm_loss": loss}))
            tuned.prepare(split.training, split.training_actual)
            own |= {run: _trials(tuned, split, len(own[run]), run.inputs) for run in own if run.model == "lstm"}
        runs[name] |= own
    return BothLosses(runs, results[main_split].split, days)


def middle(splits: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(splits))
    return distinct[len(distinct) // 2]


def _stack(tables: dict[tuple[str, str], pd.DataFrame]) -> pd.DataFrame:
    return stack(tables, ["target", "split"])


def _variant(tuned: TunedModel, inputs: str, trial: int) -> Lstm:
    changes = {"covariates": INPUT_SETS[inputs], "seed": tuned.task.seed + trial}
    return Lstm(tuned.task.model_copy(update=changes), tuned.settings)


def _trials(tuned: TunedModel, split: Split, trials: int, inputs: str) -> Trials:
    def columns(trial: int) -> Columns:
        model = _variant(tuned, inputs, trial)
        forecast = fitted_forecast("lstm", model, split.training, split.training_actual, split.test)
        return forecast_columns(forecast, split.test_actual)

    with thread_pool() as pool:
        made = pool.map(columns, range(1, trials + 1))
        return Trials.of(made, split.test_times, split.test_actual, split.test.horizon)


def _loss_curves(tuned: TunedModel, split: Split, trials: int) -> pd.DataFrame:
    """With all three parameters, as in the paper's Fig. 10, but validated on the tail of the training part."""

    def curves(trial: int) -> pd.DataFrame:
        return _variant(tuned, ALL_THREE, trial).loss_curves(split.training, split.training_actual).assign(trial=trial)

    with thread_pool() as pool:
        return pd.concat(pool.map(curves, range(1, trials + 1)))


def _in_words(model: TunedModel) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in model.settings.items())
