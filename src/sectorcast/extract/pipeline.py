"""From traffic to an extraction folder."""

import tempfile
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from sectorcast.airspace.routes import Routes
from sectorcast.airspace.rules import load_rules
from sectorcast.airspace.sector import Sector
from sectorcast.base.errors import InputError
from sectorcast.base.progress import console, progress
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.times import iso
from sectorcast.base.units import HOUR_S
from sectorcast.extract.checkpoint import Checkpoint
from sectorcast.extract.coverage import find_outages_s
from sectorcast.extract.dismissal import unused
from sectorcast.extract.fingerprint import fingerprint, input_digests
from sectorcast.extract.folder import FILES, KIND, Extraction, write_folder
from sectorcast.extract.gather import gather, heard_span_s, rows_in_words
from sectorcast.extract.parts import join_parts, joined
from sectorcast.extract.runners import Runner, runner
from sectorcast.extract.windows import StoredTraffic, routes_flown
from sectorcast.io.airspace.load import load_routes, load_sector
from sectorcast.io.inputs import Inputs
from sectorcast.io.output.publishing import alone_in, publishing, unfinished
from sectorcast.io.store import ReportStore
from sectorcast.tracks.sampling import sampling_interval_s
from sectorcast.tracks.spoofing import sites
from sectorcast.tracks.tracks import to_tracks


class Job:
    """An extraction that is yet to be run, with the fingerprint of all that decides its result."""

    def __init__(self, source: Any, settings: ExtractionSettings) -> None:
        self.inputs, self.settings = Inputs(source), settings
        self.sector: Sector = load_sector(settings)
        self.routes: Routes | None = load_routes(settings, self.sector)
        # A table in memory is quicker to measure again than to hash.
        self.digests = input_digests(self.inputs.files) + [("table", uuid4().hex) for _ in self.inputs.frames]
        self.digests += [(day.record.archive, day.record.sha256) for day in self.inputs.days if not day.record.fault]
        self.fingerprint = fingerprint(self.digests, self.sector, self.routes, settings)

    def is_done_in(self, folder: Path) -> bool:
        with suppress(InputError):
            return Extraction(folder).fingerprint == self.fingerprint
        return False

    def run(self, out: Path, scheduler: str | None = None, reuse: bool = False) -> Extraction:
        """Unfinished work is kept in `out`, unless the input is at fault. `reuse` takes a finished one as it is."""
        with alone_in(out):
            if not (reuse and self.is_done_in(out)):
                with (
                    runner(scheduler) as measure,
                    publishing(out, KIND, FILES) as staged,
                    unfinished(out, KIND, self.fingerprint) as kept,
                ):
                    self._run(staged, Checkpoint(kept), measure)
            return Extraction(out)

    def _run(self, staged: Path, checkpoint: Checkpoint, measure: Runner) -> None:
        sector, settings, gathered = self.sector, self.settings, checkpoint.gathered()
        if gathered.batches:
            console.print("Resuming an unfinished extraction")
        for so_far in gather(self.inputs, checkpoint.reports, sector, settings, gathered):
            checkpoint.save_gathered(so_far)
        intake, coverage = gathered.intake, gathered.coverage
        span_s = heard_span_s(coverage, settings, intake)
        intake.dropped["dated far from the rest"] = (
            _stored_outside(checkpoint.reports, span_s) if coverage.strays() else 0
        )
        traffic = StoredTraffic(ReportStore(checkpoint.reports), sector, settings, *span_s)
        intake.sampling_interval_s = _sampling_interval_s(traffic.store, settings)
        routes = routes_flown(traffic.scene, *span_s) if self.routes is None else self.routes

        windows = traffic.windows()
        done = {window: checkpoint.part(window) for window in windows if checkpoint.has_part(window)}
        waiting = [window for window in windows if window not in done]
        for window, part in zip(progress(waiting, "Measuring"), measure(traffic, routes, waiting), strict=True):
            checkpoint.save_part(window, part)
            done[window] = part
        parts = [done[window] for window in windows]
        if not any(part.traffic["volume"].any() for part in parts):
            dropped = sum((part.dropped for part in parts), intake.dropped)
            raise InputError(
                f"The sector is empty: no aircraft flies inside it. It covers {sector.describe()}; the reports cover "
                f"{gathered.describe_extent()} ({rows_in_words(intake.rows_read, dropped)}). Check the outline "
                "(longitude comes first), the levels, the units and the rules."
            )

        present = joined(parts, "presence")
        outages_s = find_outages_s(coverage, present, settings)
        measured = join_parts(parts, outages_s, span_s, settings)
        intake.dropped = sum((part.dropped for part in parts), intake.dropped)
        intake.fitted = sum((part.fitted for part in parts), intake.fitted)
        intake.outages = [[iso(round(start_s)), iso(round(end_s))] for start_s, end_s in outages_s]
        intake.levels, intake.minima = sector.describe_levels(), load_rules(settings).describe()
        intake.flight_hours = float(joined(parts, "traffic")["flight_hours"].sum())
        intake.flight_hours_at_other_levels = float(present["off_levels"].sum() * settings.step_s / HOUR_S)
        intake.notes += unused(measured.events, settings.dismissed)
        intake.spoofing = sites(joined(parts, "spoofed"))
        write_folder(staged, traffic, routes, outages_s, measured, intake.to_json(), self.fingerprint)
        checkpoint.reports.rename(staged / "reports")


def measure(source: Any, out: Path | str | None = None, scheduler: str | None = None, **settings: Any) -> Extraction:
    """Read, clean, resample, find encounters and count, in time windows, so that the data may be of any size.

    The tables are those that the five steps give one by one, and that `sectorcast extract` writes.

    Parameters
    ----------
    source
        Whatever `read` takes.
    out
        A folder in which to keep the result, for `load`. By default it lasts as long as the object.
    scheduler
        The address of a Dask scheduler on which to measure the windows.
    **settings
        Any setting of the five steps, such as `rules`, `sector`, `bbox` or `period_s`. See docs/studies.md.

    Returns
    -------
    An `Extraction`, with `series`, `events`, `tracks(start, end)` and `intake`.

    Examples
    --------
    >>> import sectorcast as sc
    >>> data = sc.measure(sc.example_traffic(), rules="icao")
    >>> data.events["kind"].value_counts().to_dict()
    {'passing': 2, 'conflict': 1, 'loss': 1}
    """
    job = Job(source, ExtractionSettings.checked(settings))
    if out is not None:
        return job.run(Path(out), scheduler)
    scratch = tempfile.TemporaryDirectory(prefix="sectorcast-")
    extraction = job.run(Path(scratch.name), scheduler)
    weakref.finalize(extraction, scratch.cleanup)
    return extraction


def _stored_outside(folder: Path, span_s: tuple[float, float]) -> int:
    store = ReportStore(folder)
    return len(store.read(end_s=span_s[0])) + len(store.read(start_s=span_s[1] + 1))


def _sampling_interval_s(store: ReportStore, settings: ExtractionSettings) -> float | None:
    """The median time between an aircraft's reports in the busiest hour."""
    if not store.rows_by_hour:
        return None
    hour_s = max(store.rows_by_hour, key=store.rows_by_hour.__getitem__)
    return sampling_interval_s(to_tracks(store.read(hour_s, hour_s + HOUR_S))[0], settings.max_gap_s)
