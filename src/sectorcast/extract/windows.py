"""Time partitions. Each is measured by itself, from the stored reports, and the parts are then joined."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from sectorcast.airspace.load import load_rules
from sectorcast.airspace.routes import Routes, learn_routes
from sectorcast.airspace.sector import Sector
from sectorcast.extract.events import event_table, join_events
from sectorcast.extract.resample import resample
from sectorcast.extract.series import build_series
from sectorcast.extract.sightings import Scene, in_formation, sightings
from sectorcast.extract.store import ReportStore
from sectorcast.extract.traffic import neighbours, traffic_parameters
from sectorcast.ingest.cleaning import clean, to_tracks
from sectorcast.settings import ExtractionSettings
from sectorcast.units import Floats

WINDOW_ROWS = 1_000_000
OVERLAP_GAPS = 8  # each cleaning and fitting step reaches at most a gap or two further
LEARNT_FLIGHTS = 300

Window = tuple[int, int]


@dataclass(frozen=True)
class Part:
    """What one window adds to an extraction."""

    traffic: pd.DataFrame
    neighbours: pd.DataFrame
    sightings: pd.DataFrame
    in_formation: pd.DataFrame
    dropped: Counter[str]
    fitted: Counter[str]


@dataclass(frozen=True)
class Measured:
    series: pd.DataFrame
    events: pd.DataFrame
    neighbours: pd.DataFrame
    dropped: Counter[str]
    fitted: Counter[str]


@dataclass(frozen=True, eq=False)
class Airspace:
    """Stored reports, with the sector and settings under which they are measured."""

    store: ReportStore
    sector: Sector
    settings: ExtractionSettings
    first_report_s: float
    last_report_s: float

    def windows(self, rows: int = WINDOW_ROWS) -> list[Window]:
        """Whole periods from the first report to the last, cut after about `rows` reports."""
        period_s = self.settings.period_s
        cuts_s, waiting = {self.first_report_s, self.last_report_s + period_s}, 0
        for hour_s, count in self.store.rows_by_hour.items():
            if waiting and waiting + count > rows:
                cuts_s.add(hour_s)
                waiting = 0
            waiting += count
        return list(pairwise(sorted({int(cut_s // period_s * period_s) for cut_s in cuts_s})))

    def scene(self, start_s: int, end_s: int, known_before_s: float = np.inf) -> Scene:
        settings = self.settings
        overlap_s = OVERLAP_GAPS * max(settings.max_gap_s, 60)
        reports = self.store.read(start_s - overlap_s, min(end_s + overlap_s, known_before_s))
        tracks, dropped_s = clean(to_tracks(reports), settings.max_gap_s)
        return Scene(
            tracks=tracks,
            dropped_s=dropped_s,
            states=resample(tracks, settings.step_s, settings.max_gap_s),
            aircraft_names=reports["aircraft"].cat.categories,
            callsign_names=reports["callsign"].cat.categories,
            sector=self.sector,
            rules=load_rules(settings),
            settings=settings,
            start_s=start_s,
            end_s=end_s,
        )

    def measure(self, window: Window, routes: Routes) -> Part:
        scene = self.scene(*window)
        tracks = scene.tracks
        fitted_s = {
            "speed": tracks.time_s[np.isnan(tracks.groundspeed_kt)],
            "track": tracks.time_s[np.isnan(tracks.track_deg)],
            "climb rate": tracks.time_s[np.isnan(tracks.vertical_rate_fpm)],
        }
        tables = traffic_parameters(scene, routes), neighbours(scene), sightings(scene), in_formation(scene)
        return Part(*tables, _tally(scene.dropped_s, window), _tally(fitted_s, window))

    def join(self, parts: Iterable[Part], outages_s: Floats) -> Measured:
        """Join the parts of all windows, given in order of time."""
        parts = list(parts)
        traffic, close, seen, flying_alike = (
            pd.concat([getattr(part, name) for part in parts])
            for name in ("traffic", "neighbours", "sightings", "in_formation")
        )
        events, counted = join_events(seen, flying_alike, self.settings.step_s)
        return Measured(
            build_series(traffic, close, counted, events, outages_s, self.settings),
            event_table(events),
            close.reset_index(drop=True),
            sum((part.dropped for part in parts), Counter()),
            sum((part.fitted for part in parts), Counter()),
        )

    def learn_routes(self) -> Routes:
        """Segments from the first flights through the sector, using no report from past the middle of the data."""
        middle_s = (self.first_report_s + self.last_report_s) / 2
        start_s, length_s = int(self.first_report_s), 2 * 3600
        while True:
            end_s = int(min(start_s + length_s, middle_s))
            flights = flights_inside(self.scene(start_s, end_s, known_before_s=middle_s))[:LEARNT_FLIGHTS]
            if len(flights) == LEARNT_FLIGHTS or start_s + length_s >= middle_s:
                return learn_routes(flights)
            length_s *= 2


def flights_inside(scene: Scene) -> list[Floats]:
    """The positions of each unbroken stay in the sector, in order of entry."""
    states, rows = scene.states, np.flatnonzero(scene.inside)
    rows = rows[np.argsort(states.aircraft[rows], kind="stable")]
    stays = np.split(rows, np.flatnonzero(states.successor[rows[:-1]] != rows[1:]) + 1) if len(rows) else []
    return [states.position_m[stay] for stay in sorted(stays, key=lambda stay: stay[0])]


def _tally(times_s: dict[str, Floats], window: Window) -> Counter[str]:
    return Counter({key: int(((when >= window[0]) & (when < window[1])).sum()) for key, when in times_s.items()})
