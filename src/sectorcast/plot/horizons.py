"""Figures of the forecasts from the aircraft."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sectorcast.base.measures import LABELS
from sectorcast.extract.folder import Extraction
from sectorcast.forecast.outlook import Outlook
from sectorcast.forecast.skill import ERRORS, reliability
from sectorcast.plot.maps import around, draw_airspace
from sectorcast.plot.theme import BLUE, GREY, INK, RED, legend_above, panels, themed, time_axis

SHOWN_PERIODS = 150
MOST_DOTS = 800  # more would hide the forecast beneath them


@themed()
def fan_chart(forecasts: pd.DataFrame) -> Figure:
    """One target's first test periods, in a panel for each horizon."""
    horizons = forecasts.groupby("minutes")
    figure, axes = panels(len(horizons), 1, height_in=0.8 + 1.35 * len(horizons), sharex=True, sharey=True)
    for (minutes, table), (panel,) in zip(horizons, axes, strict=True):
        table = table.set_index("time").head(SHOWN_PERIODS)
        table = table.asfreq(table.index.diff().min())  # leaves outages blank
        _fan(panel, table)
        panel.plot(table["actual"], ".", color=INK, markersize=3.5, label="Actual")
        panel.set_title(f"{minutes} min ahead", loc="left")
        panel.set_ylabel("Pairs")
        panel.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    time_axis(axes[-1, 0])
    legend_above(figure, axes[0, 0])
    return figure


@themed()
def outlook(result: Outlook) -> Figure:
    """What `sectorcast.outlook` gives: the mean and the 90% interval of each period to come.

    >>> import sectorcast as sc
    >>> sc.plot.outlook(sc.outlook([1, 5] * 70, horizon=3)).axes[0].get_xlabel()
    'Period'
    """
    figure, ((axes,),) = panels(height_in=3)
    table = result.forecasts.set_index("time")
    _fan(axes, table)
    axes.plot(table["mean"], ".", color=BLUE)
    axes.set(ylabel=LABELS.get(result.task.target, result.task.target), ylim=(0, None))
    time_axis(axes, index=table.index)
    legend_above(figure, axes)
    return figure


def _fan(axes: Axes, table: pd.DataFrame) -> None:
    band: dict[str, Any] = {"step": "mid", "color": BLUE, "alpha": 0.2, "linewidth": 0}
    axes.fill_between(table.index, table["q05"], table["q95"], label="90% interval", **band)
    axes.plot(table["mean"], color=BLUE, linewidth=1, drawstyle="steps-mid", label="Forecast mean")


@themed()
def skill_by_horizon(skill: pd.DataFrame) -> Figure:
    """A model's errors over its best rival's, with their intervals, by minutes ahead."""
    figure, (row,) = panels(1, len(ERRORS), height_in=3.2, sharey=True)
    minutes = pd.Index(np.unique(skill["minutes"]))
    for error, axes in zip(ERRORS, row, strict=True):
        for number, (target, table) in enumerate(skill[skill["score"] == error].groupby("target", sort=False)):
            place = minutes.get_indexer(table["minutes"]) + 0.12 * number
            axes.vlines(place, table["low"], table["high"], color=f"C{number}")
            axes.plot(place, table["ratio"], "os^"[number % 3] + "-", color=f"C{number}", label=target)
        axes.axhline(1, color=INK, linewidth=0.8)
        axes.set_xticks(range(len(minutes)), minutes)
        axes.set(title=error.upper(), xlabel="Minutes ahead")
    top = min(row[0].get_ylim()[1], 2 * max(skill["ratio"].clip(upper=5).max(), 1))  # a few events give a vast interval
    row[0].set(ylabel="Error over the best rival's", ylim=(0, top))
    legend_above(figure, row[0])
    return figure


@themed()
def reliability_diagram(forecasts: pd.DataFrame) -> Figure:
    """A panel for each target, and a line for each horizon. A larger dot holds more periods."""
    targets = forecasts.groupby("target", sort=False)
    figure, (row,) = panels(1, len(targets), height_in=4.2, sharey=True)
    for (target, group), axes in zip(targets, row, strict=True):
        axes.plot([0, 1], [0, 1], color=GREY, linestyle="--")
        for number, (minutes, table) in enumerate(group.groupby("minutes")):
            bins = reliability(table).query("periods >= 5")
            size = 6 + 300 * bins["periods"] / len(table)
            axes.plot(bins["forecast"], bins["observed"], color=f"C{number}", linewidth=0.9, label=f"{minutes} min")
            axes.scatter(bins["forecast"], bins["observed"], size, color=f"C{number}", alpha=0.7, linewidths=0)
        axes.set(title=target, xlabel="Forecast probability of at least one", aspect=1)
    row[0].set_ylabel("Share of periods with at least one")
    legend_above(figure, row[0])
    return figure


@themed()
def hot_spots(extraction: Extraction, pairs: pd.DataFrame, events: pd.DataFrame) -> Figure:
    """Forecast pairs, weighted by probability, with the events that happened."""
    figure, ((axes,),) = panels(height_in=5.6)
    draw_airspace(axes, extraction, GREY)
    extent, centre_deg = (*axes.get_xlim(), *axes.get_ylim()), np.mean(axes.get_xlim())
    if len(pairs):
        place = around(pairs["longitude_deg"], centre_deg), pairs["latitude_deg"]
        cells = axes.hexbin(
            *place, pairs["probability"], 28, extent=extent, reduce_C_function=np.sum, cmap="Blues", vmin=0, alpha=0.85
        )
        figure.colorbar(cells, label="Expected pairs, summed over periods", shrink=0.7)
    drawn = events.iloc[:: (step := len(events) // MOST_DOTS + 1)]
    place = around(drawn["longitude_deg"], centre_deg), drawn["latitude_deg"]
    size, label = float(np.clip(60 / np.sqrt(len(drawn) + 1), 1, 5)), f"Events, one in {step}" if step > 1 else "Events"
    axes.plot(*place, ".", color=RED, markersize=size, label=label)
    axes.set(xlim=extent[:2], ylim=extent[2:])
    legend_above(figure, axes)
    return figure
