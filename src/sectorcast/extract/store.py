"""Reports on disk, uninterpolated, in files of one UTC hour."""

from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sectorcast.extract.pairs import instant_bounds
from sectorcast.ingest.reports import COLUMNS, MEASURED

HOUR_S = 3600
HOUR_FORMAT = "%Y-%m-%dT%H"
BUFFER_ROWS = 1_000_000
GROUP_ROWS = 100_000
TEXT = ["aircraft", "callsign"]
SCHEMA = pa.schema([(name, pa.float64() if name in MEASURED else pa.string()) for name in COLUMNS])


class ReportWriter:
    """Takes reports in any order, holds a bounded number in memory, and writes while the next are read."""

    def __init__(self, folder: Path, batch: int) -> None:
        for unfinished in folder.glob(f"*_{batch}-*.parquet"):
            unfinished.unlink()
        self._folder, self._batch, self._flushes = folder, batch, 0
        self._waiting: list[pa.Table] = []
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] = self._thread.submit(lambda: None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *details: object) -> None:
        with self._thread:
            if error is None:
                self._flush()
                self._writing.result()

    def add(self, reports: pd.DataFrame) -> None:
        columns = [reports[name].to_numpy() if name in MEASURED else pa.array(reports[name]) for name in COLUMNS]
        self._waiting.append(pa.table(columns, COLUMNS).cast(SCHEMA))
        if sum(map(len, self._waiting)) >= BUFFER_ROWS:
            self._flush()

    def _flush(self) -> None:
        self._writing.result()
        table = pa.concat_tables([SCHEMA.empty_table(), *self._waiting])
        self._writing = self._thread.submit(self._write, table, f"{self._batch}-{self._flushes}")
        self._waiting, self._flushes = [], self._flushes + 1

    def _write(self, table: pa.Table, label: str) -> None:
        hours = np.floor(table["time_s"].to_numpy() / HOUR_S)
        if (np.diff(hours) < 0).any():
            order = np.argsort(hours, kind="stable")
            table, hours = table.take(order), hours[order]
        for first, stop in pairwise(instant_bounds(hours.astype(np.int64))):
            name = f"{datetime.fromtimestamp(hours[first] * HOUR_S, UTC):{HOUR_FORMAT}}_{label}.parquet"
            pq.write_table(
                table[first:stop], self._folder / name, GROUP_ROWS, use_dictionary=TEXT, write_statistics=["time_s"]
            )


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
