"""Figures of the measures: their definitions, their course and their distribution."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from sectorcast.airspace.rules import PAPER_LATERAL_M, PAPER_VERTICAL_FT, Rules
from sectorcast.base.measures import COUNTS, LABELS
from sectorcast.extract.folder import Extraction
from sectorcast.io.series_file import column_named
from sectorcast.plot.theme import BLUE, GREEN, GREY, INK, ORANGE, RED, legend_above, panels, themed, time_axis
from sectorcast.stats.given import as_series

MOST_DOTS = 5000


@themed()
def separation_zone(rules: Rules, neighbours: pd.DataFrame) -> Figure:
    """The zones around an aircraft, in section, with where other aircraft were at whole minutes.

    This is the LSTM paper's Fig. 2.

    >>> import sectorcast as sc
    >>> data = sc.measure(sc.example_traffic())
    >>> sc.plot.separation_zone(data.rules, data.neighbours).axes[0].get_xlabel()
    'Lateral distance (km)'
    """
    figure, ((axes,),) = panels(height_in=3.8)
    zones: list[tuple[str, float, float, dict[str, Any]]] = [
        ("Passing", rules.lateral_m, rules.passing_ft, {"color": GREEN, "alpha": 0.13}),
        ("Loss", rules.lateral_m, rules.loss_ft, {"color": RED, "alpha": 0.22}),
        ("The paper's conflict", PAPER_LATERAL_M, PAPER_VERTICAL_FT, {"color": INK, "fill": False, "linestyle": "--"}),
    ]
    for label, lateral_m, vertical_ft, style in zones:
        axes.add_patch(Rectangle((0, 0), lateral_m / 1000, vertical_ft, label=label, **style))
    dots = neighbours.iloc[:: len(neighbours) // MOST_DOTS + 1]
    axes.scatter(dots["lateral_m"] / 1000, dots["vertical_ft"], s=5, color=BLUE, label="A pair", rasterized=True)
    axes.set(xlabel="Lateral distance (km)", ylabel="Vertical distance (ft)", xlim=(0, None), ylim=(0, None))
    legend_above(figure, axes)
    return figure


@themed()
def vertical_threshold(counts: pd.Series, rules: Rules) -> Figure:
    """A count of pairs against the vertical threshold (ft) under which they are counted.

    >>> import sectorcast as sc
    >>> from sectorcast.safety.summaries import counts_by_threshold
    >>> data = sc.measure(sc.example_traffic())
    >>> sc.plot.vertical_threshold(counts_by_threshold(data), data.rules).axes[0].get_xlabel()
    'Vertical threshold (ft)'
    """
    figure, ((axes,),) = panels()
    axes.step(counts.index, counts, where="pre", color=BLUE)
    marks = {
        "Loss": (rules.loss_ft, RED),
        "The paper's 300 m": (PAPER_VERTICAL_FT, INK),
        "Passing": (rules.passing_ft, GREEN),
    }
    for label, (vertical_ft, colour) in marks.items():
        axes.axvline(vertical_ft, color=colour, linestyle="--", label=label)
    axes.set(xlabel="Vertical threshold (ft)", ylabel="Pairs, summed over periods")
    legend_above(figure, axes)
    return figure


@themed()
def series(data: Any, names: str | Sequence[str] | None = None) -> Figure:
    """Each measure over time, beside its distribution.

    Parameters
    ----------
    data : Extraction, DataFrame, Series, array or list
    names : str or list of str, default all the columns

    Examples
    --------
    >>> import sectorcast as sc
    >>> sc.plot.series({"volume": [3, 5, 4, 6]}).axes[0].get_title("left")
    'Volume (aircraft)'
    """
    series = data.series if isinstance(data, Extraction) else as_series(data, getattr(data, "name", None) or "values")
    names = [column_named(series, name) for name in ([names] if isinstance(names, str) else names or series.columns)]
    figure, axes = panels(len(names), 2, height_in=0.5 + 1.35 * len(names), width_ratios=[4, 1], sharey="row")
    for name, (course, spread) in zip(names, axes, strict=True):
        values = series[name].dropna()
        course.plot(series[name], color=BLUE, linewidth=0.6, drawstyle="steps-post", rasterized=len(series) > MOST_DOTS)
        course.set_title(LABELS.get(name, name), loc="left")
        if isinstance(series.index, pd.DatetimeIndex):
            course.set_xlim(series.index[0], series.index[-1] + pd.Timedelta(minutes=1))
        time_axis(course, index=series.index)
        bins: int | np.ndarray = 30
        if name in (*COUNTS, "volume") and 0 <= values.max() < 80:
            bins = np.arange(-0.5, max(values.max(), 1) + 1)
            course.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        spread.hist(values, bins, orientation="horizontal", color=GREY, linewidth=0)
        spread.set_xlabel("Periods")
    for course, spread in axes[:-1]:
        course.tick_params(labelbottom=False)
        course.set_xlabel("")
        spread.set_xlabel("")
    return figure


@themed()
def conflict_split(series: pd.DataFrame) -> Figure:
    """Potential conflicts by hour of the day, between level aircraft and others.

    >>> import sectorcast as sc
    >>> sc.plot.conflict_split(sc.measure(sc.example_traffic()).series).axes[0].get_xlabel()
    'Hour of the day (UTC)'
    """
    figure, ((axes,),) = panels(height_in=2.8)
    hourly = series[["conflicts", "level_conflicts"]].groupby(series.index.hour).sum()
    level = hourly["level_conflicts"]
    axes.bar(hourly.index, level, 0.9, align="edge", color=ORANGE, label="Both level")
    others = hourly["conflicts"] - level
    axes.bar(hourly.index, others, 0.9, level, align="edge", color=BLUE, label="From an extrapolated climb or descent")
    axes.set(xlabel="Hour of the day (UTC)", ylabel="Pairs, summed over periods")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    legend_above(figure, axes)
    return figure
