"""Positions and velocities as Earth-centred vectors on the WGS 84 ellipsoid.

Straight-line distance between such points equals the geodesic to 1 part in 100,000 up to 100 km,
and has no seam at the date line or the poles.
"""

from math import factorial

import numpy as np

from sectorcast.base.compiled import inlined, kernel
from sectorcast.base.units import Floats
from sectorcast.base.vectors import Vector, between, row_of

EQUATORIAL_RADIUS_M = 6_378_137.0
ECCENTRICITY_SQUARED = 6.694_379_990_14e-3
MEAN_RADIUS_M = 6_371_008.8
QUARTER_TURN = 1.570_796_326_734_125_6, 6.077_100_506_506_192e-11  # pi / 2 in two parts, for an exact subtraction
SINE_TERMS, COSINE_TERMS = (tuple((-1) ** (n // 2) / factorial(n) for n in range(top, -1, -2)) for top in (15, 16))


@inlined
def _sine_cosine(degrees: float) -> tuple[float, float]:
    """Taylor series, good to the last digit. Unlike the C library's functions, they compile to vector code."""
    quarters = np.rint(degrees * (1 / 90))
    angle = degrees * (np.pi / 180) - quarters * QUARTER_TURN[0] - quarters * QUARTER_TURN[1]
    sine = cosine = 0.0
    for term in SINE_TERMS:
        sine = sine * (angle * angle) + term
    for term in COSINE_TERMS:
        cosine = cosine * (angle * angle) + term
    sine *= angle
    quadrant = quarters - 4 * np.floor(quarters / 4)
    sine, cosine = (cosine, -sine) if (quadrant == 1) | (quadrant == 3) else (sine, cosine)
    return (-sine, -cosine) if quadrant >= 2 else (sine, cosine)


def to_cartesian(latitude: Floats, longitude: Floats) -> Floats:
    """Points on the ellipsoid, in metres, with a last axis of 3, from degrees."""
    position_m = np.empty((*np.shape(latitude), 3))
    _to_cartesian(_flat(latitude), _flat(longitude), position_m.ravel())
    return position_m


@kernel
def _to_cartesian(latitude: Floats, longitude: Floats, xyz_m: Floats) -> None:
    for row in range(len(latitude)):
        sin_north, cos_north = _sine_cosine(latitude[row])
        sin_east, cos_east = _sine_cosine(longitude[row])
        normal_m = EQUATORIAL_RADIUS_M / np.sqrt(1 - ECCENTRICITY_SQUARED * sin_north**2)
        xyz_m[np.uint64(3 * row)] = normal_m * cos_north * cos_east
        xyz_m[np.uint64(3 * row + 1)] = normal_m * cos_north * sin_east
        xyz_m[np.uint64(3 * row + 2)] = normal_m * (1 - ECCENTRICITY_SQUARED) * sin_north


def to_degrees(position_m: Floats) -> tuple[Floats, Floats]:
    """Latitude and longitude of points on or near the ellipsoid."""
    x, y, z = position_m[..., 0], position_m[..., 1], position_m[..., 2]
    latitude = np.arctan2(z, (1 - ECCENTRICITY_SQUARED) * np.sqrt(x * x + y * y))
    return np.degrees(latitude), np.degrees(np.arctan2(y, x))


def horizontal_plane(position_m: Floats) -> Floats:
    """At one point, the unit vectors east and north, as columns."""
    return velocity_vector(np.tile(position_m, (2, 1)), np.ones(2), np.array([90.0, 0.0])).T


def velocity_vector(position_m: Floats, speed_ms: Floats, track_deg: Floats) -> Floats:
    """Horizontal velocity in m/s, from a speed and a track clockwise from north."""
    velocity_ms = np.empty(position_m.shape)
    _velocity_vector(_flat(position_m), _flat(speed_ms), _flat(track_deg), velocity_ms.ravel())
    return velocity_ms


@kernel
def _velocity_vector(xyz_m: Floats, speed_ms: Floats, track_deg: Floats, xyz_ms: Floats) -> None:
    for row in range(len(speed_ms)):
        at_x, at_y, at_z = np.uint64(3 * row), np.uint64(3 * row + 1), np.uint64(3 * row + 2)
        x, y, z = xyz_m[at_x], xyz_m[at_y], xyz_m[at_z] / (1 - ECCENTRICITY_SQUARED)
        from_axis = np.sqrt(x * x + y * y)
        sine, cosine = _sine_cosine(track_deg[row])
        east = speed_ms[row] * sine / from_axis
        north = speed_ms[row] * cosine / (from_axis * np.sqrt(from_axis**2 + z * z))
        xyz_ms[at_x] = -east * y - north * z * x
        xyz_ms[at_y] = east * x - north * z * y
        xyz_ms[at_z] = north * from_axis**2


def to_track(position_m: Floats, velocity_ms: Floats) -> Floats:
    """The direction of each velocity, in degrees clockwise from north."""
    track_deg = np.empty(len(position_m))
    _to_track(_flat(position_m).reshape(-1, 3), _flat(velocity_ms).reshape(-1, 3), track_deg)
    return track_deg


@kernel
def _to_track(position_m: Floats, velocity_ms: Floats, track_deg: Floats) -> None:
    for row in range(len(track_deg)):
        track_deg[row] = _bearing_deg(row_of(position_m, row), row_of(velocity_ms, row))


@inlined
def direction_deg(position_m: Floats, start: int, end: int) -> float:
    """The track half way from one row to another."""
    (x, y, z), (u, v, w) = row_of(position_m, start), between(position_m, start, end)
    return _bearing_deg((x + u / 2, y + v / 2, z + w / 2), (u, v, w))


@inlined
def _bearing_deg(point_m: Vector, direction: Vector) -> float:
    (x, y, z), (u, v, w) = point_m, direction
    up_z, from_axis2 = z / (1 - ECCENTRICITY_SQUARED), x * x + y * y
    north = (w * from_axis2 - up_z * (u * x + v * y)) / np.sqrt(from_axis2 + up_z * up_z)
    return np.degrees(np.arctan2(v * x - u * y, north)) % 360


@inlined
def flatten(position_m: Floats, velocity_ms: Floats, row: np.uint64, speed_ms: float) -> None:
    """Put an interpolated point back on the ellipsoid, with a level velocity of the given speed."""
    x, y, z = position_m[row, 0], position_m[row, 1], position_m[row, 2]
    up_z = z * (1 / (1 - ECCENTRICITY_SQUARED))
    excess = (x * x + y * y + z * up_z) * EQUATORIAL_RADIUS_M**-2 - 1
    scale = 1 - excess * (0.5 - 0.375 * excess)  # one over the root of 1 + excess, which is tiny
    position_m[row, 0], position_m[row, 1], position_m[row, 2] = x * scale, y * scale, z * scale
    u, v, w = velocity_ms[row, 0], velocity_ms[row, 1], velocity_ms[row, 2]
    rise = (u * x + v * y + w * up_z) / (x * x + y * y + up_z * up_z)
    u, v, w = u - rise * x, v - rise * y, w - rise * up_z
    scale = speed_ms / np.sqrt(u * u + v * v + w * w + 1e-30)
    velocity_ms[row, 0], velocity_ms[row, 1], velocity_ms[row, 2] = u * scale, v * scale, w * scale


def distances_m(position_m: Floats, apart: int) -> Floats:
    """From each point to the one `apart` rows on."""
    apart_m = np.empty(max(len(position_m) - apart, 0))
    _distances(_flat(position_m[:-apart]), _flat(position_m[apart:]), apart_m)
    return apart_m


@kernel
def _distances(from_m: Floats, to_m: Floats, apart_m: Floats) -> None:
    for row in range(len(apart_m)):
        squared = 0.0
        for axis in range(3):
            squared += (to_m[np.uint64(3 * row + axis)] - from_m[np.uint64(3 * row + axis)]) ** 2
        apart_m[row] = np.sqrt(squared)


def norm(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def _flat(values: Floats) -> Floats:
    """The one array type that the loops are compiled for."""
    return np.require(values, float, ["C", "W"]).ravel()
