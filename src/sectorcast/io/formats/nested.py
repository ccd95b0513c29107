"""The reader of every JSON layout. msgspec decodes and checks only the fields that the layout declares."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import chain
from operator import attrgetter, getitem
from types import GenericAlias
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sectorcast.base.text import quoted
from sectorcast.io.faults import Damaged
from sectorcast.io.formats.layout import IDENTITY, LABELS, Nested, Roles
from sectorcast.io.formats.reporter import Reporter, interpret
from sectorcast.io.formats.shapes import TIMES, shapes_of
from sectorcast.io.names import as_names
from sectorcast.io.reading import Reading, flight_name
from sectorcast.io.streams import HEAD_BYTES, Source
from sectorcast.io.tables.cells import among, column_of, floats, numbers
from sectorcast.io.tables.json_values import BadValue, json_values
from sectorcast.io.tables.timestamps import TimeReader, from_unix

BATCH_RECORDS = 50_000


class NestedReader:
    """Gathers the records of one layout from file after file, since a file is often one small snapshot."""

    def __init__(self, layout: Nested) -> None:
        self._layout, self._reporter = layout, Reporter(layout)
        self._way = layout.records.split(".") if layout.records else []
        self._document, self._record, self._kinds = shapes_of(layout)
        self._holders: list[Any] = []
        self._groups: list[list[Any]] = []  # the records of each holder
        self._flights: list[str] = []
        self._waiting = 0
        self._latest: Reading | None = None
        self._signature = [re.compile(pattern) for pattern in layout.signature.split()]
        self._decoder = msgspec.json.Decoder(self._document | GenericAlias(list, self._document), strict=False)

    def read(self, source: Source, reading: Reading) -> Iterator[pa.Table]:
        """Some of the file's reports may come only with those of a later file, or from `rest`."""
        count = 0
        for values in json_values(source, self._document):
            if not isinstance(values[0], msgspec.Struct):
                checked = (self._checked(value, number, reading) for number, value in enumerate(values, count + 1))
                documents = [document for document in checked if document is not None]
            else:
                documents = values
            yield from self._add(documents, count, reading)
            count += len(values)
        if reading.bad_lines and not reading.rows:
            raise Damaged(f"{source.name} is not a valid {self._layout.name} ({reading.first_fault}). Fetch it again.")
        reading.limit_bad_lines(reading.rows + reading.bad_lines)
        reading.describe(self._layout.name, self._layout.units)

    def decoded(self, text: str) -> list[Any]:
        """The documents of a file that is one faultless value of this layout; else none."""
        if not self._way or not all(pattern.search(text, 0, HEAD_BYTES) for pattern in self._signature):
            return []
        try:
            value = self._decoder.decode(text)
        except msgspec.DecodeError, RecursionError:
            return []
        return value if type(value) is list else [value]

    def read_decoded(self, documents: list[Any], reading: Reading) -> Iterator[pa.Table]:
        reading.describe(self._layout.name, self._layout.units)
        return self._add(documents, 0, reading)

    def _add(self, documents: list[Any], values_before: int, reading: Reading) -> Iterator[pa.Table]:
        holders = self._holders_in(documents, lambda value, key: getattr(value, f"at_{key}"))
        groups = [getattr(one, f"at_{self._way[-1]}") or [] for one in holders] if self._way else [documents]
        if self._layout.one_flight:
            numbers_in_file = range(values_before + 1, values_before + 1 + len(groups))
            self._flights += [flight_name(reading.name) + f" {number}" * (number > 1) for number in numbers_in_file]
        self._holders += holders if self._way else [None]
        self._groups += groups
        rows, self._latest = sum(map(len, groups)), reading
        reading.rows, self._waiting = reading.rows + rows, self._waiting + rows + len(groups)
        if self._waiting >= BATCH_RECORDS:
            yield from self._reports()

    def rest(self) -> Iterator[pa.Table]:
        yield from self._reports()
        yield from self._reporter.rest()

    def _holders_in(self, values: list[Any], get: Callable[[Any, str], Any]) -> list[Any]:
        for step in self._way[:-1]:
            values = [get(value, step.removesuffix("[]")) for value in values]
            values = list(chain.from_iterable(values)) if step.endswith("[]") else values
        return values

    def _checked(self, value: Any, number: int, reading: Reading) -> Any:
        """A plain value as a document, less its bad records; or None."""

        def report(value: Any, error: Exception, suspect: bool = True) -> None:
            fault = f"{quoted(value)} is not part of a {self._layout.name} ({error})"
            reading.bad_line(f"record {number:,}", fault, suspect)

        if isinstance(value, BadValue):
            return reading.bad_line(f"record {number:,}", value.fault)
        if not isinstance(document := _typed(value, self._document), Exception):
            return document
        has_records = not self._way
        with suppress(TypeError, LookupError):
            for holder in self._holders_in([value], getitem) if self._way else []:
                if not isinstance(records := holder[self._way[-1]], list):
                    break
                holder[self._way[-1]] = []
                for record in records:
                    has_records = True
                    if isinstance(error := _typed(record, self._record), Exception):
                        report(record, error)
                    else:
                        holder[self._way[-1]].append(record)
        if isinstance(document := _typed(value, self._document), Exception):
            return report(value, document, suspect=has_records)  # one with no records is a server's complaint
        return document

    def _reports(self) -> Iterator[pa.Table]:
        holders, groups, flights = self._holders, self._groups, self._flights
        self._holders, self._groups, self._flights, self._waiting = [], [], [], 0
        if not (records := list(chain.from_iterable(groups))) or not self._latest:
            return
        clock = self._latest.time_reader(f"{self._latest.name}: the time")
        owner = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        roles: Roles = {"document": owner, "ground": np.zeros(len(records), dtype=bool)}
        found = {"^": holders} | _transposed(records)
        for role, paths in self._layout.columns.items():
            options = []
            for path in paths.split("|"):
                column = _column(_at(path, found), self._kinds[role], clock if role in TIMES else None)
                options.append(column.take(owner) if path[0] == "^" else column)
            if role == "altitude":
                roles["ground"] = roles["ground"] | np.any([np.isneginf(column) for column in options], axis=0)
                options = [np.where(np.isneginf(column), np.nan, column) for column in options]
            roles[role] = reduce(_either, [roles[role], *options] if role == "ground" else options)
        if flights:
            named = pa.array(flights).take(owner)
            roles["flight_id"] = _either(roles["flight_id"], named) if "flight_id" in roles else named
        roles |= {role: as_names(column) for role, column in roles.items() if role in (*IDENTITY, *LABELS)}
        interpret(roles, self._layout)
        yield self._reporter.reports(roles, self._layout.units)


