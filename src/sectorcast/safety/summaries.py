"""Tables that describe an extraction."""

import numpy as np
import pandas as pd

from sectorcast.base.measures import COUNTS, LABELS
from sectorcast.extract.events import PAIR
from sectorcast.extract.folder import Extraction
from sectorcast.safety.wording import periods

THRESHOLDS_FT = np.arange(500, 1501, 25)


def describe_measures(series: pd.DataFrame) -> pd.DataFrame:
    """Totals are left out where they would mean nothing. A pair that is close in three periods adds three."""
    table = series.agg(["count", "sum", "mean", "std", "min", "max"]).T
    table.loc[["density", "velocity", "min_index"], "sum"] = np.nan
    each = periods((series.index[1] - series.index[0]).total_seconds() if len(series) > 1 else 0)
    units = dict.fromkeys(COUNTS, f"pair-{each}") | {"volume": f"aircraft-{each}", "flight_hours": "hours"}
    units |= dict.fromkeys(["conflict_amount", "interventions"], "n - 1 for each group of n")
    table.insert(2, "unit_of_sum", table.index.map(units))
    table = table.rename(index=LABELS, columns={"count": "periods", "std": "sd"})
    return table.reset_index(names="measure")


def counts_by_threshold(extraction: Extraction) -> pd.Series:
    """The sum of `paper_conflicts` if its vertical threshold were each of `THRESHOLDS_FT`."""
    pairs, period_s = extraction.neighbours, extraction.settings.period_s
    least_ft = pairs.groupby([*PAIR, pairs["time_s"] // period_s])["vertical_ft"].min().sort_values()
    return pd.Series(
        np.searchsorted(least_ft, THRESHOLDS_FT), pd.Index(THRESHOLDS_FT, name="vertical_ft"), name="pairs"
    )
