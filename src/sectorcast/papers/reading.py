"""The tables of the correlation and benchmark chapters, in a reader's words. Their files keep the plain names."""

import pandas as pd

from sectorcast.base.measures import LABELS
from sectorcast.stats.rounding import readable_p

HEADINGS = {
    "r": "correlation",
    "rate_ratio": "factor on the count",
    "strongest_lag": "strongest lag (periods)",
    "volume_is": "volume's trend",
    "whitened_r": "r after whitening",
    "mae_sd": "spread of MAE",
    "rmse_sd": "spread of RMSE",
    "mae_change_percent": "change_in_mae_percent",
}
DECIMALS = dict.fromkeys(["r", "low", "high", "whitened_r", "rate_ratio"], 2) | {"f": 1, "mae_change_percent": 1}


def named(measure: str) -> str:
    """A column of the series, without its unit."""
    return LABELS.get(measure, measure).split(" (")[0]


def headed(table: pd.DataFrame) -> pd.DataFrame:
    """With plainer headings, no more digits than mean anything, and only the corrected p-value."""
    shown = table.drop(columns="p") if {"p", "p_holm"} <= set(table) else table.copy()
    for name in DECIMALS.keys() & set(shown):
        shown[name] = shown[name].map(f"{{:z.{DECIMALS[name]}f}}".format, na_action="ignore")
    return shown.rename(columns=HEADINGS)


def gaps(tests: pd.DataFrame, varied: str) -> pd.DataFrame:
    """Diebold-Mariano tests, with absolute and squared error side by side."""
    words = [f"{gap:+z.4f} ± {margin:.4f}" for gap, margin in zip(tests["gap"], tests["margin"], strict=True)]
    by_loss = tests.assign(gap=words).set_index(["target", varied]).groupby("loss")
    columns: dict[str, pd.Series] = {}
    for loss in ("absolute", "squared"):
        own = by_loss.get_group(loss)
        columns |= {f"gap in {loss} error": own["gap"], f"p (Holm), {loss}": own["p_holm"].map(readable_p)}
    return pd.DataFrame(columns).reset_index()
