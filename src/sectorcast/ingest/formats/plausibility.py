"""Checks that a table's times, positions and identities can be those of aircraft."""

import numpy as np
import pandas as pd

from sectorcast.errors import InputError
from sectorcast.geodesy import norm, to_cartesian
from sectorcast.ingest.faults import quoted
from sectorcast.ingest.tracks import POSITION_SLACK_M, TOP_SPEED_MS

LEAST_LEGS = 8


def check_plausible(name: str, sample: pd.DataFrame) -> None:
    """`sample` has a column for each role, and `aircraft`."""
    legs = to_legs(sample)
    _check_degrees(name, sample)
    _check_clock(name, legs)
    _check_identity(name, legs)


def to_legs(sample: pd.DataFrame) -> pd.DataFrame:
    """Each report with the time, climb and distance since the same aircraft's last."""
    legs = sample.dropna(subset=["aircraft", "time", "latitude", "longitude"]).sort_values(["aircraft", "time"])
    position_m = to_cartesian(legs["latitude"].to_numpy(), legs["longitude"].to_numpy())
    legs = legs.assign(
        elapsed_s=legs["time"].diff(),
        climbed=legs["altitude"].diff(),
        moved_m=norm(position_m - np.roll(position_m, 1, axis=0)),
    )
    return legs[legs["aircraft"].duplicated()]


def _check_clock(name: str, legs: pd.DataFrame) -> None:
    simultaneous = (legs["elapsed_s"] == 0) & (legs["moved_m"] > 100)
    rounded = (legs["time"] % 60 == 0) | (legs["time"] % 1000 == 0)  # 12:05, or 1.71724E+09
    if simultaneous.sum() >= LEAST_LEGS and simultaneous.mean() > 0.3 and rounded.mean() > 0.3:
        raise InputError(
            f"{name} puts an aircraft in several places at once: its times have lost their seconds, as when a "
            "spreadsheet saves them. Use the original file, or format the times with seconds before saving."
        )


def _check_identity(name: str, legs: pd.DataFrame) -> None:
    too_far = legs["moved_m"] > 2 * (TOP_SPEED_MS * legs["elapsed_s"] + POSITION_SLACK_M)
    if too_far.sum() >= 2 * LEAST_LEGS and too_far.mean() > 0.5:
        raise InputError(
            f"{name}: {quoted(legs['aircraft'][too_far].iloc[0])} and others leap further than any aircraft flies, "
            f"in {too_far.mean():.0%} of the rows. Check which columns give the time and tell aircraft apart, "
            "as in -p columns=time=NAME,address=NAME."
        )


def _check_degrees(name: str, sample: pd.DataFrame) -> None:
    if (sample["latitude"].abs() > 90).sum() > sample["latitude"].count() / 2:
        raise InputError(
            f"{name} has latitudes such as {sample['latitude'].abs().median():g}. Positions must be in decimal "
            "degrees; check that latitude and longitude are not swapped."
        )
