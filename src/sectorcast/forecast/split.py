"""The one splitter: which periods train a model and which test it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sectorcast.base.errors import InputError, NotAnalysable
from sectorcast.base.units import Floats
from sectorcast.extract.folder import Extraction
from sectorcast.forecast.moments import Moments
from sectorcast.forecast.task import Task
from sectorcast.stats.given import Source, series_of

LEAST_TRAINING = 30
LEAST_TEST = 5
TOTALS_IN_A_SPAN = 5
LARGEST_COUNT = 20_000


@dataclass(frozen=True)
class Split:
    training: Moments
    training_actual: Floats
    test: Moments
    test_actual: Floats
    test_times: pd.Index


def split_series(source: Source, task: Task, at: str) -> Split:
    """Split in time order, at a ratio such as `5:2` or at a time.

    Training uses only what is known when the first test period is forecast. A period is used only if its
    count and the `look_back` counts that it is forecast from are all there, so every model sees the same ones.
    """
    return _split(source, task, first_test_row(series_of(source).index, at), at)


def rolling_origins(source: Source, task: Task, at: str, origins: int) -> Iterator[Split]:
    """The test part in stretches of equal length, each with all that is known by its start to train on."""
    whole = split_series(source, task, at)
    if origins * LEAST_TEST > len(whole.test):
        raise NotAnalysable(
            f"{len(whole.test)} test periods are too few for {origins} origins, since each needs {LEAST_TEST}."
        )
    for number, rows in enumerate(np.array_split(whole.test.rows, origins)):
        split, stretch = _split(source, task, rows[0], at) if number else whole, slice(len(rows))
        yield replace(
            split,
            test=split.test.take(stretch),
            test_actual=split.test_actual[stretch],
            test_times=split.test_times[stretch],
        )


def _split(source: Source, task: Task, first_test: int, at: str) -> Split:
    series = series_of(source)
    counts, usable = usable_moments(source, task, first_test - task.horizon)
    training, test = usable.take(usable.rows <= first_test - task.horizon), usable.take(usable.rows >= first_test)
    if task.total:  # neighbouring totals are nearly the same
        test = test.take((test.rows - first_test) % max(task.horizon // TOTALS_IN_A_SPAN, 1) == 0)
    if len(training) < LEAST_TRAINING or len(test) < LEAST_TEST:
        raise NotAnalysable(
            f"The series is too short: split {at} leaves {len(training)} usable periods to train on and {len(test)} to "
            f"test on, and {LEAST_TRAINING} and {LEAST_TEST} are needed. Use more data, or a shorter period, horizon "
            "or look-back."
        )
    require_events(counts[training.rows], task, f"the training part of split {at}")
    return Split(training, counts[training.rows], test, counts[test.rows], series.index[test.rows])


def usable_moments(source: Source, task: Task, last_training_row: int) -> tuple[Floats, Moments]:
    """The target, and the periods in which it and its look-back are known."""
    series = series_of(source)
    counts = target_counts(series, task)
    known = pd.Series(counts).rolling(task.look_back).count().shift(task.horizon) == task.look_back
    if task.total:
        counts = pd.Series(counts).rolling(task.horizon).sum().to_numpy()
        if (counts > LARGEST_COUNT).any():
            raise NotAnalysable(
                f"The total of {task.target} is over the limit of {LARGEST_COUNT:,}. Use a shorter horizon."
            )
    rows = np.flatnonzero(known.to_numpy() & np.isfinite(counts))
    if not isinstance(source, Extraction):
        return counts, Moments(series, rows, task.horizon)
    training_end_s = series.index[0].timestamp() + (last_training_row + 1) * source.settings.period_s
    return counts, Moments(series, rows, task.horizon, source.traffic, training_end_s)


def require_events(counts: Floats, task: Task, where: str) -> None:
    if not counts.any():
        raise NotAnalysable(
            f"{task.target} is zero throughout {where}, so there is nothing to learn. "
            "Choose a target with more events, such as passings."
        )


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
