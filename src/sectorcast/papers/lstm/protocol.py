"""The LSTM paper's experiment: models, splits, trials and input sets, for one or more targets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product

import pandas as pd

from sectorcast.base.measures import TRAFFIC
from sectorcast.base.tables import stack
from sectorcast.base.threads import thread_pool
from sectorcast.forecast.backtest import Backtest, fit_and_forecast
from sectorcast.forecast.lstm import Lstm
from sectorcast.forecast.model import TunedModel, validation_split
from sectorcast.forecast.registry import PAPER_MODELS
from sectorcast.forecast.split import Split

PAPER_COUNT = "paper_conflicts"
LOSSES = {"mae": "absolute", "mse": "squared"}
COUNTS_ALONE, ALL_THREE = "counts alone", "all three"
INPUT_SETS = {COUNTS_ALONE: (), ALL_THREE: TRAFFIC} | {name: (name,) for name in TRAFFIC}


@dataclass(frozen=True)
class Experiment:
    """Every table has `target` and `split` columns."""

    forecasts: pd.DataFrame  # also by `model`, `inputs` and `trial`; only the LSTM has more than one of the last two
    grid: pd.DataFrame  # each point of the LSTM's grid, scored on the tail of the training part
    chosen: pd.DataFrame  # the settings that each tuned model chose
    curves: pd.DataFrame  # the LSTM's loss by trial and epoch, for the main split
    main_split: str


def run_experiment(backtests: Mapping[tuple[str, str], Backtest], trials: int) -> Experiment:
    """Each backtest, by target and split, has tuned the LSTM on counts alone. Every trial reuses those settings."""
    main_split = middle(at for _, at in backtests)
    forecasts, grids, chosen, curves = {}, {}, {}, {}
    for case, result in backtests.items():
        tuned = {
            name: model
            for name, model in result.models.items()
            if name in PAPER_MODELS and isinstance(model, TunedModel)
        }
        grids[case] = tuned["lstm"].search
        chosen[case] = pd.DataFrame({"model": list(tuned), "settings": [_in_words(model) for model in tuned.values()]})
        rivals = result.forecasts[result.forecasts["model"] != "lstm"].assign(inputs=COUNTS_ALONE, trial=1)
        forecasts[case] = pd.concat([rivals, _trials(tuned["lstm"], result.split, trials)])
        if case[1] == main_split:
            curves[case] = _loss_curves(tuned["lstm"], result.split, trials)
    return Experiment(_stack(forecasts), _stack(grids), _stack(chosen), _stack(curves), main_split)


@dataclass(frozen=True)
class BothLosses:
    """What the paper's claims about forecasts are judged on."""

    forecasts: pd.DataFrame  # of the paper's count, also by `trained_on`, with the splits in time order
    split: Split  # the middle one
    days: float  # the length of the study

    @property
    def main_split(self) -> str:
        return middle(self.forecasts["split"].unique())

    @property
    def trials(self) -> int:
        return int(self.forecasts["trial"].max())


def under_both_losses(experiment: Experiment, backtests: Mapping[tuple[str, str], Backtest], days: float) -> BothLosses:
    """The paper names no loss, so tune and train the LSTM again under the one that the experiment did not use.

    That is on counts alone at the first and last split, and with every set of inputs at the middle one.
    """
    results = {at: result for (target, at), result in backtests.items() if target == PAPER_COUNT}
    ordered = sorted(results, key=lambda at: len(results[at].split.training))
    done = experiment.forecasts.query("target == @PAPER_COUNT and model in @PAPER_MODELS")
    tables, main_split, trials = {}, middle(ordered), done["trial"].max()
    for (loss, name), at in product(LOSSES.items(), dict.fromkeys([ordered[0], main_split, ordered[-1]])):
        task, split, inputs = results[at].task, results[at].split, [*INPUT_SETS] if at == main_split else [COUNTS_ALONE]
        table = done[(done["split"] == at) & done["inputs"].isin(inputs)]
        if loss != task.lstm_loss:
            tuned = Lstm(task.model_copy(update={"lstm_loss": loss}))
            tuned.learn(split.training, split.training_actual)
            table = pd.concat([table[table["model"] != "lstm"], _trials(tuned, split, trials, inputs)])
        tables[name, at] = table.drop(columns="split").assign(target=PAPER_COUNT)
    return BothLosses(stack(tables, ["trained_on", "split"]), results[main_split].split, days)


def middle(splits: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(splits))
    return distinct[len(distinct) // 2]


def _stack(tables: dict[tuple[str, str], pd.DataFrame]) -> pd.DataFrame:
    return stack(tables, ["target", "split"])


def _variant(tuned: TunedModel, inputs: str, trial: int) -> Lstm:
    changes = {"covariates": INPUT_SETS[inputs], "seed": tuned.task.seed + trial}
    return Lstm(tuned.task.model_copy(update=changes), tuned.settings)


def _trials(tuned: TunedModel, split: Split, trials: int, input_sets: Iterable[str] = INPUT_SETS) -> pd.DataFrame:
    def forecast(run: tuple[int, str]) -> pd.DataFrame:
        trial, inputs = run
        return fit_and_forecast("lstm", _variant(tuned, inputs, trial), split).assign(inputs=inputs, trial=trial)

    with thread_pool() as pool:
        return pd.concat(pool.map(forecast, product(range(1, trials + 1), input_sets)))


def _loss_curves(tuned: TunedModel, split: Split, trials: int) -> pd.DataFrame:
    """With all three parameters, as in the paper's Fig. 10, but validated on the tail of the training part."""
    head, tail = validation_split(len(split.training))
    curves = []
    for trial in range(1, trials + 1):
        model = _variant(tuned, ALL_THREE, trial)
        model.learn(split.training.take(head), split.training_actual[head])
        curves.append(model.loss_curves(split.training.take(tail), split.training_actual[tail]).assign(trial=trial))
    return pd.concat(curves)


def _in_words(model: TunedModel) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in model.settings.items())
