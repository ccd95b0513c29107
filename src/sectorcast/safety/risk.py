"""A sector's vertical collision risk, against the target level of safety."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from sectorcast.base.errors import InputError
from sectorcast.base.units import Flags, Floats
from sectorcast.extract.folder import Extraction
from sectorcast.safety import reich
from sectorcast.safety.counts import count_interval
from sectorcast.safety.exposure import exposure, in_rvsm, levels, rated_events
from sectorcast.safety.places import cells, centres_deg, named
from sectorcast.stats.printing import Printed
from sectorcast.stats.rounding import readable

RISK = "risk_per_flight_hour"
FIGURES = [RISK, "low", "high"]
BY_RADIUS = ["radius_nm", "passings", *FIGURES]
GEOMETRIES = ("same", "crossing", "opposite")
SEPARATION_FT = 1000
ROUNDED_TO_NM = 0.001  # in the events
LEAST_PASSINGS = 10
PLACE_DEG = 1
SHOWN_PLACES = 5
BELOW, ABOVE, UNDECIDED = "below the target", "above the target", "too thin to tell"
UNSUITED = "unsuited"


@dataclass(frozen=True, repr=False)
class CollisionRisk(Printed):
    """`float()` of it is the risk a flight hour, which is NaN where the data gives no figure."""

    table: pd.DataFrame  # the total, then its split by geometry, level and place
    by_radius: pd.DataFrame
    radius_nm: float
    verdict: str
    flight_hours_needed: float  # NaN if the verdict is clear
    pz: float
    reason: str  # why there is no figure, if there is none

    def __float__(self) -> float:
        return float(self.table[RISK].iloc[0])

    @property
    def low(self) -> float:
        return float(self.table["low"].iloc[0])

    @property
    def high(self) -> float:
        return float(self.table["high"].iloc[0])

    @property
    def target(self) -> float:
        return float(self.table["target"].iloc[0])

    @property
    def assumptions(self) -> list[str]:
        return [
            f"Pz, the chance that aircraft on adjacent levels are at one height, is {readable(self.pz)}. It is "
            "assumed: reported altitude cannot show altimetry error. The risk is in proportion to it, and the interval "
            "leaves out its uncertainty.",
            f"An aircraft is a cylinder {reich.DIAMETER_NM} NM across and {reich.HEIGHT_NM} NM high, and a pair drifts "
            f"vertically at {reich.VERTICAL_SPEED_KT} kt.",
            "Only level aircraft on adjacent levels from FL290 to FL410 count. This is the technical risk: it leaves "
            "out wrong clearances and level busts, and gives no credit for TCAS.",
            "Every aircraft is in the data. If only half are heard, the figure is about half the true one.",
        ]

    def describe(self) -> str:
        hours, target = f"{self.table['flight_hours'].iloc[0]:,.1f}", readable(self.target)
        needed = f"{self.flight_hours_needed:,.0f} flight hours from FL290 to FL410"
        if self.reason:
            return (
                f"No vertical collision risk can be given: {self.reason}. Showing that the target of {target} "
                f"is met takes at least {needed}; the data has {hours}."
            )
        judged = f"That is {self.verdict} of {target}."
        if self.verdict == UNDECIDED:
            judged = f"The data is too thin to tell that from the target of {target}: it takes about {needed}."
        return (
            f"Vertical collision risk is {readable(float(self))} a flight hour (95% interval {readable(self.low)} to "
            f"{readable(self.high)}) over {hours} flight hours, with Pz assumed to be {readable(self.pz)}. {judged}"
        )

    def summary(self) -> pd.DataFrame:
        """The table for reading: only the leading places, and the figures as text."""
        is_shown = (self.table["split"] != "place") | (self.table.groupby("split").cumcount() < SHOWN_PLACES)
        return spelt(self.table.loc[is_shown, "split":"share"].drop(columns="target"))

    def _parts(self) -> list[str | pd.DataFrame]:
        if self.reason:
            return [self.describe()]
        scaled = f"Overlaps are scaled from the passings within {self.radius_nm:g} NM. At other radii:"
        return [self.describe(), self.summary(), scaled, spelt(self.by_radius), *self.assumptions]


def spelt(table: pd.DataFrame) -> pd.DataFrame:
    forms = {"share": "{:.0%}".format, "flight_hours": "{:,.1f}".format, "radius_nm": "{:g}".format}
    text = {
        name: table[name].map(forms.get(name, readable), na_action="ignore")
        for name in [*FIGURES, *forms]
        if name in table
    }
    return table.assign(**{name: column.astype("str").fillna("") for name, column in text.items()})


def collision_risk(data: Extraction, pz: float = reich.PZ, target: float = reich.TECHNICAL_TARGET) -> CollisionRisk:
    """Vertical collision risk from FL290 to FL410, in fatal accidents a flight hour, by the Reich model.

    Horizontal overlaps of level aircraft on adjacent levels are scaled from the passings' miss distances, within the
    widest radius up to 1 NM in which those are evenly spread. docs/safety.md gives the method.

    Parameters
    ----------
    data : Extraction
    pz : float
        The chance that two aircraft on adjacent levels are at one height. Surveillance data cannot show it.
    target : float
        The target level of safety, in accidents a flight hour.

    Returns
    -------
    `float()` of the result is the risk, and `low` and `high` its 95% interval. It also has `verdict`, `assumptions`,
    `table` (the total, then by geometry, level and place), `by_radius` and `flight_hours_needed`. Where the data is
    too thin or the airspace unsuited, the risk is NaN and `reason` says why.

    Examples
    --------
    >>> import sectorcast as sc
    >>> risk = sc.collision_risk(sc.measure(sc.example_traffic()))
    >>> risk.verdict, risk.flight_hours_needed
    ('too thin to tell', 51.0)
    """
    for name, chance in {"pz": pz, "target": target}.items():
        if not (isinstance(chance, Real) and 0 < float(chance) < 1):
            raise InputError(f"{name} = {chance!r} is not a number between 0 and 1. Write it as 1.7e-8.")
    passings, flown = _passings(data), exposure(data)
    miss_nm, speed_kt, row = (passings[name].to_numpy() for name in ("lateral_nm", "relative_speed_kt", "row"))
    misses = reich.Misses(miss_nm, speed_kt, row, flown.rvsm_by_period, ROUNDED_TO_NM)
    hours, widest_nm = misses.hours.sum(), min(reich.RADII_NM[-1], data.settings.lateral_nm or np.inf)
    least_hours = float(np.ceil(reich.reich_risk(count_interval(0)[1], pz) / target))
    unsuited, near = _unsuited(data, hours, widest_nm), int((misses.miss_nm < widest_nm).sum())
    if unsuited or (hours < least_hours and near < LEAST_PASSINGS):
        thin = f"the data is too thin, with {near} passing{'s' * (near != 1)} of level aircraft within {widest_nm:g} NM"
        verdict, total = (
            UNSUITED if unsuited else UNDECIDED,
            ("total", "all", *[np.nan] * 3, target, near, hours, np.nan),
        )
        table = _table([total], verdict, least_hours)
        return CollisionRisk(table, pd.DataFrame(columns=BY_RADIUS), np.nan, verdict, least_hours, pz, unsuited or thin)

    def per_hour(found: reich.Overlaps, over_hours: float) -> Floats:
        return reich.reich_risk(np.array(found) / (over_hours or np.nan), pz)

    radius_nm, rows = misses.even_radius_nm(widest_nm), []
    is_near, whole = misses.miss_nm < radius_nm, misses.overlaps(radius_nm)
    for split, part, is_own, own_hours in _parts(passings, flown.rvsm_by_place, is_near):
        # A passing is at two levels, and gives one of its two accidents to each.
        found, each = misses.where(is_own).overlaps(radius_nm), 0.5 if split == "level" else 1
        share = each * found.estimate / (whole.estimate or np.nan)
        rows.append(
            (split, part, *each * per_hour(found, own_hours), target, (is_own & is_near).sum(), own_hours, share)
        )
    radii = [
        (radius, (misses.miss_nm < radius).sum(), *per_hour(misses.scaled(radius), hours))
        for radius in reich.RADII_NM
        if radius <= widest_nm
    ]
    verdict, needed = _judged(per_hour(whole, hours), target, hours)
    by_radius = pd.DataFrame(radii, columns=BY_RADIUS)
    return CollisionRisk(_table(rows, verdict, needed), by_radius, radius_nm, verdict, needed, pz, "")


def _table(rows: list[tuple[Any, ...]], verdict: str, needed: float) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["split", "part", *FIGURES, "target", "passings", "flight_hours", "share"])
    return table.assign(verdict=pd.Series([verdict]), flight_hours_needed=pd.Series([needed]))


def _passings(data: Extraction) -> pd.DataFrame:
    """Of level aircraft on adjacent levels, where the reduced minimum applies."""
    events = rated_events(data).query("kind == 'passing' and both_level")
    is_adjacent = (events["vertical_ft"] - SEPARATION_FT).abs() <= data.rules.tolerance_ft
    return events[is_adjacent & in_rvsm(data, events[["altitude_a_ft", "altitude_b_ft"]].to_numpy()).all(axis=1)]


def _unsuited(data: Extraction, hours: float, widest_nm: float) -> str:
    if not hours:
        return "the model is for level flight from FL290 to FL410, and nothing was flown there"
    if data.rules.vertical_ft != SEPARATION_FT:
        return f"the model is for a vertical minimum of 1,000 ft, and this study's is {data.rules.vertical_ft:,.0f} ft"
    if not data.rules.tolerance_ft:
        return "with a level tolerance of 0 ft, pairs on adjacent levels are not recorded as passings"
    return "the lateral minimum is under an aircraft's size" * (widest_nm < reich.DIAMETER_NM)


def _parts(passings: pd.DataFrame, hours: pd.Series, is_near: Flags) -> Iterator[tuple[str, str, Flags, float]]:
    """Each row's passings and flight hours. Places come by their number of passings within the radius."""
    yield "total", "all", np.ones(len(passings), bool), hours.sum()
    for name in GEOMETRIES:
        yield "geometry", name, (passings["geometry"] == name).to_numpy(bool), hours.sum()
    both = levels(passings[["altitude_a_ft", "altitude_b_ft"]])
    for level, own_hours in hours.groupby("level").sum().items():
        yield "level", f"FL{level}", (both == level).any(axis=1), own_hours
    by_cell = hours.groupby(cells(*centres_deg(hours.index.get_level_values("cell")), PLACE_DEG)).sum()
    cell = cells(passings["latitude_deg"], passings["longitude_deg"], PLACE_DEG)
    places = pd.Series(cell[is_near]).value_counts().index.to_numpy()
    for place, name in zip(places, named(places, PLACE_DEG)["place"], strict=True):
        yield "place", name, cell == place, by_cell.get(place, 0)


def _judged(figures: Floats, target: float, hours: float) -> tuple[str, float]:
    """And the flight hours at which the interval, shrinking as their root, would leave the target."""
    risk, low, high = figures
    if high < target or low > target:
        return BELOW if high < target else ABOVE, np.nan
    reach = high - risk if risk < target else risk - low
    return UNDECIDED, float(np.ceil(hours * (reach / max(abs(target - risk), target / 100)) ** 2))
