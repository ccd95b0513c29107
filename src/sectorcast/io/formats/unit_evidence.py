"""A table's units, held against its own numbers. Speed and climb rate can be measured; altitude must be stated."""

import numpy as np

from sectorcast.base.errors import InputError
from sectorcast.base.text import quoted
from sectorcast.base.units import FACTORS, M_PER_FT, MS_PER_KT, Flags, Floats, Ints
from sectorcast.io.formats.mapping import Mapping
from sectorcast.io.formats.plausibility import LEAST_LEGS, Sample, Steps
from sectorcast.io.reading import Reading

ALTITUDE_STEP_FT = 25
HIGHEST_M = 20_000
HIGHEST_FL = 700
AIRLINER_LEVELS_M = (6_000, 14_000)
JET_SPEED_KT = 380
CLEAR_CLIMB_FPM = 500
LEG_S = 30
AGREEMENT = {"speed": 0.05, "climb": 0.4}  # well under the gap between any two units
AGREEING_SHARE = 0.7


def settle_units(sample: Sample, mapping: Mapping, reading: Reading) -> dict[str, str]:
    """The unit of each quantity that can be used."""
    values = sample.values
    legs, flown_kt = _legs(sample)
    reported = {role: column[legs.rows] for role, column in values.items()}
    shown = {"altitude": _altitude_unit(values["altitude"], reported["altitude"][flown_kt > JET_SPEED_KT])}
    shown["speed"] = _measured_unit("speed", reported, flown_kt)
    if altitude_unit := shown["altitude"] or mapping.units.get("altitude"):
        flown_fpm = legs.climbed * FACTORS["altitude"][altitude_unit] * 60 / legs.elapsed_s
        clear_fpm = np.where(np.abs(flown_fpm) > CLEAR_CLIMB_FPM, flown_fpm, np.nan)
        shown["climb"] = _measured_unit("climb", reported, clear_fpm)
    _refuse_doubts(reading.name, mapping, shown)

    units = dict(mapping.units)
    for quantity in ("speed", "climb"):
        if quantity in mapping.columns and quantity not in units:
            column = quoted(mapping.columns[quantity])
            if unit := shown.get(quantity):
                units[quantity] = unit
                reading.intake.note(f"Nothing states the unit of {column}. The positions show it to be {unit}.")
            else:
                reading.intake.note(f"Nothing shows the unit of {column}, so it was not used. Set {quantity}_unit.")
    return units


def may_have_other_units(sample: Sample, units: dict[str, str]) -> Ints:
    """At least the aircraft whose altitude or speed would deny these units, each alone. Rows are by aircraft."""
    (legs, flown_kt), aircraft, altitudes = _legs(sample), sample.aircraft, sample.values["altitude"]
    flier, doubted = aircraft[legs.rows], []
    ratios = _ratios(flown_kt, sample.values["speed"][legs.rows])
    counts = np.bincount(flier, ~np.isnan(ratios))
    for unit in FACTORS["speed"].keys() - {units["speed"]}:
        agreeing = np.bincount(flier, _agrees("speed", unit, ratios))
        doubted += np.flatnonzero((counts >= LEAST_LEGS) & (agreeing >= AGREEING_SHARE * counts)).tolist()
    # Whole steps that go above the highest flight level can only be feet.
    is_unclear = np.bincount(aircraft, altitudes >= HIGHEST_FL) == 0
    is_unclear[aircraft[np.fmod(altitudes, ALTITUDE_STEP_FT) > 0]] = True
    for one in np.flatnonzero(is_unclear) if units["altitude"] == "ft" else np.unique(aircraft):
        rows, its_legs = (slice(*np.searchsorted(owner, [one, one + 1])) for owner in (aircraft, flier))
        at_jet_speed = altitudes[legs.rows[its_legs][flown_kt[its_legs] > JET_SPEED_KT]]
        doubted += [int(one)] * (_altitude_unit(altitudes[rows], at_jet_speed) not in (None, units["altitude"]))
    return np.array(doubted, dtype=int)


