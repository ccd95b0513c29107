"""The series: one row of measures for each period."""

import numpy as np
import pandas as pd

from sectorcast.airspace.rules import PAPER_VERTICAL_FT
from sectorcast.extract.events import PAIR, conflict_groups
from sectorcast.measures import LABELS
from sectorcast.settings import ExtractionSettings
from sectorcast.times import to_timestamps
from sectorcast.units import Floats


def build_series(
    traffic: pd.DataFrame,
    neighbours: pd.DataFrame,
    sightings: pd.DataFrame,
    events: pd.DataFrame,
    outages_s: Floats,
    settings: ExtractionSettings,
) -> pd.DataFrame:
    """Add the counts to the traffic parameters, and blank each period that has an instant in an outage."""
    period_s = settings.period_s
    conflicts = sightings[sightings["kind"] == "conflict"]
    counted = {
        "paper_conflicts": neighbours[neighbours["vertical_ft"] < PAPER_VERTICAL_FT],
        "losses": sightings[sightings["kind"] == "loss"],
        "passings": sightings[sightings["kind"] == "passing"],
        "conflicts": conflicts,
        "level_conflicts": conflicts[conflicts["both_level"]],
    }
    counts = {name: distinct_pairs(table, period_s) for name, table in counted.items()}
    groups = conflict_groups(events)
    counts["conflict_amount"] = (groups["aircraft"] - 1).groupby(groups["start_s"] // period_s * period_s).sum()
    series = traffic.assign(**{name: count.reindex(traffic.index, fill_value=0) for name, count in counts.items()})
    series = series[list(LABELS)].astype(float)

    for start_s, end_s in outages_s:
        first_s = (np.floor(start_s / settings.step_s) + 1) * settings.step_s
        last_s = (np.ceil(end_s / settings.step_s) - 1) * settings.step_s
        if first_s <= last_s:
            series.loc[int(first_s // period_s * period_s) : int(last_s)] = np.nan
    return series.set_axis(to_timestamps(series.index).rename("time"))


def distinct_pairs(table: pd.DataFrame, period_s: int) -> pd.Series:
    """The number of different pairs in each period that has any, indexed by its start."""
    periods = table[PAIR].assign(period=table["time_s"] // period_s * period_s)
    return periods.drop_duplicates()["period"].value_counts()
