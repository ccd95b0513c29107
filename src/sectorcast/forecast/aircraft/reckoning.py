"""Dead reckoning: what straight lines would count, with no learning but the law of its errors."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, stats

from sectorcast.airspace.context import AERODROME, contexts
from sectorcast.airspace.sector import Sector
from sectorcast.base.geodesy import norm
from sectorcast.base.units import Floats, Ints
from sectorcast.extract.formations import fly_alike
from sectorcast.extract.legs import Legs, advance, held_climb_fts
from sectorcast.extract.projection import projected_stops
from sectorcast.extract.separation import possible, too_close
from sectorcast.forecast.aircraft.futures import is_within
from sectorcast.forecast.aircraft.geometry import Candidates
from sectorcast.forecast.aircraft.question import Question
from sectorcast.forecast.aircraft.sky import Live

REACH_MS = 600  # of two aircraft, head on
LEAST_RATE = 1e-4


def on_straight_lines(live: Live, question: Question, sector: Sector, level_fpm: float) -> Candidates:
    """The aircraft or pairs that count if nothing turns, and climbs and descents go on to the selected altitude."""
    none = np.empty(0, int)
    if not question.is_within_reach:
        return Candidates(none, none, pd.DataFrame(), np.empty((0, 5)))
    times_s = question.times_s
    position_m, altitude_ft = live.straight_on(times_s, level_fpm)
    inside = sector.contains_points(position_m.reshape(-1, 3), altitude_ft.ravel()) & (altitude_ft.ravel() > 0)
    inside = np.asarray(inside.reshape(altitude_ft.shape).any(axis=1))
    if not question.of_pairs:
        rows = np.flatnonzero(inside)
        return Candidates(rows, rows, pd.DataFrame(), np.empty((len(rows), 0)))

    length_s = times_s[-1] - times_s[0] + question.look_ahead_s
    rows = np.flatnonzero(is_within(sector, position_m[:, 0], REACH_MS * length_s))
    velocity_ms = (position_m[:, 1] - position_m[:, 0]) / (times_s[1] - times_s[0])
    climb_fts = held_climb_fts(live.rate_fpm, level_fpm) * (altitude_ft[:, 1] != altitude_ft[:, 0])
    motion = live.as_of_s, position_m[:, 0], altitude_ft[:, 0], velocity_ms, climb_fts, np.full(len(live), length_s)
    legs = Legs._make(column[rows] for column in motion)
    near = possible(legs, question.rules, question.margin_ft, np.inf)
    near = near.where(inside[rows[near.a]] | inside[rows[near.b]])
    stops = projected_stops(legs, near, (live.selected_ft[rows[near.a]], live.selected_ft[rows[near.b]]))
    pairs = too_close(legs, near, stops, question.rules, question.margin_ft).pairs
    (first_m, first_ft), (second_m, second_ft) = (advance(legs, side, pairs.closest_s) for side in pairs[:2])
    closest = np.column_stack(
        [(times_s[0] + pairs.closest_s).round(), (first_m + second_m) / 2, norm(second_m - first_m)]
    )
    counted = (contexts(closest[:, 1:4], np.maximum(first_ft, second_ft))["context"] != AERODROME).to_numpy()
    counted = counted & ~fly_alike(legs.position_m, legs.altitude_ft, legs.velocity_ms, pairs.a, pairs.b)[0]
    counted |= question.counts_formations
    return Candidates(rows[pairs.a[counted]], rows[pairs.b[counted]], pd.DataFrame(), closest[counted])


class ThinnedLaw(NamedTuple):
    """Each projected event happens with probability `chance`, and a Poisson count of others at `rate`."""

    chance: float
    rate: float

    @classmethod
    def fit(cls, projected: Ints, actual: Floats) -> ThinnedLaw:
        """By maximum likelihood."""
        (trials, count), repeats = np.unique([projected, actual], axis=1, return_counts=True)
        kept = np.arange(min(trials.max(), count.max()) + 1)[:, None]

        def misfit(law: Floats) -> float:
            likelihood = stats.binom.pmf(kept, trials, law[0]) * stats.poisson.pmf(count - kept, np.exp(law[1]))
            return float(-repeats @ np.log(likelihood.sum(axis=0) + 1e-300) / repeats.sum())

        chance, rate = least_squares(projected, actual)
        start = np.clip(chance, 0.01, 0.99), np.log(rate + 0.01 * actual.mean())
        chance, log_rate = optimize.minimize(misfit, start, bounds=[(1e-6, 1 - 1e-4), (np.log(LEAST_RATE), None)]).x
        return cls(float(chance), float(np.exp(log_rate)))


def least_squares(projected: Ints, actual: Floats) -> ThinnedLaw:
    chance, rate = optimize.nnls(np.column_stack([projected, np.ones(len(actual))]), actual)[0]
    return ThinnedLaw(float(chance), max(float(rate), LEAST_RATE))
