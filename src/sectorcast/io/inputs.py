"""Whatever a user gives as traffic: files, folders, globs, and tables in memory."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from sectorcast.airspace.sector import Sector
from sectorcast.base.errors import InputError
from sectorcast.base.settings import ExtractionSettings
from sectorcast.io.adsblol.kept import KeptDay
from sectorcast.io.frames import as_frame, read_frame
from sectorcast.io.intake import Intake
from sectorcast.io.read import read_reports
from sectorcast.io.shares import are_worth_sharing
from sectorcast.io.sources import Sizes, join_parts, list_files

BATCH_BYTES = 256 * 2**20  # an interrupted run resumes after the last whole batch of files

Batch = Callable[[ExtractionSettings, Intake], Iterator[pa.Table]]


class Inputs:
    def __init__(self, source: Any) -> None:
        is_one = isinstance(source, str) or as_frame(source) is not None or not isinstance(source, Iterable)
        items = [source] if is_one else list(source)
        self.frames = [frame for frame in map(as_frame, items) if frame is not None]
        self.days = [item for item in items if isinstance(item, KeptDay)]
        paths = [item for item in items if as_frame(item) is None and not isinstance(item, KeptDay)]
        if odd := [item for item in paths if not isinstance(item, str | os.PathLike)]:
            raise InputError(f"A {type(odd[0]).__name__} is not traffic. Give paths or pandas DataFrames.")
        self.files = list_files(map(os.fspath, paths))

    def batches(self, sector: Sector | None = None) -> list[Batch]:
        """Each reads its reports when it is called. With a sector, distant traces are only skimmed."""
        groups: list[Sizes] = []
        size, shared = BATCH_BYTES, are_worth_sharing(self.files)
        for parts in join_parts(self.files).values():
            if size >= BATCH_BYTES:
                groups.append({})
                size = 0
            for part in parts:
                groups[-1][part] = self.files[part]
                size += self.files[part]
        batches: list[Batch] = [partial(read_reports, files, sector=sector, shared=shared) for files in groups]
        return batches + [day.read for day in self.days] + [partial(read_frame, one) for one in self.frames]
