"""Reports from any supported files, each recognised by its content, in chunks of bounded size."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from sectorcast.airspace.sector import Sector
from sectorcast.base.errors import InputError
from sectorcast.base.progress import progress_in_bytes
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.text import printable
from sectorcast.base.threads import one_ahead
from sectorcast.io.archives import OnDamage, sources_in
from sectorcast.io.faults import Damaged, NotTraffic
from sectorcast.io.formats.layout import Nested
from sectorcast.io.formats.layouts import recognise_nested
from sectorcast.io.formats.sbs import is_sbs, read_sbs
from sectorcast.io.formats.sherlock import is_iff, open_iff
from sectorcast.io.formats.table import read_table
from sectorcast.io.formats.unread import refuse_unread
from sectorcast.io.identity import with_identity
from sectorcast.io.intake import Intake
from sectorcast.io.reading import Reading
from sectorcast.io.sources import join_parts
from sectorcast.io.streams import Incoming, Metered, Parts, Source, StreamFailed, naming_damage
from sectorcast.io.tables.json_values import is_json
from sectorcast.io.tables.opening import open_table
from sectorcast.io.tables.parquet import is_parquet
from sectorcast.io.tables.table import CHUNK_ROWS

if TYPE_CHECKING:
    from sectorcast.io.formats.nested import NestedReader

SKIP_REMEDY = " To go on without it, add -p skip_damaged=true."
MAX_WAITING_TABLES = 2_000


def read_reports(files: list[Path], settings: ExtractionSettings, intake: Intake) -> Iterator[pa.Table]:
    """Yield tables with the columns of `reports.COLUMNS` and `on_ground`."""

    def on_damage(error: Damaged) -> None:
        is_all_there_is = len(files) == 1 and str(error).startswith(f"{files[0].name} ")
        _skip(error, settings, intake, "" if is_all_there_is else SKIP_REMEDY)

    root = os.path.commonpath([path.parent for path in files]) if files else ""
    with progress_in_bytes(sum(path.stat().st_size for path in files), "Reading") as advance:
        inputs = (
            (printable(path.relative_to(root).as_posix()), Parts(parts, advance))
            for path, parts in join_parts(files).items()
        )
        yield from _read(inputs, settings, intake, on_damage)


def read_stream(
    name: str, stream: io.RawIOBase, settings: ExtractionSettings, intake: Intake, sector: Sector
) -> Iterator[pa.Table]:
    """As `read_reports`, from a stream that is read once, on another thread.

    If the stream is cut short or corrupt, or fails with an `OSError`, that is `Damaged` whatever `skip_damaged` says.
    Its other errors pass through.
    """

    def on_damage(error: Damaged) -> None:
        if str(error).startswith(f"{name} "):
            raise error
        _skip(error, settings, intake, SKIP_REMEDY)

    try:
        yield from _read([(name, Incoming(name, stream))], settings, intake, on_damage)
        return
    except StreamFailed as failure:
        error = failure.args[0]
    with naming_damage(name) if isinstance(error, OSError) else nullcontext():
        raise error


def _skip(error: Damaged, settings: ExtractionSettings, intake: Intake, remedy: str) -> None:
    if not settings.skip_damaged:
        raise InputError(f"{error}{remedy}") from error
    intake.problem(str(error))


def _read(
    inputs: Iterable[tuple[str, Metered]], settings: ExtractionSettings, intake: Intake, on_damage: OnDamage
) -> Iterator[pa.Table]:
    with one_ahead(_in_chunks(_read_files(inputs, settings, intake, on_damage), intake)) as chunks:
        for chunk in chunks:
            yield with_identity(chunk).combine_chunks()


def _in_chunks(tables: Iterator[pa.Table], intake: Intake) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    rows = 0
    for reports in tables:
        waiting.append(reports)
        rows += len(reports)
        intake.rows_read += len(reports)
        if rows >= CHUNK_ROWS / 2 or len(waiting) >= MAX_WAITING_TABLES:
            yield pa.concat_tables(waiting)
            waiting, rows = [], 0
    if rows:
        yield pa.concat_tables(waiting)


def _read_files(
    inputs: Iterable[tuple[str, Metered]], settings: ExtractionSettings, intake: Intake, on_damage: OnDamage
) -> Iterator[pa.Table]:
    undated: list[str] = []
    readers: dict[Nested, NestedReader] = {}
    for name, file in inputs:
        for source in sources_in(file, name, settings.encoding, on_damage):
            reading = Reading(source.name, settings, intake)
            try:
                yield from _read_source(source, reading, readers)
            except NotTraffic as error:
                intake.pass_over(str(error))
            except Damaged as error:
                on_damage(error)
            else:
                intake.add_file(name, reading.description, reading.rows)
                undated += [source.name] * reading.on_nominal_day
            if len(undated) > 1:
                raise InputError(
                    f"{' and '.join(undated)} have times but no date. Put each file's date in its name, as in "
                    "2024-06-01, or add -p date=2024-06-01 if all are of one day."
                )
    for reader in readers.values():
        yield from reader.rest()
    if not intake.rows_read and (reasons := intake.passed_over + intake.problems):
        raise InputError(max(reasons, key=lambda reason: "column" in reason))


def _read_source(source: Source, reading: Reading, readers: dict[Nested, NestedReader]) -> Iterator[pa.Table]:
    refuse_unread(source)
    is_text = not is_parquet(source)
    if is_text and is_json(source) and (layout := recognise_nested(source.head_text)):
        if layout not in readers:
            from sectorcast.io.formats.nested import NestedReader  # other input need not wait for msgspec

            readers[layout] = NestedReader(layout)
        yield from readers[layout].read(source, reading)
        return
    for reports in _read_rows(source, reading, is_text):
        reading.rows += len(reports)
        yield reports


def _read_rows(source: Source, reading: Reading, is_text: bool) -> Iterator[pa.Table]:
    if is_text and is_sbs(source):
        yield from read_sbs(source, reading)
    elif is_text and is_iff(source):
        yield from read_table(open_iff(source), reading)
    else:
        with open_table(source) as table:
            yield from read_table(table, reading)
