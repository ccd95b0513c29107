"""What each format draws: an event's point and properties, and each aircraft's lines."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sectorcast.base.threads import one_ahead
from sectorcast.base.times import iso, to_seconds
from sectorcast.base.units import M_PER_FT, Floats
from sectorcast.extract.folder import Extraction

AROUND_S = 120
PRECISION = np.array([1e6, 1e6, 10, 1000])  # steps in a unit of each column of a line
WHOLE = ("rank", "severity_points")


class Track(NamedTuple):
    side: str  # a or b
    aircraft: str
    callsign: str | None
    lines: list[Floats]  # each as rows of longitude, latitude, metres of pressure altitude and Unix time

    @property
    def name(self) -> str:
        return self.callsign or self.aircraft

    @property
    def span(self) -> tuple[str | None, str | None]:
        times_s = [line[row, 3] for line in self.lines for row in (0, -1)]
        return (iso(min(times_s)), iso(max(times_s))) if times_s else (None, None)


class Shape(NamedTuple):
    properties: dict[str, Any]  # as JSON has them
    point: list[float]
    tracks: list[Track]


def shapes(data: Extraction, events: pd.DataFrame) -> Iterator[Shape]:
    """In order of time, a window of tracks at a time. `event` is the row's label in `events`."""
    events = events.sort_values("start", kind="stable").reset_index(names="event")
    starts_s = np.array([start_s for start_s, _ in data.traffic.windows()])
    groups = events.groupby(np.searchsorted(starts_s, to_seconds(events["start"]), side="right"))
    with one_ahead((own, _flown(data, own)) for _, own in groups) as windows:
        for own, flown in windows:
            heights_m = ((own["altitude_a_ft"] + own["altitude_b_ft"]) / 2 * M_PER_FT).tolist()
            points = zip(own["longitude_deg"].tolist(), own["latitude_deg"].tolist(), heights_m, strict=True)
            names = own.columns.tolist()
            rows = zip(*(_plain(column) for _, column in own.items()), strict=True)
            for row, (east, north, height_m), span_s in zip(rows, points, _spans_s(own), strict=True):
                properties, tracks = dict(zip(names, row, strict=True)), []
                for side in "ab":
                    aircraft = properties[f"aircraft_{side}"]
                    lines = _lines(flown.get(aircraft, []), *span_s)
                    tracks.append(Track(side, aircraft, properties[f"callsign_{side}"], lines))
                yield Shape(properties, [east, north, round(height_m, 1)], tracks)


def _spans_s(events: pd.DataFrame) -> Floats:
    lasts_s = np.maximum(to_seconds(events["end"]), to_seconds(events["closest"]))
    return np.column_stack([to_seconds(events["start"]) - AROUND_S, lasts_s + AROUND_S])


def _flown(data: Extraction, events: pd.DataFrame) -> dict[str, list[Floats]]:
    """The points of these events' aircraft, broken at gaps and between targets that share an address."""
    spans_s = _spans_s(events)
    reports = data.tracks(iso(spans_s.min()), iso(spans_s.max() + 1))
    reports = reports[reports["icao24"].isin({*events["aircraft_a"], *events["aircraft_b"]})]
    time_s, flown = to_seconds(reports["timestamp"]), defaultdict(list)
    points = np.column_stack([reports["longitude"], reports["latitude"], reports["altitude"] * M_PER_FT, time_s])
    is_new = (reports["icao24"] != reports["icao24"].shift()) | (reports["target"] != reports["target"].shift())
    firsts = np.flatnonzero(is_new | (np.diff(time_s, prepend=-np.inf) > data.settings.max_gap_s))
    for aircraft, run in zip(reports["icao24"].iloc[firsts].tolist(), np.split(points, firsts)[1:], strict=True):
        flown[aircraft].append(run)
    return flown


def _lines(runs: list[Floats], first_s: float, last_s: float) -> list[Floats]:
    """The parts within a span, broken also at the date line."""
    parts = (run[(run[:, 3] >= first_s) & (run[:, 3] <= last_s)] for run in runs)
    lines = (line for part in parts if len(part) > 1 for line in _cut_at_date_line(part))
    return [np.rint(line * PRECISION) / PRECISION for line in lines]


def _cut_at_date_line(points: Floats) -> list[Floats]:
    for row in np.flatnonzero(np.abs(np.diff(points[:, 0])) > 180)[:1]:
        edge = np.copysign(180, points[row, 0])
        here, beyond = points[row], points[row + 1] + [2 * edge, 0, 0, 0]
        meeting = here + (beyond - here) * ((edge - here[0]) / (beyond[0] - here[0]) if here[0] != edge else 0)
        near, far = ([longitude, *meeting[1:]] for longitude in (edge, -edge))
        return [np.vstack([points[: row + 1], near]), *_cut_at_date_line(np.vstack([far, points[row + 1 :]]))]
    return [points]


def _plain(column: pd.Series) -> list[Any]:
    """The values as JSON has them."""
    unknown = column.isna() | (column.abs() == np.inf if column.dtype.kind == "f" else False)
    spell: Any = int if column.name in WHOLE else _spelt if column.dtype.kind in "MO" else None
    pairs = zip(column.tolist(), unknown.tolist(), strict=True)
    return [None if is_unknown else spell(value) if spell else value for value, is_unknown in pairs]


def _spelt(value: Any) -> Any:
    return value.isoformat().replace("+00:00", "Z") if isinstance(value, pd.Timestamp) else value
