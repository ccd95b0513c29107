"""Still pictures of single encounters, in plan and in profile."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from sectorcast.base.errors import InputError, NotAnalysable
from sectorcast.extract.folder import Extraction
from sectorcast.plot.maps import Airports, draw_ground
from sectorcast.plot.replay import Replay, chosen, replays
from sectorcast.plot.theme import BLUE, GREY, INK, ORANGE, RED, panels, themed
from sectorcast.safety.ranking import KINDS

MOST_ENCOUNTERS = 6
ARROW_S = 30
NO_EVENTS = "No two aircraft came within the lateral minimum on the same or adjacent levels."


@themed()
def encounter(data: Extraction, event: Any) -> Figure:
    """One event in plan (NM) and in profile (ft), for 150 s either side of its worst moment.

    Small dots are reports and large ones that moment. The circle is the lateral minimum, the shaded time is the
    event, and grey lines are the traffic around. A potential conflict is drawn from before it starts: its distances
    are those projected, and its tracks those flown. A triangle is a report that is off the profile's scale.

    Parameters
    ----------
    data : Extraction
    event : a row of `data.events`, or its rank

    Examples
    --------
    >>> import sectorcast as sc
    >>> data = sc.measure(sc.example_traffic())
    >>> figure = sc.plot.encounter(data, data.events.iloc[0])
    >>> figure.axes[0].get_xlabel()
    'East (NM)'
    """
    if (np.size(event) != 1 and not hasattr(event, "worst")) or len(rows := chosen(data, event)) != 1:
        raise InputError("Give one row of the events, as data.events.iloc[0], or its rank. `encounters` draws several.")
    figure, (row,) = panels(1, 2, height_in=4.2)
    _draw(next(replays(data, rows)), *row)
    return figure


@themed()
def encounters(data: Extraction, events: pd.DataFrame | list[int]) -> Figure:
    """Up to six rows of `data.events`, or ranks, side by side, each drawn as by `encounter`.

    >>> import sectorcast as sc
    >>> data = sc.measure(sc.example_traffic())
    >>> len(sc.plot.encounters(data, data.events.head(2)).axes)
    4
    """
    events = chosen(data, events)
    if events.empty:
        raise NotAnalysable(NO_EVENTS)
    if len(events) > MOST_ENCOUNTERS:
        raise InputError(f"{len(events):,} events do not fit in a figure. Give up to {MOST_ENCOUNTERS}.")
    figure, axes = panels(2, len(events), height_in=5.8, height_ratios=[3, 2])
    for replay in replays(data, events):
        _draw(replay, *axes[:, replay.event.Index])
    return figure


def _draw(replay: Replay, plan: Axes, profile: Axes) -> None:
    event, corners_nm, (low_ft, high_ft) = replay.event, replay.frame_nm.reshape(2, 2), replay.scale_ft
    is_projected = event.kind == "conflict"
    others = [line[:, 1:3] for one in replay.traffic for line in one.lines]
    plan.add_collection(LineCollection(others, colors=GREY, linewidths=0.5, alpha=0.6), autolim=False)
    for flown, colour in zip(replay.pair, (BLUE, ORANGE), strict=True):
        after_s, east_nm, north_nm, altitude_ft = flown.reports.T
        plan.plot(east_nm, north_nm, ".", color=colour, markersize=3)
        plan.add_collection(LineCollection([line[:, 1:3] for line in flown.lines], colors=[colour], label=flown.name))
        profile.plot(after_s, altitude_ft, ".", color=colour, markersize=3)
        profile.add_collection(LineCollection([line[:, ::3] for line in flown.lines], colors=[colour]))
        for beyond, edge_ft, mark in ((altitude_ft > high_ft, high_ft, "^"), (altitude_ft < low_ft, low_ft, "v")):
            profile.plot(after_s[beyond], [edge_ft] * beyond.sum(), mark, color=colour, clip_on=False, in_layout=False)
        then_nm, later_nm = flown.at([0, ARROW_S])[:, :2]
        plan.plot(*then_nm, "o", color=colour, markeredgecolor=INK, zorder=4)
        if np.isfinite(then_nm + later_nm).all():
            plan.annotate("", later_nm, then_nm, arrowprops={"arrowstyle": "-|>", "color": colour, "lw": 1.5})
        if flown is replay.pair[0]:
            plan.add_patch(Circle(then_nm, replay.lateral_minimum_nm, fill=False, color=INK, linestyle="--", lw=0.7))
    if is_projected:
        plan.plot(0, 0, "x", color=RED, label="As projected", zorder=4)
    plan.legend(fontsize="small", frameon=True, framealpha=0.9, edgecolor="none")
    title = (
        f"{event.rank:.0f}. {KINDS[event.kind].capitalize()}, {event.worst:%d %b %H:%M:%S}\n"
        f"{event.worst_lateral_nm:.2f} NM, {event.worst_vertical_ft:,.0f} ft" + " projected" * is_projected
    )
    reach_nm = np.ptp(corners_nm, axis=0).max() / 2
    east_nm, north_nm = np.add.outer(corners_nm.mean(axis=0), [-reach_nm, reach_nm])
    plan.set(xlim=east_nm, ylim=north_nm, aspect=1, xlabel="East (NM)", ylabel="North (NM)", title=title)
    draw_ground(plan, replay.ground)
    plan.add_artist(Airports(replay.airports))
    profile.axvspan(replay.after_s("start"), replay.after_s("end"), color=RED, alpha=0.12)
    profile.set(
        xlim=replay.span_s, ylim=(low_ft, high_ft), xlabel="Time from the worst moment (s)", ylabel="Altitude (ft)"
    )
