"""Any table with a row for each report, in a recognised layout or through a mapping."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sectorcast.base.text import quoted
from sectorcast.base.threads import one_ahead
from sectorcast.base.units import Ints
from sectorcast.io.formats.layout import IDENTITY, LABELS, Roles, only
from sectorcast.io.formats.mapping import Mapping, map_columns
from sectorcast.io.formats.plausibility import Sample, check_plausible
from sectorcast.io.formats.reporter import Reporter, interpret
from sectorcast.io.formats.unit_evidence import settle_units
from sectorcast.io.names import as_names
from sectorcast.io.reading import Reading, flight_name
from sectorcast.io.tables.cells import OTHER_MARK, Parsed, among, is_text, numbers, simplified
from sectorcast.io.tables.table import Chunk, Table

NUMERIC = ("position_age", "latitude", "longitude", "altitude", "speed", "track", "climb")
OPTIONAL = ("selected_altitude", "fms_altitude_ft", "pressure_hpa", "nic", "type_code")  # a bad cell costs no row
NAMED = (*IDENTITY, *LABELS, "altitude_source", "register")
IN_THOUSANDS = ("altitude", "selected_altitude", "fms_altitude_ft", "climb")
ON_GROUND = ["true", "t", "1", "1.0", "-1", "yes", "y", "g", "ground", "wahr", "vrai", "verdadero", "vero"]
HAS_DATE = re.compile(r"\d{4}|\d[/-]\d|[a-zA-Z]{3}")


def read_table(table: Table, reading: Reading) -> Iterator[pa.Table]:
    mapping = map_columns(table, reading.settings)
    rows, units, reporter = Rows(table, mapping, reading), mapping.units, Reporter(mapping.layout)
    with one_ahead(table.chunks(list(dict.fromkeys(mapping.columns.values())))) as chunks:
        for number, chunk in enumerate(chunks):
            roles = rows.parse(chunk)
            if number == 0:
                sample = Sample(roles)
                check_plausible(table.name, sample)
                units = settle_units(sample, mapping, reading)
            yield reporter.reports(roles, units)
    yield from reporter.rest()
    reading.describe(mapping.layout.name, units, rows.times, mapping.columns)


class Rows:
    """Turns the chunks of one table into an array for each role."""

    def __init__(self, table: Table, mapping: Mapping, reading: Reading) -> None:
        self._table, self._mapping, self._reading = table, mapping, reading
        self._clocks = {
            role: reading.time_reader(self._where(role), table.decimal_marks.get(name))
            for role, name in mapping.columns.items()
            if role in ("time", "position_time")
        }
        self.times = self._clocks.get("position_time") or self._clocks["time"]
        self._marks = {role: table.decimal_marks.get(name, ".") for role, name in mapping.columns.items()}

    def parse(self, chunk: Chunk, **carried: Ints) -> Roles:
        """`carried` are arrays that lose the same rows as the roles do."""
        columns = self._mapping.columns.items()
        cells = {role: (as_names if role in NAMED else simplified)(chunk.cells[name]) for role, name in columns}
        if "date" in cells and "time" in cells:
            cells["time"] = _with_date(cells["date"], cells["time"])
        if "position" in cells:
            halves = pc.extract_regex(cells["position"].cast(pa.string()), r"^(?P<latitude>[^,]*),?(?P<longitude>.*)$")
            cells |= {role: pc.struct_field(halves, role) for role in ("latitude", "longitude")}
        ground = among(cells["ground"], ON_GROUND) if "ground" in cells else np.zeros(len(chunk.lines), dtype=bool)
        if self._mapping.units.get("altitude") != "fl" and (mark := _thousands_mark(cells["altitude"])):
            self._marks |= dict.fromkeys(IN_THOUSANDS, OTHER_MARK[mark])
        parsed = {role: clock.read(cells[role]) for role, clock in self._clocks.items()}
        parsed |= {role: self._numbers(role, cells[role]) for role in NUMERIC if role in cells}
        if parsed["altitude"].unreadable.any():
            says_ground = among(cells["altitude"], ["ground", "gnd"])
            parsed["altitude"] = Parsed(parsed["altitude"].values, parsed["altitude"].unreadable & ~says_ground)
            ground = ground | says_ground

        roles: Roles = {role: values for role, (values, _) in parsed.items()}
        roles |= {role: self._numbers(role, cells[role]).values for role in OPTIONAL if role in cells}
        roles |= {role: cells[role] for role in NAMED if role in cells} | {"ground": ground} | carried
        if self._mapping.layout.one_flight:
            roles = with_flights(roles, [flight_name(self._reading.name)], np.zeros(len(ground), dtype=int))
        interpret(roles, self._mapping.layout)

        faults = {role: (cells[role], unreadable) for role, (_, unreadable) in parsed.items()}
        keep = ~self._reading.bad_rows(self._table, chunk, faults)
        nowhere = np.isnan(roles["time"]) & np.isnan(roles["latitude"])
        if nowhere.any():
            empty = [among(column, [None]) for column in cells.values()]
            keep &= ~np.all(empty, axis=0)
        return only(roles, keep)

    def _numbers(self, role: str, column: pa.Array) -> Parsed:
        if (
            role in ("altitude", "selected_altitude")
            and self._mapping.units.get("altitude") == "fl"
            and is_text(column)
        ):
            column = pc.utf8_ltrim(column, "FLfl ")
        mark = self._marks.get(role, ".")
        if role in ("latitude", "longitude", "track") and is_text(column) and mark != ".":
            return numbers(pc.replace_substring(column, ",", "."))  # degrees have no thousands
        return numbers(column, mark, self._where(role))

    def _where(self, role: str) -> str:
        return f"{self._table.name}: column {quoted(self._mapping.columns.get(role, role))}"


def with_flights(roles: Roles, names: list[str], flight: Ints) -> Roles:
    """A flight's first callsign stands for all its rows, and its name where it has none."""
    callsigns = pc.utf8_trim_whitespace(roles.get("callsign", pa.nulls(len(flight))).cast(pa.string()))
    given = np.flatnonzero(pc.not_equal(callsigns, "").fill_null(False))
    first = np.full(len(names), -1)
    first[flight[given[::-1]]] = given[::-1]
    named = {"callsign": callsigns.take(pa.array(first, mask=first < 0)), "flight_id": pa.array(names)}
    return roles | {role: as_names(column).take(flight) for role, column in named.items()}


def _with_date(dates: pa.Array, clocks: pa.Array) -> pa.Array:
    text = clocks.cast(pa.string())
    first = next(iter(text.drop_null()[:1].to_pylist()), "")
    if ":" not in first or HAS_DATE.search(first.partition(".")[0]) or first.partition(":")[0].count(".") > 1:
        return clocks
    days = dates.cast(pa.date32()) if pa.types.is_timestamp(dates.type) else dates
    return pc.binary_join_element_wise(days.cast(pa.string()), text, " ")


def _thousands_mark(altitudes: pa.Array) -> str | None:
    """The mark in 15.000 or 15,000, if all are so. No traffic stays under 100 ft, measured to a thousandth."""
    if not is_text(altitudes):
        return None
    for cells in (altitudes[:200], altitudes):
        if not pc.all(
            pc.match_substring_regex(cells, r"^\s*(\D*|-?\d{1,3}|-?[1-9]\d?[.,]\d{3})\s*$"), min_count=0
        ).as_py():
            return None
    return next(
        (mark for mark in OTHER_MARK if pc.any(pc.match_substring_regex(altitudes, rf"\d\{mark}")).as_py()), None
    )
