"""The level of a count, from the time of day and the recent volume: what is left when no aircraft can be named."""

import numpy as np
import pandas as pd

from sectorcast.base.units import HOUR_S, Floats
from sectorcast.forecast.aircraft.daily import RAREST, DailyProfile
from sectorcast.forecast.aircraft.question import VOLUME
from sectorcast.forecast.distribution import CountLaw

MOST_ORIGINS, LEADS = 1500, 6
NEAREST_S = 1800  # aircraft yet to appear are like the traffic that far ahead
FADING_S = 12 * HOUR_S  # how long an unusual volume lasts
LONGEST_DRIFT_H = 3
# With a daily profile, and without: the minutes over which the volume is judged; how much of its departure from the
# usual persists; and how far it may stray in an hour in ways that training has not shown.
WITH_PROFILE, WITHOUT = (120, 0.8, 0.04), (30, 1.0, 0.12)


class Background:
    """The usual count at that time of day, scaled by how unusual the volume is. Pairs go with its square."""

    def __init__(self, history: pd.DataFrame, target: str, workload: pd.DataFrame, period_s: int, reach: int) -> None:
        """`history` has the target and the volume in each known period. `reach` is the furthest horizon."""
        self.period_s, self.power, counts = period_s, 1 if target == VOLUME else 2, history[target]
        self.profile, self.volume_profile = DailyProfile(counts, period_s), DailyProfile(history[VOLUME], period_s)
        self.window_min, self.persisting, self.drift = WITH_PROFILE if self.profile.is_daily else WITHOUT
        workload = workload.dropna()
        at_s = workload.index.to_numpy()
        # The series counts the aircraft in a period, and the workload those at an instant.
        self.at_an_instant = workload["volume_1"].sum() / max(self.volume_profile.mean(at_s, 60).sum(), RAREST)
        hour = min(max(HOUR_S // period_s, 1), len(counts))
        self.highest = max(np.convolve(counts, np.ones(hour), "valid").max(), RAREST) / hour

        origins = workload[at_s % period_s == 0]
        origins = origins.iloc[:: len(origins) // MOST_ORIGINS + 1]
        nearest = min(-(-NEAREST_S // period_s), max(len(counts) // 4, 1))
        furthest = max(min(reach, len(counts) // 3), nearest)
        self.horizons = np.unique(np.geomspace(nearest, furthest, LEADS).round().astype(int))
        actual = np.array([counts.reindex(origins.index + (ahead - 1) * period_s) for ahead in self.horizons])
        level = np.array([self._level(origins, ahead) for ahead in self.horizons]) * np.isfinite(actual)
        self.factor = (np.nansum(actual) + RAREST) / (level.sum() + RAREST)
        tried = zip(self.factor * level, np.nan_to_num(actual), strict=True)
        self.dispersions = [CountLaw.dispersion_of(mean, count) for mean, count in tried]

    def _level(self, workload: pd.DataFrame, horizon: int) -> Floats:
        at_s, window_s, ahead_s = workload.index.to_numpy(), 60 * self.window_min, (horizon - 1) * self.period_s
        usual = self.at_an_instant * self.volume_profile.mean(at_s - window_s, window_s)
        unusual = ((workload[f"volume_{self.window_min}"] + 1) / (usual + 1)).fillna(1).to_numpy()
        power = self.power * self.persisting * np.exp(-max(ahead_s - NEAREST_S, 0) / FADING_S)
        return self.profile.mean(at_s + ahead_s, self.period_s) * unusual**power

    def forecast(self, workload: pd.DataFrame, horizon: int) -> tuple[Floats, float]:
        """The mean and dispersion. Never above training's busiest hour, or a rise there would be projected onwards."""
        drift = (self.power * self.drift) ** 2 * min(horizon * self.period_s / HOUR_S, LONGEST_DRIFT_H)
        dispersion = float(np.interp(horizon, self.horizons, self.dispersions)) + drift
        return np.minimum(self.factor * self._level(workload, horizon), self.highest), dispersion
