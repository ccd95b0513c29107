"""Figures of the LSTM paper's experiment."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from sectorcast.forecast.backtest import Backtest
from sectorcast.papers.reading import named
from sectorcast.plot.theme import BLUE, GREY, INK, ORANGE, PALETTE, legend_above, panels, themed, time_axis

METRICS = {"mae": "MAE (pairs a period)", "rmse": "RMSE (pairs a period)"}
SHOWN_PERIODS = 300


@themed()
def errors_by_split(scores: pd.DataFrame) -> Figure:
    """Each trial's error, for each target, split and model."""
    targets, splits = scores.groupby("target", sort=False), pd.Index(scores["split"].unique())
    models = scores["model"].unique()
    figure, axes = panels(len(targets), 2, height_in=0.6 + 2.3 * len(targets))
    for (target, group), row in zip(targets, axes, strict=True):
        for (metric, label), panel in zip(METRICS.items(), row, strict=True):
            for number, model in enumerate(models):
                runs = group[group["model"] == model]
                place = splits.get_indexer(runs["split"]) + 0.6 * (number / max(len(models) - 1, 1) - 0.5)
                panel.plot(place, runs[metric], "os^Dv"[number % 5], color=f"C{number}", alpha=0.8, label=model)
            panel.set_xticks(range(len(splits)), splits)
            panel.set(
                title=named(target), ylabel=label, xlabel="Training to test", ylim=(0, 1.1 * group[metric].max() or 1)
            )
            panel.grid(False, axis="x")
    legend_above(figure, axes[0, 0])
    return figure


@themed()
def loss_curves(curves: pd.DataFrame, loss: str) -> Figure:
    """The LSTM's training and validation loss by epoch, for each trial and their mean."""
    targets = curves.groupby("target", sort=False)
    figure, (row,) = panels(1, len(targets), height_in=3.1)
    for (target, group), axes in zip(targets, row, strict=True):
        for part, colour in (("training", BLUE), ("validation", ORANGE)):
            by_trial = group.pivot(index="epoch", columns="trial", values=part)
            axes.plot(by_trial, color=colour, alpha=0.25, linewidth=0.6)
            axes.plot(by_trial.mean(axis=1), color=colour, linewidth=2, label=f"{part.title()}, mean of trials")
        axes.set(title=named(target), xlabel="Epoch", ylabel=f"Loss ({loss.upper()})")
    legend_above(figure, row[0])
    return figure


@themed()
def input_boxes(scores: pd.DataFrame) -> Figure:
    """The spread of the LSTM's error over trials, for each input set."""
    targets = scores.groupby("target", sort=False)
    figure, axes = panels(len(targets), 2, height_in=2.6 * len(targets))
    for (target, group), row in zip(targets, axes, strict=True):
        for (metric, label), panel in zip(METRICS.items(), row, strict=True):
            by_trial = group.pivot_table(metric, "trial", "inputs", sort=False)
            names = [name.replace(" ", "\n") for name in by_trial]
            panel.boxplot(by_trial, tick_labels=names, showfliers=False, medianprops={"color": ORANGE, "linewidth": 2})
            panel.plot(range(1, len(names) + 1), by_trial.T, ".", color=BLUE, alpha=0.6)
            panel.set(title=named(target), ylabel=label)
    return figure


@themed()
def forecasts(result: Backtest | pd.DataFrame) -> Figure:
    """The first 300 test periods: what happened, and each model's mean.

    Parameters
    ----------
    result : Backtest, or rows of its `forecasts`

    Examples
    --------
    >>> import sectorcast as sc
    >>> figure = sc.plot.forecasts(sc.backtest([1, 5] * 70, models=["persistence", "ar"]))
    >>> [line.get_label() for line in figure.axes[0].lines]
    ['persistence', 'ar']
    """
    forecasts = result.forecasts.assign(target=result.task.target) if isinstance(result, Backtest) else result
    forecasts = forecasts.assign(target=forecasts.get("target", ""))
    targets = forecasts.groupby("target", sort=False)
    figure, axes = panels(len(targets), 1, height_in=0.6 + 1.9 * len(targets), sharex=True)
    for (target, group), (panel,) in zip(targets, axes, strict=True):
        means = group.pivot_table("mean", "time", "model", sort=False).head(SHOWN_PERIODS)
        actual = group.groupby("time")["actual"].first().loc[means.index]
        panel.fill_between(actual.index, actual, step="mid", color=GREY, alpha=0.5, linewidth=0, label="actual")
        for (model, mean), colour in zip(means.items(), cycle([ORANGE, BLUE, INK, *PALETTE[2:]]), strict=False):
            panel.plot(mean, color=colour, linewidth=1, drawstyle="steps-mid", label=model)
        panel.set(title=named(target), ylabel="Pairs in the period")
    time_axis(axes[-1, 0], index=means.index)
    legend_above(figure, axes[0, 0])
    return figure
