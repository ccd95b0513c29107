"""An extraction folder: its files, and reading it back."""

import json
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sectorcast.airspace.context import AERODROME
from sectorcast.airspace.routes import Routes
from sectorcast.airspace.rules import load_rules
from sectorcast.airspace.sector import Sector
from sectorcast.base.errors import InputError
from sectorcast.base.measures import KINDS, QUALITIES
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.times import iso, to_seconds
from sectorcast.base.units import Floats
from sectorcast.extract.migration import from_format_1
from sectorcast.extract.parts import Measured, join_parts
from sectorcast.extract.runners import run_locally
from sectorcast.extract.windows import StoredTraffic
from sectorcast.io.intake import describe_levels
from sectorcast.io.output.spreadsheet import restore_text, write_csv
from sectorcast.io.store import ReportStore
from sectorcast.tracks.frames import tracks_frame

FORMAT_VERSION = 2
MANIFEST = "extraction.json"
KIND = "extraction"
FILES = [MANIFEST, "series.csv", "events.csv", "intake.json", "neighbours.parquet"]
EVENT_TEXT = ["kind", "aircraft_a", "aircraft_b", "quality", "callsign_a", "callsign_b", "context", "airport"]
EVENT_TEXT += ["dismissed", "geometry", "tcas", "resolution"]
EVENT_FLAGS = dict.fromkeys(["both_level", "counted", "near_collision", "intervention"], "bool")
EVENT_TIMES = ["start", "end", "closest", "worst"]


def write_folder(
    folder: Path,
    traffic: StoredTraffic,
    routes: Routes,
    outages_s: Floats,
    measured: Measured,
    intake: dict[str, Any],
    fingerprint: str,
) -> None:
    """Write everything but the reports."""
    partial = measured.flight_hours[measured.series["flight_hours"].isna()]
    manifest = {
        "format_version": FORMAT_VERSION,
        "fingerprint": fingerprint,
        "settings": traffic.settings.model_dump(mode="json"),
        "span_s": [traffic.first_report_s, traffic.last_report_s],
        "outages_s": outages_s.tolist(),
        "partial_flight_hours": {iso(at.timestamp()): hours for at, hours in partial.items() if hours > 0},
        "sector": traffic.sector.to_json(),
        "routes": {"learnt": routes.learnt, "ends": routes.ends.tolist()},
    }
    (folder / MANIFEST).write_text(json.dumps(manifest))
    (folder / "intake.json").write_text(json.dumps(intake, indent=2))
    write_csv(measured.series.reset_index(), folder / "series.csv")
    write_csv(measured.events, folder / "events.csv")
    measured.neighbours.to_parquet(folder / "neighbours.parquet")


def load(folder: Path | str) -> Extraction:
    """Open an extraction folder.

    Parameters
    ----------
    folder
        What `measure` or `sectorcast extract` wrote, with this or any earlier release.

    Examples
    --------
    >>> import tempfile
    >>> import sectorcast as sc
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sc.measure(sc.example_traffic(), out=folder, period_s=300).series.equals(sc.load(folder).series)
    True
    """
    return Extraction(folder)


