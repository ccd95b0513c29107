"""Figures of the safety chapter: collision risk, rates and hot spots."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, NullLocator

from sectorcast.base.errors import InputError, NotAnalysable
from sectorcast.extract.folder import Extraction
from sectorcast.plot.geography import around
from sectorcast.plot.maps import draw_airspace
from sectorcast.plot.theme import BLUE, GREY, INK, ORANGE, RED, legend_above, panels, themed, time_axis
from sectorcast.safety.exposure import rated_events
from sectorcast.safety.places import CELL_DEG
from sectorcast.safety.rates import GROUPS, RATE
from sectorcast.safety.risk import RISK, CollisionRisk

AXES = {"hour": "Hour of the local day", "level": "Flight level"}
LEAST_SHARE = 0.05  # of the fullest group's flight hours; a thinner group's interval does not set the scale
NUMBERED = 5
MOST_DOTS = 20_000


@themed()
def collision_risk(risk: CollisionRisk) -> Figure:
    """What `sectorcast.collision_risk` gives, beside its target: by the radius that is scaled from, and by level."""
    if risk.reason:
        raise NotAnalysable(risk.describe())
    figure, ((radii, by_level),) = panels(1, 2, sharey=True)
    levels = risk.table.query("split == 'level' and passings > 0")
    _intervals(radii, risk.by_radius["radius_nm"], risk.by_radius, RISK, "Estimate and 95% interval")
    _intervals(by_level, levels["part"].str[2:].astype(int), levels, RISK)
    for axes in (radii, by_level):
        axes.axhspan(risk.low, risk.high, color=BLUE, alpha=0.12, linewidth=0, label="The total's interval")
        axes.axhline(risk.target, color=RED, label="Target")
    radii.set(xscale="log", yscale="log", xlabel="Radius (NM)", ylabel="Accidents a flight hour (Pz assumed)")
    radii.set_xticks(risk.by_radius["radius_nm"], [f"{radius:g}" for radius in risk.by_radius["radius_nm"]])
    radii.xaxis.set_minor_locator(NullLocator())
    radii.yaxis.set(major_formatter="{x:.0e}", minor_formatter=NullFormatter())
    if np.ptp(np.log10(radii.get_ylim())) < 2:  # there may then be only one power of ten to read from
        radii.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    by_level.set(xlabel="Flight level", xlim=(285, 415))
    legend_above(figure, radii)
    return figure


@themed()
def rates(table: pd.DataFrame, kinds: Sequence[str] = ("Losses", "Potential conflicts", "Interventions")) -> Figure:
    """What `sectorcast.rates` gives by day, hour or level, with 95% intervals, over the flight hours of each.

    A triangle marks events in so little flight time that their rate is off the scale.

    >>> import sectorcast as sc
    >>> sc.plot.rates(sc.rates(sc.measure(sc.example_traffic()), by="level")).axes[-1].get_xlabel()
    'Flight level'
    """
    if (by := table.columns[0]) not in GROUPS:
        raise InputError('Give rates that are split, as sc.rates(data, by="hour").')
    parts = [own for kind in kinds if (own := table[table["kind"] == kind])["events"].any()]
    figure, rows = panels(len(parts) + 1, height_in=1.5 * len(parts) + 1.6, sharex=True)
    for (axes,), own in zip(rows, parts, strict=False):
        _intervals(axes, own[by], own, RATE)
        axes.axhline(100 * own["events"].sum() / own["flight_hours"].sum(), color=GREY, linestyle="--")
        seen = own[(own["events"] > 0) & (own["flight_hours"] > 0)]
        full = seen[seen["flight_hours"] >= LEAST_SHARE * own["flight_hours"].max()]
        top = 1.08 * np.nan_to_num((full if len(full) else seen)["high"].max(), nan=1)
        beyond = own.loc[(own["events"] > 0) & ~(own[RATE] <= top), by]
        axes.plot(beyond, np.full(len(beyond), top), "^", color=BLUE, markersize=5, clip_on=False, in_layout=False)
        axes.set(ylabel="Events per 100 h", ylim=(-0.04 * top, top))
        axes.set_title(own["kind"].iloc[0], loc="left")
    flown, axes = table.drop_duplicates(by), rows[-1, 0]
    axes.bar(flown[by], flown["flight_hours"], width=8 if by == "level" else 0.8, color=GREY, linewidth=0)
    axes.set(ylabel="Flight hours", xlabel=AXES.get(by, ""))
    if by == "day":
        time_axis(axes)
    elif by == "hour":
        axes.set(xticks=range(0, 24, 2), xlim=(-0.7, 23.7))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10], integer=True))
    return figure


@themed()
def hot_cells(data: Extraction, spots: pd.DataFrame) -> Figure:
    """A map of the counted losses and conflicts, with the first five rows of `sectorcast.hot_spots` numbered.

    >>> import sectorcast as sc
    >>> data = sc.measure(sc.example_traffic())
    >>> sc.plot.hot_cells(data, sc.hot_spots(data)).axes[0].texts[0].get_text()
    '1'
    """
    figure, ((axes,),) = panels(height_in=6)
    draw_airspace(axes, data, GREY)
    centre_deg, events = float(np.mean(axes.get_xlim())), rated_events(data)
    for kind, label, colour, size in (
        ("conflict", "Potential conflict", ORANGE, 9),
        ("loss", "Apparent loss", RED, 45),
    ):
        if len(own := events[events["kind"] == kind]):
            own = own.iloc[:: len(own) // MOST_DOTS + 1]
            places = around(own["longitude_deg"].to_numpy(), centre_deg), own["latitude_deg"]
            axes.scatter(
                *places,
                size,
                color=colour,
                marker="X" if kind == "loss" else "o",
                label=label,
                linewidth=0,
                zorder=3,
                rasterized=True,
            )
    for number, spot in enumerate(spots.head(NUMBERED).itertuples(), start=1):
        corner = float(around(spot.cell_east_deg, centre_deg)) - CELL_DEG / 2, spot.cell_north_deg - CELL_DEG / 2
        label = "Hottest cells" * (number == 1)
        axes.add_patch(Rectangle(corner, CELL_DEG, CELL_DEG, fill=False, color=INK, label=label, zorder=4))
        top_left = max(corner[0], axes.get_xlim()[0]), min(corner[1] + CELL_DEG, axes.get_ylim()[1])
        name = axes.annotate(str(number), top_left, (2, -2), textcoords="offset points", va="top", fontweight="bold")
        name.set(zorder=5, path_effects=[withStroke(linewidth=2.5, foreground="white")])
    legend_above(figure, axes)
    return figure


def _intervals(axes: Axes, at: pd.Series, table: pd.DataFrame, value: str, label: str | None = None) -> None:
    axes.vlines(at, table["low"], table["high"], color=BLUE, linewidth=1.2)
    axes.plot(at, table[value], "o", color=BLUE, markersize=4, label=label)
