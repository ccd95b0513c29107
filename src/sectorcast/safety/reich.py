"""The Reich model of vertical collision risk, and the overlaps that it needs, scaled from miss distances."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.safety.counts import TAIL, dispersion

PZ = 1.7e-8  # the chance that two aircraft on adjacent levels are at one height
TECHNICAL_TARGET = 2.5e-9  # fatal accidents a flight hour
DIAMETER_NM, HEIGHT_NM = 0.025, 0.008
VERTICAL_SPEED_KT = 1.5
SLOWEST_KT = 5  # or a pair that keeps station would weigh without limit
RADII_NM = (DIAMETER_NM, 0.05, 0.1, 0.25, 0.5, 1.0)
CLEAR_P, SLIGHT_P = 0.01, 0.15


class Overlaps(NamedTuple):
    """The expected number of horizontal overlaps, each weighted by its kinematic factor."""

    estimate: float
    low: float
    high: float


def reich_risk(overlaps_per_flight_hour: Any, pz: float = PZ) -> Any:
    """Accidents a flight hour. A collision is two accidents."""
    return pz * 2 * overlaps_per_flight_hour


def kinematic_factor(relative_speed_kt: Any) -> Any:
    """Allows for a pair that comes to one height while it already overlaps in plan."""
    return 1 + np.pi * DIAMETER_NM * VERTICAL_SPEED_KT / (4 * HEIGHT_NM * np.maximum(relative_speed_kt, SLOWEST_KT))


@dataclass(frozen=True)
class Misses:
    """Passings of level aircraft on adjacent levels, and the flight hours of each period in which they fall."""

    miss_nm: Floats
    relative_speed_kt: Floats
    period: Ints
    hours: Floats
    rounded_to_nm: float = 0  # misses that are rounded to under a radius are under it by half of this

    def where(self, rows: Flags) -> Misses:
        return replace(
            self, miss_nm=self.miss_nm[rows], relative_speed_kt=self.relative_speed_kt[rows], period=self.period[rows]
        )

    def even_radius_nm(self, widest_nm: float = RADII_NM[-1]) -> float:
        """The widest radius within which miss distances are evenly spread, by binomial tests at each smaller one.

        Once they are clearly uneven somewhere, a slighter sign is enough to narrow it further.
        """
        radii = np.array([radius for radius in RADII_NM if radius <= max(widest_nm, DIAMETER_NM)])
        within, chances = np.searchsorted(np.sort(self.miss_nm), radii), []
        for outer in range(1, len(radii)):
            inner, tried, share = within[:outer], within[outer], radii[:outer] / radii[outer]
            chances.append(np.minimum(special.bdtr(inner, tried, share), special.bdtrc(inner - 1, tried, share)).min())
        if min(chances, default=1) >= CLEAR_P:
            return float(radii[-1])
        return float(radii[np.argmax(np.array(chances) < SLIGHT_P)])

    def scaled(self, radius_nm: float) -> Overlaps:
        """From the passings within a radius, taken as evenly spread there, with Jeffreys' interval."""
        near = self.where(self.miss_nm < radius_nm)
        count, reach_nm = len(near.miss_nm), radius_nm - self.rounded_to_nm / 2
        spread = dispersion(np.bincount(near.period, minlength=len(self.hours)).astype(float), self.hours)
        each = (kinematic_factor(near.relative_speed_kt).mean() if count else 1) * DIAMETER_NM / reach_nm
        low, high = special.gammaincinv(count / spread + 0.5, [TAIL, 1 - TAIL]) * spread
        return Overlaps(count * each, low * each * bool(count), high * each)

    def overlaps(self, radius_nm: float) -> Overlaps:
        """Scaling can miss a narrow pile of misses near zero, so the upper bound also covers the overlaps seen."""
        wide = self.scaled(radius_nm)
        return wide._replace(high=max(wide.high, self.scaled(DIAMETER_NM).high))
