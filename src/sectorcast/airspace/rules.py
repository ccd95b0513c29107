"""Separation minima, which depend on the two aircraft's altitudes."""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from sectorcast.base.compiled import inlined
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.units import FT_PER_FLIGHT_LEVEL, M_PER_FT, M_PER_NM

# The LSTM paper's safety zone (Eq. 4), whatever rules a study uses.
PAPER_LATERAL_M = 10_000.0
PAPER_VERTICAL_FT = 300 / M_PER_FT
UPPER_AIRSPACE_FT = 24_500.0


class Rules(NamedTuple):
    """All floats, so that compiled code has one form for them."""

    lateral_m: float  # where both aircraft are in upper airspace
    lower_lateral_m: float
    floor_fl: float = 290.0
    ceiling_fl: float = 410.0
    vertical_ft: float = 1000.0
    tolerance_ft: float = 200.0
    top_ft: float = 41_000.0  # if either aircraft is above this level
    above_top_ft: float = 2000.0  # this minimum applies
    band_floor_ft: float = inf  # if both are from this level
    band_ceiling_ft: float = inf  # to this one
    in_band_ft: float = 0.0  # this minimum applies

    @property
    def loss_ft(self) -> float:
        """Closer than this cannot be altitude noise on adjacent levels, at the usual minimum."""
        return self.vertical_ft - self.tolerance_ft

    @property
    def passing_ft(self) -> float:
        """Closer than this is the same or an adjacent level, at the usual minimum."""
        return self.vertical_ft + self.tolerance_ft

    def describe(self) -> str:
        lateral, vertical = f"{self.lateral_m / M_PER_NM:.3g} NM", f"{self.vertical_ft:,.0f} ft"
        if self.lower_lateral_m != self.lateral_m:
            lateral += f" ({self.lower_lateral_m / M_PER_NM:.3g} NM below {_level(UPPER_AIRSPACE_FT)})"
        wider = {
            f"from {_level(self.band_floor_ft)} to {_level(self.band_ceiling_ft)}": self.in_band_ft,
            f"above {_level(self.top_ft)}": self.above_top_ft,
        }
        others = ", ".join(f"{feet:,.0f} ft {where}" for where, feet in wider.items() if feet > self.vertical_ft)
        return f"{lateral} and {vertical}" + (f" ({others})" if others else "")


RULES = {
    "auto": Rules(5 * M_PER_NM, 3 * M_PER_NM, -inf, inf),
    "icao": Rules(5 * M_PER_NM, 5 * M_PER_NM),
    # China clears in metres and flies in feet: 8,400 m is 27,600 ft, 8,900 m is 29,100 ft and 12,500 m is 41,100 ft.
    "china": Rules(10_000.0, 10_000.0)._replace(
        top_ft=41_100.0,
        above_top_ft=600 / M_PER_FT,
        band_floor_ft=27_600.0,
        band_ceiling_ft=29_100.0,
        in_band_ft=500 / M_PER_FT,
    ),
    "terminal": Rules(3 * M_PER_NM, 3 * M_PER_NM, -inf, inf),
}
PAPER_ZONE = Rules(PAPER_LATERAL_M, PAPER_LATERAL_M, vertical_ft=PAPER_VERTICAL_FT, tolerance_ft=0.0, above_top_ft=0.0)


def load_rules(settings: ExtractionSettings) -> Rules:
    rules = RULES[settings.rules]._replace(
        vertical_ft=float(settings.vertical_ft), tolerance_ft=float(settings.tolerance_ft)
    )
    if settings.lateral_nm:
        return rules._replace(lateral_m=settings.lateral_nm * M_PER_NM, lower_lateral_m=settings.lateral_nm * M_PER_NM)
    return rules


@inlined
def minima(rules: Rules, altitude_a_ft: Any, altitude_b_ft: Any) -> tuple[Any, Any]:
    """The lateral minimum in metres and the vertical one in feet, for numbers or arrays."""
    low_ft, high_ft = np.minimum(altitude_a_ft, altitude_b_ft), np.maximum(altitude_a_ft, altitude_b_ft)
    upper_ft, top_ft, band_floor_ft, band_ceiling_ft = boundaries_ft(rules)
    in_band = (low_ft >= band_floor_ft) & (high_ft <= band_ceiling_ft)
    wider_ft = np.maximum((high_ft > top_ft) * rules.above_top_ft, in_band * rules.in_band_ft)
    lateral_m = np.maximum(rules.lower_lateral_m, (low_ft >= upper_ft) * rules.lateral_m)
    return lateral_m, np.maximum(rules.vertical_ft, wider_ft)


@inlined
def boundaries_ft(rules: Rules) -> tuple[float, float, float, float]:
    """The altitudes at which a minimum may change."""
    slack_ft = rules.tolerance_ft
    return UPPER_AIRSPACE_FT, rules.top_ft + slack_ft, rules.band_floor_ft - slack_ft, rules.band_ceiling_ft + slack_ft


def _level(altitude_ft: float) -> str:
    return f"FL{altitude_ft / FT_PER_FLIGHT_LEVEL:03.0f}"