def _typed(value: Any, kind: Any) -> Any:
    """The value as this type, or the error. By way of JSON, in which Python's NaN becomes null."""
    try:
        return msgspec.json.decode(msgspec.json.encode(value), type=kind, strict=False)
    except (msgspec.MsgspecError, UnicodeError, OverflowError, RecursionError) as error:
        return error


def _transposed(records: list[Any]) -> dict[str, list[Any]]:
    """The values of each field. Slicing one flat list is twice as quick as fetching attributes."""
    fields, cells = records[0].__struct_fields__, list[Any]()
    for values in map(msgspec.structs.astuple, records):
        cells += values
    return {field.removeprefix("at_"): cells[place :: len(fields)] for place, field in enumerate(fields)}


def _at(path: str, found: dict[str, list[Any]]) -> list[Any]:
    """The value at this path for each record or holder. `found` keeps the paths already followed."""
    if path not in found:
        before, _, key = path.rpartition(".") if "." in path else ("^", "", path.removeprefix("^"))
        get, values = attrgetter(f"at_{key}"), _at(before, found)
        found[path] = [value and get(value) for value in values] if "." in path else list(map(get, values))
    return found[path]


def _column(values: list[Any], kind: Any, clock: TimeReader | None) -> Any:
    """The word `ground` in place of a number becomes minus infinity."""
    if kind in (str, str | int):
        return column_of(values).cast(pa.string())
    if kind is bool:
        return pa.array(values, pa.bool_()).fill_null(False).to_numpy(zero_copy_only=False)
    if kind is Any:
        return values
    try:
        column = floats(pa.array(values, pa.float64()))
    except pa.ArrowException:
        is_word = np.array([type(value) is str for value in values])
        cells = np.array(values, dtype=object)
        words, cells[is_word] = pa.array(cells[is_word], pa.string()), None
        column = floats(pa.array(cells, pa.float64())).copy()
        spelt = clock.read(words) if clock else numbers(words)
        column[is_word] = np.where(among(words, ["ground"]), -np.inf, spelt.values)
    return from_unix(column) if clock else column


def _either(first: Any, second: Any) -> Any:
    if isinstance(first, pa.Array):
        return pc.coalesce(first, second)
    return first | second if first.dtype == bool else np.where(np.isnan(first), second, first)
