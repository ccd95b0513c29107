"""The forecast for the periods after the data ends."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sectorcast.base.errors import InputError, NotAnalysable
from sectorcast.base.progress import progress
from sectorcast.base.units import HOUR_S
from sectorcast.extract.folder import Extraction
from sectorcast.forecast.aircraft.entries import entries
from sectorcast.forecast.aircraft.forecaster import Forecaster, daily_views
from sectorcast.forecast.aircraft.models import FromFutures
from sectorcast.forecast.aircraft.priors import Priors
from sectorcast.forecast.checking import fitted_forecast
from sectorcast.forecast.choosing import by_name, fresh
from sectorcast.forecast.distribution import Forecast, stacked
from sectorcast.forecast.outlook import COLD_START, Outlook, span_labels
from sectorcast.forecast.scores import summary_table
from sectorcast.forecast.split import LEAST_TRAINING, require_events, usable_moments
from sectorcast.forecast.task import Task
from sectorcast.stats.given import Source, period_s_of, series_of

MOST_PERIODS = 360
COMPLETE_WITHIN_S = 20
SHORTEST_MONTH = pd.Timedelta(days=28)
TOTALS_MIN = (15, 30, 60)
LEARNS_FROM_S = 2 * HOUR_S  # with less data, the priors do better


def forecast_ahead(source: Source, task: Task, chosen: Any = "trajectory") -> Outlook:
    """Each of the next `task.horizon` periods, from the end of the last one that the data fills."""
    if task.horizon > MOST_PERIODS:
        raise InputError(f"The horizon is over the limit of {MOST_PERIODS} periods. Extract with a longer period.")
    if task.total:
        raise InputError("An outlook gives the totals beside the periods. Leave out total.")
    ((name, kind),) = by_name([chosen]).items()
    times = series_of(source).index
    last_row, period_s = len(times) - 1, period_s_of(times)
    if isinstance(source, Extraction):
        period_s = source.settings.period_s
        last_row = int((source.traffic.last_report_s + COMPLETE_WITHIN_S - times[0].timestamp()) // period_s) - 1
        if last_row < 0:
            raise NotAnalysable("The reports end within the first period. Extract with a shorter period.")
    lengths = [minutes * 60 / period_s for minutes in TOTALS_MIN] if period_s else []
    spans = sorted({int(span) for span in (*lengths, task.horizon) if span % 1 == 0 and 1 < span <= MOST_PERIODS})
    pairs = coming = pd.DataFrame()
    if isinstance(model := fresh(name, kind, task), FromFutures):
        name, periods, totals, pairs, coming = _from_aircraft(source, name, model, last_row, spans)
    else:
        spans = [span for span in spans if span <= task.horizon]  # each takes a fit of its own
        steps = [{"horizon": horizon} for horizon in range(task.horizon, 0, -1)]  # the furthest needs the most data
        steps += [{"horizon": span, "total": True} for span in spans]
        made = [
            _fitted_for(source, name, kind, task.model_copy(update=step), last_row)
            for step in progress(steps, "Forecasting")
        ]
        periods, totals = made[: task.horizon][::-1], made[task.horizon :]
    horizons, table = range(1, task.horizon + 1), summary_table(stacked(periods))
    labels = pd.DataFrame(
        {"time": [_time_of(last_row + ahead, times) for ahead in horizons], "model": name, "horizon": horizons}
    )
    summed = span_labels(spans, task.target, period_s)
    summed = summed.join(summary_table(stacked(totals))) if spans else summed.reindex(columns=[*summed, *table])
    return Outlook(task, labels.join(table), pairs, summed, coming)


def _from_aircraft(
    source: Source, name: str, model: FromFutures, last_row: int, spans: list[int]
) -> tuple[str, list[Forecast], list[Forecast], pd.DataFrame, pd.DataFrame]:
    """One fit and one look at the aircraft serve every period. With too little to learn from, priors stand in."""
    task = model.task
    counts, usable = usable_moments(source, task.model_copy(update={"horizon": 1}), last_row)
    sky = usable.sky
    forecaster: Forecaster | None = None
    if np.isfinite(counts).sum() * sky.traffic.settings.period_s >= LEARNS_FROM_S:
        with suppress(NotAnalysable):
            forecaster = model.prepared(usable)
    if forecaster is None:
        name, forecaster = COLD_START, Priors(sky, task.target)
    (view,) = daily_views(sky, np.array([int(sky.training_end_s)]))
    periods = list(forecaster.periods(view, range(1, max([task.horizon, *spans]) + 1)))
    summed = np.cumsum([period.moments() for period in periods], axis=0)
    return (
        name,
        [period.forecast() for period in periods[: task.horizon]],
        [forecaster.total(summed[span - 1], span) for span in spans],
        pd.concat([period.pairs for period in periods[: task.horizon]], ignore_index=True),
        entries(forecaster, view).drop(columns="as_of"),
    )


def _fitted_for(source: Source, name: str, kind: Any, task: Task, last_row: int) -> Forecast:
    counts, usable = usable_moments(source, task, last_row)
    training = usable.take(usable.rows <= last_row)
    if len(training) < LEAST_TRAINING:
        raise NotAnalysable(
            f"The series is too short: {len(training)} periods can be learnt from, and {LEAST_TRAINING} are "
            "needed. Use more data, or a shorter period or horizon."
        )
    require_events(counts[training.rows], task, "the data")
    moment = replace(usable, rows=np.array([last_row + task.horizon]))
    return fitted_forecast(name, fresh(name, kind, task), training, counts[training.rows], moment)


def _time_of(row: int, times: pd.Index) -> pd.Timestamp | int:
    """The row's number, where the series has no clock or calendar to carry on."""
    if not isinstance(times, pd.DatetimeIndex):
        return row
    step = times.freq or times.diff().median()
    return times[-1] + (row + 1 - len(times)) * step if times.freq or step < SHORTEST_MONTH else row
