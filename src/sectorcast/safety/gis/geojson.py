"""GeoJSON, as in RFC 7946."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from sectorcast.safety.gis.shapes import Shape

SHARED = ("event", "kind", "rank", "counted", "study_data")


def geojson_text(shapes: Iterable[Shape], title: str) -> Iterator[str]:
    yield f'{{"type": "FeatureCollection", "name": {json.dumps(title)}, "features": ['
    for number, feature in enumerate(feature for shape in shapes for feature in _features(shape)):
        yield "," * bool(number) + "\n" + msgspec.json.encode(feature).decode()
    yield "\n]}\n"


def _features(shape: Shape) -> Iterator[dict[str, Any]]:
    yield _feature({"type": "Point", "coordinates": shape.point}, {"role": "event"} | shape.properties)
    shared = {name: shape.properties[name] for name in SHARED if name in shape.properties}
    for track in shape.tracks:
        lines = [line[:, :3].tolist() for line in track.lines]
        geometry = {"type": "MultiLineString", "coordinates": lines}
        if len(lines) == 1:
            geometry = {"type": "LineString", "coordinates": lines[0]}
        own = {"role": f"track {track.side}", "aircraft": track.aircraft, "callsign": track.callsign}
        yield _feature(geometry if lines else None, own | shared | dict(zip(("start", "end"), track.span, strict=True)))


def _feature(geometry: dict[str, Any] | None, properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "Feature", "geometry": geometry, "properties": properties}
