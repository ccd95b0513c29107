"""One event as it was flown, with the traffic and the ground around it. The stills and the viewer both draw this."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sectorcast.airspace.rules import minima
from sectorcast.base.errors import InputError
from sectorcast.base.geodesy import horizontal_plane, norm, to_cartesian
from sectorcast.base.times import to_seconds
from sectorcast.base.units import M_PER_NM, Floats, Ints
from sectorcast.extract.folder import Extraction
from sectorcast.plot.geography import Backdrop, Fields, airports_within, aspect, backdrop
from sectorcast.safety.exposure import require_extraction
from sectorcast.tracks.resample import States, Timeline
from sectorcast.tracks.tracks import NamedTracks, Tracks

AROUND_S = 150
BEFORE_CONFLICT_S, LONGEST_BEFORE_S = 60, 600
TRAFFIC_WITHIN_NM, TRAFFIC_WITHIN_FT, MOST_TRAFFIC = 15, 5000, 12
ON_SCALE_FT = 15_000  # a report further than this from the event does not set the profile's scale
GROUND_DETAIL = 1500
THIS_SIDE_M = 300_000  # the plane also holds the far side of the Earth


class Flown(NamedTuple):
    """Rows are seconds from the worst moment, NM east and north of the event, and feet."""

    name: str
    lines: list[Floats]  # the unbroken runs of the states on which separation was measured
    reports: Floats

    @property
    def states(self) -> Floats:
        return np.vstack([np.empty((0, 4)), *self.lines])

    def at(self, after_s: Any) -> Floats:
        """East, north and altitude; NaN where there is no track."""
        place = np.full((3, *np.shape(after_s)), np.nan)
        for time_s, *axes in (line.T for line in self.lines):
            place = np.fmax(place, [np.interp(after_s, time_s, axis, np.nan, np.nan) for axis in axes])
        return place.T


@dataclass(frozen=True)
class Replay:
    event: Any
    pair: list[Flown]
    traffic: list[Flown]
    span_s: tuple[float, float]
    lateral_minimum_nm: float
    vertical_minimum_ft: float
    frame_nm: Floats  # west, south, east and north: it holds both tracks, and the minimum around the event
    ground: Backdrop
    airports: Fields

    def after_s(self, moment: str) -> float:
        """From the worst moment to another of the event's."""
        return (getattr(self.event, moment) - self.event.worst).total_seconds()

    @property
    def scale_ft(self) -> tuple[float, float]:
        """The profile's limits, which no wild report can stretch."""
        own_ft = [self.event.altitude_a_ft, self.event.altitude_b_ft]
        flown_ft = np.concatenate([own_ft, *(one.states[:, 3] for one in self.pair)])
        flown_ft = flown_ft[np.abs(flown_ft - np.mean(own_ft)) <= ON_SCALE_FT]
        margin_ft = max(0.1 * np.ptp(flown_ft), 300)
        return flown_ft.min() - margin_ft, flown_ft.max() + margin_ft


def chosen(data: Extraction, events: Any) -> pd.DataFrame:
    """Rows of `data.events`, from rows, one row, ranks or one rank."""
    everything = require_extraction(data).events
    if not isinstance(events, pd.DataFrame) and hasattr(events, "worst"):
        events = pd.DataFrame([events if isinstance(events, pd.Series) else events._asdict()])
    elif not isinstance(events, pd.DataFrame) and (ranks := np.ravel(events)).dtype.kind in "iuf":
        rows = pd.Index(everything["rank"]).get_indexer(ranks)
        if (rows < 0).any():
            raise InputError(f"No event has rank {ranks[rows < 0][0]:g}. This data has {len(everything):,} events.")
        events = everything.iloc[rows]
    if not (isinstance(events, pd.DataFrame) and set(everything) <= set(events)):
        raise InputError("Give whole rows of the events, as data.events.head(3), or their ranks, as [1, 2, 3].")
    # Some events of the first format have only their closest approach.
    events = events.reset_index(drop=True)
    return events.fillna({"worst_lateral_nm": events["lateral_nm"], "worst_vertical_ft": events["vertical_ft"]})


def replays(data: Extraction, events: pd.DataFrame) -> Iterator[Replay]:
    """In order of time, a window of tracks at a time."""
    events = events.sort_values("worst", kind="stable")
    traffic, settings = data.traffic, data.settings
    starts_s = [start_s for start_s, _ in traffic.windows()]
    for _, own in events.groupby(np.searchsorted(starts_s, to_seconds(events["worst"]), side="right")):
        worst_s = to_seconds(own["worst"])
        window = int(worst_s[0] - LONGEST_BEFORE_S - settings.step_s), int(worst_s[-1] + AROUND_S + settings.step_s)
        named = traffic.tracks(*window)
        timeline = Timeline.of(named[0], settings.step_s, settings.max_gap_s, window)
        yield from (_replay(data, event, named, timeline) for event in own.itertuples())


