"""Sectors and routes from GeoJSON."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from sectorcast.airspace.routes import Routes
from sectorcast.airspace.sector import Block
from sectorcast.errors import InputError

FLOOR_PROPERTIES = ("floor_fl", "min_fl")
CEILING_PROPERTIES = ("ceiling_fl", "max_fl")


def read_blocks(path: Path) -> list[Block]:
    """One block for each polygon feature."""
    blocks = []
    for outline, properties in _features(path, "Polygon"):
        if not outline.is_valid:
            raise InputError(f"{path}: an outline is not a valid polygon ({shapely.is_valid_reason(outline)}).")
        levels = [_level(path, properties, names) for names in (FLOOR_PROPERTIES, CEILING_PROPERTIES)]
        blocks.append(Block(outline, *levels))
    return blocks


def read_routes(path: Path) -> Routes:
    """One segment for each straight leg of each line."""
    lines = shapely.get_parts([geometry for geometry, _ in _features(path, "LineString")])
    points, line = shapely.get_coordinates(lines, return_index=True)
    legs = np.stack([points[:-1], points[1:]], axis=1)[line[:-1] == line[1:]]
    return Routes.from_legs(legs)


def _features(path: Path, kind: str) -> list[tuple[shapely.Geometry, dict[str, Any]]]:
    try:
        document = json.loads(path.read_bytes())
        features = [
            (shapely.geometry.shape(feature), feature.get("properties") or {})
            for feature in document.get("features", [document])
            if feature.get("geometry", feature)
        ]
    except (ValueError, TypeError, KeyError, AttributeError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{path} is not valid GeoJSON ({error}). Export it again as GeoJSON.") from error
    features = [pair for pair in features if pair[0].geom_type.endswith(kind) and not pair[0].is_empty]
    if not features:
        raise InputError(f"{path} holds no {kind} or Multi{kind}. Give a GeoJSON file that has one.")
    if (np.abs(shapely.get_coordinates([pair[0] for pair in features])) > (180, 90)).any():
        raise InputError(f"{path} has coordinates off the Earth. GeoJSON is longitude, then latitude, in degrees.")
    return features


def _level(path: Path, properties: dict[str, Any], names: tuple[str, ...]) -> float | None:
    for name, value in properties.items():
        if name.lower() in names and value is not None:
            try:
                return float(value)
            except (TypeError, ValueError):
                raise InputError(f"{path}: {name} is {value!r}. Give a flight level, such as 290.") from None
    return None
