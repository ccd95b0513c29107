"""What every reader is given: the settings, and the account of one file that goes into the intake summary."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from sectorcast.base.errors import InputError
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.text import quoted
from sectorcast.base.times import to_zone
from sectorcast.base.units import Flags
from sectorcast.io.intake import Intake
from sectorcast.io.tables.table import Chunk, Table
from sectorcast.io.tables.timestamps import NOMINAL_DAY, TimeReader

FREE_BAD_LINES = 3
MAX_BAD_SHARE = 0.01
SUFFIXES = re.compile(r"(\.[A-Za-z]\w*)+$")
DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")


def flight_name(file_name: str) -> str:
    """For a file that holds one flight and does not name it."""
    return SUFFIXES.sub("", file_name)


@dataclass
class Reading:
    name: str
    settings: ExtractionSettings
    intake: Intake
    rows: int = 0
    bad_lines: int = 0
    first_fault: str = ""
    description: dict[str, Any] = field(default_factory=dict)
    on_nominal_day: bool = False

    def time_reader(self, where: str, decimal_mark: str | None = ".") -> TimeReader:
        settings = self.settings
        return TimeReader(
            where,
            zone=to_zone(settings.time_zone or "UTC"),
            date_order=settings.date_order,
            unit=settings.time_unit,
            decimal_mark=decimal_mark,
            day=settings.date or self._date_in_name() or NOMINAL_DAY,
        )

    def bad_line(self, place: str, fault: str, suspect: bool = True) -> None:
        """`suspect` is false for a line that is understood, and so is no sign that the file is misread."""
        if suspect:
            self.bad_lines += 1
            self.first_fault = self.first_fault or f"{place}: {fault}"
        self.intake.rows_read += 1
        self.intake.dropped["bad line"] += 1
        self.intake.problem(f"{self.name}, {place}: {fault}")

    def bad_rows(self, table: Table, chunk: Chunk, faults: dict[str, tuple[pa.Array, Flags]]) -> Flags:
        """Report the chunk's broken lines, and its rows with an unreadable cell. `faults` has the cells by role."""
        found, bad = dict(chunk.broken), np.zeros(len(chunk.lines), dtype=bool)
        for role, (cells, unreadable) in faults.items():
            for row in np.flatnonzero(unreadable & ~bad):
                found[int(chunk.lines[row])] = f"{quoted(cells[row])} cannot be read as the {role.replace('_', ' ')}"
            bad |= unreadable
        for line in sorted(found):
            self.bad_line(f"{table.row_word} {line:,}", found[line])
        self.limit_bad_lines(self.rows + len(chunk.lines) + len(chunk.broken))
        return bad

    def limit_bad_lines(self, lines: int) -> None:
        """A few lost reports are bridged like any short gap. Many mean that the file is being misread."""
        if self.bad_lines > max(FREE_BAD_LINES, MAX_BAD_SHARE * lines):
            raise InputError(
                f"{self.name} has {self.bad_lines:,} bad lines in its first {lines:,}, over the limit of "
                f"{MAX_BAD_SHARE:.0%}. The first is {self.first_fault}. Correct them, or check the column mapping."
            )

    def describe(
        self, format_name: str, units: dict[str, str], times: TimeReader | None = None, columns: Any = None
    ) -> None:
        zone = "UTC" if times is None or not times.assumed_zone else self.settings.time_zone or "UTC, assumed"
        self.description = {"format": format_name, "units": units, "time_zone": zone, "columns": columns or {}}
        if zone == "UTC, assumed":
            self.intake.note("Times with no zone were taken as UTC. Set time_zone if they are local.")
        if times and times.undated and not self.settings.date:
            self.on_nominal_day = self._date_in_name() is None
            source = f"the nominal day {NOMINAL_DAY}" if self.on_nominal_day else "the date in the file's name"
            self.intake.note(f"Times with no date start on {source}. Set date to give another.")

    def _date_in_name(self) -> date | None:
        for parts in reversed(DATE_IN_NAME.findall(self.name)):
            with suppress(ValueError):
                return date(*map(int, parts))
        return None
