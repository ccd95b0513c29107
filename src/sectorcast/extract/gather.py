"""The first stage of an extraction: every input read once, and the reports near the sector stored by hour."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from sectorcast.airspace.sector import Sector, describe_bounds
from sectorcast.base.errors import InputError
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.times import iso
from sectorcast.base.units import Floats
from sectorcast.io.distant import FAR, OUTSIDE_SPAN
from sectorcast.io.inputs import Inputs
from sectorcast.io.intake import Intake
from sectorcast.io.outages import Coverage
from sectorcast.io.reports import screen
from sectorcast.io.store import ReportWriter
from sectorcast.io.upstream import THINNED_TO_S, UPSTREAM, inbound, near_m

MAX_PERIODS = 2_000_000
PLACE = ["longitude", "latitude", "altitude_ft"]


@dataclass
class Gathered:
    """What is known after some batches of files."""

    batches: int = 0
    intake: Intake = field(default_factory=Intake)
    coverage: Coverage = field(default_factory=Coverage)
    extent: Floats = field(default_factory=lambda: np.full((2, len(PLACE)), np.nan))

    def describe_extent(self) -> str:
        low, high = self.extent
        heights = "no usable altitude" if np.isnan(low[2]) else f"{low[2]:,.0f} to {high[2]:,.0f} ft"
        return f"{heights}, {describe_bounds(*low[:2], *high[:2])}"

    def to_json(self) -> dict[str, Any]:
        return {
            "batches": self.batches,
            "intake": vars(self.intake),
            "coverage": self.coverage.to_json(),
            "extent": self.extent.tolist(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        counts = {name: Counter(stored["intake"][name]) for name in ("dropped", "fitted")}
        intake = Intake(**stored["intake"] | counts)
        return cls(stored["batches"], intake, Coverage.from_json(stored["coverage"]), np.array(stored["extent"]))


def gather(
    inputs: Inputs, folder: Path, sector: Sector, settings: ExtractionSettings, gathered: Gathered
) -> Iterator[Gathered]:
    """Go on from `gathered`, and yield it whenever a batch is safely on disk."""
    intake = gathered.intake
    # A fetched day is thinned before it is cut, so a minute that `start` cuts would differ from a file's.
    first_minute_s = np.ceil(settings.start.timestamp() / THINNED_TO_S) * THINNED_TO_S if settings.start else -np.inf
    if not gathered.batches:
        gathered.coverage = Coverage(inputs.files)
    for batch in inputs.batches(sector)[gathered.batches :]:
        with (
            ReportWriter(folder, gathered.batches) as writer,
            ReportWriter(folder / UPSTREAM, gathered.batches) as upstream,
        ):
            for table in batch(settings, intake):
                reports = admitted(table, settings, intake, gathered.coverage)
                for extreme, so_far in zip((np.fmin, np.fmax), gathered.extent, strict=True):
                    found = [extreme.reduce(reports[name].to_numpy(), initial=np.nan) for name in PLACE]
                    extreme(so_far, found, out=so_far)
                far = ~sector.near(reports["latitude"].to_numpy(), reports["longitude"].to_numpy(), near_m(settings))
                on_ground = reports["on_ground"].to_numpy()
                if far.any():
                    in_whole_minutes = reports["time_s"].to_numpy() >= first_minute_s
                    upstream.add(inbound(reports.filter(far & ~on_ground & in_whole_minutes), sector))
                writer.add(intake.drop(reports, {FAR: far, "on the ground": on_ground}))
        gathered.batches += 1
        yield gathered


def admitted(table: pa.Table, settings: ExtractionSettings, intake: Intake, coverage: Coverage) -> pa.Table:
    """The usable reports from `start` to before `end`. Any beyond a limit show that the data reaches it."""
    reports = screen(table, intake)
    for limit, is_beyond, inside_s in ((settings.start, np.less, 0), (settings.end, np.greater_equal, -1e-3)):
        if limit and (beyond := is_beyond(reports["time_s"].to_numpy(), limit.timestamp())).any():
            coverage.reach(limit.timestamp() + inside_s)
            reports = intake.drop(reports, {OUTSIDE_SPAN: beyond})
    coverage.add(reports)
    return reports


def heard_span_s(coverage: Coverage, settings: ExtractionSettings, intake: Intake) -> tuple[float, float]:
    if not coverage.reports():
        raise InputError(
            f"The input has no usable report ({rows_in_words(intake.rows_read, intake.dropped)}). "
            "Each needs an aircraft, a time and a position."
        )
    heard_s = coverage.stretches_s()
    first_s, last_s = float(heard_s[0, 0]), float(heard_s[-1, 1])
    intake.start, intake.end = iso(first_s), iso(last_s)
    if (last_s - first_s) / settings.period_s > MAX_PERIODS:
        raise InputError(
            f"The reports run from {intake.start} to {intake.end}, over the limit of {MAX_PERIODS:,} periods. "
            "Check for a wrong date, or use a longer period."
        )
    return first_s, last_s


def rows_in_words(read: int, dropped: Counter[str]) -> str:
    return f"{read:,} rows" + "".join(f", {count:,} dropped as '{reason}'" for reason, count in (+dropped).items())
