"""Futures drawn from priors alone: straight lines that turn, climb, descend and vanish as real flights do.

The figures were set on half an hour of worldwide traffic outside Europe; docs/trajectory.md lists them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

from sectorcast.airspace.sector import Sector
from sectorcast.base.flight import is_climbing
from sectorcast.base.geodesy import norm
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.forecast.aircraft.futures import DRAWN, LEVEL_SPACING_FT, Futures, Prospects, is_within, ruled_futures
from sectorcast.forecast.aircraft.question import Question
from sectorcast.forecast.aircraft.sky import Live, on_great_circle

DRAWS = 32
SHARES = (stats.qmc.Sobol(7, seed=1).random(DRAWS).argsort(axis=0).argsort(axis=0).T + 0.5) / DRAWS
CRUISE_FT, AIRLINER_MS, FASTEST_MS = 28_000, 95, 300
SILENT_S = 65  # an aircraft unheard for longer has most likely gone
EDGE_S = 200  # the doubt in when an aircraft leaves coverage


class Habits(NamedTuple):
    """Each pair is for the ground and for cruising levels, with heights between in proportion."""

    straight_s: tuple[float, float] = (120, 1400)  # the mean time to the next turn
    turn_deg: tuple[float, float] = (70, 11)  # its scale, in Student's law with 3 degrees of freedom
    level_s: tuple[float, float] = (500, 5800)  # the mean time until a level aircraft starts down
    heard_s: tuple[float, float] = (3800, 14_000)  # the mean time until it is no longer heard
    climb_fpm: tuple[float, float] = (2400, 1100)
    descent_fpm: tuple[float, float] = (550, 1900)
    speed_ms: tuple[float, float] = (95, 235)
    top_ft: tuple[float, float] = (29_000, 39_000)  # the range of levels at which an airliner's climb ends
    wander: float = 0.025  # of the ground speed


HABITS = Habits()


def at_height(habit: tuple[float, float], altitude_ft: Floats) -> Floats:
    return habit[0] * (habit[1] / habit[0]) ** np.clip(altitude_ft / CRUISE_FT, 0, 1)


@dataclass(frozen=True)
class Blurred(Prospects):
    sector: Sector
    level_fpm: float
    covered_s: Floats  # how long each one's straight line stays where aircraft are heard

    def concerned(self, question: Question) -> Flags:
        return is_within(
            self.sector, self.live.position_m, FASTEST_MS * (question.times_s[-1] + question.look_ahead_s + 120)
        )

    def futures(self, rows: Ints, after_s: Floats) -> Futures:
        live = self.live.take(rows)
        futures = ruled_futures(live, after_s, self.sector, self.level_fpm, DRAWS)
        turning, turn, wander, hearing, *vertical = SHARES[:, None, :, None]
        elapsed_s, now_ft = (live.age_s[:, None] + after_s)[:, None], live.altitude_ft[:, None, None]
        altitude_ft = _altitudes_ft(live, elapsed_s, vertical, self.level_fpm)

        # Speed goes with height, so the mean speed so far is about that at the mean height.
        pace = at_height(HABITS.speed_ms, (now_ft + altitude_ft) / 2) / at_height(HABITS.speed_ms, now_ft)
        flown_s = elapsed_s * pace * (1 + HABITS.wander * stats.norm.ppf(wander))
        turned_s = np.maximum(flown_s + at_height(HABITS.straight_s, now_ft) * np.log(turning), 0)[..., None]
        angle = np.radians(at_height(HABITS.turn_deg, now_ft) * stats.t.ppf(turn, 3))[..., None]
        ahead_ms = live.velocity_ms[:, None, None]
        left_ms = np.cross(live.position_m / norm(live.position_m)[:, None], live.velocity_ms)[:, None, None]
        moved_m = ahead_ms * (flown_s[..., None] - turned_s * (1 - np.cos(angle))) + left_ms * turned_s * np.sin(angle)
        position_m = on_great_circle(live.position_m[:, None, None], moved_m, np.ones(1))

        gone = (altitude_ft <= 0) | (elapsed_s > -at_height(HABITS.heard_s, now_ft) * np.log(hearing))
        gone |= (live.age_s[:, None, None] > SILENT_S) & (hearing > 0.3)
        gone |= elapsed_s > self.covered_s[rows, None, None] + EDGE_S * (hearing - 0.6)
        futures.point[:, DRAWN] = np.where(
            gone[..., None], np.nan, np.concatenate([position_m, altitude_ft[..., None]], -1)
        )
        inside = self.sector.contains_points(position_m.reshape(-1, 3), altitude_ft.ravel())
        futures.inside[:, DRAWN] = inside.reshape(gone.shape) & ~gone
        return futures


def _altitudes_ft(live: Live, elapsed_s: Floats, shares: list[Floats], level_fpm: float) -> Floats:
    """A climb or descent goes on to some level, and is followed by level flight and the last descent."""
    ending, waiting, steepness = shares
    now_ft, rate_fpm, selected_ft = (of[:, None, None] for of in (live.altitude_ft, live.rate_fpm, live.selected_ft))
    rate_fpm = rate_fpm * is_climbing(rate_fpm, level_fpm)
    is_airliner = norm(live.velocity_ms)[:, None, None] > AIRLINER_MS
    top_ft = np.maximum(is_airliner * np.interp(ending, [0, 0.1, 1], [15_000, *HABITS.top_ft]), now_ft + 4000 * ending)
    bottom_ft = np.where(ending < 0.25, now_ft - 16_000 * ending, -LEVEL_SPACING_FT)
    stop_ft = np.where(rate_fpm > 0, np.ceil(top_ft / LEVEL_SPACING_FT), np.floor(bottom_ft / LEVEL_SPACING_FT))
    stop_ft = np.where(rate_fpm == 0, now_ft, stop_ft * LEVEL_SPACING_FT)
    # An aircraft is mostly cleared further before it reaches its selected altitude, unless that is soon.
    to_selected_s = 60 * (selected_ft - now_ft) / np.where(rate_fpm == 0, np.nan, rate_fpm)
    stop_ft = np.where((to_selected_s > 0) & (elapsed_s < to_selected_s + 120), selected_ft, stop_ft)

    usual_fpm = np.where(
        rate_fpm > 0, *(at_height(of, (now_ft + stop_ft) / 2) for of in (HABITS.climb_fpm, HABITS.descent_fpm))
    )
    settled = 1 - np.exp(-elapsed_s / 300)  # from the present rate to the usual one
    speed_fts = (np.abs(rate_fpm) * (1 - settled) + usual_fpm * settled * (0.7 + 0.6 * steepness)) / 60
    altitude_ft = now_ft + np.clip(stop_ft - now_ft, -speed_fts * elapsed_s, speed_fts * elapsed_s)
    level_s = -at_height(HABITS.level_s, stop_ft) * np.log(waiting) * np.where(rate_fpm < 0, 0.2, 1)
    descending_s = np.maximum(elapsed_s - np.abs(stop_ft - now_ft) / np.maximum(speed_fts, 1) - level_s, 0)
    return altitude_ft - descending_s * at_height(HABITS.descent_fpm, 0.7 * stop_ft) / 60
