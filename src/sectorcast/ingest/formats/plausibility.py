"""Checks of a table's units and clock against its own numbers. They stop a run; they never choose for the user."""

import numpy as np
import pandas as pd

from sectorcast.errors import InputError
from sectorcast.geodesy import norm, to_cartesian
from sectorcast.ingest.cleaning import POSITION_SLACK_M, TOP_SPEED_MS
from sectorcast.ingest.faults import quoted
from sectorcast.ingest.formats.mapping import Mapping
from sectorcast.units import FACTORS, M_PER_FT, MS_PER_KT, Floats

ALTITUDE_STEP_FT = 25
HIGHEST_M = 20_000
JET_SPEED_KT = 330
SPEED_AGREEMENT = 0.05
HIGHEST_FL = 700
LEG_S = 30
LEAST_LEGS = 8


def check(name: str, sample: pd.DataFrame, mapping: Mapping) -> None:
    """`sample` has a column for each role, in the file's own units, and `aircraft`."""
    legs = _legs(sample)
    _check_degrees(name, sample)
    _check_clock(name, legs)
    _check_identity(name, legs)
    shown = _units_shown(sample)
    quantities = [quantity for quantity in FACTORS if quantity in mapping.columns]
    unstated = [quantity for quantity in quantities if quantity not in mapping.units]
    doubted = [
        quantity for quantity in sorted(mapping.assumed) if shown.get(quantity) not in (None, mapping.units[quantity])
    ]
    if not unstated and not doubted:
        return
    causes = [f"nothing states the unit of {quoted(mapping.columns[quantity])}" for quantity in unstated]
    causes += [
        f"{quoted(mapping.columns[quantity])} should be in {mapping.units[quantity]} in the {mapping.layout.name} "
        f"layout, but its values look like {shown[quantity]}"
        for quantity in doubted
    ]
    asked = [quantity for quantity in quantities if quantity in unstated or (doubted and quantity in mapping.assumed)]
    options = " ".join(f"-p {quantity}_unit={shown.get(quantity) or 'UNIT'}" for quantity in asked)
    choices = "; ".join(f"{quantity}: {', '.join(FACTORS[quantity])}" for quantity in asked)
    raise InputError(f"{name}: {', and '.join(causes)}. State the units, as in {options} ({choices}).")


def _units_shown(sample: pd.DataFrame) -> dict[str, str | None]:
    """The units that the numbers themselves point to, where they clearly do."""
    moving = sample.drop_duplicates(["aircraft", "latitude", "longitude"])
    legs = _legs(moving[~moving.assign(time=moving["time"] // LEG_S).duplicated(["aircraft", "time"])])
    legs = legs[legs["elapsed_s"].between(LEG_S / 2, 300) & (legs["moved_m"] > 20 * legs["elapsed_s"])]
    flown_kt = legs["moved_m"] / legs["elapsed_s"] / MS_PER_KT
    shown = {"altitude": _altitude_unit(sample["altitude"].dropna().to_numpy())}
    cruise = legs["altitude"][flown_kt > JET_SPEED_KT]
    if cruise.count() >= LEAST_LEGS and cruise.median() > 100 and sample["altitude"].max() < HIGHEST_FL:
        shown["altitude"] = "fl"
    if "speed" in legs and len(ratios := (flown_kt / legs["speed"])[legs["speed"] > 0]) >= LEAST_LEGS:
        for unit, factor in FACTORS["speed"].items():
            if ((ratios / factor - 1).abs() < SPEED_AGREEMENT).mean() > 0.7:
                shown["speed"] = unit
    return shown


def _legs(sample: pd.DataFrame) -> pd.DataFrame:
    """Each report with the time and distance since the same aircraft's last."""
    legs = sample.dropna(subset=["aircraft", "time", "latitude", "longitude"]).sort_values(["aircraft", "time"])
    position_m = to_cartesian(legs["latitude"].to_numpy(), legs["longitude"].to_numpy())
    legs = legs.assign(elapsed_s=legs["time"].diff(), moved_m=norm(position_m - np.roll(position_m, 1, axis=0)))
    return legs[legs["aircraft"].duplicated()]


def _check_clock(name: str, legs: pd.DataFrame) -> None:
    simultaneous = (legs["elapsed_s"] == 0) & (legs["moved_m"] > 100)
    if simultaneous.sum() >= LEAST_LEGS and simultaneous.mean() > 0.3 and (legs["time"] % 60 == 0).mean() > 0.3:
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


def _altitude_unit(altitudes: Floats) -> str | None:
    """Transponders send steps of 25 ft, and those can still be seen after a conversion to metres."""
    distinct = np.unique(altitudes[altitudes > 0])
    if not len(distinct):
        return None
    on_steps = {
        unit: np.abs(distinct - np.round(distinct / step) * step) <= slack
        for unit, step, slack in (("ft", ALTITUDE_STEP_FT, 0.01), ("m", ALTITUDE_STEP_FT * M_PER_FT, 0.5))
    }
    if np.quantile(distinct, 0.9) > HIGHEST_M or (on_steps["ft"].mean() > 0.9 and (distinct % 50 == 25).any()):
        return "ft"
    return "m" if on_steps["m"].mean() > 0.9 and on_steps["ft"].mean() < 0.5 and distinct.max() > HIGHEST_FL else None
