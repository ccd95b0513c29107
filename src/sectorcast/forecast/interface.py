"""`backtest` and `outlook`, as a user calls them."""

from datetime import date
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator, Field

from sectorcast.base.errors import InputError
from sectorcast.base.settings import ExtractionSettings
from sectorcast.extract.folder import Extraction
from sectorcast.forecast import backtest as backtesting
from sectorcast.forecast.ahead import Outlook, forecast_ahead
from sectorcast.forecast.backtest import Backtest
from sectorcast.forecast.registry import MODELS
from sectorcast.forecast.task import Task
from sectorcast.io.series_file import column_named
from sectorcast.stats.given import FILE_SETTINGS, Source, as_series, read_source, series_of


class BacktestSettings(Task):
    models: Any = None
    split: Annotated[str, BeforeValidator(lambda at: at.isoformat() if isinstance(at, date) else at)] = "5:2"
    origins: Annotated[int, Field(ge=1, le=1000)] = 1


class OutlookSettings(Task):
    model: Any = None


def backtest(data: Any, target: str | None = None, models: Any = None, **settings: Any) -> Backtest:
    """Fit models on the first part of a series, and score their forecasts of the rest.

    Each model is fitted on the periods known when the first test period is forecast, and every model forecasts
    the same periods. The protocol is that of "Research on Safety Prediction of Sector Traffic Operation Based on a Long
    Short Term Memory Model", with tuning kept to the training part.

    Parameters
    ----------
    data : Extraction, DataFrame, Series, array, list or path
        What `measure` or `count` gives, an extraction folder, a series file, or any counts with one row a period.
    target : str
        The count to forecast. By default, the only column, or else `conflicts`.
    models : list or dict, default all the built-in ones
        Built-in names, `Model` classes or instances, scikit-learn regressors, or `"my_module:MyModel"`. Copies are
        fitted. A dict gives them names. A model that the data cannot support is skipped, with its reason.
    split : str or datetime, default "5:2"
        The ratio of training to test, or the time (UTC) at which testing starts.
    horizon, look_back : int, default 1
        Periods ahead, and periods of input to the LSTM and the regressors.
    total : bool, default False
        Forecast the sum of the next `horizon` periods, not the last of them alone.
    origins : int, default 1
        Rolling-origin evaluation: cut the test part into so many stretches, and fit again before each.
    covariates : list of str
        Further columns of input to the LSTM and the regressors.
    **settings
        `seed`, `replays` and the `lstm_` settings of a study. For a file, `encoding`, `date_order` and `time_zone`.

    Returns
    -------
    Backtest
        `scores` and `forecasts`, in the units of the count; `compare(baseline)`; `models`; `skipped`; `write(folder)`;
        `pairs()` and `pair_scores()`.

    Examples
    --------
    >>> import sectorcast as sc
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> result = sc.backtest([1, 5] * 70, models=["persistence", DecisionTreeRegressor()])
    >>> result.scores[["model", "periods", "rmse"]]
                       model  periods  rmse
    0            persistence       40   4.0
    1  DecisionTreeRegressor       40   0.0
    """
    source, rest = _prepared(data, target, settings)
    chosen = BacktestSettings.checked(rest, "backtest")
    names = MODELS.keys() if models is None else models
    return backtesting.backtest(source, _task(chosen), chosen.split, names, chosen.origins)


def outlook(data: Any, target: str | None = None, horizon: int = 1, model: Any = None, **settings: Any) -> Outlook:
    """Forecast the periods after the data ends.

    The `trajectory` model, which docs/trajectory.md describes, is fitted once to all the data, and also names the
    aircraft behind its forecast. With too little data to learn from, it works from stated priors, as `cold-start`.
    Any other model is fitted once for each period ahead.

    Parameters
    ----------
    data, target, **settings
        As for `backtest`.
    horizon : int
        How many periods to forecast, up to 360.
    model
        Any one model that `backtest` takes. By default, `trajectory` if there are tracks, and otherwise `glm`.

    Returns
    -------
    Outlook
        `forecasts`: for each period, the count's `mean`, `median`, 5% and 95% points (`q05`, `q95`) and the probability
        of at least one (`p_any`). `totals`: the same for sums over the next 15, 30 and 60 minutes and the horizon.
        `pairs`: each pair's `probability`, and when and where it comes closest. `entries`: who may enter the sector,
        when, and how high.

    Examples
    --------
    >>> import sectorcast as sc
    >>> sc.outlook([1, 5] * 70, horizon=3, model="ar").forecasts["mean"].round().tolist()
    [1.0, 5.0, 1.0]
    """
    source, rest = _prepared(data, target, settings)
    task = _task(OutlookSettings.checked(rest | {"horizon": horizon}, "outlook"))
    default = "trajectory" if isinstance(source, Extraction) else "glm"
    return forecast_ahead(source, task, default if model is None else model)


def _prepared(data: Any, target: str | None, settings: dict[str, Any]) -> tuple[Source, dict[str, Any]]:
    """The source, and the settings that are left for the models, with the target among them."""
    is_path = isinstance(data, str | PathLike)
    reading = {name: value for name, value in settings.items() if is_path and name in FILE_SETTINGS}
    rest = {name: value for name, value in settings.items() if name not in reading}
    if fixed := [name for name in rest if name in ExtractionSettings.model_fields]:
        raise InputError(f"{fixed[0]} decides how the data is measured, so give it to `measure` or `extract`.")
    if not isinstance(target, str | None):
        raise InputError(f"The target is the name of one column, such as 'passings', and not {target!r}.")
    if is_path:
        source = read_source(Path(data).expanduser(), reading)
    elif isinstance(data, Extraction):
        source = data
    else:
        name = data.name if isinstance(data, pd.Series) else None
        source = as_series(data, target or str(name or "counts"))
    series = series_of(source)
    default = series.columns[0] if len(series.columns) == 1 else Task().target
    return source, rest | {"target": column_named(series, target or default)}


def _task(chosen: Task) -> Task:
    return Task(**chosen.model_dump(include=set(Task.model_fields)))
