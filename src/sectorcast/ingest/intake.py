"""The intake summary: what was read, and what was dropped and why."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from sectorcast.units import Flags


@dataclass
class Intake:
    files: list[dict[str, Any]] = field(default_factory=list)
    rows_read: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    fitted: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    start: str = ""
    end: str = ""
    outages: list[list[str]] = field(default_factory=list)

    def drop(self, table: pd.DataFrame, rows: Flags, reason: str) -> pd.DataFrame:
        if not rows.any():
            return table
        self.dropped[reason] += int(rows.sum())
        return table[~rows]

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def to_json(self) -> dict[str, Any]:
        counts = {name: dict(sorted((+getattr(self, name)).items())) for name in ("dropped", "fitted")}
        return asdict(self) | counts | {"rows_kept": self.rows_read - self.dropped.total()}


def summarise(intake: dict[str, Any]) -> pd.DataFrame:
    """The stored summary as rows of item and value, for the terminal and the notebook."""
    rows = [
        ("Files", f"{len(intake['files']):,}"),
        ("Span", f"{intake['start']} to {intake['end']}"),
        ("Rows read", f"{intake['rows_read']:,}"),
        *((f"Dropped: {reason}", f"{count:,}") for reason, count in intake["dropped"].items()),
        ("Rows kept", f"{intake['rows_kept']:,}"),
        *((f"Fitted from positions: {what}", f"{count:,}") for what, count in intake["fitted"].items()),
        ("Outages", f"{len(intake['outages']):,}"),
        *(("Note", note) for note in intake["notes"]),
    ]
    return pd.DataFrame(rows, columns=["item", "value"])
