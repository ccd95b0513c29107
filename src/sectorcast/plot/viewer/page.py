"""The viewer as one piece of HTML that loads nothing from the web."""

import html
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
import shapely

from sectorcast.base.errors import NotAnalysable
from sectorcast.extract.folder import Extraction
from sectorcast.io.output.publishing import publishing
from sectorcast.plot.geography import CREDIT, airports_within, aspect, backdrop
from sectorcast.plot.maps import busy_airports, first_flights
from sectorcast.plot.replay import chosen, replays
from sectorcast.plot.stills import NO_EVENTS
from sectorcast.plot.viewer import charts, listing, packing
from sectorcast.safety.gis.writing import is_simulators
from sectorcast.safety.ranking import worst_encounters

ENCOUNTERS = 300
MOST_BYTES = 5_000_000  # of replays; the library, the map and the list add under 2 MB
MAP_FLIGHTS, MAP_DETAIL = 400, 2500
MARK = '<div class="encounter-viewer">'
SCRIPTS = ("charts.js", "list.js", "player.js", "viewer.js")
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><title>{title}</title>
<body style="max-width: 72rem; margin: auto; padding: 0 1rem 1rem; font-family: system-ui, sans-serif">
<h1 style="font-size: 1.3rem">{title}</h1>
{viewer}
</html>
"""


@dataclass(frozen=True)
class Viewer:
    """It shows in a notebook. `ranks` are the events that it holds, and `html` can go into any page."""

    html: str
    ranks: list[int]
    summary: str

    def save(self, path: str | Path, title: str = "Encounters") -> None:
        """Write it as a page by itself. A file that sectorcast did not write is never replaced."""
        path = Path(path).expanduser()
        with publishing(path.parent, f"viewer {path.name}", [path.name]) as staged:
            (staged / path.name).write_text(PAGE.format(title=html.escape(title), viewer=self.html), "utf-8")

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return f"Encounter viewer. {self.summary}"


def view(
    data: Extraction, events: Any = None, *, most: int | None = None, also: Any = (), simulated: bool = False
) -> Viewer:
    """A list and a map of encounters, each of which replays in plan and profile. It needs no network or kernel.

    Parameters
    ----------
    data : Extraction
    events : rows of `data.events`, or their ranks
        By default all, if there are at most 800. Otherwise the worst 300 encounters and the first counted events of
        each kind, as far as 5 MB allows.
    most : int
        Hold this many of the worst encounters instead, whatever their size.
    also : rows or ranks
        Events to hold besides.
    simulated : bool
        Label the data as simulated. Traffic from sectorcast's own simulator is labelled anyway.

    Returns
    -------
    A `Viewer`, which shows in a notebook. Its `save(path)` writes a page that stands alone, and holds positions.

    Examples
    --------
    >>> import sectorcast as sc
    >>> data = sc.measure(sc.example_traffic())
    >>> sc.view(data)
    Encounter viewer. It holds all 4 events, which make 2 encounters.
    >>> sc.view(data, [1]).save("first.html")
    """
    leaders = worst_encounters(data)["rank"] if most is None else worst_encounters(data, most)["rank"]
    wanted = chosen(data, listing.held(data, most, ENCOUNTERS) if events is None else events)
    needed = chosen(data, also)
    rows = pd.concat([needed, wanted]).drop_duplicates("rank")
    if rows.empty:
        raise NotAnalysable(NO_EVENTS if data.events.empty else "No event was chosen.")
    scenes = {
        int(replay.event.rank): packing.packed(packing.scene(replay, data.settings.step_s))
        for replay in replays(data, rows)
    }
    if events is None and most is None:
        rows = rows[(rows["rank"].map(scenes).str.len().cumsum() <= MOST_BYTES) | rows["rank"].isin(needed["rank"])]
    ranks = sorted(map(int, rows["rank"]))
    summary = _summary(data, ranks, is_chosen=events is not None)
    content = {
        "events": listing.listed(data, rows, leaders if events is None else rows["rank"]),
        "map": _map(data),
        "summary": summary,
        "note": f"A loss is under both minima, the vertical by {data.rules.tolerance_ft:,.0f} ft for noise. {CREDIT}",
        "simulated": simulated or is_simulators(data.events),
        "colours": charts.COLOURS,
        "charts": charts.charts(),
        "markup": f"<style>{_asset('viewer.css')}</style>{_asset('viewer.html')}",
    }
    return Viewer(_html(content, {rank: scenes[rank] for rank in ranks}), ranks, summary)


def _summary(data: Extraction, ranks: list[int], is_chosen: bool) -> str:
    is_held, events = worst_encounters(data)["rank"].isin(ranks).to_numpy(), len(data.events)
    if len(ranks) == events:
        whole = f"all {events:,} events, which make {len(is_held):,} encounter{'s' * (len(is_held) > 1)}"
        return f"It holds {whole if events > 1 else 'the only event'}."
    worst = f", among them the worst {is_held.cumprod().sum():,} of {len(is_held):,} encounters" * (not is_chosen)
    return f"It holds {len(ranks):,} of the {events:,} events{worst}. In Python, sc.view(data, ranks) opens any other."


def _map(data: Extraction) -> dict[str, Any]:
    """The ground runs beyond the frame, to fill a box of any shape."""
    flights, (west, south, east, north) = first_flights(data, MAP_FLIGHTS)
    stretch, centre_deg = aspect((south + north) / 2), (west + east) / 2
    half_deg = max((east - west) / stretch, north - south)
    wide_deg = min(1.2 * half_deg * stretch, 180)
    bounds = centre_deg - wide_deg, max(south - half_deg, -90), centre_deg + wide_deg, min(north + half_deg, 90)
    steps = MAP_DETAIL / half_deg
    lines = [shapely.linestrings(line).simplify(2 / steps) for line in flights if len(line) > 1]
    fields = airports_within(bounds, busy_airports(data))
    return {
        "ground": packing.ground(backdrop(bounds, data.sector, MAP_DETAIL), fields, steps),
        "flights": [packing.points(shapely.get_coordinates(line), (steps, steps)) for line in lines],
        "frame": (west, south, east, north),
        "stretch": stretch,
    }


def _html(content: dict[str, Any], scenes: dict[int, str]) -> str:
    """The empty elements are the targets of links to events. The paragraph shows only where scripts do not run."""
    anchors = "".join(f'<span id="event-{rank}"></span>' for rank in scenes)
    replays_js = ",\n".join(f'{rank}: "{scene}"' for rank, scene in scenes.items())
    return (
        f"{MARK}{anchors}<div><p>The encounter viewer needs scripts. In JupyterLab, run "
        "this cell, or trust the notebook.</p></div>\n"
        "<style>.jp-Notebook [data-event] { color: #0160a0; text-decoration: underline; cursor: pointer }</style>\n"
        f"<script>{charts.library()}</script>\n<script>(() => {{\n"
        f'const Bokeh = window.Bokeh["{charts.VERSION}"];\n{"".join(map(_asset, SCRIPTS))}'
        f'start(document.currentScript, "{packing.packed(content)}", {{\n{replays_js}}});\n}})();</script></div>'
    )


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")
