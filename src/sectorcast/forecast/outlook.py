"""An outlook, and its totals in words."""

from dataclasses import dataclass

import pandas as pd

from sectorcast.base.units import DAY_S, HOUR_S
from sectorcast.forecast.aircraft.question import TARGETS, VOLUME
from sectorcast.forecast.task import Task
from sectorcast.stats.printing import Printed

COLD_START = "cold-start"


@dataclass(frozen=True, repr=False)
class Outlook(Printed):
    """`forecasts` has a row for each period to come, and `totals` for the next 15, 30 and 60 minutes and all of them.

    `pairs` and `entries` are empty unless the model follows the aircraft.
    """

    task: Task
    forecasts: pd.DataFrame
    pairs: pd.DataFrame
    totals: pd.DataFrame
    entries: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"outlook": self.forecasts, "totals": self.totals, "pairs": self.pairs, "entries": self.entries}

    def in_words(self) -> list[str]:
        """The totals, and what they rest on."""
        lines = [
            f"Next {row.span}: {row.mean:,.{int(row.mean < 10)}f} {row.unit}, "
            f"between {row.q05:,.0f} and {row.q95:,.0f} (90%)"
            for row in self.totals.itertuples()
        ]
        is_cold = self.forecasts["model"].iloc[0] == COLD_START
        return lines + ["Nothing is learnt from this data: these rest on its aircraft and stated priors."] * is_cold

    def _parts(self) -> list[str | pd.DataFrame]:
        named = [f"In .pairs: {len(self.pairs):,} with a probability of 1% or more in a period"] * (len(self.pairs) > 0)
        named += [f"In .entries: {len(self.entries):,} aircraft that may enter"] * (len(self.entries) > 0)
        heading = f"Outlook for {self.task.target}, by {self.forecasts['model'].iloc[0]}"
        table = self.forecasts.drop(columns="model").astype({"median": int, "q05": int, "q95": int})
        return [heading, *self.in_words(), table, *named]


def span_labels(spans: list[int], target: str, period_s: float | None) -> pd.DataFrame:
    """The first columns of `totals`, for sums of so many periods."""
    words = [_span_in_words(span, period_s) for span in spans]
    return pd.DataFrame({"span": words, "periods": spans, "unit": _summed_unit(target, period_s)})


def _span_in_words(periods: int, period_s: float | None) -> str:
    if not period_s or period_s % 60 or period_s >= DAY_S:
        return f"{periods} periods"
    minutes = int(periods * period_s // 60)
    return f"{minutes // 60} hours" if minutes > 60 and not minutes % 60 else f"{minutes} minutes"


def _summed_unit(target: str, period_s: float | None) -> str:
    """A pair or an aircraft counts in each period that it is part of."""
    if target not in TARGETS or target in ("conflict_amount", "interventions"):
        return "in all"
    period = {60: "minutes", HOUR_S: "hours"}.get(int(period_s or 0), "periods")
    return f"{'aircraft' if target == VOLUME else 'pair'}-{period}"
