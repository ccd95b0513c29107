"""What lies under a map: land and borders from Natural Earth, airports, and the sector's outline."""

import gzip
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from importlib.resources import files
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd
import scipy
import shapely

from sectorcast.airspace.airports import airports
from sectorcast.airspace.sector import Sector
from sectorcast.base.units import Floats
from sectorcast.safety.places import short_names

Bounds = tuple[float, float, float, float]  # west, south, east and north; longitudes may run past the date line

CREDIT = "Coasts and borders: Natural Earth."
TURNS_DEG = (-360, 0, 360)
MOST_AIRPORTS = 800
REGION_DEG, MOST_REGIONS = 5, 64
LEAST_HALF_DEG = 0.1
LABEL_SHAPE = 4  # width over height


class Backdrop(NamedTuple):
    """Every line is rows of x and y, which are longitude and latitude until it is `projected`."""

    frame: Floats  # the ring within which the rest is known
    land: list[list[Floats]]  # each as its coast, anticlockwise, and then its holes
    borders: list[Floats]
    sector: list[Floats]

    def projected(self, project: Callable[[Floats], Any]) -> Backdrop:
        land, borders, sector = [[*map(project, rings)] for rings in self.land], self.borders, self.sector
        return Backdrop(project(self.frame), land, [*map(project, borders)], [*map(project, sector)])


class Fields(NamedTuple):
    """Airports. `room` is the distance to the nearest that comes before, so a map can label those that have room."""

    names: list[str]
    places: Floats
    room: Floats  # in degrees of latitude, until the places are projected


class _Topology(msgspec.Struct):
    transform: dict[str, list[float]]
    objects: dict[str, Any]
    arcs: list[msgspec.Raw]  # half a million points, which are read as one array


def framing(places: Floats, sector: Sector, centre_deg: float) -> Bounds:
    """A frame for rows of longitude and latitude and for the sector, with a margin, and never a narrow strip."""
    east, north = np.vstack([places, shapely.get_coordinates(np.array(sector.outlines, dtype=object))]).T
    low, high = (extreme([around(east, centre_deg), north], axis=1) for extreme in (np.min, np.max))
    stretch = np.array([aspect((low[1] + high[1]) / 2), 1])
    half_deg = np.maximum(0.54 * (high - low) / stretch, LEAST_HALF_DEG)
    half_deg = np.minimum(np.maximum(half_deg, half_deg[::-1] * (1, 0.4)) * stretch, 180)
    (west, south), (east, north) = (low + high) / 2 - half_deg, (low + high) / 2 + half_deg
    return west, max(south, -90), east, min(north, 90)


def backdrop(bounds: Bounds, sector: Sector, detail: int) -> Backdrop:
    """Within the bounds, and simplified to one part in `detail` of their height."""
    tolerance_deg = (bounds[3] - bounds[1]) / detail
    outlines = shapely.STRtree(shapely.get_rings(shapely.get_parts(np.array(sector.outlines, dtype=object))))
    land, borders = (_within(shapes, bounds, tolerance_deg, [0]) for shapes in _ground(*_region(bounds)))
    outlines = _within(outlines, bounds, tolerance_deg)
    land = shapely.orient_polygons(land[shapely.area(land) > 4 * tolerance_deg**2])
    frame = shapely.get_coordinates(shapely.box(*bounds))
    return Backdrop(frame, [_lines(shapely.get_rings(one)) for one in land], _lines(borders), _lines(outlines))


def airports_within(bounds: Bounds, used: Iterable[str]) -> Fields:
    """Those with an airline code, and any in `used`. The ones that it names most, or that look large, come first."""
    west, south, east, north = bounds
    (codes, names, places, standing), uses = _airports(*_region(bounds)), Counter(used)
    rows = np.arange(*np.searchsorted(places[:, 1], [south, north]))
    rows = rows[np.abs(around(places[rows, 0], (west + east) / 2) - (west + east) / 2) <= (east - west) / 2]
    count = np.array([uses[code] for code in codes[rows]], int)
    has_airlines = np.isfinite(standing[rows])
    order = np.argsort(-(standing[rows] + 2 * np.log1p(count)), kind="stable")
    rows = rows[order][(has_airlines | (count > 0))[order]][:MOST_AIRPORTS]
    places = np.column_stack([around(places[rows, 0], (west + east) / 2), places[rows, 1]])
    spread = places * (1 / aspect((south + north) / 2), LABEL_SHAPE)
    apart_deg = np.where(np.tri(len(rows), k=-1, dtype=bool), scipy.spatial.distance.cdist(spread, spread), 999)
    return Fields(names[rows].tolist(), places, apart_deg.min(axis=1, initial=999))


def load() -> None:
    """Read the coasts and the airports now, and not for the first map."""
    _natural_earth(), airports()


def around(longitude_deg: Floats, centre_deg: float) -> Floats:
    """Longitudes within 180° of the centre, so that a map can span the date line."""
    return (longitude_deg - centre_deg + 180) % 360 - 180 + centre_deg


def aspect(latitude_deg: float) -> float:
    """A degree of latitude over one of longitude."""
    return float(1 / max(np.cos(np.radians(latitude_deg)), 0.1))


def _region(bounds: Bounds) -> list[int]:
    """A rounder box around the bounds, which the maps of one sector mostly share."""
    low, high = np.divide(bounds, REGION_DEG).reshape(2, 2)
    return [REGION_DEG * int(edge) for edge in (*np.floor(low), *np.ceil(high))]


