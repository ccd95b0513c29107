"""Days of worldwide traces, streamed here or on a cluster's workers, and reduced to what one sector needs."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sectorcast.airspace.sector import Sector
from sectorcast.base.errors import InputError
from sectorcast.base.progress import progress_in_bytes
from sectorcast.base.settings import ExtractionSettings
from sectorcast.extract.cluster import cluster
from sectorcast.io.adsblol.kept import SCHEMA, Record
from sectorcast.io.adsblol.releases import Archive
from sectorcast.io.distant import FAR
from sectorcast.io.download import Download, TransferFailed
from sectorcast.io.faults import Damaged
from sectorcast.io.intake import Intake
from sectorcast.io.outages import shows_coverage
from sectorcast.io.read import read_stream
from sectorcast.io.reports import screen
from sectorcast.io.upstream import inbound, near_m

MOST_DAMAGED_SHARE = 0.01  # of a day's traces; more would pass for less traffic
FREE_DAMAGED = 3

Outcome = tuple[Record, bytes] | TransferFailed  # the bytes are a Parquet file
Fetcher = Callable[[dict[date, list[Archive]], Sector, ExtractionSettings], Iterator[tuple[date, Outcome]]]


@contextmanager
def fetcher(scheduler: str | None) -> Iterator[Fetcher]:
    """A worker returns only what it kept, so it needs the network but no shared disk."""

    def fetch(
        plan: dict[date, list[Archive]], sector: Sector, settings: ExtractionSettings
    ) -> Iterator[tuple[date, Outcome]]:
        whole_days = ExtractionSettings(look_ahead_s=settings.look_ahead_s, skip_damaged=True)
        tasks = [(archives, sector, whole_days) for archives in plan.values()]
        with progress_in_bytes(sum(archives[0].size_bytes for archives in plan.values()), "Fetching") as advance:
            outcomes = on_workers(fetch_day, tasks) if on_workers else (fetch_day(*task, advance) for task in tasks)
            for (day, archives), outcome in zip(plan.items(), outcomes, strict=True):
                advance(archives[0].size_bytes if scheduler else 0)
                yield day, outcome

    with cluster(scheduler) if scheduler else nullcontext() as on_workers:
        yield fetch


def fetch_day(
    archives: list[Archive],
    sector: Sector,
    settings: ExtractionSettings,
    advance: Callable[[int], None] = lambda count: None,
) -> Outcome:
    """From the first archive that is whole. One is in order of aircraft, so no hour of a part of it is complete."""
    for archive in archives:
        try:
            return _fetch_archive(archive, sector, settings, advance)
        except TransferFailed as error:
            return error
        except InputError as error:
            fault = str(error).partition(". ")[0].removesuffix(".")
    return Record(fault=fault, damaged_bytes=[archive.size_bytes for archive in archives]), b""


def _fetch_archive(
    archive: Archive, sector: Sector, settings: ExtractionSettings, advance: Callable[[int], None]
) -> tuple[Record, bytes]:
    intake, digest, parquet = Intake(), hashlib.sha256(), pa.BufferOutputStream()

    def on_read(chunk: bytes) -> None:
        digest.update(chunk)
        advance(len(chunk))

    with Download(archive.parts, on_read) as stream, pq.ParquetWriter(parquet, SCHEMA, compression="zstd") as writer:
        tables = read_stream(archive.name, stream, settings, intake, sector)
        for reports in _needed(tables, sector, near_m(settings), intake):
            writer.write_table(reports)
        stream.readall()  # the padding after the last trace belongs in the hash
    damaged = intake.problem_count - intake.dropped["bad line"]
    traces = damaged + sum(file["members"] for file in intake.files)
    if not intake.rows_read:
        raise Damaged(f"{archive.name} holds no trace")
    if damaged > max(FREE_DAMAGED, MOST_DAMAGED_SHARE * traces):
        raise Damaged(f"{damaged:,} of the {traces:,} traces in {archive.name} are corrupt")
    return Record(archive.name, digest.hexdigest(), vars(intake), parquet.tell()), parquet.getvalue().to_pybytes()


def _needed(tables: Iterator[pa.Table], sector: Sector, margin_m: float, intake: Intake) -> Iterator[pa.Table]:
    """The reports that an extraction stores, then as few others as show when the network was listening."""
    heard = SCHEMA.empty_table()
    for table in tables:
        reports = screen(table, intake).select(SCHEMA.names).cast(SCHEMA)
        flying = ~reports["on_ground"].to_numpy()
        kept = flying & sector.near(reports["latitude"].to_numpy(), reports["longitude"].to_numpy(), margin_m)
        numbered = reports.append_column("row", pa.array(np.arange(len(reports))))
        kept[inbound(numbered.filter(flying & ~kept), sector)["row"].to_numpy()] = True
        yield reports.filter(kept)
        others = pa.concat_tables([heard, reports.filter(~kept)]).sort_by("time_s")
        spare = ~shows_coverage(others["time_s"].to_numpy().copy(), -np.inf, np.inf)
        latitude, longitude = others["latitude"].to_numpy(), others["longitude"].to_numpy()
        heard = intake.drop(others, {FAR: spare & ~sector.near(latitude, longitude, margin_m), "on the ground": spare})
    yield heard
