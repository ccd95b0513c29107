"""Positions and velocities as Earth-centred vectors on the WGS 84 ellipsoid.

Straight-line distance between such points equals the geodesic to 1 part in 100,000 up to 100 km,
and has no seam at the date line or the poles.
"""

import numba
import numpy as np

from sectorcast.units import Floats

EQUATORIAL_RADIUS_M = 6_378_137.0
ECCENTRICITY_SQUARED = 6.694_379_990_14e-3
MEAN_RADIUS_M = 6_371_008.8


def to_cartesian(latitude: Floats, longitude: Floats) -> Floats:
    """Points on the ellipsoid, in metres, with a last axis of 3, from degrees."""
    flat = (np.require(degrees, float, ["C", "W"]).ravel() for degrees in (latitude, longitude))
    return _to_cartesian(*flat).reshape(*np.shape(latitude), 3)


@numba.njit(cache=True, nogil=True)
def _to_cartesian(latitude: Floats, longitude: Floats) -> Floats:
    position_m = np.empty((len(latitude), 3))
    for row in range(len(latitude)):
        phi, lam = np.radians(latitude[row]), np.radians(longitude[row])
        normal_m = EQUATORIAL_RADIUS_M / np.sqrt(1 - ECCENTRICITY_SQUARED * np.sin(phi) ** 2)
        position_m[row, 0] = normal_m * np.cos(phi) * np.cos(lam)
        position_m[row, 1] = normal_m * np.cos(phi) * np.sin(lam)
        position_m[row, 2] = normal_m * (1 - ECCENTRICITY_SQUARED) * np.sin(phi)
    return position_m


def to_degrees(position_m: Floats) -> tuple[Floats, Floats]:
    """Latitude and longitude of points on or near the ellipsoid."""
    x, y, z = position_m[..., 0], position_m[..., 1], position_m[..., 2]
    latitude = np.arctan2(z, (1 - ECCENTRICITY_SQUARED) * np.sqrt(x * x + y * y))
    return np.degrees(latitude), np.degrees(np.arctan2(y, x))


def horizontal_plane(position_m: Floats) -> Floats:
    """At one point, the unit vectors east and north, as columns."""
    return velocity_vector(np.tile(position_m, (2, 1)), np.ones(2), np.array([90.0, 0.0])).T


@numba.njit(cache=True, nogil=True, error_model="numpy")
def velocity_vector(position_m: Floats, speed_ms: Floats, track_deg: Floats) -> Floats:
    """Horizontal velocity in m/s, from a speed and a track clockwise from north."""
    velocity_ms = np.empty((len(position_m), 3))
    for row in range(len(position_m)):
        x, y, z = position_m[row, 0], position_m[row, 1], position_m[row, 2] / (1 - ECCENTRICITY_SQUARED)
        from_axis = np.sqrt(x * x + y * y)
        track = np.radians(track_deg[row])
        east = speed_ms[row] * np.sin(track) / from_axis
        north = speed_ms[row] * np.cos(track) / (from_axis * np.sqrt(from_axis**2 + z * z))
        velocity_ms[row, 0] = -east * y - north * z * x
        velocity_ms[row, 1] = east * x - north * z * y
        velocity_ms[row, 2] = north * from_axis**2
    return velocity_ms


@numba.njit(cache=True, nogil=True)
def distances_m(position_m: Floats, apart: int) -> Floats:
    """From each point to the one `apart` rows on."""
    squared = np.zeros(max(len(position_m) - apart, 0))
    for row in range(len(squared)):
        for axis in range(3):
            squared[row] += (position_m[row + apart, axis] - position_m[row, axis]) ** 2
    return np.sqrt(squared)


def norm(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))
