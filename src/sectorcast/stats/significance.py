"""Correcting for many tests."""

import numpy as np
import pandas as pd

LEVEL = 0.05


def with_holm(table: pd.DataFrame) -> pd.DataFrame:
    """Add `p_holm`, the `p` column corrected over all its tests by Holm's method."""
    tested = table["p"].dropna().astype(float).sort_values()
    # Statsmodels' version collects garbage at each call, which takes longer than most of the tests.
    return table.assign(p_holm=(tested * np.arange(len(tested), 0, -1)).cummax().clip(upper=1))
