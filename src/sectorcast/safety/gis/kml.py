"""KML, as in OGC KML 2.2, whose schema fixes the order of elements."""

import html
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from xml.sax.saxutils import escape

from sectorcast.base.text import printable
from sectorcast.safety.gis.shapes import Shape

COLOURS = {"a": "ffb27301", "b": "ff058fde"}  # opacity, blue, green, red
SUMMARY = {
    "study_data": "Data",
    "rank": "Rank",
    "worst": "Worst moment",
    "worst_lateral_nm": "Lateral distance, NM",
    "worst_vertical_ft": "Vertical distance, ft",
    "tcas": "TCAS conditions met",
    "context": "Context",
    "dismissed": "Dismissed",
}
CAVEAT = "A loss is apparent, and a conflict is projected."


def kml_text(shapes: Iterable[Shape], title: str) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<kml xmlns="http://www.opengis.net/kml/2.2"><Document>\n'
    yield f"<name>{_text(title)}</name>\n"
    for side, colour in COLOURS.items():
        yield f'<Style id="{side}"><LineStyle><color>{colour}</color><width>3</width></LineStyle></Style>\n'
    yield from map(_folder, shapes)
    yield "</Document></kml>\n"


def _folder(shape: Shape) -> str:
    known = {name: value for name, value in shape.properties.items() if value not in (None, "")}
    label = (
        "Simulated " * ("study_data" in known) + f"{known['kind']}: {shape.tracks[0].name} and {shape.tracks[1].name}"
    )
    # Viewers read a description as HTML, so its text is escaped twice.
    lines = [f"{words}: {known[name]}" for name, words in SUMMARY.items() if name in known]
    description = "<br>".join(html.escape(printable(line)) for line in [*lines, CAVEAT])
    data = "".join(f'<Data name="{_name(name)}"><value>{_text(value)}</value></Data>' for name, value in known.items())
    marks = [
        f"<name>{_text(label)}</name><description>{escape(description)}</description>"
        f"{_span(known['start'], known['end'])}<ExtendedData>{data}</ExtendedData>{_geometry('Point', [shape.point])}"
    ]
    for track in (track for track in shape.tracks if track.lines):
        drawn = "".join(_geometry("LineString", line[:, :3].tolist()) for line in track.lines)
        marks.append(
            f"<name>{_text(track.name)}</name>{_span(*track.span)}<styleUrl>#{track.side}</styleUrl>"
            + (drawn if len(track.lines) == 1 else f"<MultiGeometry>{drawn}</MultiGeometry>")
        )
    return (
        f"<Folder><name>{_text(label)}</name>\n"
        + "".join(f"<Placemark>{mark}</Placemark>\n" for mark in marks)
        + "</Folder>\n"
    )


def _geometry(kind: str, points: Sequence[Sequence[float]]) -> str:
    coordinates = " ".join(["%.6f,%.6f,%.1f"] * len(points)) % tuple(chain.from_iterable(points))
    return f"<{kind}><altitudeMode>absolute</altitudeMode><coordinates>{coordinates}</coordinates></{kind}>"


def _span(start: str | None, end: str | None) -> str:
    return f"<TimeSpan><begin>{start}</begin><end>{end}</end></TimeSpan>"


def _text(value: object) -> str:
    """XML cannot hold control characters at all, so they are spelt out."""
    return str(value) if type(value) in (int, float) else escape(printable(str(value)), {'"': "&quot;"})


_name = lru_cache(_text)
