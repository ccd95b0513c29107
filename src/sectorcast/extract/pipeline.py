"""From input files to an extraction folder."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from sectorcast.airspace.load import load_routes, load_sector
from sectorcast.airspace.sector import Sector, describe_bounds
from sectorcast.errors import InputError
from sectorcast.extract.folder import ENTRIES, Extraction, write_folder
from sectorcast.extract.store import HOUR_S, ReportStore, ReportWriter
from sectorcast.extract.windows import Airspace
from sectorcast.ingest.intake import Intake
from sectorcast.ingest.outages import Coverage
from sectorcast.ingest.read import read_reports
from sectorcast.ingest.reports import screen
from sectorcast.ingest.sources import list_files
from sectorcast.output import publishing
from sectorcast.progress import progress
from sectorcast.settings import ExtractionSettings
from sectorcast.times import iso

MAX_PERIODS = 2_000_000
TOP_CLOSING_SPEED_MS = 170_000 / 300


def extract(inputs: Iterable[str | Path], out: Path | str, settings: ExtractionSettings | None = None) -> Extraction:
    """Read, clean and measure the inputs, and write the extraction folder `out`."""
    settings = settings or ExtractionSettings()
    files = list_files(inputs)
    sector = load_sector(settings)
    routes = load_routes(settings, sector)
    intake = Intake()
    with publishing(Path(out), ENTRIES) as folder:
        coverage, extent = _store_reports(files, folder / "reports", sector, settings, intake)
        airspace = Airspace(ReportStore(folder / "reports"), sector, settings, *_span_s(coverage, settings, intake))
        intake.sampling_interval_s = _sampling_interval_s(airspace.store, settings)
        if routes is None:
            routes = airspace.learn_routes()
        # A listed outage includes its start; a silence begins just after the last report.
        listed_s = [(start.timestamp() - 1e-3, end.timestamp()) for start, end in settings.outages]
        outages_s = np.concatenate([coverage.outages_s(), np.reshape(listed_s, (-1, 2))])
        parts = [airspace.measure(window, routes) for window in progress(airspace.windows(), "Measuring")]
        if not any(part.traffic["volume"].any() for part in parts):
            dropped = sum((part.dropped for part in parts), intake.dropped)
            raise InputError(
                f"The sector is empty: no aircraft flies inside it. It covers {sector.describe()}; the reports "
                f"cover {extent} ({_rows_in_words(intake.rows_read, dropped)}). Check the outline (longitude comes "
                "first), the levels, the units and the rules."
            )
        measured = airspace.join(parts, outages_s)
        intake.dropped += measured.dropped
        intake.fitted += measured.fitted
        intake.outages = [[iso(round(start_s)), iso(round(end_s))] for start_s, end_s in outages_s]
        write_folder(folder, airspace, routes, outages_s, measured, intake.to_json(), _fingerprint(files, settings))
    return Extraction(out)


def extract_if_changed(inputs: list[str], out: Path, settings: ExtractionSettings) -> Extraction:
    return Extraction(out) if is_current(out, inputs, settings) else extract(inputs, out, settings)


def is_current(folder: Path, inputs: list[str], settings: ExtractionSettings) -> bool:
    """Whether the folder was made from the same bytes, with the same settings, by the same code."""
    with suppress(InputError):
        return Extraction(folder).fingerprint == _fingerprint(list_files(inputs), settings)
    return False


def _store_reports(
    files: list[Path], folder: Path, sector: Sector, settings: ExtractionSettings, intake: Intake
) -> tuple[Coverage, str]:
    """Keep the airborne reports near the sector. Returns when anything was heard, and where, in words."""
    coverage, writer = Coverage(), ReportWriter(folder)
    margin_m = TOP_CLOSING_SPEED_MS * max(settings.look_ahead_s, 300)
    low, high = np.full(3, np.nan), np.full(3, np.nan)
    for table in read_reports(files, settings, intake):
        reports = screen(table, intake)
        coverage.add(reports)
        place = reports[["longitude", "latitude", "altitude_ft"]]
        low, high = np.fmin(low, place.min().to_numpy()), np.fmax(high, place.max().to_numpy())
        reports = intake.drop(reports, reports["on_ground"].to_numpy(bool), "on the ground")
        near = sector.near(reports["latitude"].to_numpy(), reports["longitude"].to_numpy(), margin_m)
        writer.add(intake.drop(reports, ~near, "far from the sector"))
    writer.flush()
    heights = "no usable altitude" if np.isnan(low[2]) else f"{low[2]:,.0f} to {high[2]:,.0f} ft"
    return coverage, f"{heights}, {describe_bounds(*low[:2], *high[:2])}"


def _sampling_interval_s(store: ReportStore, settings: ExtractionSettings) -> float | None:
    """The median time between an aircraft's reports in the busiest hour."""
    if not store.rows_by_hour:
        return None
    hour_s = max(store.rows_by_hour, key=store.rows_by_hour.__getitem__)
    reports = store.read(hour_s, hour_s + HOUR_S)[["aircraft", "time_s"]].sort_values("time_s")
    steps_s = reports.groupby("aircraft")["time_s"].diff()
    if not len(steps_s := steps_s[steps_s > 0]):
        return None
    if (interval_s := round(float(steps_s.median()), 2)) > settings.max_gap_s:
        raise InputError(
            f"An aircraft's reports are typically {interval_s:g} s apart, and no track is drawn across more than "
            f"{settings.max_gap_s:g} s, so conflicts would be missed. Use denser data, or raise max_gap_s and "
            "treat the events as rough."
        )
    return interval_s


def _span_s(coverage: Coverage, settings: ExtractionSettings, intake: Intake) -> tuple[float, float]:
    heard_s = coverage.stretches_s()
    if not len(heard_s):
        raise InputError(
            f"The input has no usable report ({_rows_in_words(intake.rows_read, intake.dropped)}). "
            "Each needs an aircraft, a time and a position."
        )
    first_s, last_s = float(heard_s[0, 0]), float(heard_s[-1, 1])
    intake.start, intake.end = iso(first_s), iso(last_s)
    if (last_s - first_s) / settings.period_s > MAX_PERIODS:
        raise InputError(
            f"The reports run from {intake.start} to {intake.end}, over the limit of {MAX_PERIODS:,} periods. "
            "Check for a wrong date, or use a longer period."
        )
    return first_s, last_s


def _rows_in_words(read: int, dropped: Counter[str]) -> str:
    return f"{read:,} rows" + "".join(f", {count:,} dropped as '{reason}'" for reason, count in (+dropped).items())


def _fingerprint(files: list[Path], settings: ExtractionSettings) -> str:
    digest = hashlib.sha256(settings.model_dump_json().encode())
    code = sorted(Path(__file__).parents[1].rglob("*.py"))
    for path in [*files, *filter(None, [settings.sector, settings.routes]), *code]:
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
