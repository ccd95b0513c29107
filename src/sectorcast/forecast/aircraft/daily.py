"""A count's usual level at each time of day."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.special import xlogy

from sectorcast.base.units import Floats, Ints

DAY_MIN = 1440
SMOOTHING_MIN = (120, 240, 60, 30, 15)  # the first, if there is only one day
RAREST = 0.5  # events in the whole training part, assumed if it has none
PRIOR_EVENTS = 0.5  # at the overall mean, added to the evidence for each time of day


class DailyProfile:
    """A kernel mean, as smooth as best predicts each day from the others. It is flat with less than a day."""

    def __init__(self, counts: pd.Series, period_s: int) -> None:
        """`counts` is indexed by the start of each known period, in seconds."""
        minutes = (counts.index.to_numpy()[:, None] // 60 + np.arange(period_s // 60)).ravel()
        self.overall = max(counts.sum(), RAREST) / len(counts)
        self.is_daily = bool(minutes[-1] - minutes[0] >= DAY_MIN - 1)
        self._by_minute, self._period_min = np.full(DAY_MIN, self.overall), period_s // 60
        if not self.is_daily:
            return
        day = (minutes - minutes[0]) // DAY_MIN
        sums = np.zeros((2, day[-1] + 1, DAY_MIN))  # of the counts, and of the minutes observed
        sums[:, day, minutes % DAY_MIN] = np.repeat(counts.to_numpy(), period_s // 60), np.ones(len(minutes))
        whole = sums.sum(axis=1, keepdims=True)

        def misfit(width_min: int) -> float:
            mean = self._smoothed(whole - sums, width_min)
            return float(np.sum(mean * sums[1] - xlogy(sums[0], mean)))

        width_min = min(SMOOTHING_MIN, key=misfit) if len(minutes) >= 2 * DAY_MIN else SMOOTHING_MIN[0]
        self._by_minute = self._smoothed(whole, width_min)[0]

    def _smoothed(self, sums: Floats, width_min: int) -> Floats:
        periods = np.sqrt(2 * np.pi) * width_min / self._period_min  # a day's worth under the kernel
        count, observed = periods * gaussian_filter1d(sums, width_min, axis=-1, mode="wrap")
        prior_periods = min(PRIOR_EVENTS / self.overall, periods / 10)
        return (count + prior_periods * self.overall) / (observed + prior_periods)

    def mean(self, start_s: Ints, length_s: int) -> Floats:
        """The usual count in a period, over the stretch from each start."""
        summed = np.r_[0, np.cumsum(self._by_minute)]
        days, minute = np.divmod(np.array([start_s, start_s + length_s]) // 60, DAY_MIN)
        return ((days[1] - days[0]) * summed[-1] + summed[minute[1]] - summed[minute[0]]) / (length_s // 60)