class Extraction:
    """The contents of an extraction folder, each read when first used: `series`, `events`, `tracks` and `intake`."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).absolute()
        if missing := [name for name in (*FILES, "reports") if not (self.folder / name).exists()]:
            raise InputError(
                f"{folder} is not a whole extraction folder: it has no {missing[0]}. "
                "Make one with `sectorcast extract`."
            )
        try:
            self._manifest = json.loads((self.folder / MANIFEST).read_bytes())
        except ValueError:
            raise InputError(f"{self.folder / MANIFEST} is damaged. Delete it and extract again.") from None
        if self._manifest["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was written by a newer sectorcast. Upgrade to open it.")
        self._written_ns = (self.folder / MANIFEST).stat().st_mtime_ns
        self.fingerprint: str = self._manifest["fingerprint"]
        self.settings = ExtractionSettings.checked(self._manifest["settings"], str(self.folder / MANIFEST))
        self.rules = load_rules(self.settings)
        self.sector = Sector.from_json(self._manifest["sector"])
        self.outages_s = np.array(self._manifest["outages_s"], dtype=float).reshape(-1, 2)

    @cached_property
    def series(self) -> pd.DataFrame:
        """The measures, indexed by period start."""
        series = pd.read_csv(self._path("series.csv"), index_col="time").astype(float)
        return series.set_axis(pd.to_datetime(series.index, utc=True, format="ISO8601").as_unit("ms"))

    @cached_property
    def events(self) -> pd.DataFrame:
        names = pd.read_csv(self._path("events.csv"), nrows=0).columns
        types = dict.fromkeys(names, "float") | dict.fromkeys(EVENT_TEXT + EVENT_TIMES, "str") | EVENT_FLAGS
        events = pd.read_csv(self._path("events.csv"), dtype=types, keep_default_na=False, na_values=[""])
        for name in set(EVENT_TIMES).intersection(names):
            events[name] = pd.to_datetime(events[name], utc=True, format="ISO8601").dt.as_unit("ms")
        events = events.assign(**{name: restore_text(events[name]) for name in EVENT_TEXT if name in events})
        return events if "counted" in events else from_format_1(events, self._measured(self.settings.period_s).events)

    @cached_property
    def flight_hours(self) -> pd.Series:
        """As in the series, but with what was flown in periods that are only partly observed."""
        partial = pd.Series(self._manifest.get("partial_flight_hours", {}), dtype=float)
        return self.series["flight_hours"].fillna(partial.set_axis(pd.to_datetime(partial.index, utc=True)))

    @cached_property
    def neighbours(self) -> pd.DataFrame:
        return pd.read_parquet(self._path("neighbours.parquet"))

    @cached_property
    def intake(self) -> dict[str, Any]:
        return json.loads(self._path("intake.json").read_bytes())

    @cached_property
    def routes(self) -> Routes:
        stored = self._manifest["routes"]
        return Routes(np.array(stored["ends"], dtype=float).reshape(-1, 2, 2), stored["learnt"])

    @cached_property
    def traffic(self) -> StoredTraffic:
        store = ReportStore(self._path("reports"), check=self._require_unchanged)
        return StoredTraffic(store, self.sector, self.settings, *self._manifest["span_s"])

    def tracks(self, start: Any = None, end: Any = None) -> pd.DataFrame:
        """The cleaned reports in and around the sector, as `clean` gives them, from `start` to before `end`.

        Each is anything that `pandas.Timestamp` takes, in UTC unless it has a zone. The default is all of the data.
        """
        traffic = self.traffic
        start_s = traffic.first_report_s if start is None else _moment_s(start)
        end_s = traffic.last_report_s + 1 if end is None else _moment_s(end)
        tracks, aircraft_names, callsign_names = traffic.tracks(int(start_s), int(end_s))
        tracks = tracks.dropping((tracks.time_s < start_s) | (tracks.time_s >= end_s))
        return tracks_frame((tracks, aircraft_names, callsign_names))

    def event_counts(self) -> pd.DataFrame:
        """The number of events of each kind: those that are counted, by quality, and the others by why not."""
        wanted = "kind", "quality", "counted", "dismissed"
        events = pd.read_csv(
            self._path("events.csv"), usecols=lambda name: name in wanted, keep_default_na=False, dtype=str
        )
        causes = {"dismissed": events.get("dismissed", "") != "", AERODROME: events.get("counted", "") == "False"}
        why = np.select([events["quality"] == "formation", *causes.values()], ["formation", *causes], events["quality"])
        counts = pd.DataFrame({"kind": events["kind"], "why": why}).value_counts()
        columns = [*QUALITIES, AERODROME, *["dismissed"] * bool(self.settings.dismissed)]
        rows = [[counts.get((kind, why), 0) for why in columns] for kind in KINDS]
        return pd.DataFrame(rows, pd.Index(KINDS, name="kind"), columns)

    def describe_levels(self) -> str:
        """The levels covered, and the flight time at others."""
        return describe_levels(self.intake) if "levels" in self.intake else self.sector.describe_levels()

    def series_at(self, period_s: int) -> pd.DataFrame:
        """The series measured again at another period. Distinct aircraft and pairs do not add up over periods."""
        return self.series if period_s == self.settings.period_s else self._measured(period_s).series

    def _measured(self, period_s: int) -> Measured:
        traffic = replace(self.traffic, settings=self.settings.model_copy(update={"period_s": period_s}))
        parts, span_s = run_locally(traffic, self.routes, traffic.windows()), self._manifest["span_s"]
        return join_parts(parts, self.outages_s, span_s, traffic.settings)

    def __repr__(self) -> str:
        first_s, last_s = self._manifest["span_s"]
        counts = self.event_counts()[["observed", "interpolated"]].sum(axis=1)
        return (
            f"Extraction from {iso(first_s)} to {iso(last_s)}: {self.sector.describe()}\n"
            f"  levels: {self.describe_levels()}\n"
            f"  series: {len(self.series):,} periods of {self.settings.period_s} s\n"
            f"  events: {counts['loss']:,} losses, {counts['passing']:,} passings, {counts['conflict']:,} conflicts"
        )

    def _path(self, name: str) -> Path:
        self._require_unchanged()
        return self.folder / name

    def _require_unchanged(self) -> None:
        manifest = self.folder / MANIFEST
        if manifest.exists() and manifest.stat().st_mtime_ns == self._written_ns:
            return
        if not manifest.exists() or json.loads(manifest.read_bytes()) != self._manifest:
            raise InputError(f"{self.folder} has been replaced or removed since it was opened. Load it again.")


def _moment_s(moment: Any) -> float:
    try:
        return float(to_seconds([pd.Timestamp(moment)])[0])
    except ValueError, TypeError:
        raise InputError(f"{moment!r} is not a time. Write it as 2024-06-01 12:00.") from None
