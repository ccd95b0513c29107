"""What a model may see. It is handed moments, never the series, so it cannot read ahead."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sectorcast.base.errors import NotAnalysable
from sectorcast.base.times import to_seconds
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.extract.windows import StoredTraffic
from sectorcast.forecast.aircraft.sky import Sky
from sectorcast.stats.lags import lagged


@dataclass(frozen=True)
class Moments:
    """Periods to forecast, each seen from the end of the period `horizon` before it."""

    _series: pd.DataFrame
    rows: Ints
    horizon: int
    _traffic: StoredTraffic | None = None
    training_end_s: float = -np.inf

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: slice | Flags | Ints) -> Self:
        return replace(self, rows=self.rows[which])

    @property
    def columns(self) -> list[str]:
        return list(self._series.columns)

    def recent(self, columns: str | Sequence[str], length: int) -> Floats:
        """The last `length` known periods, oldest first, as (moment, period, column); NaN where missing."""
        names = [columns] if isinstance(columns, str) else columns
        values = np.column_stack([self._series[name].to_numpy(float) for name in names])
        return lagged(values, self.rows - self.horizon, np.arange(length)[::-1])

    def with_columns(self, columns: pd.DataFrame) -> Self:
        """Add columns with one row for each moment, as if they were known at the end of its last period."""
        placed = columns.set_axis(self._series.index[self.rows - self.horizon])
        return replace(self, _series=self._series.assign(**placed))

    @property
    def sky(self) -> Sky:
        """The aircraft themselves: as seen from any moment, and in hindsight only up to the end of training."""
        if self._traffic is None:
            raise NotAnalysable("This model needs the tracks. Give an extraction folder, not a bare series file.")
        return Sky(self._traffic, self.training_end_s)

    @property
    def training_series(self) -> pd.DataFrame:
        """The periods up to the end of training, indexed by their start in seconds."""
        series = self._series.set_axis(to_seconds(self._series.index).astype(np.int64))
        return series[series.index < self.training_end_s]

    @property
    def as_of_s(self) -> Ints:
        """When each forecast is made."""
        return (self.start_s - (self.horizon - 1) * self.period_s).astype(np.int64)

    @property
    def is_dated(self) -> bool:
        return isinstance(self._series.index, pd.DatetimeIndex)

    @property
    def period_s(self) -> float:
        if not self.is_dated:
            raise NotAnalysable("The series has no time column, and this model needs the time of day.")
        return float(np.median(np.diff(to_seconds(self._series.index[:4]))))  # a local day may be an hour off

    @property
    def start_s(self) -> Floats:
        """When each period to forecast starts."""
        known = np.minimum(self.rows, len(self._series) - 1)
        return (self.rows - known) * self.period_s + to_seconds(self._series.index[known])
