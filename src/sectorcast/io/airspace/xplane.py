"""Airways from X-Plane's `earth_awy.dat`, and from the file of that name in the `traffic` library."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from sectorcast.airspace.routes import WGS84
from sectorcast.base.errors import InputError
from sectorcast.base.text import quoted
from sectorcast.base.units import Floats
from sectorcast.io.airspace.features import read_bytes

VERSION = re.compile(r"\s*[IA]\s+(\d+) Version", re.IGNORECASE)
TRAFFIC_LINE = re.compile(r"\s*[A-Z]\S* +\d+ +[A-Z0-9]\S* +-?\d+\.\d+ +-?\d+\.\d+ *(\r|\n|$)")
ENCODING = "latin-1"  # what is read is ASCII, but the line with the licence may have any bytes
LONGEST_LEG_M = 1_500_000
FIX = "11"
NAVAID_KINDS = {"2": "2", "3": "3", "12": "3", "13": "3"}  # an airway calls a DME a VHF navaid

Point = tuple[float, float]
Leg = tuple[Point, Point, float, float]  # its ends, base and top


def is_airways(content: bytes) -> bool:
    text = content[:1000].decode(ENCODING)
    return bool(VERSION.match(text) or TRAFFIC_LINE.match(text))


def read_legs(path: Path, content: bytes) -> tuple[Floats, Floats]:
    """The ends of each leg, longitude first, and its lowest and highest flight level."""
    text = content.decode(ENCODING)
    version = VERSION.match(text)
    points = _named_points(path) if version and int(version[1]) >= 1100 else {}
    legs: list[Leg] = []
    stops = defaultdict(list)
    for number, fields in _records(path, text):
        try:
            if not version:
                route, place, _, latitude, longitude = fields
                stops[route].append((int(place), (float(longitude), float(latitude))))
            elif points:
                legs.append((points[tuple(fields[:3])], points[tuple(fields[3:6])], float(fields[8]), float(fields[9])))
            else:
                start, end = ((float(fields[at + 1]), float(fields[at])) for at in (1, 4))
                legs.append((start, end, float(fields[7]), float(fields[8])))
        except KeyError as error:
            raise InputError(
                f"{path}, line {number:,}: {quoted(error.args[0][0])} is in neither earth_fix.dat nor earth_nav.dat. "
                "Take all three files from the same cycle."
            ) from None
        except ValueError, IndexError:
            raise InputError(f"{path}, line {number:,}: {quoted(' '.join(fields))} is not part of an airway.") from None
    for route_stops in stops.values():
        # One name serves unrelated airways on different continents, and the numbering runs on from one to the next.
        for (order, start), (following, end) in pairwise(route_stops):
            if following == order + 1 and not WGS84.inv(*start, *end)[2] > LONGEST_LEG_M:
                legs.append((start, end, 0, np.inf))
    return np.array([leg[:2] for leg in legs]).reshape(-1, 2, 2), np.array([leg[2:] for leg in legs]).reshape(-1, 2)


def _records(path: Path, text: str) -> Iterator[tuple[int, list[str]]]:
    records = [(number, line.split()) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]
    if not VERSION.match(text):
        return iter(records)
    if records[-1][1] != ["99"]:
        raise InputError(f"{path} is cut short: its last line is not 99. Fetch it again.")
    return iter(records[2:-1])


def _named_points(path: Path) -> dict[tuple[str, ...], Point]:
    """From version 1100 on, airways only name their points, by identifier, region and kind."""
    points: dict[tuple[str, ...], Point] = {}
    for name in ("earth_fix.dat", "earth_nav.dat"):
        if not (beside := path.with_name(name)).is_file():
            raise InputError(f"{path} names its points but has no coordinates. Put X-Plane's {name} beside it.")
        for number, fields in _records(beside, read_bytes(beside).decode(ENCODING)):
            try:
                if name == "earth_fix.dat" and fields[3] == "ENRT":
                    points[fields[2], fields[4], FIX] = float(fields[1]), float(fields[0])
                elif name == "earth_nav.dat" and fields[0] in NAVAID_KINDS and fields[8] == "ENRT":
                    key = fields[7], fields[9], NAVAID_KINDS[fields[0]]
                    points.setdefault(key, (float(fields[2]), float(fields[1])))
            except ValueError, IndexError:
                raise InputError(f"{beside}, line {number:,}: {quoted(' '.join(fields))} is not a point.") from None
    return points
