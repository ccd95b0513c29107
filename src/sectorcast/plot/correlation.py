"""Figures of correlations and lags."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sectorcast.base.measures import LABELS
from sectorcast.papers.reading import named
from sectorcast.plot.theme import BLUE, GREY, INK, ORANGE, legend_above, panels, themed, time_axis

OVERLAY_PERIODS = 250


@themed()
def overlay(series: pd.DataFrame, traffic: Sequence[str], index: str) -> Figure:
    """Each traffic parameter against the index, which is drawn upside down: whole, and the busiest stretch.

    This is the LSTM paper's Fig. 13. `traffic` and `index` name columns of the series.

    >>> import sectorcast as sc
    >>> data = sc.measure(sc.example_traffic())
    >>> sc.plot.overlay(data.series, ["volume"], "min_index").axes[0].get_ylabel()
    'Volume (aircraft)'
    """
    figure, axes = panels(len(traffic), 2, height_in=5.6, sharex="col", sharey="row")
    last = int(np.argmax(series["volume"].fillna(0).rolling(OVERLAY_PERIODS, min_periods=1).sum()))
    stretches = {"Whole series": series, "Busiest stretch": series.iloc[max(last - OVERLAY_PERIODS, 0) : last + 1]}
    for name, row in zip(traffic, axes, strict=True):
        for (title, stretch), panel in zip(stretches.items(), row, strict=True):
            twin = panel.twinx()
            twin.plot(stretch[index], color=ORANGE, linewidth=0.5, alpha=0.8, rasterized=True)
            panel.plot(stretch[name], color=BLUE, linewidth=0.8, rasterized=True)
            twin.set(ylim=(np.nan_to_num(series[index].quantile(0.98)) + 0.5, -1), zorder=-1)
            twin.grid(False)
            panel.set(facecolor="none", title=title if name == traffic[0] else "")
        row[0].set_ylabel(LABELS[name], color=BLUE)
        twin.set_ylabel("Least index", color=ORANGE)
    for panel in axes[-1]:
        time_axis(panel, most_ticks=7)
    return figure


@themed()
def coefficients(table: pd.DataFrame) -> Figure:
    """One panel for each safety measure, with a dot and interval for each traffic parameter and method."""
    return _intervals(table, "traffic", "method", "")


@themed()
def by_scale(table: pd.DataFrame) -> Figure:
    """As `coefficients`, for each period length in minutes."""
    return _intervals(table, "period_min", "traffic", "Period (min)")


def _intervals(table: pd.DataFrame, across: str, hue: str, label: str) -> Figure:
    groups = table.groupby("safety", sort=False)
    figure, (row,) = panels(1, len(groups), height_in=3.3, sharey=True)
    places = pd.Index(table[across].unique())
    for (safety, group), axes in zip(groups, row, strict=True):
        for number, level in enumerate(table[hue].unique()):
            dots = group[group[hue] == level]
            place = places.get_indexer(dots[across]) + 0.22 * (number - 1)
            axes.vlines(place, dots["low"], dots["high"], color=f"C{number}")
            axes.plot(place, dots["r"], "os^"[number], color=f"C{number}", label=level)
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.set_xticks(range(len(places)), places)
        axes.set(title=named(safety), xlabel=label)
    row[0].set_ylabel("Correlation")
    legend_above(figure, row[0])
    return figure


@themed()
def lag_curve(curve: pd.DataFrame) -> Figure:
    """What `sectorcast.lag_curve` gives, with its interval. Lags are in minutes if the series were dated.

    >>> import numpy as np, sectorcast as sc
    >>> x, y = np.random.default_rng(1).normal(size=(2, 100))
    >>> sc.plot.lag_curve(sc.lag_curve(x, y)).axes[0].get_xlabel()
    'Periods by which x leads y'
    """
    figure, axes, minutes = _lag_panel(curve)
    axes.fill_between(minutes, curve["low"], curve["high"], color=BLUE, alpha=0.2, linewidth=0, label="95% interval")
    axes.plot(minutes, curve["r"], ".-", color=BLUE, label="Pearson's r")
    legend_above(figure, axes)
    return figure


@themed()
def whitened_curve(curve: pd.DataFrame) -> Figure:
    """What `stats.dynamics.whitened_curve` gives, against the band of no relation."""
    figure, axes, minutes = _lag_panel(curve)
    label = "95% of lags, if the series were independent"
    axes.fill_between(minutes, -curve["bound"], curve["bound"], color=GREY, alpha=0.25, linewidth=0, label=label)
    axes.vlines(minutes, 0, curve["r"], color=BLUE, linewidth=2, label="Pearson's r after whitening")
    legend_above(figure, axes)
    return figure


def _lag_panel(curve: pd.DataFrame) -> tuple[Figure, Axes, pd.Index]:
    figure, ((axes,),) = panels(height_in=3)
    axes.axhline(0, color=INK, linewidth=0.8)
    period_s = curve.attrs.get("period_s")
    x, y = ("the least index" if name == "min_index" else name for name in curve.attrs.get("measures", "xy"))
    axes.set(xlabel=f"{'Minutes' if period_s else 'Periods'} by which {x} leads {y}", ylabel="Correlation")
    return figure, axes, curve.index * (period_s or 60) / 60
