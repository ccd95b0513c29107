"""Maps of the sector: its tracks, over coasts, borders and airports."""

from typing import cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox
from matplotlib.typing import ColorType

from sectorcast.airspace.context import AERODROME
from sectorcast.base.geodesy import to_degrees
from sectorcast.base.units import Floats
from sectorcast.extract.folder import Extraction
from sectorcast.extract.windows import flights_inside
from sectorcast.plot.geography import Backdrop, Bounds, Fields, airports_within, around, aspect, backdrop, framing
from sectorcast.plot.theme import BLUE, INK, ORANGE, legend_above, panels, themed
from sectorcast.safety.exposure import require_extraction

SEA, LAND, COAST, BORDER, AIRPORT = "#e3eef5", "#fbfaf6", "#9db4c2", "#8d7f96", "#4c5661"
MOST_FLIGHTS = 1500
DETAIL = 900
NAME_PT = 80  # the room that an airport's name needs


@themed()
def tracks(extraction: Extraction, routes: bool | None = None) -> Figure:
    """A map of the first 1,500 flights through the sector, with its outline, coasts, borders and airports.

    Parameters
    ----------
    extraction : Extraction
    routes : bool
        Whether to draw the route segments. By default, those of a route file are drawn, and learnt ones are not.

    Examples
    --------
    >>> import sectorcast as sc
    >>> sc.plot.tracks(sc.measure(sc.example_traffic())).axes[0].lines[0].get_label()
    'Tracks of 3 flights'
    """
    figure, ((axes,),) = panels(height_in=6)
    draw_airspace(axes, extraction)
    segments = extraction.routes
    if len(segments) and (not segments.learnt if routes is None else routes):
        label = "Learnt route segments" if segments.learnt else "Route segments"
        ends = np.stack([around(segments.ends[..., 0], np.mean(axes.get_xlim())), segments.ends[..., 1]], axis=-1)
        axes.add_collection(LineCollection(list(ends), colors=[ORANGE], linewidths=1, label=label), autolim=False)
    legend_above(figure, axes)
    return figure


def first_flights(data: Extraction, most: int) -> tuple[list[Floats], Bounds]:
    """Longitudes and latitudes of the first flights through the sector, and a frame for them, it and the events."""
    traffic, flights = require_extraction(data).traffic, []
    for window in traffic.windows():
        flights += flights_inside(traffic.scene(*window))
        if len(flights) >= most:
            break
    centre_deg = float(to_degrees(np.concatenate(flights).mean(axis=0))[1])
    paths = map(to_degrees, flights[:most])
    lines = [np.column_stack([around(longitude, centre_deg), latitude]) for latitude, longitude in paths]
    places = np.vstack([*lines, data.events[["longitude_deg", "latitude_deg"]].to_numpy(float)])
    return lines, framing(places, data.sector, centre_deg)


def busy_airports(data: Extraction) -> list[str]:
    """Once for each event at an aerodrome."""
    return data.events.loc[data.events["context"] == AERODROME, "airport"].tolist()


def draw_airspace(axes: Axes, extraction: Extraction, colour: ColorType = BLUE) -> None:
    """The first flights through the sector, over its outline and the ground. The axes are then fixed."""
    lines, bounds = first_flights(extraction, MOST_FLIGHTS)
    west, south, east, north = bounds
    alpha = float(np.clip(6 / np.sqrt(len(lines)), 0, 1))
    axes.add_collection(LineCollection(lines, colors=[colour], linewidths=0.4, alpha=alpha, rasterized=True, zorder=1))
    axes.plot([], [], color=colour, label=f"Tracks of {len(lines):,} flights")
    axes.set(xlim=(west, east), ylim=(south, north), aspect=aspect((south + north) / 2))
    axes.set(xlabel="Longitude (°E)", ylabel="Latitude (°N)")
    draw_ground(axes, backdrop(bounds, extraction.sector, DETAIL))
    axes.add_artist(Airports(airports_within(bounds, busy_airports(extraction))))


def draw_ground(axes: Axes, ground: Backdrop) -> None:
    """Under whatever else is drawn, but for borders and the sector. It leaves the limits alone."""
    axes.set_facecolor(SEA)
    axes.grid(False)
    coasts = [Path.make_compound_path(*(Path(ring, closed=True) for ring in rings)) for rings in ground.land]
    axes.add_artist(PathPatch(Path.make_compound_path(*coasts), facecolor=LAND, edgecolor=COAST, lw=0.6, zorder=0))
    axes.add_collection(LineCollection(ground.borders, colors=BORDER, linewidths=0.9, zorder=1.5), autolim=False)
    if ground.sector:
        axes.add_collection(LineCollection(ground.sector, colors=INK, label="Sector", zorder=2), autolim=False)


class Airports(Artist):
    """Those in sight that have room for a name. That is settled when it is drawn, as a figure may be resized."""

    zorder = 2.5

    def __init__(self, fields: Fields) -> None:
        super().__init__()
        self.fields = fields
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        axes = cast(Axes, self.axes)
        room = renderer.points_to_pixels(NAME_PT) * np.ptp(axes.get_ylim()) / axes.bbox.height
        halo, taken = [withStroke(linewidth=2, foreground="white", alpha=0.8)], list[Bbox]()
        for name, place, own_room in zip(*self.fields, strict=True):
            x_px, y_px = axes.transData.transform(place)
            if own_room < room or not axes.bbox.contains(x_px, y_px):
                continue
            side = -1 if x_px > axes.bbox.x1 - renderer.points_to_pixels(0.7 * NAME_PT) else 1
            label = Annotation(name, place, (4 * side, 2), textcoords="offset points", fontsize="small")
            label.set(ha="left" if side > 0 else "right", path_effects=halo)
            mark = Line2D(*place[:, None], marker="D", markersize=3, transform=axes.transData)
            for part in (mark, label):
                part.set(figure=axes.figure, color=AIRPORT, clip_box=axes.bbox)
                part.axes = axes
            if not (box := label.get_window_extent(renderer)).count_overlaps(taken):
                taken.append(box)
                mark.draw(renderer)
                label.draw(renderer)
