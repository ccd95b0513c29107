"""The aircraft as they were known at a moment, from reports strictly before it.

The finished extraction cannot serve here: its cleaning and interpolation look ahead.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd

from sectorcast.base.geodesy import MEAN_RADIUS_M, norm
from sectorcast.base.memory import release_unused
from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.extract.legs import Legs, held_climb_fts
from sectorcast.extract.projection import level_off_s
from sectorcast.extract.windows import OVERLAP_GAPS, StoredTraffic
from sectorcast.tracks.cleaning import clean
from sectorcast.tracks.motion import complete_motion, trailing_slopes
from sectorcast.tracks.tracks import NamedTracks, Reach, Tracks, to_tracks

LONGEST_SILENCE_S = 120  # an aircraft unheard for longer is forgotten
MEMORY_S = 240
TREND_S = 25


@dataclass(frozen=True)
class Live:
    """One row for each aircraft at each moment, in order of moment: its latest report and recent trends."""

    as_of_s: Ints
    aircraft: Ints
    callsign: Ints
    age_s: Floats
    tracked_s: Floats  # how long it has been followed, up to `MEMORY_S`
    position_m: Floats
    altitude_ft: Floats
    velocity_ms: Floats
    rate_fpm: Floats
    trend_fpm: Floats  # the climb rate that its latest altitudes show
    rate_change_fpm: Floats  # per minute
    turn_dps: Floats  # to the left
    selected_ft: Floats  # NaN where unknown

    def __len__(self) -> int:
        return len(self.as_of_s)

    def take(self, rows: Flags | Ints) -> Self:
        if rows.dtype == bool and rows.all():  # a copy of a training part's rows takes 90 MB
            return self
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def legs(self, duration_s: float, level_rate_fpm: float) -> Legs:
        """Straight on from each moment."""
        climb_fts = held_climb_fts(self.rate_fpm, level_rate_fpm)
        position_m = self.position_m + self.velocity_ms * self.age_s[:, None]
        altitude_ft = self.altitude_ft + climb_fts * self.age_s
        return Legs(
            self.as_of_s, position_m, altitude_ft, self.velocity_ms, climb_fts, np.full(len(self), float(duration_s))
        )

    def straight_on(self, after_s: Floats, level_rate_fpm: float) -> tuple[Floats, Floats]:
        """Positions on the great circle and altitudes, as (aircraft, time). A climb stops at the selected altitude."""
        elapsed_s = self.age_s[:, None] + after_s
        climb_fts = held_climb_fts(self.rate_fpm, level_rate_fpm)
        climbing_s = level_off_s(self.altitude_ft, climb_fts, self.selected_ft, np.full(len(self), np.inf))
        altitude_ft = self.altitude_ft[:, None] + climb_fts[:, None] * np.minimum(elapsed_s, climbing_s[:, None])
        return on_great_circle(self.position_m[:, None], self.velocity_ms[:, None], elapsed_s), altitude_ft


def on_great_circle(position_m: Floats, velocity_ms: Floats, elapsed_s: Floats) -> Floats:
    angle = elapsed_s * norm(velocity_ms) / MEAN_RADIUS_M
    return position_m * np.cos(angle)[..., None] + velocity_ms * (elapsed_s * np.sinc(angle / np.pi))[..., None]


@dataclass(frozen=True)
class Seen:
    live: Live
    aircraft_names: pd.Index
    callsign_names: pd.Index


@dataclass(frozen=True)
class Sky:
    traffic: StoredTraffic
    training_end_s: float

    def hindsight(self, start_s: int) -> NamedTracks:
        """The finished tracks from `start_s` to the end of training, made from reports before that end."""
        max_gap_s = self.traffic.settings.max_gap_s
        tracks, aircraft_names, callsign_names = self._tracks(start_s - OVERLAP_GAPS * max_gap_s, self.training_end_s)
        return clean(tracks, Reach(max_gap_s))[0], aircraft_names, callsign_names

    def seen_at(self, as_of_s: Ints) -> Seen:
        """`as_of_s` must be in rising order."""
        max_gap_s = self.traffic.settings.max_gap_s
        tracks, *names = self._tracks(as_of_s[0] - LONGEST_SILENCE_S - MEMORY_S - 4 * max_gap_s, as_of_s[-1])
        tracks = clean(tracks, Reach(max_gap_s, causal=True))[0]
        return Seen(_latest(tracks, as_of_s, max_gap_s), *names)

    def _tracks(self, start_s: float, end_s: float) -> NamedTracks:
        named = to_tracks(self.traffic.store.read_with_upstream(start_s, end_s))
        release_unused()
        return named


def _latest(tracks: Tracks, as_of_s: Ints, max_gap_s: float) -> Live:
    joined = tracks.joined(max_gap_s)
    motion = complete_motion(tracks, joined)
    replaced_s = np.where(np.roll(tracks.target, -1) == tracks.target, np.roll(tracks.time_s, -1), np.inf)
    replaced_s[-1:] = np.inf
    first = np.searchsorted(as_of_s, tracks.time_s, side="right")
    counts = np.searchsorted(as_of_s, np.minimum(replaced_s, tracks.time_s + LONGEST_SILENCE_S), side="right") - first
    counts[np.isnan(motion.velocity_ms[:, 0])] = 0
    report = np.repeat(np.arange(len(tracks)), counts)
    moment = first[report] + np.arange(len(report)) - (np.cumsum(counts) - counts)[report]
    order = np.argsort(moment, kind="stable")
    report, moment_s = report[order], as_of_s[moment[order]]

    changing = np.column_stack([tracks.altitude_ft, motion.vertical_rate_fpm, motion.velocity_ms])
    slopes = np.nan_to_num(trailing_slopes(tracks.time_s, changing, joined, report, TREND_S))
    position_m, velocity_ms = tracks.position_m[report], motion.velocity_ms[report]
    leftwards = np.cross(position_m / norm(position_m)[:, None], velocity_ms)
    track_start = np.maximum.accumulate(np.where(np.roll(joined, 1), 0, np.arange(len(tracks))))
    return Live(
        as_of_s=moment_s,
        aircraft=tracks.aircraft[report],
        callsign=tracks.callsign[report],
        age_s=moment_s - tracks.time_s[report],
        tracked_s=np.minimum(tracks.time_s[report] - tracks.time_s[track_start[report]], MEMORY_S),
        position_m=position_m,
        altitude_ft=tracks.altitude_ft[report],
        velocity_ms=velocity_ms,
        rate_fpm=np.nan_to_num(motion.vertical_rate_fpm[report]),
        trend_fpm=60 * slopes[:, 0],
        rate_change_fpm=60 * slopes[:, 1],
        turn_dps=np.degrees((slopes[:, 2:] * leftwards).sum(axis=1) / np.maximum(norm(velocity_ms), 1) ** 2),
        selected_ft=tracks.selected_altitude_ft[report].astype(float),
    )
