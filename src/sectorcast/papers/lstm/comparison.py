"""The tables that are read off the LSTM paper's experiment."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from sectorcast.base.measures import TRAFFIC
from sectorcast.base.tables import stack
from sectorcast.forecast.registry import PAPER_MODELS
from sectorcast.forecast.scores import diebold_mariano, point_errors
from sectorcast.papers.lstm.protocol import COUNTS_ALONE, INPUT_SETS, BothLosses, Experiment, Run
from sectorcast.papers.lstm.trials import Trials, seed_variance
from sectorcast.stats.long_run import variance_of_mean
from sectorcast.stats.significance import LEVEL, with_holm

CASE = ["target", "split"]
TESTED_LOSSES = {"mae_of_mean": "absolute", "mae": "absolute, of the median", "mse": "squared"}

Runs = Mapping[Run, Trials]


def trial_scores(experiment: Experiment) -> pd.DataFrame:
    """`mae` here is of each model's own output, as in the paper."""
    return _paper_scores(experiment.runs)


def grid_table(experiment: Experiment) -> pd.DataFrame:
    """The paper's Table 2, for the main split."""
    grid = experiment.grid[experiment.grid["split"] == experiment.main_split]
    return _side_by_side(
        grid.assign(units=grid["units"].astype(str) + " units"), ["target", "batch_size", "learning_rate"], "units"
    )


def error_table(experiment: Experiment) -> pd.DataFrame:
    """The paper's Table 3: errors on counts alone, averaged over trials."""
    return _side_by_side(_paper_scores(_on_counts_alone(experiment)), ["target", "model"], "split")


def same_test_period(experiment: Experiment) -> pd.DataFrame:
    """Table 3 again, with every split's models scored on the periods that all splits test."""
    return _side_by_side(_paper_scores(_on_common_period(experiment)), ["target", "model"], "split")


def later_splits_against_first(experiment: Experiment) -> pd.DataFrame:
    """The LSTM on that common period. A negative `gap` means that the longer `training` helps."""
    runs = {run: trials for run, trials in _on_common_period(experiment).items() if run.model == "lstm"}
    by_length = {run: runs[run] for run in sorted(runs, key=lambda run: experiment.runs[run].times[0])}
    return _tests(by_length, ["target"], "split", None).rename(columns={"split": "training"})


def _on_common_period(experiment: Experiment) -> Runs:
    common_start = max(trials.times[0] for trials in experiment.runs.values())
    runs = _on_counts_alone(experiment)
    return {run: trials.since(common_start) for run, trials in runs.items() if run.model in PAPER_MODELS}


def first_trial(experiment: Experiment, models: Sequence[str]) -> pd.DataFrame:
    """Those models' forecasts at the main split, on counts alone."""
    tables = {
        (run.target, run.model): pd.DataFrame({"time": trials.times, "actual": trials.actual, "mean": trials.mean[0]})
        for run, trials in _on_counts_alone(experiment).items()
        if run.split == experiment.main_split and run.model in models
    }
    return stack(tables, ["target", "model"])


def distribution_scores(experiment: Experiment) -> pd.DataFrame:
    """The scores of the whole forecast distribution for the main split, averaged over trials."""
    scores = pd.DataFrame(
        run._asdict() | losses | {"rmse": losses["mse"] ** 0.5}
        for run, trials in _on_counts_alone(experiment).items()
        if run.split == experiment.main_split
        for losses in trials.losses
    )
    columns = ["mae", "rmse", "crps", "coverage_90", "width_90"]
    return scores.groupby(["target", "model"], sort=False)[columns].mean().reset_index()


def input_ranking(experiment: Experiment) -> pd.DataFrame:
    """Accuracy (mean over trials) and stability (standard deviation) of the LSTM under each input set."""
    return ranking_of(trial_scores(experiment).query("model == 'lstm'"))


