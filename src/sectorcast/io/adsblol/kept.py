"""What is kept of a day: a Parquet file of the reports that one sector needs, and a record of how it was made."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from sectorcast.base.settings import ExtractionSettings
from sectorcast.io.intake import Intake
from sectorcast.io.store import SCHEMA as STORED
from sectorcast.io.tables.table import CHUNK_ROWS

SCHEMA = pa.schema([*STORED, ("on_ground", pa.bool_()), ("untrusted", pa.bool_())])


@dataclass(frozen=True)
class Record:
    """A day has either the name and hash of its archive, or a fault."""

    archive: str = ""
    sha256: str = ""
    intake: dict[str, Any] = field(default_factory=dict)  # its drops are those of the rows that were not kept
    kept_bytes: int = 0
    fault: str = ""
    damaged_bytes: list[int] = field(default_factory=list)  # the sizes of archives not worth fetching again


@dataclass(frozen=True)
class KeptDay:
    folder: Path
    day: date
    record: Record

    @classmethod
    def stored(cls, folder: Path, day: date) -> Self | None:
        try:
            kept = cls(folder, day, Record(**json.loads((folder / f"{day}.json").read_bytes())))
            return kept if kept.record.fault or kept.path.stat().st_size == kept.record.kept_bytes else None
        except FileNotFoundError, ValueError:
            return None

    @property
    def path(self) -> Path:
        return self.folder / f"{self.day}.parquet"

    @property
    def outage(self) -> str:
        return f"{self.day} is an outage: {self.record.fault}."

    def store(self, parquet: bytes) -> Self:
        """The record comes last, and each file appears whole."""
        self.folder.mkdir(parents=True, exist_ok=True)
        files = {self.path: parquet, self.path.with_suffix(".json"): json.dumps(vars(self.record)).encode()}
        for path, content in files.items():
            if content:
                (partial := self.folder / f".{uuid4().hex}").write_bytes(content)
                partial.replace(path)
        return self

    def read(self, settings: ExtractionSettings, intake: Intake) -> Iterator[pa.Table]:
        """As `read_reports` would read the archive, less the rows that an extraction would drop."""
        if self.record.fault:
            intake.note(self.outage)
            return
        intake.add(replace(Intake(**self.record.intake), passed_over=[], passed_over_count=0))  # they are not traces
        with pq.ParquetFile(self.path) as file:
            for batch in file.iter_batches(CHUNK_ROWS):
                yield pa.Table.from_batches([batch])
