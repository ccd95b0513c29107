"""Reports from any supported files, each recognised by its content, in chunks of bounded size."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import pyarrow as pa

from sectorcast.airspace.sector import Sector
from sectorcast.base.errors import InputError
from sectorcast.base.processes import in_processes
from sectorcast.base.progress import progress_in_bytes
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.text import printable
from sectorcast.base.threads import one_ahead
from sectorcast.io.contents import Contents
from sectorcast.io.faults import Damaged
from sectorcast.io.formats.layouts import NESTED
from sectorcast.io.identity import with_identity
from sectorcast.io.intake import Intake
from sectorcast.io.shares import shares
from sectorcast.io.small_files import SMALL_BYTES, SmallFile
from sectorcast.io.sources import Sizes, join_parts, name_of
from sectorcast.io.streams import Account, Incoming, Parts, Source, StreamFailed, naming_damage
from sectorcast.io.tables.table import CHUNK_ROWS

SKIP_REMEDY = " To go on without it, add -p skip_damaged=true."
MAX_WAITING_TABLES = 2_000
CARRIED_OVER = {layout.name for layout in NESTED if layout.in_messages}  # each file needs the one before it


def read_reports(
    sizes: Sizes, settings: ExtractionSettings, intake: Intake, sector: Sector | None = None, shared: bool = False
) -> Iterator[pa.Table]:
    """Yield tables with the columns of `reports.COLUMNS` and `on_ground`.

    With a sector, the traces that never come within reach of it give only their evidence of coverage, in a last table
    that also has the column `outages.STANDS_FOR`. Their other points are counted in the intake as read and dropped.
    If `shared`, and the files are all small, other processes read a share of them each.
    """
    root = os.path.commonpath(list({path.rpartition(os.sep)[0] + os.sep for path in sizes})) if sizes else ""
    with progress_in_bytes(sum(sizes.values()), "Reading") as advance:
        left, cut = dict(sizes), shares(sizes) if shared else []
        results = in_processes(partial(_read_share, root, settings, sector), cut)
        for share, (tables, own) in zip(cut, results, strict=False):
            if any(file["format"] in CARRIED_OVER for file in own.files):
                break
            intake.add(own)
            advance(sum(map(left.pop, share)))
            yield from tables
        yield from _read_files(left, root, settings, intake, sector, advance)
    _require_rows(intake)


def _read_share(
    root: str, settings: ExtractionSettings, sector: Sector | None, sizes: Sizes
) -> tuple[list[pa.Table], Intake]:
    intake = Intake()
    return list(_read_files(sizes, root, settings, intake, sector, lambda _: None)), intake


def _read_files(
    sizes: Sizes,
    root: str,
    settings: ExtractionSettings,
    intake: Intake,
    sector: Sector | None,
    advance: Callable[[int], None],
) -> Iterator[pa.Table]:
    def on_damage(error: Damaged) -> None:
        is_all_there_is = len(sizes) == 1 and str(error).startswith(f"{name_of(*sizes)} ")
        _skip(error, settings, intake, "" if is_all_there_is else SKIP_REMEDY)

    def found() -> Iterator[Source | SmallFile]:
        for path, parts in join_parts(sizes).items():
            account = Account(printable(path[len(root) :].lstrip(os.sep).replace(os.sep, "/")))
            if len(parts) == 1 and sizes[parts[0]] <= SMALL_BYTES:
                with open(parts[0], "rb", buffering=0) as file:  # noqa: PTH123
                    content = file.read()
                advance(account.read(len(content)))
                yield SmallFile(account.name, content, account)
            else:
                yield from contents.unpacker.within(Parts(list(map(Path, parts)), account, advance), account)

    contents = Contents(settings, intake, sector, on_damage)
    return _read(contents, found(), intake)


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

    contents, account = Contents(settings, intake, sector, on_damage), Account(name)
    try:
        yield from _read(contents, contents.unpacker.within(Incoming(stream, account), account), intake)
        return _require_rows(intake)
    except StreamFailed as failure:
        error = failure.args[0]
    with naming_damage(name) if isinstance(error, OSError) else nullcontext():
        raise error


def _skip(error: Damaged, settings: ExtractionSettings, intake: Intake, remedy: str) -> None:
    if not settings.skip_damaged:
        raise InputError(f"{error}{remedy}") from error
    intake.problem(str(error))


def _read(contents: Contents, found: Iterable[Source | SmallFile], intake: Intake) -> Iterator[pa.Table]:
    with one_ahead(_in_chunks(contents.read(found), intake)) as chunks:
        for chunk in chunks:
            yield with_identity(chunk).combine_chunks()
    yield from map(with_identity, contents.distant.evidence(intake))


def _require_rows(intake: Intake) -> None:
    if not intake.rows_read and (reasons := intake.passed_over + intake.problems):
        raise InputError(max(reasons, key=lambda reason: "column" in reason))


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
