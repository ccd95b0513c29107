"""Backtests at several horizons, in one table with `target` and `minutes`: from a forecast to its period's end."""

from collections.abc import Sequence

import pandas as pd

from sectorcast.base.tables import stack
from sectorcast.extract.folder import Extraction
from sectorcast.forecast.registry import MODELS, RIVALS
from sectorcast.forecast.skill import against_best, scores_with_intervals
from sectorcast.forecast.split import first_test_row

CASE = ["target", "minutes"]


def in_periods(minutes: Sequence[int], period_s: int) -> list[int]:
    """Each time ahead, rounded up to whole periods."""
    return sorted({-(-60 * ahead // period_s) for ahead in minutes})


def split_for(data: Extraction, split: str, horizon: int) -> str:
    """The split at which training ends where it does one period ahead, so that one fit serves every horizon.

    Where that would cost over half of the test part, the split stays as it is.
    """
    times = data.series.index
    first = first_test_row(times, split)
    return times[first + horizon - 1].isoformat() if 2 * horizon <= len(times) - first else split


def skill(forecasts: pd.DataFrame, model: str, resamples: int, seed: int) -> pd.DataFrame:
    """The model against the best of its rivals, built in or the user's, for each target, horizon and error."""
    rivals = [*RIVALS, *_own_models(forecasts)]
    cases = forecasts.groupby(CASE, sort=False)
    return stack({case: against_best(table, model, rivals, resamples, seed) for case, table in cases}, CASE)


def scores(forecasts: pd.DataFrame, models: Sequence[str], resamples: int, seed: int) -> pd.DataFrame:
    """Of the given models, and of the user's own."""
    runs = forecasts[forecasts["model"].isin([*models, *_own_models(forecasts)])].groupby([*CASE, "model"], sort=False)
    return stack({run: scores_with_intervals(table, resamples, seed) for run, table in runs}, [*CASE, "model"])


def _own_models(forecasts: pd.DataFrame) -> list[str]:
    return [name for name in forecasts["model"].unique() if name not in MODELS]