@lru_cache(MOST_REGIONS)
def _airports(west: int, south: int, east: int, north: int) -> tuple[np.ndarray, np.ndarray, Floats, Floats]:
    """Codes, names, places and standing, from south to north. The table has no sizes, so a name stands in for one."""
    fields, middle_deg = airports().table, (west + east) / 2
    is_near = np.abs(around(fields["lon"].to_numpy(), middle_deg) - middle_deg) <= (east - west) / 2
    fields = fields[is_near & fields["lat"].between(south, north) & ~fields["icao"].str.startswith("_")]
    fields = fields.sort_values("lat", kind="stable")
    names = fields["name"]
    standing = names.str.contains("International") * 3.0 - names.str.contains(r"Air (?:Base|Field|Force)|\(BA ") * 2
    cities = fields["tz"].fillna("UTC").str.replace(r".*/", "", regex=True).str.replace("_", " ")  # a zone's largest
    standing += [2 * (city in name) for city, name in zip(cities.tolist(), names.tolist(), strict=True)]
    standing = standing.where(fields["iata"].notna(), -np.inf)
    labels = short_names(names).str.replace(r"( - | / | Air (Base|Field|Force)).*", "", regex=True)
    labels = labels.str.replace(r"^(.{2,15}[^ -]{3})[ -].*", r"\1", regex=True).where(labels.str.len() > 18, labels)
    return fields["icao"].to_numpy(), labels.to_numpy(), fields[["lon", "lat"]].to_numpy(), standing.to_numpy()


@lru_cache(MOST_REGIONS)
def _ground(west: int, south: int, east: int, north: int) -> tuple[shapely.STRtree, shapely.STRtree]:
    """The land and borders of a region, so that no map has to cut a whole continent."""
    box, (land, borders) = (west - 1, south - 1, east + 1, north + 1), _natural_earth()
    near = land.query([shapely.box(*np.subtract(box, (turn, 0, turn, 0))) for turn in TURNS_DEG])[1]
    valid = shapely.STRtree([part for number in np.unique(near) for part in _repaired(number)])
    return shapely.STRtree(_within(valid, box, 0)), shapely.STRtree(_within(borders, box, 0))


@cache
def _repaired(number: int) -> np.ndarray:
    """Rounding has made some coasts cross."""
    polygon = _natural_earth()[0].geometries[number]
    return shapely.get_parts(shapely.make_valid(polygon, method="structure", keep_collapsed=False))


def _within(
    shapes: shapely.STRtree, bounds: Bounds, tolerance_deg: float, turns_deg: Iterable[int] = TURNS_DEG
) -> np.ndarray:
    parts = []
    for turn_deg in turns_deg:
        box = np.subtract(bounds, (turn_deg, 0, turn_deg, 0))
        if len(near := shapes.geometries[np.sort(shapes.query(shapely.box(*box)))]):
            cut = shapely.clip_by_rect(near, *box)
            cut = shapely.simplify(cut, tolerance_deg, preserve_topology=False) if tolerance_deg else cut
            parts += list(shapely.get_parts(shapely.transform(cut, partial(np.add, (turn_deg, 0)))))
    return np.array([part for part in parts if not part.is_empty], dtype=object)


def _lines(shapes: Iterable[shapely.Geometry]) -> list[Floats]:
    return [shapely.get_coordinates(shape) for shape in shapes]


@cache
def _natural_earth() -> tuple[shapely.STRtree, shapely.STRtree]:
    """Land as polygons and borders as lines. In TopoJSON, a ring lists shared arcs, and ~n is arc n reversed."""
    packed = (files(__package__) / "countries-10m.json.gz").read_bytes()
    world = msgspec.json.decode(gzip.decompress(packed), type=_Topology)
    scale, origin = world.transform["scale"], world.transform["translate"]
    steps = np.fromstring(b",".join(world.arcs).translate(None, b"[]"), int, sep=",").reshape(-1, 2)
    ends = np.cumsum([bytes(arc).count(b"[") - 1 for arc in world.arcs])
    arcs = [arc.cumsum(axis=0) * scale + origin for arc in np.split(steps, ends[:-1])]

    def line(numbers: list[int]) -> Floats:
        points = np.concatenate([arcs[number] if number >= 0 else arcs[~number][::-1] for number in numbers])
        if np.ptp(points[:, 0]) > 180:
            points[:, 0] = np.unwrap(points[:, 0], period=360)
        return points

    land = []
    for coast, *holes in (map(line, rings) for rings in world.objects["land"]["geometries"][0]["arcs"]):
        if abs(coast[0, 0] - coast[-1, 0]) > 180:  # Antarctica goes round the pole
            coast = np.vstack([coast, [coast[-1, 0], -90], [coast[0, 0], -90]])
        middle_deg = (coast[:, 0].min() + coast[:, 0].max()) / 2
        holes = [np.column_stack([around(hole[:, 0], middle_deg), hole[:, 1]]) for hole in holes if len(hole) > 3]
        land += [shapely.Polygon(coast, holes)] if len(coast) > 3 else []
    sides = pd.Series(
        max(number, ~number)
        for country in world.objects["countries"]["geometries"]
        for rings in (country["arcs"] if country["type"] == "MultiPolygon" else [country["arcs"]])
        for number in chain.from_iterable(rings)
    ).value_counts()
    return shapely.STRtree(land), shapely.STRtree([shapely.LineString(line([arc])) for arc in sides.index[sides > 1]])
