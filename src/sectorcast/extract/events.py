"""Sightings joined into events: one pair's unbroken run of one kind."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sectorcast.times import to_timestamps
from sectorcast.units import M_PER_NM, Ints

PAIR = ["aircraft_a", "aircraft_b"]
FORMATION_S = 120
OBSERVED_WITHIN_S = 30


def join_events(sightings: pd.DataFrame, in_formation: pd.DataFrame, step_s: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The events, each with the columns of its closest sighting, and the sightings outside formations."""
    sightings, event, events = _merge(sightings, [], step_s)
    spells = events[[*PAIR, "start_s", "end_s"]].reset_index().merge(_formations(in_formation, step_s), on=PAIR)
    overlapping = spells[(spells["start_s"] <= spells["max"]) & (spells["end_s"] >= spells["min"])]
    formation = events.index.isin(overlapping["index"])
    interpolated = events["report_age_s"] > OBSERVED_WITHIN_S
    events["quality"] = np.select([formation, interpolated], ["formation", "interpolated"], "observed")
    return events, sightings[~formation[event]]


def merge_within_periods(sightings: pd.DataFrame, step_s: int, period_s: int) -> pd.DataFrame:
    """Fewer rows, which give the same events and counts."""
    return _merge(sightings.assign(period=sightings["time_s"] // period_s), ["period"], step_s)[2].drop(
        columns="period"
    )


def _merge(sightings: pd.DataFrame, keys: list[str], step_s: int) -> tuple[pd.DataFrame, Ints, pd.DataFrame]:
    """The sightings in order, the number of each one's unbroken run, and a row for each run."""
    sightings = sightings.sort_values(["kind", *PAIR, "time_s"], ignore_index=True)
    bridge_s = np.where(sightings["kind"] == "conflict", step_s, 1e-3)
    unbroken = sightings["start_s"] - sightings["end_s"].shift() <= bridge_s
    run = _runs(sightings, ["kind", *PAIR, *keys], unbroken)
    runs = sightings.groupby(run)
    closest = sightings.loc[runs["lateral_m"].idxmin()].reset_index(drop=True)
    whole = runs.agg({"start_s": "first", "end_s": "last", "ever_level": "any"})
    return sightings, run, closest.assign(**whole)


def event_table(events: pd.DataFrame) -> pd.DataFrame:
    """The columns of `events.csv`, in order of start."""
    events = events.sort_values(["start_s", "kind", *PAIR], ignore_index=True)
    return events[["kind", *PAIR]].assign(
        start=to_timestamps(events["start_s"]),
        end=to_timestamps(events["end_s"]),
        **events[["quality", "callsign_a", "callsign_b"]],
        closest=to_timestamps(events["closest_s"]),
        **events[["latitude_deg", "longitude_deg"]].round(5),
        **events[["altitude_a_ft", "altitude_b_ft"]].round(),
        lateral_nm=(events["lateral_m"] / M_PER_NM).round(3),
        vertical_ft=(events["altitude_b_ft"] - events["altitude_a_ft"]).abs().round(),
        **events[["relative_speed_kt", "report_age_s"]].round(1),
        both_level=events["both_level"],
    )


def conflict_groups(events: pd.DataFrame) -> pd.DataFrame:
    """Groups of conflicts that overlap in time and share aircraft: the first pair, its time, and aircraft less one."""
    conflicts = events[(events["kind"] == "conflict") & (events["quality"] != "formation")].reset_index(drop=True)
    parts = conflicts[[*PAIR, "start_s", "end_s"]].reset_index(names="event")
    parts = parts.melt(["event", "start_s", "end_s"], value_name="aircraft").sort_values(["aircraft", "start_s"])
    busy_until_s = parts.groupby("aircraft")["end_s"].cummax().groupby(parts["aircraft"]).shift()
    linked = np.flatnonzero(parts["start_s"] <= busy_until_s)
    event = parts["event"].to_numpy()
    links = coo_array((np.ones(len(linked)), (event[linked], event[linked - 1])), shape=(len(conflicts),) * 2)
    group = connected_components(links, directed=False)[1]
    first = conflicts.loc[conflicts["start_s"].groupby(group).idxmin()]
    amount = parts["aircraft"].groupby(group[event]).nunique().to_numpy() - 1
    return first[PAIR].assign(time_s=first["start_s"].astype(np.int64), amount=amount)


def _formations(in_formation: pd.DataFrame, step_s: int) -> pd.DataFrame:
    instants = in_formation.sort_values([*PAIR, "time_s"], ignore_index=True)
    runs = instants.groupby(_runs(instants, PAIR, instants["time_s"].diff() == step_s))
    spells = runs[PAIR].first().join(runs["time_s"].agg(["min", "max"]))
    return spells[spells["max"] - spells["min"] >= FORMATION_S]


def _runs(table: pd.DataFrame, keys: list[str], unbroken: pd.Series) -> Ints:
    """Number the runs of rows that have the same keys and follow each other without a break."""
    continues = unbroken & (table[keys] == table[keys].shift()).all(axis=1)
    return np.cumsum(~continues.to_numpy(dtype=bool)) - 1
