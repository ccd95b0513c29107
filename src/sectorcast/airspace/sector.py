"""A sector: polygons in longitude and latitude, each with a floor and a ceiling."""

from dataclasses import dataclass
from math import inf
from typing import Any, Self

import numpy as np
import shapely

from sectorcast.base.errors import InputError
from sectorcast.base.geodesy import norm, to_cartesian, to_degrees, to_track
from sectorcast.base.units import FT_PER_FLIGHT_LEVEL, Flags, Floats

LEAST_M_PER_DEGREE = 110_500


@dataclass(frozen=True)
class Block:
    """One volume. With no outline it covers the Earth; a level of None is not given."""

    outline: shapely.Geometry | None = None
    floor_fl: float | None = None
    ceiling_fl: float | None = None


@dataclass(frozen=True)
class Sector:
    blocks: tuple[Block, ...]
    tolerance_ft: float

    def contains(self, latitude: Floats, longitude: Floats, altitude_ft: Floats) -> Flags:
        """Whether each point is inside, with levels widened by the tolerance and edges included."""
        return self._locate(latitude, longitude, altitude_ft)[0]

    def is_over(self, latitude: Floats, longitude: Floats) -> Flags:
        """Whether each place is within an outline, at any level."""
        return self._locate(latitude, longitude, np.zeros(len(latitude)))[1]

    def contains_points(self, position_m: Floats, altitude_ft: Floats) -> Flags:
        """The same, for Earth-centred positions."""
        return self.locate(position_m, altitude_ft)[0]

    def locate(self, position_m: Floats, altitude_ft: Floats) -> tuple[Flags, Flags]:
        """Whether each position is inside, and whether it is within an outline at any level."""
        latitude, longitude = to_degrees(position_m) if self.outlines else (altitude_ft, altitude_ft)
        return self._locate(latitude, longitude, altitude_ft)

    def _locate(self, latitude: Floats, longitude: Floats, altitude_ft: Floats) -> tuple[Flags, Flags]:
        inside, over = np.zeros((2, len(latitude)), dtype=bool)
        for block in self.blocks:
            within = True if block.outline is None else shapely.intersects_xy(block.outline, longitude, latitude)
            low_ft, high_ft = self.limits_ft(block)
            inside |= within & (altitude_ft >= low_ft) & (altitude_ft <= high_ft)
            over |= within
        return inside, over

    def limits_ft(self, block: Block) -> tuple[float, float]:
        low_ft = -inf if block.floor_fl is None else block.floor_fl * FT_PER_FLIGHT_LEVEL
        high_ft = inf if block.ceiling_fl is None else block.ceiling_fl * FT_PER_FLIGHT_LEVEL
        return low_ft - self.tolerance_ft, high_ft + self.tolerance_ft

    def near(self, latitude: Floats, longitude: Floats, margin_m: float) -> Flags:
        """True for every point within the margin of an outline, at any level, and for some beyond it."""
        if not self.outlines:
            return np.ones(len(latitude), dtype=bool)
        near = np.zeros(len(latitude), dtype=bool)
        margin_deg = margin_m / LEAST_M_PER_DEGREE
        for west, south, east, north in shapely.bounds(shapely.get_parts(shapely.union_all(self.outlines))):
            highest = min(max(-south, north) + margin_deg, 90)
            reach_deg = (east - west) / 2 + margin_deg / np.cos(np.radians(highest))
            across_deg = np.abs((longitude - (east + west) / 2 + 180) % 360 - 180)
            near |= (latitude >= south - margin_deg) & (latitude <= north + margin_deg) & (across_deg <= reach_deg)
        return near

    def is_ahead(self, latitude: Floats, longitude: Floats, track_deg: Floats, within_deg: float) -> Flags:
        """False only where a known track points more than so many degrees away from all of the sector."""
        outline_m = to_cartesian(*shapely.get_coordinates(self.outlines).T[::-1])
        centre_m, position_m = outline_m.mean(axis=0), to_cartesian(latitude, longitude)
        radius = np.minimum(norm(outline_m - centre_m).max() / norm(centre_m - position_m), 1)
        off_deg = np.abs((to_track(position_m, centre_m - position_m) - track_deg + 180) % 360 - 180)
        return ~(off_deg > within_deg + np.degrees(np.arcsin(radius))) | (radius == 1)

    @property
    def outlines(self) -> list[shapely.Geometry]:
        return [block.outline for block in self.blocks if block.outline is not None]

    def describe_levels(self) -> str:
        floors, ceilings = zip(*((b.floor_fl, b.ceiling_fl) for b in self.blocks), strict=True)
        floor = "the ground" if None in floors else f"FL{min(floors):03.0f}"
        ceiling = "any height" if None in ceilings else f"FL{max(ceilings):03.0f}"
        return "every level" if None in floors and None in ceilings else f"{floor} to {ceiling}"

    def describe(self) -> str:
        where = describe_bounds(*shapely.total_bounds(self.outlines)) if self.outlines else "no lateral boundary"
        return f"{self.describe_levels()}, {where}"

    def to_json(self) -> dict[str, Any]:
        blocks = [
            {
                "outline": None if block.outline is None else shapely.geometry.mapping(block.outline),
                "floor_fl": block.floor_fl,
                "ceiling_fl": block.ceiling_fl,
            }
            for block in self.blocks
        ]
        return {"blocks": blocks, "tolerance_ft": self.tolerance_ft}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        blocks = [
            Block(**block | {"outline": block["outline"] and shapely.geometry.shape(block["outline"])})
            for block in stored["blocks"]
        ]
        return cls(tuple(blocks), stored["tolerance_ft"])


def describe_bounds(west: float, south: float, east: float, north: float) -> str:
    return f"longitude {west:.2f} to {east:.2f}, latitude {south:.2f} to {north:.2f}"


def box_outline(west: float, south: float, east: float, north: float) -> shapely.Geometry:
    """A box in degrees. West beyond east means that it crosses the date line."""
    if not (-90 <= south < north <= 90 and max(abs(west), abs(east)) <= 180 and west != east):
        raise InputError(
            f"The box {west:g},{south:g},{east:g},{north:g} encloses nothing on Earth. "
            "Give west,south,east,north in degrees, with south below north."
        )
    if west < east:
        return shapely.box(west, south, east, north)
    return shapely.MultiPolygon([shapely.box(west, south, 180, north), shapely.box(-180, south, east, north)])
