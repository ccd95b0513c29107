"""One model's forecasts of a test part, in each of its trials."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from sectorcast.base.units import Floats
from sectorcast.forecast.scores import Columns, losses, point_losses


@dataclass(frozen=True)
class Trials:
    """`mean` and `median` are (trial, period). Of the rest of each distribution only the mean `losses` are kept."""

    times: pd.Index
    actual: Floats
    mean: Floats
    median: Floats
    horizon: int = 1
    losses: list[dict[str, float]] = field(default_factory=list)

    @classmethod
    def of(cls, forecasts: Iterable[Columns], times: pd.Index, actual: Floats, horizon: int) -> Self:
        """From each trial's columns of `forecasts.csv`."""
        means, medians, mean_losses = [], [], []
        for trial in forecasts:
            means.append(np.asarray(trial["mean"]))
            medians.append(np.asarray(trial["median"], np.float32))
            mean_losses.append({name: float(loss.mean()) for name, loss in losses(trial).items()})
        return cls(times, actual, np.array(means), np.array(medians), horizon, mean_losses)

    def __len__(self) -> int:
        return len(self.mean)

    def since(self, start: Any) -> Self:
        later = slice(self.times.searchsorted(start), None)
        parts = {name: getattr(self, name)[..., later] for name in ("actual", "mean", "median")}
        return replace(self, times=self.times[later], losses=[], **parts)

    def point_losses(self) -> dict[str, Floats]:
        return point_losses(self.actual, self.mean, self.median)

    def errors(self, power: int) -> Floats:
        """Of the model's own output, as (trial, period)."""
        return np.abs(self.actual - self.mean) ** power


def seed_variance(each_loss: Floats) -> float:
    """What the luck of training adds to the variance of a mean loss, given as (trial, period)."""
    return float(each_loss.mean(axis=1).var(ddof=1)) / len(each_loss) if len(each_loss) > 1 else 0.0
