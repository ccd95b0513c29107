"""Reports on disk, uninterpolated, in files of one UTC hour."""

from collections import defaultdict
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sectorcast.ingest.reports import COLUMNS, MEASURED

HOUR_S = 3600
HOUR_FORMAT = "%Y-%m-%dT%H"
BUFFER_ROWS = 2_000_000
TEXT = ["aircraft", "callsign"]
SCHEMA = pa.schema([(name, pa.float64() if name in MEASURED else pa.string()) for name in COLUMNS])


class ReportWriter:
    """Takes reports in any order, and holds only a bounded number in memory."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._waiting: list[pa.Table] = []
        self._batch = 0

    def add(self, reports: pd.DataFrame) -> None:
        self._waiting.append(pa.Table.from_pandas(reports[COLUMNS], preserve_index=False).cast(SCHEMA))
        if sum(map(len, self._waiting)) >= BUFFER_ROWS:
            self.flush()

    def flush(self) -> None:
        table = pa.concat_tables([SCHEMA.empty_table(), *self._waiting]).combine_chunks()
        hours = table["time_s"].to_numpy() // HOUR_S
        for hour, rows in pd.Series(hours).groupby(hours).indices.items():
            name = f"{datetime.fromtimestamp(hour * HOUR_S, UTC):{HOUR_FORMAT}}_{self._batch}.parquet"
            pq.write_table(table.take(rows), self._folder / name, use_dictionary=TEXT)
        self._waiting, self._batch = [], self._batch + 1


class ReportStore:
    def __init__(self, folder: Path) -> None:
        self._files: dict[int, list[Path]] = defaultdict(list)
        for path in sorted(folder.glob("*.parquet")):
            hour = datetime.strptime(path.stem.split("_")[0], HOUR_FORMAT).replace(tzinfo=UTC)
            self._files[int(hour.timestamp())].append(path)

    @cached_property
    def rows_by_hour(self) -> dict[int, int]:
        """The number of reports in each hour that has any, keyed by its start, in order."""
        return {hour: sum(pq.read_metadata(path).num_rows for path in paths) for hour, paths in self._files.items()}

    def read(self, start_s: float = -np.inf, end_s: float = np.inf) -> pd.DataFrame:
        """Reports from `start_s` to before `end_s`, with text as categories in alphabetical order."""
        paths = [path for hour, paths in self._files.items() if start_s - HOUR_S < hour < end_s for path in paths]
        wanted = (pc.field("time_s") >= start_s) & (pc.field("time_s") < end_s)
        table = pq.read_table(paths, filters=wanted, read_dictionary=TEXT) if paths else SCHEMA.empty_table()
        reports = table.to_pandas(strings_to_categorical=True)
        for name in TEXT:
            # A file's dictionary also names aircraft from outside the times asked for.
            text = reports[name].cat
            used = np.bincount(text.codes.to_numpy(np.int64) + 1, minlength=len(text.categories) + 1)[1:] > 0
            reports[name] = text.set_categories(text.categories[used].astype("str").sort_values())
        return reports
