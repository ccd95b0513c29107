"""The one splitter: which periods train a model and which test it."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sectorcast.errors import InputError, NotAnalysable
from sectorcast.forecast.moments import Moments
from sectorcast.forecast.task import Task
from sectorcast.units import Floats

LEAST_TRAINING = 30
LEAST_TEST = 5
LARGEST_COUNT = 20_000


@dataclass(frozen=True)
class Split:
    training: Moments
    training_actual: Floats
    test: Moments
    test_actual: Floats
    test_times: pd.Index


def split_series(series: pd.DataFrame, task: Task, at: str) -> Split:
    """Split in time order, at a ratio such as `5:2` or at a time.

    Training uses only what is known when the first test period is forecast. A period is used only if its
    count and the `look_back` counts that it is forecast from are all there, so every model sees the same ones.
    """
    counts = target_counts(series, task)
    first_test = first_test_row(series.index, at)
    moments = Moments(series, np.arange(len(series)), task.horizon)
    known = pd.Series(counts).rolling(task.look_back).count().shift(task.horizon) == task.look_back
    moments = moments.take(known.to_numpy() & np.isfinite(counts))
    training, test = moments.take(moments.rows <= first_test - task.horizon), moments.take(moments.rows >= first_test)
    if len(training) < LEAST_TRAINING or len(test) < LEAST_TEST:
        raise NotAnalysable(
            f"The series is too short: split {at} leaves {len(training)} usable periods to train on and {len(test)} to "
            f"test on, and {LEAST_TRAINING} and {LEAST_TEST} are needed. Use more data, or a shorter period, horizon "
            "or look-back."
        )
    if not counts[training.rows].any():
        raise NotAnalysable(
            f"{task.target} is zero throughout the training part of split {at}, so there is nothing to learn. "
            "Choose a target with more events, such as passings."
        )
    return Split(training, counts[training.rows], test, counts[test.rows], series.index[test.rows])


def target_counts(series: pd.DataFrame, task: Task) -> Floats:
    if absent := [name for name in (task.target, *task.covariates) if name not in series]:
        raise InputError(f"The series has no column {absent[0]!r}. It has {', '.join(series.columns) or 'no numbers'}.")
    counts = series[task.target].dropna()
    if len(wrong := counts[(counts < 0) | (counts > LARGEST_COUNT) | (counts % 1 != 0)]):
        raise InputError(
            f"{task.target} is not a count: it is {wrong.iloc[0]:g} at {wrong.index[0]}. "
            f"The target must hold whole numbers from 0 to {LARGEST_COUNT:,}."
        )
    return series[task.target].to_numpy(float)


def first_test_row(times: pd.Index, at: str) -> int:
    if ratio := re.fullmatch(r"\s*([1-9]\d*)\s*:\s*([1-9]\d*)\s*", at):
        training, test = map(int, ratio.groups())
        return round(len(times) * training / (training + test))
    moment = pd.to_datetime(at, utc=True, format="ISO8601", errors="coerce")
    if pd.isna(moment):
        raise InputError(f"The split {at!r} is neither a ratio, such as 5:2, nor a time, such as 2018-08-01T17:00Z.")
    if not isinstance(times, pd.DatetimeIndex):
        raise InputError("The series has no time column, so give the split as a ratio, such as 5:2.")
    if not times[0] < moment <= times[-1]:
        raise InputError(f"The split {at} is outside the series, which runs from {times[0]} to {times[-1]}.")
    return int((times < moment).sum())
