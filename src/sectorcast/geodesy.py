"""Positions and velocities as Earth-centred vectors on the WGS 84 ellipsoid.

Straight-line distance between such points equals the geodesic to 1 part in 100,000 up to 100 km,
and has no seam at the date line or the poles.
"""

import numpy as np

from sectorcast.units import Floats

EQUATORIAL_RADIUS_M = 6_378_137.0
ECCENTRICITY_SQUARED = 6.694_379_990_14e-3
MEAN_RADIUS_M = 6_371_008.8


def to_cartesian(latitude: Floats, longitude: Floats) -> Floats:
    """Points on the ellipsoid, in metres, with shape (n, 3), from degrees."""
    phi, lam = np.radians(latitude), np.radians(longitude)
    sin_phi = np.sin(phi)
    normal_m = EQUATORIAL_RADIUS_M / np.sqrt(1 - ECCENTRICITY_SQUARED * sin_phi**2)
    from_axis_m = normal_m * np.cos(phi)
    height_m = normal_m * (1 - ECCENTRICITY_SQUARED) * sin_phi
    return np.stack([from_axis_m * np.cos(lam), from_axis_m * np.sin(lam), height_m], axis=-1)


def to_degrees(position_m: Floats) -> tuple[Floats, Floats]:
    """Latitude and longitude of points on or near the ellipsoid."""
    x, y, z = position_m[..., 0], position_m[..., 1], position_m[..., 2]
    latitude = np.arctan2(z, (1 - ECCENTRICITY_SQUARED) * np.sqrt(x * x + y * y))
    return np.degrees(latitude), np.degrees(np.arctan2(y, x))


def east_and_north(position_m: Floats) -> tuple[Floats, Floats]:
    """Unit vectors of the horizontal plane at each point."""
    x, y, z = position_m[..., 0], position_m[..., 1], position_m[..., 2] / (1 - ECCENTRICITY_SQUARED)
    from_axis = np.sqrt(x * x + y * y)
    cos_lam, sin_lam, length = x / from_axis, y / from_axis, np.sqrt(from_axis**2 + z * z)
    east = np.stack([-sin_lam, cos_lam, np.zeros_like(x)], axis=-1)
    north = np.stack([-z * cos_lam, -z * sin_lam, from_axis], axis=-1) / length[..., None]
    return east, north


def velocity_vector(position_m: Floats, speed_ms: Floats, track_deg: Floats) -> Floats:
    """Horizontal velocity in m/s, from a speed and a track clockwise from north."""
    east, north = east_and_north(position_m)
    track = np.radians(track_deg)
    return east * (speed_ms * np.sin(track))[..., None] + north * (speed_ms * np.cos(track))[..., None]


def norm(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))