def _legs(sample: Sample) -> tuple[Steps, Floats]:
    """Steps that are long enough to show a speed, and that speed."""
    values = sample.values
    moving = sample.first_of_each(sample.placed, values["latitude"], values["longitude"])
    legs = sample.steps(sample.first_of_each(moving, np.floor(values["time"] / LEG_S)))
    legs = legs.where((legs.elapsed_s >= LEG_S / 2) & (legs.elapsed_s <= 300) & (legs.moved_m > 20 * legs.elapsed_s))
    return legs, legs.moved_m / legs.elapsed_s / MS_PER_KT


def _refuse_doubts(name: str, mapping: Mapping, shown: dict[str, str | None]) -> None:
    causes, asked = [], []
    for quantity in [quantity for quantity in FACTORS if quantity in mapping.columns]:
        column, unit, seen = quoted(mapping.columns[quantity]), mapping.units.get(quantity), shown.get(quantity)
        if unit is None and quantity == "altitude":
            causes.append(f"nothing states the unit of {column}")
            asked.append(quantity)
        elif unit and seen and seen != unit:
            if quantity in mapping.assumed:
                causes.append(f"{column} should be in {unit} in the {mapping.layout.name} layout but looks like {seen}")
                asked += sorted(mapping.assumed - set(asked))
            elif seen == mapping.layout.units.get(quantity):
                raise InputError(
                    f"{name}: {column} is said to be in {unit}, but its layout and its values say {seen}. Correct "
                    f"{quantity}_unit. If the files differ, leave it out and put units in headers, as in alt_ft."
                )
    if causes:
        options = " ".join(f"-p {quantity}_unit={shown.get(quantity) or 'UNIT'}" for quantity in asked)
        choices = "; ".join(f"{quantity}: {', '.join(FACTORS[quantity])}" for quantity in asked)
        raise InputError(f"{name}: {', and '.join(causes)}. State the units, as in {options} ({choices}).")


def _measured_unit(quantity: str, reported: dict[str, Floats], flown: Floats) -> str | None:
    """The unit in which most of the reported values agree with what the aircraft flew."""
    if quantity not in reported:
        return None
    ratios = _ratios(flown, reported[quantity])
    ratios = ratios[~np.isnan(ratios)]
    for unit in FACTORS[quantity]:
        if len(ratios) >= LEAST_LEGS and _agrees(quantity, unit, ratios).mean() > AGREEING_SHARE:
            return unit
    return None


def _ratios(flown: Floats, reported: Floats) -> Floats:
    return flown / np.where(reported != 0, reported, np.nan)


def _agrees(quantity: str, unit: str, ratios: Floats) -> Flags:
    return np.abs(ratios / FACTORS[quantity][unit] - 1) < AGREEMENT[quantity]


def _altitude_unit(altitudes: Floats, at_jet_speed: Floats) -> str | None:
    """Transponders send steps of 25 ft, and those can still be seen after a conversion to metres."""
    values = np.unique(altitudes[altitudes > 0])
    if not len(values):
        return None
    at_jet_speed = at_jet_speed[~np.isnan(at_jet_speed)]
    has_jets = len(at_jet_speed) >= LEAST_LEGS
    if values.max() < HIGHEST_FL:
        return "fl" if has_jets and np.median(at_jet_speed) > 100 else None
    as_feet, as_metres = (
        (np.abs(values - np.round(values / step) * step) <= slack).mean()
        for step, slack in ((ALTITUDE_STEP_FT, 0.01), (ALTITUDE_STEP_FT * M_PER_FT, 0.5))
    )
    if np.quantile(values, 0.9) > HIGHEST_M or (as_feet > 0.9 and (values % 50 == 25).any()):
        return "ft"
    too_low_for_feet = has_jets and AIRLINER_LEVELS_M[0] < np.median(at_jet_speed) < values.max() < AIRLINER_LEVELS_M[1]
    return "m" if as_feet < 0.5 and (as_metres > 0.9 or too_low_for_feet) else None