def _replay(data: Extraction, event: Any, named: NamedTracks, timeline: Timeline) -> Replay:
    before_s = (event.worst - event.start).total_seconds() + BEFORE_CONFLICT_S if event.kind == "conflict" else 0
    span_s = -float(np.clip(before_s, AROUND_S, LONGEST_BEFORE_S)), float(AROUND_S)
    sky = _Sky(event, span_s, named, timeline)
    targets = [sky.target_of(event.aircraft_a), sky.target_of(event.aircraft_b)]
    pair = [sky.flown(target)._replace(name=name) for target, name in zip(targets, names(event), strict=True)]
    traffic = [sky.flown(target) for target in sky.nearest_to(pair) if target not in targets][:MOST_TRAFFIC]
    lateral_m, vertical_ft = minima(data.rules, event.altitude_a_ft, event.altitude_b_ft)
    places_nm = np.vstack([np.outer([-1.5, 1.5], [lateral_m / M_PER_NM] * 2), *(one.states[:, 1:3] for one in pair)])
    frame_nm = 1.1 * np.concatenate([places_nm.min(axis=0), places_nm.max(axis=0)])

    centre_deg = np.array([event.longitude_deg, event.latitude_deg])
    half_deg = (1.5 * np.abs(frame_nm).max() + TRAFFIC_WITHIN_NM) / 60 * np.array([aspect(event.latitude_deg), 1])
    bounds = (*np.maximum(centre_deg - half_deg, (-540, -90)), *np.minimum(centre_deg + half_deg, (540, 90)))
    ground = backdrop(bounds, data.sector, GROUND_DETAIL).projected(sky.project)
    fields = airports_within(bounds, [event.airport])
    fields = fields._replace(places=sky.project(fields.places), room=60 * fields.room)
    return Replay(event, pair, traffic, span_s, lateral_m / M_PER_NM, float(vertical_ft), frame_nm, ground, fields)


def names(event: Any) -> list[str]:
    """The callsigns, or else the addresses."""
    sides = (event.callsign_a, event.aircraft_a), (event.callsign_b, event.aircraft_b)
    return [aircraft if pd.isna(callsign) else callsign for callsign, aircraft in sides]


class _Sky:
    """Every aircraft during a span of time, on the plane that touches the Earth under an event."""

    def __init__(self, event: Any, span_s: tuple[float, float], named: NamedTracks, timeline: Timeline) -> None:
        self.tracks, self.aircraft_names, self.callsign_names = named
        self.worst_s, self.span_s = event.worst.timestamp(), span_s
        self.centre_m = to_cartesian(event.latitude_deg, event.longitude_deg)
        self.plane = horizontal_plane(self.centre_m) / M_PER_NM
        first_s, last_s = (int(self.worst_s + after_s) for after_s in span_s)
        self.states = timeline.states(first_s - timeline.step_s + 1, last_s + timeline.step_s)
        self.targets = self.tracks.target[self.states.report]
        self.away_m = norm(self.states.position_m - self.centre_m)

    def project(self, degrees: Floats) -> Floats:
        return (to_cartesian(degrees[:, 1], degrees[:, 0]) - self.centre_m) @ self.plane

    def target_of(self, aircraft: str) -> int:
        """Of two aircraft under one address, the one that is here."""
        code = self.aircraft_names.get_loc(aircraft) if aircraft in self.aircraft_names else -1
        rows = np.flatnonzero(self.states.aircraft == code)
        return self.targets[rows[self.away_m[rows].argmin()]] if len(rows) else -1

    def nearest_to(self, pair: list[Flown]) -> Ints:
        """The targets that come within the limits of either, the nearest first."""
        rows = np.flatnonzero(self.away_m < THIS_SIDE_M)
        others = self._local(self.states, rows)
        gaps = [np.abs(others[:, 1:] - one.at(others[:, 0])) for one in pair]
        share = np.fmin(
            *(np.maximum(norm(gap[:, :2]) / TRAFFIC_WITHIN_NM, gap[:, 2] / TRAFFIC_WITHIN_FT) for gap in gaps)
        )
        return pd.unique(self.targets[rows[np.argsort(share)[: (share <= 1).sum()]]])

    def flown(self, target: int) -> Flown:
        tracks, rows = self.tracks, np.flatnonzero(self.targets == target)
        if not len(rows):
            return Flown("", [], np.empty((0, 4)))
        runs = np.split(rows, np.flatnonzero(self.states.successor[rows[:-1]] != rows[1:]) + 1)
        first, stop = np.searchsorted(tracks.target, np.array([target, target + 1], tracks.target.dtype))
        reports = first + np.arange(*np.searchsorted(tracks.time_s[first:stop] - self.worst_s, self.span_s))
        callsign = tracks.callsign[self.states.report[rows]].max()
        name = self.callsign_names[callsign] if callsign >= 0 else self.aircraft_names[tracks.aircraft[first]]
        return Flown(
            name, [self._local(self.states, run) for run in runs if len(run) > 1], self._local(tracks, reports)
        )

    def _local(self, of: States | Tracks, rows: Ints) -> Floats:
        place_nm = (of.position_m[rows] - self.centre_m) @ self.plane
        return np.column_stack([of.time_s[rows] - self.worst_s, place_nm, of.altitude_ft[rows]])
