"""What the pair search sees at each instant of a time window. Events are joined from these."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sectorcast.airspace.rules import Rules
from sectorcast.airspace.sector import Sector
from sectorcast.extract.pairs import Legs, Pairs, among, close_pairs, standing
from sectorcast.extract.resample import States
from sectorcast.geodesy import norm, to_degrees
from sectorcast.ingest.cleaning import Tracks
from sectorcast.settings import ExtractionSettings
from sectorcast.units import MS_PER_KT, Flags, Floats, Ints

FORMATION_LATERAL_M = 1000
FORMATION_VERTICAL_FT = 300.5  # "within 300 ft", in whole feet
FORMATION_SPEED_KT = 20


@dataclass(frozen=True)
class Scene:
    """The aircraft around one time window. Only instants from `start_s` to before `end_s` are reported."""

    tracks: Tracks
    dropped_s: dict[str, Floats]
    states: States
    aircraft_names: pd.Index
    callsign_names: pd.Index
    sector: Sector
    rules: Rules
    settings: ExtractionSettings
    start_s: int
    end_s: int

    @cached_property
    def in_window(self) -> Flags:
        return (self.states.time_s >= self.start_s) & (self.states.time_s < self.end_s)

    @cached_property
    def inside(self) -> Flags:
        """The states that are in both the window and the sector."""
        return self.in_window & self.sector.contains_points(self.states.position_m, self.states.altitude_ft)

    @cached_property
    def level(self) -> Flags:
        return np.abs(self.states.vertical_rate_fpm) <= self.settings.level_rate_fpm

    @cached_property
    def flown(self) -> Legs:
        return flown_legs(self)

    @cached_property
    def near(self) -> tuple[Ints, Ints]:
        """The pairs in the window that may be a loss, a passing or a formation."""
        lateral_m, vertical_ft = (
            max(self.rules.lateral_m, FORMATION_LATERAL_M),
            max(self.rules.passing_ft, FORMATION_VERTICAL_FT),
        )
        a, b, *_ = close_pairs(self.flown, lateral_m, vertical_ft)
        return a[self.in_window[a]], b[self.in_window[a]]

    def name_pairs(self, a: Ints, b: Ints) -> dict[str, pd.Index]:
        return {
            "aircraft_a": self.aircraft_names[self.states.aircraft[a]],
            "aircraft_b": self.aircraft_names[self.states.aircraft[b]],
        }


def sightings(scene: Scene) -> pd.DataFrame:
    """One row for each pair, kind and instant."""
    flown, held = scene.flown, held_legs(scene)
    tables = []
    for kind, vertical_ft in (("loss", scene.rules.loss_ft), ("passing", scene.rules.passing_ft)):
        pairs = among(flown, *scene.near, scene.rules.lateral_m, vertical_ft)
        pairs = _where(pairs, _either_inside(scene.sector, flown, pairs))
        tables.append(_describe(scene, flown, pairs, kind))
    pairs = close_pairs(held, scene.rules.lateral_m, scene.rules.loss_ft)
    tables.append(_describe(scene, held, _where(pairs, scene.inside[pairs.a] | scene.inside[pairs.b]), "conflict"))
    return pd.concat(tables, ignore_index=True)


def in_formation(scene: Scene) -> pd.DataFrame:
    """The pairs that are close and fly alike at an instant, in or out of the sector."""
    states = scene.states
    legs = standing(states.time_s, states.position_m, states.altitude_ft)
    a, b, *_ = among(legs, *scene.near, FORMATION_LATERAL_M, FORMATION_VERTICAL_FT)
    alike = norm(states.velocity_ms[a] - states.velocity_ms[b]) <= FORMATION_SPEED_KT * MS_PER_KT
    a, b = a[alike], b[alike]
    return pd.DataFrame(scene.name_pairs(a, b) | {"time_s": states.time_s[a]})


def flown_legs(scene: Scene) -> Legs:
    """The motion from each instant to the next."""
    states, step_s = scene.states, scene.settings.step_s
    return Legs(
        states.time_s,
        states.position_m,
        states.altitude_ft,
        (states.position_m.take(states.successor, axis=0) - states.position_m) / step_s,
        (states.altitude_ft[states.successor] - states.altitude_ft) / step_s,
        (states.time_s[states.successor] - states.time_s).astype(float),
    )


def held_legs(scene: Scene) -> Legs:
    """The motion over the look-ahead if speed, track and climb rate were held."""
    states = scene.states
    climb_fts = np.where(scene.level, 0, states.vertical_rate_fpm / 60)
    duration_s = np.full(len(states), float(scene.settings.look_ahead_s))
    return Legs(states.time_s, states.position_m, states.altitude_ft, states.velocity_ms, climb_fts, duration_s)


def advance(legs: Legs, rows: Ints, after_s: Floats) -> tuple[Floats, Floats]:
    """Position and altitude some seconds along the legs."""
    position_m = legs.position_m[rows] + legs.velocity_ms[rows] * after_s[:, None]
    return position_m, legs.altitude_ft[rows] + legs.climb_fts[rows] * after_s


def _where(pairs: Pairs, keep: Flags) -> Pairs:
    return Pairs._make(column[keep] for column in pairs)


def _either_inside(sector: Sector, legs: Legs, pairs: Pairs) -> Flags:
    inside = np.zeros(len(pairs.a), dtype=bool)
    for rows in (pairs.a, pairs.b):
        for after_s in (pairs.enter_s, pairs.closest_s, pairs.leave_s):
            position_m, altitude_ft = advance(legs, rows[~inside], after_s[~inside])
            inside[~inside] = sector.contains_points(position_m, altitude_ft)
    return inside


def _describe(scene: Scene, legs: Legs, pairs: Pairs, kind: str) -> pd.DataFrame:
    """A conflict is seen at its instant and its closest approach is projected; the other kinds are flown."""
    a, b, time_s = pairs.a, pairs.b, legs.time_s[pairs.a]
    flown = kind != "conflict"
    (position_a_m, altitude_a_ft), (position_b_m, altitude_b_ft) = (
        advance(legs, rows, pairs.closest_s) for rows in (a, b)
    )
    latitude, longitude = to_degrees((position_a_m + position_b_m) / 2)
    seen_s = time_s + flown * pairs.closest_s
    callsign_a, callsign_b = (
        scene.callsign_names.take(scene.tracks.callsign[scene.states.report[rows]], fill_value=np.nan)
        for rows in (a, b)
    )
    columns = {
        "time_s": time_s,
        "start_s": time_s + flown * pairs.enter_s,
        "end_s": time_s + flown * pairs.leave_s,
        "closest_s": time_s + pairs.closest_s,
        "callsign_a": callsign_a,
        "callsign_b": callsign_b,
        "latitude_deg": latitude,
        "longitude_deg": longitude,
        "altitude_a_ft": altitude_a_ft,
        "altitude_b_ft": altitude_b_ft,
        "lateral_m": norm(position_b_m - position_a_m),
        "relative_speed_kt": norm(legs.velocity_ms[b] - legs.velocity_ms[a]) / MS_PER_KT,
        **dict.fromkeys(["both_level", "ever_level"], scene.level[a] & scene.level[b]),
        "report_age_s": np.maximum(_report_age_s(scene, a, seen_s), _report_age_s(scene, b, seen_s)),
    }
    return pd.DataFrame(scene.name_pairs(a, b) | columns).assign(kind=kind)


def _report_age_s(scene: Scene, rows: Ints, moment_s: Floats) -> Floats:
    """Seconds to the nearest real report, for moments up to one step after the states in `rows`."""
    report, last = scene.states.report[rows], scene.states.report[scene.states.successor[rows]] + 1
    age_s = np.full(len(rows), np.inf)
    for ahead in range((last - report).max(initial=0) + 1):
        nearby = np.minimum(np.minimum(report + ahead, last), len(scene.tracks) - 1)
        nearby = np.where(scene.tracks.aircraft[nearby] == scene.tracks.aircraft[report], nearby, report)
        age_s = np.minimum(age_s, np.abs(scene.tracks.time_s[nearby] - moment_s))
    return age_s
