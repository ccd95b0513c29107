"""Several series put through the same steps, and the tables that compare them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from sectorcast.base.units import DAY_S, Floats
from sectorcast.chaos.paper import Identification
from sectorcast.chaos.supporting import cross_check, supporting_measures
from sectorcast.chaos.verdict import Verdict, label
from sectorcast.io.series_file import read_series
from sectorcast.simulate.run import ACTION_SERIES, simulated_folder
from sectorcast.study.study import load_study

TARGET = "conflict_amount"


@dataclass(frozen=True)
class Case:
    """A table with a TARGET column and one row a period. Its name is our own text, never a user's."""

    name: str
    table: pd.DataFrame
    period_s: float
    seed: int = 0

    @property
    def values(self) -> Floats:
        return self.table[TARGET].to_numpy(float)

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")

    @property
    def daily_cycle(self) -> int:
        return max(1, round(DAY_S / self.period_s))

    def second_opinion(self, found: Identification) -> pd.DataFrame:
        ours, theirs = cross_check(found.series, found.embedding, found.steps)
        measures = supporting_measures(self.values, max(2, found.embedding.dimension), self.seed)
        exponents = {"Rosenstein exponent, ours": ours, "Rosenstein exponent, nolds": theirs}
        return pd.concat([pd.Series(exponents, name="value"), measures]).rename_axis("measure").reset_index()


def simulated_approach() -> Case:
    """The avoidance actions of the bundled study that stands in for the paper's own."""
    study = load_study("simulated-approach")
    actions = read_series(simulated_folder("approach", study.days, study.seed) / ACTION_SERIES)
    return Case("Simulated approach", actions, study.period_s, study.seed)


def inferred_interventions(study: Case) -> list[Case]:
    """Empty for an extraction that was made before they were counted."""
    if "interventions" not in study.table:
        return []
    return [
        replace(
            study, name="Inferred interventions", table=study.table.assign(**{TARGET: study.table["interventions"]})
        )
    ]


def overview(cases: Iterable[Case]) -> pd.DataFrame:
    rows = [
        (case.name, case.period_s / 60, len(counts), counts.sum(), counts.mean(), 100 * (counts == 0).mean())
        for case in cases
        for counts in [case.table[TARGET].dropna()]
    ]
    return pd.DataFrame(rows, columns=["series", "period_min", "periods", "conflicts", "mean", "percent_zero"])


def exponents_by_dimension(found: Mapping[str, Identification]) -> pd.DataFrame:
    return pd.DataFrame({name: result.exponents_by_dimension() for name, result in found.items()}).reset_index()


def verdict_table(verdicts: Mapping[str, Verdict]) -> pd.DataFrame:
    rows = [
        {"series": name, "exponent": verdict.exponent.value, "low": verdict.exponent.low, "high": verdict.exponent.high}
        | {check.name: check.passed for check in verdict.checks}
        | {"treatment": verdict.treatment, "verdict": label(verdict.chaotic)}
        for name, verdict in verdicts.items()
    ]
    return pd.DataFrame(rows)
