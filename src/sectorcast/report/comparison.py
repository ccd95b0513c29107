"""The cases of a study, side by side."""

from itertools import combinations
from pathlib import Path

import pandas as pd

from sectorcast.base.tables import stack
from sectorcast.extract.folder import Extraction
from sectorcast.report.files import own_files
from sectorcast.safety.change import ratio_table
from sectorcast.safety.counts import Tally
from sectorcast.safety.rates import tallies
from sectorcast.safety.risk import FIGURES
from sectorcast.safety.wording import CAVEATS

CAPTIONS = {
    "rates": f"Events per 100 flight hours, with 95% intervals. {CAVEATS}",
    "rate-ratios": "The rate in the second case over that in the first, with a 95% interval. It takes the two cases' "
    f"traffic as independent, and is too wide where they share events. {CAVEATS}",
    "collision-risk": "Vertical collision risk a flight hour, with a 95% interval. Pz is assumed.",
    "claims": "The verdict on each claim of the two papers.",
    "trajectory-skill": "The trajectory model's CRPS over the best rival's, with 95% intervals.",
}
MOST_PAIRED = 5  # more cases are each compared with the first only


def compare_cases(folders: dict[str, Path]) -> dict[str, pd.DataFrame]:
    """One table for each of `CAPTIONS` that any case has."""
    tables = {}
    for name in CAPTIONS:
        paths = {label: own_files(folder, f"tables/{name}.csv") for label, folder in folders.items()}
        if found := {label: pd.read_csv(path) for label, own in paths.items() for path in own}:
            tables[name] = stack(found, ["case"])
    if ratios := _rate_ratios(folders):
        tables["rate-ratios"] = stack(ratios, ["before", "after"])
    if "collision-risk" in tables:
        totals = tables["collision-risk"].query("split == 'total'")
        tables["collision-risk"] = totals[
            ["case", *FIGURES, "target", "flight_hours", "verdict", "flight_hours_needed"]
        ]
    if "study_data" in tables.get("rates", ()):
        simulated = tables["rates"].dropna(subset="study_data")["case"]
        for name in {"rate-ratios", "collision-risk"} & tables.keys():
            is_simulated = tables[name].filter(["case", "before", "after"]).isin(set(simulated)).any(axis=1)
            tables[name] = tables[name].assign(study_data=is_simulated.map({True: "simulated"}))
    if "claims" in tables:
        tables["claims"] = tables["claims"].pivot_table("verdict", "claim", "case", "first", sort=False).reset_index()
    if "trajectory-skill" in tables:
        tables["trajectory-skill"] = tables["trajectory-skill"].query("score == 'crps'").drop(columns="score")
    return {name: tables[name] for name in CAPTIONS if name in tables}


def _rate_ratios(folders: dict[str, Path]) -> dict[tuple[str, str], pd.DataFrame]:
    """Cases that differ only in what is forecast have the same events, and the first stands for them all."""
    distinct: dict[object, tuple[str, dict[str, Tally]]] = {}
    for label, folder in folders.items():
        own = tallies(Extraction(folder / "extraction"))
        distinct.setdefault(tuple((tally.events, round(tally.flight_hours, 4)) for tally in own.values()), (label, own))
    cases = dict(distinct.values())
    pairs = list(combinations(cases, 2))[: None if len(cases) <= MOST_PAIRED else len(cases) - 1]
    return {(before, after): ratio_table(cases[before], cases[after]) for before, after in pairs}
