"""The safety chapter's findings as sentences. Each caveat stands beside its number, and no user's text is in them."""

from itertools import compress

import pandas as pd

from sectorcast.safety import ranking
from sectorcast.safety.rates import RATE
from sectorcast.stats.rounding import readable

LEAST_EVENTS = 3  # for an hour or a level to be named
# As measured by benchmarks/interventions.py.
INFERRED = (
    "Interventions are inferred, and only an index: on simulated traffic about four in five are real, but they are "
    "only about a fifth of all instructions."
)
BY_MEASURE = {"losses": "Losses are apparent.", "interventions": INFERRED}
CAVEATS = " ".join(BY_MEASURE.values())


def alerts(ranked: pd.DataFrame) -> str:
    open_ones = ranked[ranked["dismissed"].isna() & (ranked["quality"] != "formation")]
    signs = ranking.alerts(open_ones)
    near, resolution, traffic = ((signs == sign).sum() for sign in ranking.ALERTS)
    if not near + resolution + traffic:
        apart = " Formations and dismissed encounters are left aside." * (len(open_ones) < len(ranked))
        return "No encounter was a near collision, or met the conditions of a collision warning (TCAS)." + apart
    at_fields = ((signs != "") & (open_ones["context"] == "aerodrome")).sum()
    counts = [f"**{some(count, 'encounter')}**" for count in (near, resolution, traffic)]
    said = [
        f"{counts[0]} came within 500 ft laterally and 100 ft vertically: an apparent near collision.",
        f"{counts[1]} met the conditions for a resolution advisory (RA) from TCAS, the collision warning system.",
        f"{counts[2]} met the conditions for a traffic advisory (TA), the lesser of TCAS's collision warnings.",
        f"{at_fields:,} of them took place at an aerodrome, where aircraft fly close by design.",
        "The data does not show whether any alert sounded.",
    ]
    return " ".join(compress(said, [near, resolution, traffic, at_fields, True]))


def interventions(ended: pd.DataFrame, overall: pd.DataFrame) -> str:
    if ended.empty:
        return "There is no potential conflict, and so no intervention to infer."
    inferred, conflicts = overall.set_index("kind").loc["Interventions"], ended["conflicts"].sum()
    return (
        f"An intervention is inferred in **{inferred['events']:,.0f}** of {conflicts:,} potential conflicts: "
        f"{rate(inferred)}. The commonest ending is *{ended['resolution'][0]}* "
        f"({ended['conflicts'][0] / conflicts:.0%}). {INFERRED}"
    )


def hot_spots(spots: pd.DataFrame) -> str:
    if spots.empty:
        return "No counted loss or conflict lies in the sector, so there is no hot spot."
    first, clear = spots.iloc[0], spots["beyond_chance"].sum()
    chance = f"Cells with more events than traffic and chance explain: {clear:,}."
    return (
        f"The hottest cell is {first['place']}, with {some(first['losses'], 'apparent loss', 'es')} and "
        f"{some(first['conflicts'], 'potential conflict')} in {first['flight_hours']:,.1f} flight hours. "
        + (chance if clear else "No cell has more events than traffic and chance explain.")
    )


def peaks(split: pd.DataFrame, overall: pd.DataFrame) -> str:
    """For each kind, the hour or level whose interval lies furthest above the overall rate."""
    by, usual, said = split.columns[0], overall.set_index("kind")[RATE], []
    for kind, own in split[split["kind"].isin(["Losses", "Potential conflicts"])].groupby("kind", sort=False):
        if len(above := own[(own["low"] > usual[kind]) & (own["events"] >= LEAST_EVENTS)]):
            peak = above.loc[above["low"].idxmax()]
            where = f"in the hour from {peak[by]:02}:00" if by == "hour" else f"at FL{peak[by]:03}"
            name = "Apparent losses" if kind == "Losses" else kind
            said.append(f"{name} stand out most {where}: {rate(peak)}, against {readable(usual[kind])} overall.")
    if not said:
        return f"No {by} has a rate of losses or conflicts that is clearly above the overall one."
    return " ".join([*said, f"Among many {by}s, one may stand out by chance."])


def rate(row: pd.Series) -> str:
    """Of a row of `rates`."""
    value, low, high = (readable(row[name]) for name in (RATE, "low", "high"))
    return f"{value} per 100 flight hours (95% interval {low} to {high})"


def some(count: float, noun: str, plural: str = "s") -> str:
    return f"{count:,.0f} {noun}{plural * (int(count) != 1)}"


def periods(period_s: float) -> str:
    """What a sum over the series is in, after "pair-" or "aircraft-"."""
    return {60: "minutes", 3600: "hours", 86_400: "days"}.get(int(period_s), "periods")
