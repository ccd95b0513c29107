"""Extraction as five steps from table to table, in the `traffic` library's column names.

`measure` runs the same steps in time windows, for data of any size.
"""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sectorcast.base.errors import InputError
from sectorcast.base.settings import ExtractionSettings, ReadingSettings
from sectorcast.base.times import to_timestamps
from sectorcast.extract.coverage import find_outages_s
from sectorcast.extract.events import PAIR, event_table, join_events
from sectorcast.extract.gather import admitted, heard_span_s
from sectorcast.extract.parts import join_parts, joinable, measure_scene
from sectorcast.extract.scene import Scene, whole_periods
from sectorcast.extract.sightings import sightings
from sectorcast.extract.windows import routes_flown
from sectorcast.io.airspace.load import load_routes, load_sector
from sectorcast.io.frames import NUMBERS, from_frame, require_columns, to_frame
from sectorcast.io.inputs import Inputs
from sectorcast.io.intake import Intake
from sectorcast.io.outages import Coverage
from sectorcast.tracks import cleaning
from sectorcast.tracks.frames import listed_timeline, states_frame, tracks_frame
from sectorcast.tracks.resample import ALL_TIME_S, Timeline
from sectorcast.tracks.sampling import sampling_interval_s
from sectorcast.tracks.tracks import Reach, to_tracks

READING = set(ReadingSettings.model_fields)
MEASURING = set(ExtractionSettings.model_fields) - READING - {"step_s", "max_gap_s"}
HEARD = "sectorcast_coverage"  # the key in `DataFrame.attrs` of when the input was heard


def read(source: Any, **settings: Any) -> pd.DataFrame:
    """Read surveillance reports of any supported format into one table.

    Parameters
    ----------
    source
        Files, folders, globs or archives; a DataFrame; anything with one as its `data`, as `traffic.Traffic` has;
        or a list of these.
    **settings
        The settings for reading: `columns`, `altitude_unit`, `speed_unit`, `climb_unit`, `time_unit`, `time_zone`,
        `date`, `date_order`, `encoding` and `skip_damaged`; and `start` and `end`, to take a span of the data.

    Returns
    -------
    A row for each report that has an aircraft, a time and a position: `timestamp` (UTC), `icao24` (the address, else
    the callsign or flight id), `callsign`, `latitude` and `longitude` (degrees), `altitude` (barometric, ft),
    `groundspeed` (kt), `track` (degrees), `vertical_rate` (ft/min) and `onground`; and, where the source has them,
    `selected_altitude` (ft), `position_age` (s) and `relayed`. The rules are in docs/cleaning.md.

    Examples
    --------
    >>> import sectorcast as sc
    >>> reports = sc.read(sc.example_traffic())
    >>> reports["callsign"].unique().tolist()
    ['SIM001', 'SIM002', 'SIM003']
    """
    checked, inputs = _settings("read", READING, settings), Inputs(source)
    intake, coverage, frames = Intake(), Coverage(inputs.files), []
    for batch in inputs.batches():
        for table in batch(checked, intake):
            reports = admitted(table, checked, intake, coverage)
            names = (reports[name].cast(pa.large_string()) for name in ("aircraft", "callsign"))
            numbers = {name: reports[name].to_numpy() for name in NUMBERS.values()}
            frame = to_frame(reports["time_s"].to_numpy(), next(names), next(names), numbers)
            frames.append(frame.assign(onground=reports["on_ground"].to_numpy()))
    first, last = to_timestamps(heard_span_s(coverage, checked, intake))
    dated = [frame[frame["timestamp"].between(first, last)] for frame in frames] if coverage.strays() else frames
    return _with_coverage(pd.concat(dated, ignore_index=True), coverage)


def clean(reports: pd.DataFrame, *, causal: bool = False, **settings: Any) -> pd.DataFrame:
    """Drop the reports that are on the ground or faulty, and fill short gaps in altitude.

    Parameters
    ----------
    reports
        A table as `read` gives it.
    causal
        Judge each report by those before it alone, as the forecaster does. Later reports then change nothing.
    **settings
        `max_gap_s`: no track is drawn across a longer gap, in seconds.

    Returns
    -------
    The reports that are kept, in order of aircraft and time. `target` counts from 0, and parts two aircraft that fly
    under one address at once. The rules are in docs/cleaning.md.

    Examples
    --------
    >>> import sectorcast as sc
    >>> reports = sc.read(sc.example_traffic())
    >>> reports.loc[30, "latitude"] += 3  # a jump of 330 km
    >>> len(reports) - len(sc.clean(reports))
    1
    """
    reach = Reach(_settings("clean", ["max_gap_s"], settings).max_gap_s, causal)
    tracks, aircraft_names, callsign_names = to_tracks(from_frame(reports))
    cleaned = tracks_frame((cleaning.clean(tracks, reach)[0], aircraft_names, callsign_names))
    return _with_coverage(cleaned, _coverage(reports))


