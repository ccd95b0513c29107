"""A bare series file: one row a period, with or without a time column."""

from pathlib import Path

import pandas as pd

from sectorcast.errors import InputError


def read_series(path: Path) -> pd.DataFrame:
    """The numeric columns as floats, with NaN for missing.

    With a `time` column the index is every period from first to last, in UTC; without one, the row number.
    """
    try:
        table = pd.read_csv(path)
        if "time" not in table:
            return table.select_dtypes("number").astype(float)
        table = table.set_index(pd.to_datetime(table.pop("time"), utc=True, format="ISO8601")).sort_index()
    except ValueError as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    series = table.select_dtypes("number").astype(float)
    return series.asfreq(series.index.diff().min()) if len(series) > 1 else series
