"""Stored reports as overlapping time windows, each of which can be measured by itself."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from sectorcast.airspace.routes import Routes, learn_routes
from sectorcast.airspace.sector import Sector
from sectorcast.extract.parts import Part, Window, build_scene, measure_scene
from sectorcast.extract.sightings import Scene
from sectorcast.extract.store import HOUR_S, ReportStore
from sectorcast.settings import ExtractionSettings
from sectorcast.units import Floats

WINDOW_ROWS = 750_000
OVERLAP_GAPS = 8  # each cleaning and fitting step reaches at most a gap or two further
LEARNT_FLIGHTS = 300


@dataclass(frozen=True, eq=False)
class Airspace:
    """Stored reports, with the sector and settings under which they are measured."""

    store: ReportStore
    sector: Sector
    settings: ExtractionSettings
    first_report_s: float
    last_report_s: float

    def windows(self) -> list[Window]:
        """Whole periods from the first report to the last, cut on the hour after about `WINDOW_ROWS` reports."""
        period_s = self.settings.period_s
        cuts_s, waiting = {self.first_report_s, self.last_report_s + period_s}, 0
        for hour_s, count in self.store.rows_by_hour.items():
            if waiting and waiting + count > WINDOW_ROWS:
                cuts_s.add(hour_s)
                waiting = 0
            waiting += count
        return list(pairwise(sorted({int(cut_s // period_s * period_s) for cut_s in cuts_s})))

    def reports_for(self, window: Window, known_before_s: float = np.inf) -> pd.DataFrame:
        overlap_s = OVERLAP_GAPS * max(self.settings.max_gap_s, 60)
        return self.store.read(window[0] - overlap_s, min(window[1] + overlap_s, known_before_s))

    def scene(self, start_s: int, end_s: int, known_before_s: float = np.inf) -> Scene:
        window = start_s, end_s
        return build_scene(self.reports_for(window, known_before_s), window, self.sector, self.settings)

    def measure(self, window: Window, routes: Routes) -> Part:
        return measure_scene(self.scene(*window), routes)

    def learn_routes(self) -> Routes:
        """Segments from the first flights through the sector, using no report from past the middle of the data."""
        middle_s = (self.first_report_s + self.last_report_s) / 2
        start_s, length_s = int(self.first_report_s), HOUR_S
        while True:
            end_s = int(min(start_s + length_s, middle_s))
            flights = flights_inside(self.scene(start_s, end_s, known_before_s=end_s))
            if len(flights) >= LEARNT_FLIGHTS or start_s + length_s >= middle_s:
                return learn_routes(flights[:LEARNT_FLIGHTS])
            length_s *= 2


def flights_inside(scene: Scene) -> list[Floats]:
    """The positions of each unbroken stay in the sector, in order of entry."""
    states, rows = scene.states, np.flatnonzero(scene.inside)
    rows = rows[np.argsort(states.report[rows], kind="stable")]
    stays = np.split(rows, np.flatnonzero(states.successor[rows[:-1]] != rows[1:]) + 1) if len(rows) else []
    return [states.position_m[stay] for stay in sorted(stays, key=lambda stay: stay[0])]
