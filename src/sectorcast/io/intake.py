"""The intake summary: what was read, and what was dropped and why."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sectorcast.base.text import printable
from sectorcast.base.units import Flags

LISTED = 100  # the files, problems and files passed over that are named; the rest are counted
SHOWN = 10
SITE = "{aircraft:,} aircraft held near latitude {latitude:.2f}, longitude {longitude:.2f} ({reports:,} reports)"


@dataclass
class Intake:
    files: list[dict[str, Any]] = field(default_factory=list)
    rows_read: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    fitted: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    problem_count: int = 0
    passed_over: list[str] = field(default_factory=list)
    passed_over_count: int = 0
    sampling_interval_s: float | None = None
    start: str = ""
    end: str = ""
    outages: list[list[str]] = field(default_factory=list)
    levels: str = ""
    minima: str = ""
    flight_hours: float = 0
    flight_hours_at_other_levels: float = 0  # within the sector's outline
    spoofing: list[dict[str, float]] = field(default_factory=list)

    def drop(self, table: pa.Table, faults: dict[str, Flags]) -> pa.Table:
        """A row is counted under its first fault."""
        faulty = np.zeros(len(table), dtype=bool)
        for reason, fault in faults.items():
            self.dropped[reason] += int(np.count_nonzero(fault & ~faulty))
            faulty |= fault
        return table.filter(~faulty) if faulty.any() else table

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def problem(self, text: str) -> None:
        """A bad line, or a damaged file that the settings allow to be skipped."""
        self.problem_count += 1
        self.problems += [text] * (self.problem_count <= LISTED)

    def pass_over(self, reason: str) -> None:
        self.passed_over_count += 1
        self.passed_over += [reason] * (self.passed_over_count <= LISTED)

    def add_file(self, name: str, description: dict[str, Any], rows: int, members: int = 1) -> None:
        """Alike members of an archive share an entry. So do alike files, from `name` to `last`, once there are many."""
        last = self.files[-1] if self.files else {}
        is_same = name == last.get("last", last.get("name"))
        if not (description.items() <= last.items() and (is_same or len(self.files) > LISTED)):
            self.files.append({"name": name} | description | {"members": 0, "rows": 0})
        elif not is_same:
            last["last"] = name
        self.files[-1]["members"] += members
        self.files[-1]["rows"] += rows

    def add(self, later: Intake) -> None:
        """As if what `later` read had been read into this."""
        for file in later.files:
            description = {key: value for key, value in file.items() if key not in ("name", "last", "members", "rows")}
            self.add_file(file["name"], description, file["rows"], file["members"])
            self.files[-1] |= {"last": file["last"]} if "last" in file else {}
        self.rows_read += later.rows_read
        self.dropped.update(later.dropped)
        self.problems = (self.problems + later.problems)[:LISTED]
        self.problem_count += later.problem_count
        self.passed_over = (self.passed_over + later.passed_over)[:LISTED]
        self.passed_over_count += later.passed_over_count
        self.notes = list(dict.fromkeys(self.notes + later.notes))

    def to_json(self) -> dict[str, Any]:
        counts = {name: dict(sorted((+getattr(self, name)).items())) for name in ("dropped", "fitted")}
        return asdict(self) | counts | {"rows_kept": self.rows_read - self.dropped.total()}


def intake_table(intake: dict[str, Any]) -> pd.DataFrame:
    """The stored summary as rows of item and value, for the terminal and the notebook."""
    files, interval_s = intake["files"], intake["sampling_interval_s"]
    formats: Counter[str] = Counter()
    for file in files:
        formats[file["format"]] += file["members"]

    def distinct(key: str, template: str) -> list[str]:
        spelt = (", ".join(template.format(*pair) for pair in file[key].items()) for file in files)
        return [printable(text) for text in dict.fromkeys(spelt) if text][:SHOWN]

    outages = [f"{start} to {end}" for start, end in intake["outages"][:SHOWN]]
    spoofing = [SITE.format_map(site) for site in intake.get("spoofing", [])]
    rows = [
        *(("Format", f"{name}, {count:,} file{'s' * (count > 1)}") for name, count in formats.items()),
        *(("Columns", text) for text in distinct("columns", "{}={}")),
        *(("Units", text) for text in distinct("units", "{} in {}")),
        ("Time zone", "; ".join(dict.fromkeys(file["time_zone"] for file in files))),
        ("Span", f"{intake['start']} to {intake['end']}"),
        ("Sampling interval", "none" if interval_s is None else f"{interval_s:g} s (median)"),
        ("Rows read", f"{intake['rows_read']:,}"),
        *((f"Dropped: {reason}", f"{count:,}") for reason, count in intake["dropped"].items()),
        ("Rows kept", f"{intake['rows_kept']:,}"),
        *((f"Fitted from positions: {what}", f"{count:,}") for what, count in intake["fitted"].items()),
        ("Outages", f"{len(intake['outages']):,}"),
        *_first_few("Outage", outages, len(intake["outages"])),
        *_first_few("Problem", intake["problems"], intake["problem_count"]),
        *_first_few(
            "Not read", [reason.split(". ")[0] for reason in intake["passed_over"]], intake["passed_over_count"]
        ),
        *_first_few("Spoofing", spoofing, len(spoofing)),
        *(("Note", note) for note in intake["notes"]),
        *([("Levels", describe_levels(intake)), ("Minima", intake["minima"])] if "levels" in intake else []),
    ]
    return pd.DataFrame(rows, columns=["item", "value"])


def describe_levels(intake: dict[str, Any]) -> str:
    inside, outside = intake["flight_hours"], intake["flight_hours_at_other_levels"]
    left_out = (
        f"{outside:,.1f} at other levels ({outside / (inside + outside):.0%}) are left out"
        if outside
        else "none lie outside"
    )
    return f"{intake['levels']}: {inside:,.1f} flight hours; {left_out}"


def _first_few(item: str, texts: list[str], count: int) -> list[tuple[str, str]]:
    more = [f"and {count - SHOWN:,} more: see intake.json"] if count > SHOWN else []
    return [(item, text) for text in texts[:SHOWN] + more]
