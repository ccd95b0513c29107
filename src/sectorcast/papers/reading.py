"""The tables of the correlation and benchmark chapters, in a reader's words. Their files keep the plain names."""

import pandas as pd

from sectorcast.base.measures import LABELS

MEASURE_COLUMNS = ["target", "safety", "count", "measure"]
HEADINGS = {
    "target": "count",
    "traffic": "traffic parameter",
    "safety": "safety measure",
    "r": "correlation",
    "period_min": "period (min)",
    "adf_p": "ADF p",
    "kpss_p": "KPSS p",
    "f": "F",
    "p_holm": "corrected p",
    "rate_ratio": "factor on the count",
    "strongest_lag": "strongest lag (periods)",
    "volume_is": "volume's trend",
    "whitened_r": "r after whitening",
    "whitened_p": "its p",
    "granger_p": "Granger p",
    "beyond_square_p": "p beyond volume squared",
    "svr": "SVR",
    "lstm": "LSTM",
    "coverage_90": "share inside the 90% interval",
    "width_90": "its width",
    "mae_sd": "spread of MAE",
    "rmse_sd": "spread of RMSE",
    "mae_change_percent": "change in MAE",
}
FORMATS = {
    "r": "{:z.2f}",
    "whitened_r": "{:z.2f}",
    "rate_ratio": "{:.2f}",
    "f": "{:.1f}",
    "coverage_90": "{:.0%}",
    "width_90": "{:.1f}",
    "mae_sd": "{:.4f}",
    "rmse_sd": "{:.4f}",
    "mae_change_percent": "{:+z.1f}%",
    "learning_rate": "{:g}",
}


def named(measure: str) -> str:
    """A column of the series, without its unit."""
    return LABELS.get(measure, measure).split(" (")[0]


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """With measures by name, one column for an interval, and no more digits than mean anything."""
    shown = table.drop(columns="p") if {"p", "p_holm"} <= set(table) else table.copy()
    for name in shown:
        if name in MEASURE_COLUMNS:
            shown[name] = shown[name].map(named)
        elif name in FORMATS:
            shown[name] = shown[name].map(FORMATS[name].format, na_action="ignore")
        elif name == "p_holm" or name.endswith("_p"):
            shown[name] = shown[name].map(_p_value, na_action="ignore")
    if "low" in shown:
        ends = zip(shown["low"], shown.pop("high"), strict=True)
        shown["low"] = [f"{low:z.2f} to {high:z.2f}" if pd.notna(low) else "" for low, high in ends]
    return shown.rename(columns=HEADINGS | {"low": "95% interval"})


def gaps(tests: pd.DataFrame, varied: str) -> pd.DataFrame:
    """Diebold-Mariano tests, with absolute and squared error side by side."""
    words = [f"{gap:+z.4f} ± {margin:.4f}" for gap, margin in zip(tests["gap"], tests["margin"], strict=True)]
    by_loss = tests.assign(gap=words).set_index(["target", varied]).groupby("loss")
    columns: dict[str, pd.Series] = {}
    for loss in ("absolute", "squared"):
        own = by_loss.get_group(loss)
        columns |= {f"gap in {loss} error": own["gap"], f"corrected p, {loss}": own["p_holm"].map(_p_value)}
    return readable(pd.DataFrame(columns).reset_index())


def _p_value(p: float) -> str:
    return "under 0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"
