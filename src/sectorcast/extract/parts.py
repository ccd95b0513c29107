"""Measuring one time window from its reports alone, and joining the parts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sectorcast.airspace.load import load_rules
from sectorcast.airspace.routes import Routes
from sectorcast.airspace.sector import Sector
from sectorcast.extract.events import event_table, join_events, merge_within_periods
from sectorcast.extract.resample import resample
from sectorcast.extract.series import build_series
from sectorcast.extract.sightings import Scene, in_formation, sightings
from sectorcast.extract.traffic import neighbours, traffic_parameters
from sectorcast.ingest.cleaning import clean, to_tracks
from sectorcast.settings import ExtractionSettings
from sectorcast.units import Floats

Window = tuple[int, int]
TABLES = ("traffic", "neighbours", "sightings", "in_formation")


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


def build_scene(reports: pd.DataFrame, window: Window, sector: Sector, settings: ExtractionSettings) -> Scene:
    tracks, dropped_s = clean(to_tracks(reports), settings.max_gap_s)
    return Scene(
        tracks=tracks,
        dropped_s=dropped_s,
        states=resample(tracks, settings.step_s, settings.max_gap_s, *window),
        aircraft_names=reports["aircraft"].cat.categories,
        callsign_names=reports["callsign"].cat.categories,
        sector=sector,
        rules=load_rules(settings),
        settings=settings,
        start_s=window[0],
        end_s=window[1],
    )


def measure_scene(scene: Scene, routes: Routes) -> Part:
    tracks, settings = scene.tracks, scene.settings
    fitted_s = {
        "speed": tracks.time_s[np.isnan(tracks.groundspeed_kt)],
        "track": tracks.time_s[np.isnan(tracks.track_deg)],
        "climb rate": tracks.time_s[np.isnan(tracks.vertical_rate_fpm)],
    }
    dropped, fitted = (
        Counter({key: int(((when >= scene.start_s) & (when < scene.end_s)).sum()) for key, when in times_s.items()})
        for times_s in (scene.dropped_s, fitted_s)
    )
    seen = merge_within_periods(sightings(scene), settings.step_s, settings.period_s)
    return Part(traffic_parameters(scene, routes), neighbours(scene), seen, in_formation(scene), dropped, fitted)


def join_parts(parts: Iterable[Part], outages_s: Floats, settings: ExtractionSettings) -> Measured:
    """Join the parts of all windows, given in order of time."""
    parts = list(parts)
    traffic, close, seen, flying_alike = (pd.concat([getattr(part, name) for part in parts]) for name in TABLES)
    events, counted = join_events(seen, flying_alike, settings.step_s)
    return Measured(
        build_series(traffic, close, counted, events, outages_s, settings),
        event_table(events),
        close.reset_index(drop=True),
        sum((part.dropped for part in parts), Counter()),
        sum((part.fitted for part in parts), Counter()),
    )
