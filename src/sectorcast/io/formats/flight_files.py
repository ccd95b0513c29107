"""Many small tables of one flight each, such as Flightradar24's, read as one table.

Each is still judged by itself: one that has a bad line, or that a check could refuse, is left to be read alone.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sectorcast.base.errors import InputError
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.text import plain
from sectorcast.base.units import Flags, Ints
from sectorcast.io.formats.layouts import recognise
from sectorcast.io.formats.mapping import map_columns
from sectorcast.io.formats.plausibility import SAMPLE_ROWS, Sample, may_be_implausible
from sectorcast.io.formats.reporter import Reporter
from sectorcast.io.formats.table import Rows, with_flights
from sectorcast.io.formats.unit_evidence import may_have_other_units
from sectorcast.io.formats.unread import named_as_unread
from sectorcast.io.intake import Intake
from sectorcast.io.reading import Reading, flight_name
from sectorcast.io.small_files import SmallFile
from sectorcast.io.streams import Source
from sectorcast.io.tables.delimited import open_delimited
from sectorcast.io.tables.timestamps import EARLIEST_UNIX_S

PLAIN_ROLES = {"time", "callsign", "position", "latitude", "longitude", "altitude", "speed", "track"}
HEADER_BYTES = 200
LEAST_FILES = 3


class Flights(NamedTuple):
    reports: pa.Table
    rows: Ints  # of each file
    is_sound: Flags
    description: dict[str, Any]


def by_header(run: list[SmallFile]) -> Iterator[tuple[bool, list[SmallFile]]]:
    """The files in order, in groups, with whether to try `read_flights` on the group."""

    def header(file: SmallFile) -> bytes:
        line = file.content[:HEADER_BYTES].partition(b"\n")[0]
        return line if not line.startswith(b"{") and _is_of_one_flight(line) else b""

    for line, group in groupby(run, header):
        files = list(group)
        yield bool(line) and len(files) >= LEAST_FILES, files


@lru_cache(16)
def _is_of_one_flight(header: bytes) -> bool:
    return recognise(set(map(plain, header.decode(errors="replace").split(",")))).one_flight


def read_flights(files: list[SmallFile], settings: ExtractionSettings) -> Flights | None:
    """None if they must all be read alone."""
    bodies = [_body(file, settings.encoding) for file in files]
    lines = np.array([body.count("\n") for body in bodies])
    header = files[0].content.partition(b"\n")[0].decode(errors="replace")
    source = Source.of_text(files[0].name, f"{header}\n{''.join(bodies)}")
    try:
        return _read(source, files, lines, Reading(source.name, settings, Intake()))
    except InputError:
        return None


def _body(file: SmallFile, encoding: str) -> str:
    """The lines under the header; or none, if they might not stay a row a line."""
    body = file.text(encoding).replace("\r\n", "\n").rstrip("\n").partition("\n")[2]
    is_plain = body and "\r" not in body and "\n\n" not in body and body.count('"') % 2 == 0
    return f"{body}\n" if is_plain and not named_as_unread(file.name) else ""


def _read(source: Source, files: list[SmallFile], lines: Ints, reading: Reading) -> Flights | None:
    table = open_delimited(source)
    mapping = map_columns(table, reading.settings)
    layout, columns = mapping.layout, mapping.columns
    if not layout.one_flight or mapping.units != layout.units or table.units or columns.keys() - PLAIN_ROLES:
        return None
    chunks = list(table.chunks(list(dict.fromkeys(columns.values()))))
    if len(chunks) != 1 or "," in table.decimal_marks.values():
        return None
    rows = Rows(table, replace(mapping, layout=replace(layout, one_flight=False)), reading)
    roles = rows.parse(chunks[0], line=chunks[0].lines)
    if rows.times.assumed_zone or rows.times.date_order != reading.settings.date_order:
        return None  # each file must settle its own times
    file = np.searchsorted(np.cumsum(lines), roles.pop("line") - 1)
    roles = with_flights(roles, [flight_name(one.name) for one in files], file)
    sample, counts = Sample(roles, file), np.bincount(file, minlength=len(files))
    is_sound = (counts == lines) & (counts > 0) & (counts <= SAMPLE_ROWS)
    is_sound[file[roles["time"] < EARLIEST_UNIX_S]] = False
    is_sound[may_be_implausible(sample)] = is_sound[may_have_other_units(sample, layout.units)] = False
    reading.describe(layout.name, layout.units, rows.times, columns)
    return Flights(Reporter(layout).reports(roles, layout.units), counts, is_sound, reading.description)
