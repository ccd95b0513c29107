"""Reports on disk, uninterpolated, in files of one UTC hour."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sectorcast.base.runs import run_bounds
from sectorcast.base.units import HOUR_S, Ints
from sectorcast.io.names import NAMES, compacted
from sectorcast.io.output.ledger import STORED_REPORTS
from sectorcast.io.reports import COLUMNS, DETAILS, MEASURED
from sectorcast.io.upstream import THINNED_TO_S, UPSTREAM, thinned

HOUR_FORMAT = "%Y-%m-%dT%H"
BUFFER_ROWS = 1_000_000
GROUP_ROWS = 100_000
TEXT = ["aircraft", "callsign"]
SCHEMA = pa.schema(
    dict.fromkeys(TEXT, NAMES) | dict.fromkeys(MEASURED, pa.float64()) | dict.fromkeys(DETAILS, pa.float32())
)
ENCODING = {
    "use_dictionary": TEXT,
    "use_byte_stream_split": MEASURED,
    "compression": "lz4",
    "write_statistics": ["time_s"],
    "write_batch_size": 20_000,
    "store_schema": False,  # so that other programs read the names as plain text
}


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

    def add(self, reports: pa.Table) -> None:
        self._waiting.append(reports.select(COLUMNS))
        if sum(map(len, self._waiting)) >= BUFFER_ROWS:
            self._flush()

    def _flush(self) -> None:
        self._writing.result()
        table = pa.concat_tables([SCHEMA.empty_table(), *self._waiting])
        self._writing = self._thread.submit(self._write, table, f"{self._batch}-{self._flushes}")
        self._waiting, self._flushes = [], self._flushes + 1

    def _write(self, table: pa.Table, label: str) -> None:
        hours = np.concatenate([np.empty(0, np.int32), *(_hours(times_s) for times_s in table["time_s"].chunks)])
        if (hours[1:] < hours[:-1]).any():
            order = np.argsort(hours, kind="stable")
            table, hours = table.unify_dictionaries().take(order), hours[order]
        for first, stop in pairwise(run_bounds(hours)):
            reports = table[first:stop]
            held = [name for name in COLUMNS if name not in DETAILS or reports[name].null_count < len(reports)]
            columns = [compacted(reports[name]) if name in TEXT else reports[name] for name in held]
            name = f"{datetime.fromtimestamp(int(hours[first]) * HOUR_S, UTC):{HOUR_FORMAT}}_{label}.parquet"
            self._folder.mkdir(exist_ok=True)
            pq.write_table(pa.table(columns, held), self._folder / name, GROUP_ROWS, **ENCODING)


def _hours(times_s: pa.Array) -> Ints:
    return (times_s.to_numpy() / HOUR_S).astype(np.int32)


class ReportStore:
    """`check` is called before each read, and raises if the folder is no longer the same."""

    def __init__(self, folder: Path, check: Callable[[], None] = lambda: None) -> None:
        self._folder, self._check = folder, check
        self._files: dict[int, list[Path]] = defaultdict(list)
        for path in sorted(folder.glob(STORED_REPORTS)):
            hour = datetime.strptime(path.stem.split("_")[0], HOUR_FORMAT).replace(tzinfo=UTC)
            self._files[int(hour.timestamp())].append(path)

    @cached_property
    def rows_by_hour(self) -> dict[int, int]:
        """The number of reports in each hour that has any, keyed by its start, in order."""
        self._check()
        return {hour: sum(pq.read_metadata(path).num_rows for path in paths) for hour, paths in self._files.items()}

    def read_with_upstream(self, start_s: float, end_s: float) -> pa.Table:
        """As `read`, and with the thinned reports from further off."""
        upstream = self.upstream.read(start_s // THINNED_TO_S * THINNED_TO_S, end_s)
        return pa.concat_tables([self.read(start_s, end_s), thinned(upstream)], promote_options="default")

    @cached_property
    def upstream(self) -> ReportStore:
        return ReportStore(self._folder / UPSTREAM, self._check)

    def read(self, start_s: float = -np.inf, end_s: float = np.inf) -> pa.Table:
        """Reports from `start_s` to before `end_s`, with text in dictionaries."""
        self._check()
        paths = [path for hour, paths in self._files.items() if start_s - HOUR_S < hour < end_s for path in paths]
        groups = [group for path in paths for group in _row_groups(path, start_s, end_s)]
        return pa.concat_tables([SCHEMA.empty_table(), *groups], promote_options="default")


def _row_groups(path: Path, start_s: float, end_s: float) -> Iterator[pa.Table]:
    with pq.ParquetFile(path, read_dictionary=TEXT, pre_buffer=False) as file:
        for number in range(file.num_row_groups):
            times_s = file.metadata.row_group(number).column(COLUMNS.index("time_s")).statistics
            if times_s.max >= start_s and times_s.min < end_s:
                group = file.read_row_group(number, use_threads=False)
                if times_s.min < start_s or times_s.max >= end_s:
                    time_s = group["time_s"].to_numpy()
                    group = group.filter((time_s >= start_s) & (time_s < end_s))
                yield group