def scores_by_loss(both: BothLosses) -> pd.DataFrame:
    """Each trial's scores at the middle split, with the training loss in place of the `target`."""
    runs = {
        Run(f"Trained on {loss} loss", both.main_split, "lstm", inputs): both.lstm(loss, inputs)
        for loss, inputs in product(both.runs, INPUT_SETS)
    }
    return _paper_scores(runs)


def ranking_of(scores: pd.DataFrame) -> pd.DataFrame:
    runs = scores.groupby([*CASE, "inputs"], sort=False)
    table = runs.agg(mae=("mae", "mean"), mae_sd=("mae", "std"), rmse=("rmse", "mean"), rmse_sd=("rmse", "std"))
    table["mae_change_percent"] = 100 * (table["mae"] / table["mae"].groupby(CASE).transform("first") - 1)
    table = table.reset_index()
    singles = table[table["inputs"].isin(TRAFFIC)].groupby(CASE)
    ranks = {"accuracy_rank": singles["mae"].rank(method="min"), "stability_rank": singles["mae_sd"].rank(method="min")}
    return table.assign(**ranks).astype(dict.fromkeys(ranks, "Int64"))


def lstm_against_others(experiment: Experiment) -> pd.DataFrame:
    """A negative `gap` means that the LSTM has the smaller error."""
    tests = _tests(_on_counts_alone(experiment), CASE, "model", "lstm")
    return tests.assign(gap=-tests["gap"], statistic=-tests["statistic"])


def inputs_against_counts(experiment: Experiment) -> pd.DataFrame:
    """A negative `gap` means that the inputs help the LSTM."""
    runs = {run: trials for run, trials in experiment.runs.items() if run.model == "lstm"}
    return _tests(runs, CASE, "inputs", COUNTS_ALONE)


def _tests(runs: Runs, within: list[str], varied: str, given: str | None) -> pd.DataFrame:
    """Diebold-Mariano tests against the given value, or else the first, on each period's mean loss over trials.

    `margin` is half the 95% interval of `gap`. P-values are corrected within one case and loss.
    """
    cases, rows = defaultdict[tuple[str, ...], dict[str, Trials]](dict), []
    for run, trials in runs.items():
        cases[tuple(getattr(run, name) for name in within)][getattr(run, varied)] = trials
    for case, compared in cases.items():
        reference, each = given or next(iter(compared)), {name: one.point_losses() for name, one in compared.items()}
        for loss, name in product(TESTED_LOSSES, [name for name in compared if name != reference]):
            own, other, horizon = each[name][loss], each[reference][loss], compared[name].horizon
            gap, luck = own.mean(axis=0) - other.mean(axis=0), seed_variance(own) + seed_variance(other)
            variance, degrees = variance_of_mean(gap, horizon)
            margin = stats.t.isf(LEVEL / 2, degrees) * np.sqrt(variance + luck)
            rows.append((*case, name, TESTED_LOSSES[loss], gap.mean(), margin, *diebold_mariano(gap, horizon, luck)))
    tests = pd.DataFrame(rows, columns=[*within, varied, "loss", "gap", "margin", "statistic", "p"])
    families = [with_holm(family) for _, family in tests.groupby([*within, "loss"])]
    return pd.concat(families or [with_holm(tests)]).sort_index()


def _paper_scores(runs: Runs) -> pd.DataFrame:
    return pd.DataFrame(
        run._asdict() | {"trial": trial} | point_errors(trials.actual, mean)
        for run, trials in runs.items()
        for trial, mean in enumerate(trials.mean, start=1)
    )


def _on_counts_alone(experiment: Experiment) -> Runs:
    return {run: trials for run, trials in experiment.runs.items() if run.inputs == COUNTS_ALONE}


def _side_by_side(table: pd.DataFrame, rows: list[str], across: str) -> pd.DataFrame:
    wide = table.pivot_table(["mae", "rmse"], rows, across, sort=False)
    columns = {f"{name} {level}": wide[name, level] for level in table[across].unique() for name in ("mae", "rmse")}
    return pd.DataFrame(columns).reset_index()