def resample(tracks: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Interpolate tracks to instants that all aircraft share, never across a gap or a leg that cannot be flown.

    Parameters
    ----------
    tracks
        A table as `clean` gives it.
    **settings
        `step_s`: the spacing of the instants, which must divide 60. `max_gap_s`: the longest gap bridged.

    Returns
    -------
    A row for each aircraft at each instant, in order of time. Speed, track and climb rate are fitted to the last
    minute of positions where none was reported. `last_report` and `next_report` are the times of the real reports
    on either side, and `continues` is whether the track goes on to the next instant.

    Examples
    --------
    >>> import sectorcast as sc
    >>> states = sc.resample(sc.clean(sc.read(sc.example_traffic())), step_s=30)
    >>> states["timestamp"].dt.second.unique().tolist()
    [0, 30]
    """
    checked = _settings("resample", ["step_s", "max_gap_s"], settings)
    flown, aircraft_names, callsign_names = to_tracks(from_frame(tracks, as_targets=True))
    flown = flown.dropping(np.isnan(flown.altitude_ft))
    sampling_interval_s(flown, checked.max_gap_s)
    timeline = Timeline.of(flown, checked.step_s, checked.max_gap_s)
    states = states_frame(timeline.states(*ALL_TIME_S), timeline.fixes, aircraft_names, callsign_names)
    return _with_coverage(states, _coverage(tracks))


def encounters(states: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Find the losses of separation, passings and potential conflicts.

    Motion between instants is taken as straight, and closeness is solved exactly. docs/definitions.md has the method.

    Parameters
    ----------
    states
        A table as `resample` gives it.
    **settings
        The airspace (`sector`, `feature`, `bbox`, `circle`, `floor_fl`, `ceiling_fl`) and the rules (`rules`,
        `lateral_nm`, `vertical_ft`, `tolerance_ft`, `look_ahead_s`, `level_rate_fpm`). It takes those of `count` too.

    Returns
    -------
    A row for each event, with the columns of `events.csv`.

    Examples
    --------
    >>> import sectorcast as sc
    >>> states = sc.resample(sc.clean(sc.read(sc.example_traffic())))
    >>> events = sc.encounters(states, rules="icao")
    >>> events.query("kind == 'loss'")[["callsign_a", "callsign_b", "lateral_nm", "vertical_ft"]].to_numpy().tolist()
    [['SIM001', 'SIM002', 2.0, 500.0]]
    """
    scene = _scene("encounters", states, settings)
    seen, flying_alike = zip(*scene.each_slice(sightings), strict=True)
    return event_table(join_events(*joinable(scene, seen, flying_alike), scene.settings)[0])


def count(states: pd.DataFrame, events: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Measure traffic and count events in each period.

    Volume, density, velocity and the separation index are Eq. 1 to 7 of *Research on Safety Prediction of Sector
    Traffic Operation Based on a Long Short Term Memory Model*. docs/definitions.md defines every column.

    Parameters
    ----------
    states
        A table as `resample` gives it.
    events
        What `encounters` found in those states, under the same settings. Rows that you drop, or whose
        `counted` you set to False, are not counted.
    **settings
        Those given to `encounters`; and `period_s`, `routes` and `outages`.

    Returns
    -------
    The columns of `series.csv`, indexed by the start of each period. A period in an outage is NaN. The span and the
    outages are those of the reports that were read, unless rows have been dropped by hand since.

    Examples
    --------
    >>> import sectorcast as sc
    >>> states = sc.resample(sc.clean(sc.read(sc.example_traffic())))
    >>> sc.count(states, sc.encounters(states), period_s=300)[["volume", "losses"]].to_numpy().tolist()
    [[3.0, 0.0], [3.0, 1.0], [3.0, 0.0]]
    """
    events = require_columns(events, ["kind", *PAIR, "start"], "encounters")
    scene, coverage = _scene("count", states, settings), _coverage(states)
    span_s = heard_span_s(coverage, scene.settings, Intake())
    start_s, end_s = whole_periods(*span_s, scene.settings.period_s)
    routes = load_routes(scene.settings, scene.sector)
    if routes is None:
        routes = routes_flown(lambda first_s, stop_s: replace(scene, start_s=first_s, end_s=stop_s), *span_s)
    part = measure_scene(replace(scene, start_s=start_s, end_s=end_s), routes)
    if not part.traffic["volume"].any():
        raise InputError(f"The sector is empty: no aircraft flies inside it. It covers {scene.sector.describe()}.")
    outages_s = find_outages_s(coverage, part.presence, scene.settings)
    return join_parts([part], outages_s, span_s, scene.settings, events).series


def _settings(step: str, taken: Collection[str], given: dict[str, Any]) -> ExtractionSettings:
    settings = ExtractionSettings.checked(given, step)
    if foreign := [name for name in given if name not in taken]:
        raise InputError(f"{step} does not use {foreign[0]}. It takes {', '.join(sorted(taken))}.")
    return settings


def _scene(step: str, states: pd.DataFrame, given: dict[str, Any]) -> Scene:
    listed, aircraft_names, callsign_names = listed_timeline(states)
    settings = _settings(step, MEASURING, given).model_copy(update={"step_s": listed.step_s})
    window = whole_periods(*listed.span_s, settings.period_s)
    return Scene(listed, aircraft_names, callsign_names, load_sector(settings), settings, *window)


def _with_coverage(table: pd.DataFrame, coverage: Coverage) -> pd.DataFrame:
    table.attrs[HEARD] = json.dumps([_outline(table), coverage.to_json()])  # text, which pandas copies for free
    return table


def _coverage(source: Any) -> Coverage:
    """What an earlier step heard, if this is still the table that it gave; else what the table itself shows."""
    table = require_columns(source, [], "read")
    outline, stored = json.loads(table.attrs.get(HEARD, "[null, null]"))
    if outline == _outline(table):
        return Coverage.from_json(stored)
    coverage = Coverage()
    coverage.add(from_frame(table.drop(columns="onground", errors="ignore")))
    return coverage


def _outline(table: pd.DataFrame) -> list[Any]:
    return [len(table), str(table["timestamp"].min()), str(table["timestamp"].max())]
