"""Figures of the chaos paper's steps and of the verdict."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sectorcast.base.units import Floats
from sectorcast.chaos.paper import Identification
from sectorcast.chaos.series import busiest_stretch, delay_vectors, evenly, window_ends
from sectorcast.chaos.verdict import Verdict
from sectorcast.papers.chaos import holdout
from sectorcast.plot.theme import BLUE, GREEN, GREY, INK, ORANGE, legend_above, panels, themed

SHOWN_SAMPLES = 400
PORTRAIT_POINTS = 3000


@themed()
def denoised_series(series: Floats, found: Identification, name: str) -> Figure:
    """The busiest stretch of the series, under its de-noised form."""
    shown = busiest_stretch(series, SHOWN_SAMPLES)
    samples = np.arange(shown.start, shown.stop)
    figure, ((axes,),) = panels(height_in=2.6)
    axes.fill_between(samples, series[shown], step="mid", color=GREY, alpha=0.5, linewidth=0, label="observed")
    axes.plot(samples, found.series[shown], color=BLUE, linewidth=1, drawstyle="steps-mid", label="de-noised")
    axes.set(title=name, xlabel="Period", ylabel="Conflicts")
    legend_above(figure, axes)
    return figure


@themed()
def reconstruction(found: Identification, name: str) -> Figure:
    """The choice of delay and of dimension, the phase portrait, and the divergence of neighbours."""
    figure, ((lags, cao), (portrait, growth)) = panels(2, 2, height_in=6)
    figure.suptitle(name)
    delay, dimension = found.embedding.delay, found.embedding.dimension

    lags.plot(found.autocorrelation[: max(4 * delay, 30) + 1], color=BLUE)
    lags.axvline(delay, color=INK, linestyle=":")
    lags.set(title=f"Delay {delay}", xlabel="Lag (periods)", ylabel="Autocorrelation")

    cao.plot(found.cao.dimensions, found.cao.e1, "o-", color=BLUE, label="E1")
    cao.plot(found.cao.dimensions, found.cao.e2, "s-", color=ORANGE, label="E2")
    cao.axvline(dimension, color=INK, linestyle=":")
    cao.set(title=f"Dimension {dimension}", xlabel="Dimension", ylabel="Cao's statistic", ylim=(0, None))
    cao.legend()

    times = window_ends(found.series, delay)
    states = delay_vectors(found.series, times[evenly(len(times), PORTRAIT_POINTS)], delay, 2)
    distinct, visits = np.unique(states, axis=0, return_counts=True)
    portrait.scatter(*distinct.T, s=8 * np.sqrt(visits), color=BLUE, alpha=0.6, linewidths=0)
    portrait.set(title="Phase portrait", xlabel=f"x(t - {delay})", ylabel="x(t)")

    curve = found.divergence
    growth.plot(curve.steps, curve.log_distance, "o", color=BLUE)
    growth.plot(curve.steps, np.polyval(curve.line, curve.steps), color=ORANGE)
    growth.set(title=f"Exponent {found.exponent:.3g}", xlabel="Step (periods)", ylabel="Mean log distance")
    for axes in (lags, cao, growth):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


@themed()
def surrogate_errors(verdicts: dict[str, Verdict]) -> Figure:
    """Each series' prediction error against those of its surrogates."""
    figure, (row,) = panels(1, len(verdicts), height_in=2.6, sharey=True)
    for (name, verdict), axes in zip(verdicts.items(), row, strict=True):
        kinds = {"IAAFT": verdict.iaaft_errors, "shuffles": verdict.shuffle_errors}
        for place, errors in enumerate(kinds.values()):
            spread = place + np.linspace(-0.2, 0.2, len(errors))
            axes.plot(errors, spread, "o", color=BLUE, alpha=0.6, label=None if place else "surrogates")
        axes.axvline(verdict.error, color=ORANGE, linewidth=2, label="the series")
        axes.set_yticks(range(len(kinds)), list(kinds))
        axes.set(title=name, xlabel="Prediction error (SDs)", ylim=(-0.5, 1.5))
        axes.xaxis.set_major_locator(MaxNLocator(3))
    legend_above(figure, row[0])
    return figure


@themed()
def wolf_forecasts(result: holdout.Holdout, name: str) -> Figure:
    """The paper's comparison beside the one that could be made in real time."""
    figure, (row,) = panels(1, 2, height_in=3, sharey=True)
    cases = [
        ("As in the paper", result.denoised, "de-noised series", holdout.LEAKY, ORANGE),
        ("Without the future", result.actual, "observed series", holdout.CAUSAL, GREEN),
    ]
    for axes, (title, truth, label, method, colour) in zip(row, cases, strict=True):
        axes.fill_between(truth.index, truth, step="mid", color=GREY, alpha=0.5, linewidth=0, label=label)
        axes.plot(result.forecasts[method], "o-", color=colour, markersize=2, linewidth=0.8, label="Wolf's forecast")
        axes.set(title=title, xlabel="Period")
        axes.legend(loc="upper center", ncols=2)
        axes.margins(y=0.2)
    row[0].set_ylabel("Conflicts")
    figure.suptitle(name)
    return figure


@themed()
def denoising_errors(trial: pd.DataFrame) -> Figure:
    """The exponent's error on each known system, with and without de-noising."""
    fits = trial.groupby("fit", sort=False)
    figure, (row,) = panels(1, len(fits), height_in=2.9, sharey=True)
    for (fit, group), axes in zip(fits, row, strict=True):
        errors = 100 * group.groupby("system", sort=False)[["raw", "de-noised"]].mean()
        places = np.arange(len(errors))
        for (name, values), offset, colour in zip(errors.items(), (-0.2, 0.2), (BLUE, ORANGE), strict=True):
            axes.barh(places + offset, values, 0.4, color=colour, label=name)
        axes.set_yticks(places, errors.index)
        axes.set(title=f"Fitted over {fit}", xlabel="Error of the exponent (%)", ylim=(len(errors) - 0.5, -0.5))
        axes.grid(False, axis="y")
    legend_above(figure, row[0])
    return figure
