"""Possible futures for each aircraft: three by rule, and the rest drawn, from earlier flights or from priors."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from sectorcast.airspace.sector import Sector
from sectorcast.base.geodesy import to_degrees
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.forecast.aircraft.question import Question
from sectorcast.forecast.aircraft.sky import Live

STRAIGHT, LEVELLING, HOLDING = RULED = (0, 1, 2)
DRAWN = slice(len(RULED), None)
LEVEL_SPACING_FT = 1000
BESIDE_M, BESIDE_FT = 20_000, 3_000


class Futures(NamedTuple):
    """`point[aircraft, future, time]` is x, y, z in metres and altitude in feet, or NaN once a track has ended."""

    point: NDArray[Any]
    inside: Flags
    after_s: Floats
    to_level_ft: Floats  # at which a climb or descent could first stop
    unlikeness: Floats  # of the flights that the futures are drawn from
    level_fpm: float


@dataclass(frozen=True)
class Prospects(ABC):
    """Aircraft at some moments, with what is needed to draw their futures."""

    live: Live

    @abstractmethod
    def concerned(self, question: Question) -> Flags:
        """Whether each could have a part in the answer."""

    @abstractmethod
    def futures(self, rows: Ints, after_s: Floats) -> Futures:
        """Where those aircraft may be, `after_s` after their moments."""


def batches(aircraft: int) -> list[Ints]:
    """Rows few enough for an hour of their futures to fit in memory."""
    return np.array_split(np.arange(aircraft), aircraft // 200 + 1)


def ruled_futures(
    live: Live, after_s: Floats, sector: Sector, level_fpm: float, drawn: int, level_offset_ft: float = 0
) -> Futures:
    """Straight on, levelling off, and holding height; with room for those that are drawn."""
    # Single precision places an aircraft to half a metre, in half the memory.
    point = np.empty((len(live), len(RULED) + drawn, len(after_s), 4), np.float32)
    inside = np.empty(point.shape[:3], dtype=bool)
    position_m, altitude_ft = live.straight_on(after_s, level_fpm)
    levels = (live.altitude_ft - level_offset_ft) / LEVEL_SPACING_FT
    next_ft = np.where(live.rate_fpm > 0, np.ceil(levels), np.floor(levels)) * LEVEL_SPACING_FT + level_offset_ft
    next_ft = np.where((live.selected_ft - next_ft) * live.rate_fpm > 0, live.selected_ft, next_ft)
    point[:, : len(RULED), :, :3] = position_m[:, None]
    point[:, STRAIGHT, :, 3] = altitude_ft
    point[:, LEVELLING, :, 3] = np.clip(altitude_ft, *np.sort([live.altitude_ft, next_ft], axis=0)[..., None])
    point[:, HOLDING, :, 3] = live.altitude_ft[:, None]
    straight_inside = sector.contains_points(position_m.reshape(-1, 3), point[:, LEVELLING, :, 3].astype(float).ravel())
    inside[:, RULED] = straight_inside.reshape(len(live), 1, len(after_s))
    return Futures(point, inside, after_s, np.abs(next_ft - live.altitude_ft), np.zeros(len(live)), float(level_fpm))


def is_beside(sector: Sector, position_m: Floats, altitude_ft: Floats) -> Flags:
    """True in the sector, and near enough to it to be paired with an aircraft that is."""
    return is_at_levels(sector, altitude_ft, BESIDE_FT) & is_within(sector, position_m, BESIDE_M)


def is_at_levels(sector: Sector, altitude_ft: Floats, margin_ft: float = 0) -> Flags:
    """Between the sector's lowest floor and its highest ceiling."""
    limits_ft = np.array([sector.limits_ft(block) for block in sector.blocks])
    return (altitude_ft >= limits_ft.min() - margin_ft) & (altitude_ft <= limits_ft.max() + margin_ft)


def is_within(sector: Sector, position_m: Floats, margin_m: float) -> Flags:
    return sector.near(*to_degrees(position_m), margin_m) if sector.outlines else np.ones(len(position_m), dtype=bool)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def drawn_mean(point: Floats) -> tuple[Floats, Floats]:
    """At each time, the mean of the drawn futures that have not ended; and their first lateral spread, in metres."""
    mean, spread_m = np.empty((len(point), point.shape[2], 4)), np.empty(len(point))
    for aircraft in range(len(point)):
        for time in range(point.shape[2]):
            alive = x = y = z = feet = squared = 0.0
            for future in range(len(RULED), point.shape[1]):
                at_x, at_y, at_z = (
                    np.float64(point[aircraft, future, time, 0]),
                    np.float64(point[aircraft, future, time, 1]),
                    np.float64(point[aircraft, future, time, 2]),
                )
                if not np.isnan(at_x):
                    alive, x, y, z, feet = (
                        alive + 1,
                        x + at_x,
                        y + at_y,
                        z + at_z,
                        feet + point[aircraft, future, time, 3],
                    )
                    squared += at_x * at_x + at_y * at_y + at_z * at_z
            for axis, summed in enumerate((x, y, z, feet)):
                mean[aircraft, time, axis] = summed / alive
            if not time:
                spread_m[aircraft] = np.sqrt(abs(squared / alive - (x * x + y * y + z * z) / alive**2))
    return mean, spread_m
