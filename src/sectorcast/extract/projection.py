"""Where a projected climb or descent stops: at the selected altitude, or else at the ground."""

import numpy as np

from sectorcast.airspace.airports import HIGHEST_FIELD_FT, ground_ft
from sectorcast.base.flight import HIGHEST_TRANSITION_FT
from sectorcast.base.units import Floats
from sectorcast.extract.legs import Legs, advance
from sectorcast.extract.pairs import Pairs
from sectorcast.extract.separation import Stops

PRESSURE_FT = 700  # a level aircraft this near its selected altitude is on it, and the rest is the pressure setting
OVERSHOOT_FT = 300
VALLEY_FT = 1_000  # an aircraft this far below the nearest field is over lower ground


def projected_stops(legs: Legs, pairs: Pairs, selected_ft: tuple[Floats, Floats]) -> Stops:
    """`selected_ft` is for each pair's two aircraft, and NaN where unknown. Nothing is projected from the ground."""
    end_s = Stops.none(legs, pairs).end_s
    sides = [(legs.altitude_ft[rows], legs.climb_fts[rows]) for rows in (pairs.a, pairs.b)]
    pressure_ft = np.zeros(len(end_s))
    for (altitude_ft, climb_fts), own_ft in zip(sides, selected_ft, strict=True):
        shows_it = (climb_fts == 0) & (np.abs(altitude_ft - own_ft) < PRESSURE_FT) & (own_ft < HIGHEST_TRANSITION_FT)
        pressure_ft[shows_it] = (altitude_ft - own_ft)[shows_it]
    level_s = [
        level_off_s(*side, own_ft + pressure_ft * (own_ft < HIGHEST_TRANSITION_FT), end_s)
        for side, own_ft in zip(sides, selected_ft, strict=True)
    ]
    lowest_ft = [
        altitude_ft + np.minimum(climb_fts, 0) * at_s
        for (altitude_ft, climb_fts), at_s in zip(sides, level_s, strict=True)
    ]
    rows = np.flatnonzero(np.minimum(*lowest_ft) < HIGHEST_FIELD_FT)
    elevation_ft = ground_ft(advance(legs, pairs.a[rows], pairs.closest_s[rows])[0])
    present_ft = np.minimum(*(altitude_ft[rows] for altitude_ft, _ in sides))
    elevation_ft = np.where(present_ft < elevation_ft - VALLEY_FT, np.minimum(elevation_ft, 0), elevation_ft)
    for (altitude_ft, climb_fts), low_ft in zip(sides, lowest_ft, strict=True):
        lands = (low_ft[rows] < elevation_ft) & (climb_fts[rows] < 0)
        landing_s = (altitude_ft[rows] - elevation_ft)[lands] / -climb_fts[rows[lands]]
        end_s[rows[lands]] = np.minimum(end_s[rows[lands]], landing_s)
    end_s[rows[present_ft <= elevation_ft]] = -1
    return Stops(level_s[0], level_s[1], end_s)


def level_off_s(altitude_ft: Floats, climb_fts: Floats, selected_ft: Floats, end_s: Floats) -> Floats:
    """An aircraft that is leaving its selected altitude behind is not stopped by it."""
    to_go_ft = (selected_ft - altitude_ft) * np.sign(climb_fts)
    stops = (to_go_ft > -OVERSHOOT_FT) & (climb_fts != 0)
    return np.minimum(np.divide(np.maximum(to_go_ft, 0), np.abs(climb_fts), out=end_s.copy(), where=stops), end_s)
