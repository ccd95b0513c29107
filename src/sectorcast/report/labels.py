"""The words that a reader sees in place of the names of columns and measures. The files keep the names."""

import re

HEADINGS = {
    "aircraft_a": "First address",
    "aircraft_b": "Second address",
    "beyond_square_p": "p beyond volume squared",
    "callsign_a": "First aircraft",
    "callsign_b": "Second aircraft",
    "cell_east_deg": "Cell's longitude (°)",
    "cell_north_deg": "Cell's latitude (°)",
    "closest": "Closest at",
    "coverage_90": "Coverage of 90% interval",
    "mass_in_90": "Mass in 90% interval",
    "percent_zero": "Zeros (%)",
    "points": "Severity points",
    "width_90": "Width of 90% interval",
}
UNITS = {"nm": "NM", "ft": "ft", "kt": "kt", "fpm": "ft/min", "deg": "°", "percent": "%", "s": "s", "min": "min"}
UNITS |= {"holm": "Holm"}
CAPITALS = re.compile(r"\b(mae|mse|rmse|crps|adf|kpss|nm|sd|svr|lstm|f)\b")
SYMBOL = re.compile(r"[prn]\b")  # stays in lower case

# In the columns that name a measure or a score.
NAMING = {"target", "measure", "traffic", "safety", "count", "score"}
MEASURES = {
    "conflict_amount": "conflict amount",
    "conflicts": "potential conflicts",
    "flight_hours": "flight hours",
    "level_conflicts": "level conflicts",
    "min_index": "least index",
    "paper_conflicts": "paper's conflicts",
    **{score: score.upper() for score in ("mae", "rmse", "crps")},
}


def heading(name: object) -> str:
    """
    >>> [heading(name) for name in ("worst_lateral_nm", "p_holm", "mae 5:2", "per_100_flight_hours")]
    ['Worst lateral (NM)', 'p (Holm)', 'MAE 5:2', 'Per 100 flight hours']
    """
    if name in HEADINGS:
        return HEADINGS[str(name)]
    first, _, last = str(name).rpartition("_")
    words = f"{first} ({UNITS[last]})" if first and last in UNITS else str(name)
    words = CAPITALS.sub(lambda match: match[0].upper(), words.replace("_", " "))
    return words if SYMBOL.match(words) else words[:1].upper() + words[1:]
