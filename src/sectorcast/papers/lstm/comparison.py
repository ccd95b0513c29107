"""The tables that are read off the LSTM paper's experiment."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy import stats

from sectorcast.base.measures import TRAFFIC
from sectorcast.forecast.registry import PAPER_MODELS
from sectorcast.forecast.scores import diebold_mariano, losses, mean_scores
from sectorcast.papers.lstm.protocol import COUNTS_ALONE, BothLosses, Experiment
from sectorcast.stats.long_run import variance_of_mean
from sectorcast.stats.significance import LEVEL, with_holm

CASE = ["target", "split"]
TESTED_LOSSES = {"mae_of_mean": "absolute", "mae": "absolute, of the median", "mse": "squared"}
RUN = [*CASE, "model", "inputs"]


def trial_scores(experiment: Experiment) -> pd.DataFrame:
    """`mae` here is of each model's own output, as in the paper."""
    return _paper_scores(experiment.forecasts)


def grid_table(experiment: Experiment) -> pd.DataFrame:
    """The paper's Table 2, for the main split."""
    grid = experiment.grid[experiment.grid["split"] == experiment.main_split]
    return _side_by_side(
        grid.assign(units=grid["units"].astype(str) + " units"), ["target", "batch_size", "learning_rate"], "units"
    )


def error_table(experiment: Experiment) -> pd.DataFrame:
    """The paper's Table 3: errors on counts alone, averaged over trials."""
    return _side_by_side(_on_counts_alone(trial_scores(experiment)), ["target", "model"], "split")


def same_test_period(experiment: Experiment) -> pd.DataFrame:
    """Table 3 again, with every split's models scored on the periods that all splits test."""
    return _side_by_side(_paper_scores(_on_common_period(experiment)), ["target", "model"], "split")


def later_splits_against_first(experiment: Experiment) -> pd.DataFrame:
    """The LSTM on that common period. A negative `gap` means that the longer `training` helps."""
    forecasts = _on_common_period(experiment).query("model == 'lstm'")
    by_length = forecasts.assign(training=forecasts["split"], split="common")
    starts = experiment.forecasts.groupby("split")["time"].min()
    by_length = by_length.sort_values("training", key=lambda split: split.map(starts), kind="stable")
    return _tests(_each_case(by_length), "training", None).drop(columns="split")


def _on_common_period(experiment: Experiment) -> pd.DataFrame:
    forecasts = _on_counts_alone(experiment.forecasts)
    common_start = forecasts.groupby(CASE)["time"].min().max()
    return forecasts[(forecasts["time"] >= common_start) & forecasts["model"].isin(PAPER_MODELS)]


def distribution_scores(experiment: Experiment) -> pd.DataFrame:
    """The scores of the whole forecast distribution for the main split, averaged over trials."""
    forecasts = _on_counts_alone(experiment.forecasts)
    scores = mean_scores(forecasts[forecasts["split"] == experiment.main_split], ["target", "model", "trial"])
    columns = ["mae", "rmse", "crps", "coverage_90", "width_90"]
    return scores.groupby(["target", "model"], sort=False)[columns].mean().reset_index()


def input_ranking(experiment: Experiment) -> pd.DataFrame:
    """Accuracy (mean over trials) and stability (standard deviation) of the LSTM under each input set."""
    return ranking_of(trial_scores(experiment).query("model == 'lstm'"))


def scores_by_loss(both: BothLosses) -> pd.DataFrame:
    """Each trial's scores at the middle split, with the training loss in place of the `target`."""
    forecasts = both.forecasts.query("model == 'lstm' and split == @both.main_split")
    return _paper_scores(forecasts.assign(target="Trained on " + forecasts["trained_on"] + " loss"))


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
    tests = _tests(_each_case(_on_counts_alone(experiment.forecasts)), "model", "lstm")
    return tests.assign(gap=-tests["gap"], statistic=-tests["statistic"])


def inputs_against_counts(experiment: Experiment) -> pd.DataFrame:
    """A negative `gap` means that the inputs help the LSTM."""
    return _tests(_each_case(experiment.forecasts, "model == 'lstm'"), "inputs", COUNTS_ALONE)


def _each_case(forecasts: pd.DataFrame, where: str = "") -> Iterator[pd.DataFrame]:
    """One target and split at a time, since months of forecasts from every trial take gigabytes."""
    case = forecasts.groupby(CASE, sort=False).ngroup()
    for number in case.unique():
        table = forecasts[case == number]
        yield table.query(where) if where else table


def _tests(cases: Iterable[pd.DataFrame], varied: str, given: str | None) -> pd.DataFrame:
    """Diebold-Mariano tests against the given value, or else the first, on each period's mean loss over trials.

    `margin` is half the 95% interval of `gap`. P-values are corrected within one target, split and loss.
    """
    rows = []
    for forecasts in cases:
        *case, horizon = forecasts.iloc[0][[*CASE, "horizon"]]
        each = losses(forecasts).rename(columns=TESTED_LOSSES)[list(TESTED_LOSSES.values())]
        by_period, by_trial = (
            each.groupby([forecasts[varied], forecasts[last]], sort=False).mean() for last in ("time", "trial")
        )
        seed_variance = by_trial.groupby(varied).sem().fillna(0) ** 2
        for loss, column in by_period.items():
            wide = column.unstack(varied, sort=False)
            reference = given or wide.columns[0]
            for name in wide.columns.drop(reference):
                gap = (wide[name] - wide[reference]).to_numpy()
                luck = seed_variance.loc[name, loss] + seed_variance.loc[reference, loss]
                variance, degrees = variance_of_mean(gap, int(horizon))
                margin = stats.t.isf(LEVEL / 2, degrees) * np.sqrt(variance + luck)
                rows.append((*case, name, loss, gap.mean(), margin, *diebold_mariano(gap, int(horizon), luck)))
    tests = pd.DataFrame(rows, columns=[*CASE, varied, "loss", "gap", "margin", "statistic", "p"])
    return pd.concat(with_holm(family) for _, family in tests.groupby([*CASE, "loss"])).sort_index()


def _paper_scores(forecasts: pd.DataFrame) -> pd.DataFrame:
    scores = pd.concat([mean_scores(case, [*RUN, "trial"]) for case in _each_case(forecasts)], ignore_index=True)
    return scores[[*RUN, "trial"]].assign(mae=scores["mae_of_mean"], rmse=scores["rmse"])


def _on_counts_alone(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["inputs"] == COUNTS_ALONE]


def _side_by_side(table: pd.DataFrame, rows: list[str], across: str) -> pd.DataFrame:
    wide = table.pivot_table(["mae", "rmse"], rows, across, sort=False)
    columns = {f"{name} {level}": wide[name, level] for level in table[across].unique() for name in ("mae", "rmse")}
    return pd.DataFrame(columns).reset_index()
