"""Where losses and conflicts gather, beyond what the traffic there explains."""

import numpy as np
import pandas as pd
from scipy import special

from sectorcast.extract.events import PAIR
from sectorcast.extract.folder import Extraction
from sectorcast.safety.counts import count_interval
from sectorcast.safety.exposure import exposure, rated_events
from sectorcast.safety.places import cells, named
from sectorcast.safety.rates import RATE, per_hours

CHANCE = 0.05
LEAST_HOURS = 0.1  # a conflict may be projected into a cell in which next to nothing was flown
CAPTION = (
    "Hot spots: the quarter-degree cells that most exceed the weight that their traffic explains, and those with the "
    "most conflicts. The rate is of apparent losses and potential conflicts together, and each event counts once."
)
SHOWN = ["place", "losses", "conflicts", "flight_hours", RATE, "weight", "expected_weight", "beyond_chance"]


def hot_spots(data: Extraction) -> pd.DataFrame:
    """The quarter-degree cells that hold counted losses or potential conflicts, the hottest first.

    A conflict weighs 1, and a loss 1 plus its severity points. Cells are ranked by how far their weight exceeds what
    their share of the flight time would give, so a cell does not lead merely because it is busy. Passings are legal,
    and are left out. So are events placed beyond the sector's outline, where no flight time is measured.

    Parameters
    ----------
    data : Extraction

    Returns
    -------
    `place`, by the nearest airport, and the cell's centre; `losses`, `conflicts` and `flight_hours`; their rate, with
    a 95% interval; `weight`, `expected_weight` and `score`; and `beyond_chance`, which allows for the number of cells.

    Examples
    --------
    >>> import sectorcast as sc
    >>> int(sc.hot_spots(sc.measure(sc.example_traffic()))["losses"].sum())
    1
    """
    events, flown = rated_events(data).query("kind != 'passing'"), exposure(data).by_place.groupby("cell").sum()
    events = events[
        data.sector.is_over(events["latitude_deg"].to_numpy(float), events["longitude_deg"].to_numpy(float))
    ]
    is_loss = events["kind"] == "loss"
    events = events.assign(
        cell=cells(events["latitude_deg"], events["longitude_deg"]),
        losses=is_loss,
        conflicts=~is_loss,
        weight=1 + events["severity_points"].where(is_loss, 0).fillna(0),
    )
    table = events.groupby("cell")[["losses", "conflicts", "weight"]].sum()
    hours = flown.reindex(table.index, fill_value=0)
    share = hours.clip(lower=LEAST_HOURS) / max(flown.sum(), LEAST_HOURS)
    # A loss and the conflict before it are one occurrence, and no two pieces of evidence.
    pairs = (
        events.assign(day=events["start"].dt.floor("D")).drop_duplicates(["cell", "day", *PAIR]).groupby("cell").size()
    )
    count, expected = table["losses"] + table["conflicts"], share * table["weight"].sum()
    low, high = count_interval(pairs)
    columns = {
        "flight_hours": hours,
        RATE: per_hours(count, hours),
        "low": per_hours(low * count / pairs, hours),
        "high": per_hours(high * count / pairs, hours),
        "weight": table.pop("weight"),
        "expected_weight": expected,
    }
    table = table.assign(**columns).assign(
        score=(columns["weight"] - expected) / np.sqrt(expected + 1),
        beyond_chance=special.gammainc(pairs, share * pairs.sum()) < CHANCE / max(len(flown), 1),
    )
    table = table.sort_values("score", ascending=False, kind="stable")
    return named(table.index.to_numpy(int)).join(table.reset_index(drop=True))


def leading(spots: pd.DataFrame, hottest: int = 5, fullest: int = 3) -> pd.DataFrame:
    """For reading: the hottest cells, and those with the most conflicts wherever they rank."""
    rows = spots.index[:hottest].union(spots.query("conflicts > 0").nlargest(fullest, "conflicts").index)
    shown = spots.loc[rows, SHOWN].round({RATE: 0})
    shown = shown.assign(**{name: shown[name].map("{:,.1f}".format) for name in ("flight_hours", "expected_weight")})
    return shown.set_axis(rows + 1).reset_index(names="rank")
