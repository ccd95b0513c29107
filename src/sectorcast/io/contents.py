"""The reports in whatever was unpacked, each file by the reader for its content."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from sectorcast.airspace.sector import Sector
from sectorcast.base.errors import InputError
from sectorcast.base.settings import ExtractionSettings
from sectorcast.io.archives import OnDamage, Unpacker
from sectorcast.io.distant import Distant
from sectorcast.io.faults import Damaged, NotTraffic
from sectorcast.io.formats.flight_files import by_header, read_flights
from sectorcast.io.formats.layout import Nested
from sectorcast.io.formats.layouts import recognise_nested
from sectorcast.io.formats.readsb import TRACE
from sectorcast.io.formats.sbs import is_sbs, read_sbs
from sectorcast.io.formats.sherlock import is_iff, open_iff
from sectorcast.io.formats.table import read_table
from sectorcast.io.formats.unread import named_as_unread, refuse_unread
from sectorcast.io.intake import Intake
from sectorcast.io.reading import Reading
from sectorcast.io.small_files import SmallFile, in_runs
from sectorcast.io.streams import Source
from sectorcast.io.tables.json_values import is_json
from sectorcast.io.tables.opening import open_table
from sectorcast.io.tables.parquet import is_parquet

if TYPE_CHECKING:
    from sectorcast.io.formats.nested import NestedReader


class Contents:
    """Small files that are alike and faultless take short cuts. Any other is read alone, so that errors name it."""

    def __init__(self, settings: ExtractionSettings, intake: Intake, sector: Sector | None, on_damage: OnDamage):
        self._settings, self._intake, self._on_damage = settings, intake, on_damage
        self.unpacker = Unpacker(settings.encoding, on_damage, takes_small=True)
        self.distant = Distant(sector, settings)
        self._readers: dict[Nested, NestedReader] = {}
        self._last_reader: NestedReader | None = None
        self._undated: list[str] = []

    def read(self, found: Iterable[Source | SmallFile]) -> Iterator[pa.Table]:
        yield from self._read(found)
        for reader in self._readers.values():
            yield from reader.rest()

    def _read(self, found: Iterable[Source | SmallFile], rows_skimmed: int = 0) -> Iterator[pa.Table]:
        for item in in_runs(found, self.distant.skim):
            if isinstance(item, Source):
                yield from self._read_alone(item, rows_skimmed)
                continue
            for are_flights, files in by_header(item):
                yield from self._read_flights(files) if are_flights else self._read_small(files)

    def _read_flights(self, files: list[SmallFile]) -> Iterator[pa.Table]:
        if not (flights := read_flights(files, self._settings)):
            yield from self._read_small(files)
            return
        first = 0
        for file, rows, stop, is_sound in zip(
            files, flights.rows.tolist(), np.cumsum(flights.rows).tolist(), flights.is_sound, strict=True
        ):
            if is_sound:
                self._intake.add_file(file.account.name, flights.description, rows)
                continue
            yield flights.reports[first : stop - rows]
            yield from self._read_small([file])
            first = stop
        yield flights.reports[first:]

    def _read_small(self, files: list[SmallFile]) -> Iterator[pa.Table]:
        for file in files:
            if named_as_unread(file.name):
                yield from self._read(self.unpacker.opened(file))
                continue
            reading, reader = Reading(file.name, self._settings, self._intake), self._last_reader
            if file.skimmed:
                reading.rows = self.distant.add(file.skimmed)
            if file.skimmed and not file.content:
                reading.describe(TRACE.name, TRACE.units)
            elif reader and (documents := reader.decoded(file.text(self._settings.encoding))):
                yield from reader.read_decoded(documents, reading)
            else:
                yield from self._read(self.unpacker.opened(file), reading.rows)
                continue
            self._intake.add_file(file.account.name, reading.description, reading.rows)

    def _read_alone(self, source: Source, rows_skimmed: int) -> Iterator[pa.Table]:
        reading = Reading(source.name, self._settings, self._intake, rows_skimmed)
        try:
            yield from self._read_source(source, reading)
        except NotTraffic as error:
            self._intake.pass_over(str(error))
        except Damaged as error:
            self._on_damage(error)
        else:
            self._intake.add_file(source.origin, reading.description, reading.rows)
            self._undated += [source.name] * reading.on_nominal_day
        if len(self._undated) > 1:
            raise InputError(
                f"{' and '.join(self._undated)} have times but no date. Put each file's date in its name, as in "
                "2024-06-01, or add -p date=2024-06-01 if all are of one day."
            )

    def _read_source(self, source: Source, reading: Reading) -> Iterator[pa.Table]:
        refuse_unread(source)
        is_text = not is_parquet(source)
        if is_text and is_json(source) and (layout := recognise_nested(source.head_text)):
            if layout not in self._readers:
                from sectorcast.io.formats.nested import NestedReader  # other input need not wait for msgspec

                self._readers[layout] = NestedReader(layout)
            self._last_reader = self._readers[layout]
            yield from self._last_reader.read(source, reading)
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
