"""A user's files, tables, arrays and lists, as evenly spaced series. What they gave is never changed."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sectorcast.base.errors import InputError
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.units import Floats
from sectorcast.extract.folder import Extraction
from sectorcast.io.series_file import read_series

FILE_SETTINGS = ("encoding", "date_order", "time_zone")

type Source = Extraction | pd.DataFrame  # a bare series serves whatever needs no tracks


def series_of(source: Source) -> pd.DataFrame:
    return source.series if isinstance(source, Extraction) else source


def read_source(path: Path, settings: Mapping[str, Any]) -> Source:
    """An extraction folder, or a series file under the settings that say how it is written."""
    if unknown := [name for name in settings if name not in FILE_SETTINGS]:
        raise InputError(f"{unknown[0]} is not a setting for a series file. Those are {', '.join(FILE_SETTINGS)}.")
    if not path.is_dir():
        return read_series(path, ExtractionSettings.checked(settings))
    if settings:
        raise InputError(f"{next(iter(settings))} is for a series file, and {path} is a folder. Leave it out.")
    return Extraction(path)


def as_series(given: Any, name: str = "values") -> pd.DataFrame:
    """Columns of floats with a row for every period, under the rules for a series file. `name` is for a lone column."""
    if isinstance(given, dict):
        given = pd.DataFrame(given)
    if not isinstance(given, pd.DataFrame):
        index = given.index if isinstance(given, pd.Series) else None
        given = pd.DataFrame({name: _floats(given)}, index)
        if not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
            return given.reset_index(drop=True)
    table = given.rename(columns=str)
    if table.columns.has_duplicates:
        raise InputError(f"The series has two columns named {table.columns[table.columns.duplicated()][0]!r}.")
    if isinstance(table.index, pd.PeriodIndex):
        table = table.to_timestamp()
    if period_s_of(table.index) and all(map(pd.api.types.is_any_real_numeric_dtype, table.dtypes)):
        return table.astype(float).set_axis(pd.to_datetime(table.index, utc=True).rename("time"))
    if isinstance(table.index, pd.DatetimeIndex):
        table = table.drop(columns="time", errors="ignore").reset_index(names="time")
    else:
        table = table.reset_index(drop=table.index.name in (None, *table) or pd.api.types.is_numeric_dtype(table.index))
    text = [name for name, kind in table.dtypes.items() if kind.kind == "O"]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "series.parquet")
        table.astype(dict.fromkeys(text, "str")).to_parquet(path, index=False)
        try:
            return read_series(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "The series")) from None


def as_column(given: Any) -> pd.Series:
    """One measure, from a list, an array, a Series or a table with one column of numbers."""
    table = as_series(given, str(getattr(given, "name", None) or "values"))
    if len(table.columns) != 1:
        raise InputError(f"Give one column, not a table of several. Choose from {', '.join(table.columns)}.")
    return table.iloc[:, 0]


def period_s_of(times: pd.Index) -> float | None:
    """None unless the rows are dated and follow one another evenly."""
    steps_s = times.diff()[1:].total_seconds().unique() if isinstance(times, pd.DatetimeIndex) else []
    return float(steps_s[0]) if len(steps_s) == 1 and steps_s[0] > 0 else None


def _floats(given: Any) -> Floats:
    values = np.ma.asarray(given.to_numpy() if isinstance(given, pd.Series) else given)
    if values.ndim == 0 or values.size != len(values):
        shape = f"an array of shape {values.shape}" if values.ndim else f"one {type(given).__name__}"
        raise InputError(f"Expected one number for each period, as a list, an array or a Series, and got {shape}.")
    if values.dtype.kind in "mMc":
        raise InputError(f"The series must hold real numbers, and holds {values.dtype}.")
    missing = np.ma.getmaskarray(values) | pd.isna(values.data)
    try:
        return np.where(missing, np.nan, values.data.astype(object)).astype(float).ravel()
    except (TypeError, ValueError) as error:
        raise InputError(f"The series must hold numbers, with NaN or None for a missing one: {error}.") from None
