"""Which encounter to look at first."""

import numpy as np
import pandas as pd

from sectorcast.base.errors import InputError
from sectorcast.base.times import to_seconds
from sectorcast.extract.events import PAIR
from sectorcast.extract.folder import Extraction
from sectorcast.safety.exposure import require_extraction

SAME_ENCOUNTER_S = 60
ALERTS = {"near collision": "near_collision", "RA conditions met": "tcas == 'RA'", "TA conditions met": "tcas == 'TA'"}
KINDS = {"loss": "apparent loss", "passing": "passing", "conflict": "potential conflict"}


def worst_encounters(data: Extraction, most: int | None = None) -> pd.DataFrame:
    """The events in order of `rank`, with one row for each encounter.

    A pair's conflict, passing and loss at one time are one encounter, and the one that ranks first stands for it. Near
    collisions and met RA and TA conditions lead, even at an aerodrome. Formations and dismissed events come last.

    Parameters
    ----------
    data : Extraction
    most : int
        The number of rows. By default, all.

    Returns
    -------
    Rows of `data.events`.

    Examples
    --------
    >>> import sectorcast as sc
    >>> sc.worst_encounters(sc.measure(sc.example_traffic()))["kind"].tolist()
    ['loss', 'passing']
    """
    if most is not None and not (isinstance(most, int | np.integer) and most >= 0):
        raise InputError(f"most = {most!r} is not a number of rows.")
    events = require_extraction(data).events.sort_values([*PAIR, "start"])
    until_s = pd.Series(
        np.max([to_seconds(events[name]) for name in ("end", "closest", "worst")], axis=0), events.index
    )
    pair = events.groupby(PAIR).ngroup()
    continues = to_seconds(events["start"]) <= until_s.groupby(pair).cummax().groupby(pair).shift() + SAME_ENCOUNTER_S
    return events.loc[events["rank"].groupby((~continues).cumsum()).idxmin()].sort_values("rank").iloc[:most]


def leading(ranked: pd.DataFrame, first: int = 10, losses: int = 5) -> pd.DataFrame:
    """The first encounters, and the first counted losses, which alerts at aerodromes may have pushed down."""
    is_counted_loss = ranked.eval("kind == 'loss' and counted").to_numpy(bool)
    return ranked[(np.arange(len(ranked)) < first) | (is_counted_loss & (is_counted_loss.cumsum() <= losses))]


def alerts(events: pd.DataFrame) -> pd.Series:
    """Each event's gravest sign, in words."""
    return pd.Series(
        np.select([events.eval(test).to_numpy(bool) for test in ALERTS.values()], list(ALERTS), ""), events.index
    )


def for_reading(events: pd.DataFrame) -> pd.DataFrame:
    """A narrow table of the worst moments."""
    a, b = (events[f"callsign_{side}"].fillna(events[f"aircraft_{side}"]) for side in "ab")
    notes = [
        f"dismissed: {reason}"
        if pd.notna(reason)
        else ", ".join([quality] * (quality != "observed") + ["not counted"] * (not counted))
        for reason, quality, counted in events[["dismissed", "quality", "counted"]].itertuples(index=False)
    ]
    columns = {
        "rank": events["rank"],
        "time": events["worst"],
        "pair": a + " and " + b,
        "kind": events["kind"].map(KINDS),
        "lateral_nm": events["worst_lateral_nm"].map("{:.2f}".format, na_action="ignore"),
        "vertical_ft": events["worst_vertical_ft"],
        "points": events["severity_points"],
        "alert": alerts(events),
        "where": (events["context"] + " " + events["airport"].fillna("")).str.strip(),
        "note": notes,
    }
    table = pd.DataFrame(columns)
    return table.drop(columns=[name for name in ("alert", "note") if (table[name] == "").all()])
