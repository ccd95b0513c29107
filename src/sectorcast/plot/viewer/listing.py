"""Which events the viewer holds, and each one in words."""

from typing import Any

import numpy as np
import pandas as pd

from sectorcast.airspace.context import AERODROME
from sectorcast.airspace.rules import Rules, minima
from sectorcast.base.units import M_PER_NM
from sectorcast.extract.events import PAIR
from sectorcast.extract.folder import Extraction
from sectorcast.plot.replay import names
from sectorcast.safety.places import in_words
from sectorcast.safety.ranking import KINDS, alerts, worst_encounters

ALL_UP_TO = 800
OF_EACH_KIND = 30
RELATED_WITHIN = pd.Timedelta(minutes=10)
GEOMETRIES = {"same": "same direction", "opposite": "opposite directions", "crossing": "crossing"}


def held(data: Extraction, most: int | None, encounters: int) -> pd.DataFrame:
    """All events, or on long data the worst encounters with their other events, in the order in which to keep them.

    The first counted events of each kind come first, since alerts at aerodromes may have pushed them far down.
    """
    events, ranked = data.events.sort_values("rank"), worst_encounters(data)
    if most is not None:
        return pd.concat([ranked.head(most), _related(events, ranked.head(most))]).drop_duplicates("rank")
    firsts = [table[table["counted"]].groupby("kind").head(OF_EACH_KIND) for table in (ranked, events)]
    wanted = pd.concat([ranked.head(OF_EACH_KIND), *firsts, ranked.head(encounters)])
    rest = events if len(events) <= ALL_UP_TO else _related(events, wanted)
    return pd.concat([wanted, rest]).drop_duplicates("rank")


def listed(data: Extraction, events: pd.DataFrame, leaders: pd.Series) -> list[dict[str, Any]]:
    """A row of the list for each event. `leaders` are the ranks that stand for their encounters."""
    events = events.sort_values("rank")
    related = _near(events, events).query("rank != rank_of_other").groupby("rank_of_other")["rank"].agg(list)
    columns = {
        "place": in_words(events["latitude_deg"], events["longitude_deg"]),
        "alert": alerts(events),
        "leads": events["rank"].isin(leaders),
    }
    return [
        {
            "rank": int(event.rank),
            "kind": event.kind,
            "name": KINDS[event.kind].capitalize(),
            "pair": " and ".join(names(event)),
            "time": event.worst.timestamp(),
            "place": event.place,
            "lateral": round(event.worst_lateral_nm, 2),
            "vertical": round(event.worst_vertical_ft),
            "alert": event.alert,
            "counted": event.counted,
            "intervention": event.intervention,
            "leads": event.leads,
            "related": related.get(event.rank, []),
            "facts": _facts(event, data.rules),
            "x": event.longitude_deg,
            "y": event.latitude_deg,
        }
        for event in events.assign(**columns).itertuples()
    ]


def _related(events: pd.DataFrame, to: pd.DataFrame) -> pd.DataFrame:
    return events[events["rank"].isin(_near(events, to)["rank"])]


def _near(events: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """The ranks of events and others that are of one pair at about one time."""
    columns = [*PAIR, "rank", "worst"]
    both = events[columns].merge(others[columns], on=PAIR, suffixes=("", "_of_other"))
    return both[(both["worst"] - both["worst_of_other"]).abs() <= RELATED_WITHIN]


def _facts(event: Any, rules: Rules) -> dict[str, str]:
    is_projected = event.kind == "conflict"
    worst = f"{event.worst_lateral_nm:.2f} NM and {event.worst_vertical_ft:,.0f} ft"
    lateral_m, vertical_ft = minima(rules, event.altitude_a_ft, event.altitude_b_ft)
    facts = {
        "Projected at worst" if is_projected else "At worst": worst,
        "Minima": f"{lateral_m / M_PER_NM:.3g} NM and {vertical_ft:,.0f} ft",
        "Severity": "" if np.isnan(event.severity_points) else f"{event.severity_points:.0f} of 15 points",
        "Alert": event.alert,
        "Tracks": GEOMETRIES.get(event.geometry, ""),
        "Foreseen for" if is_projected else "Lasted": f"{(event.end - event.start).total_seconds():,.0f} s",
        "Ending": f"{event.resolution}{', an inferred intervention' * event.intervention}" * is_projected,
        "Addresses": f"{event.aircraft_a}, {event.aircraft_b}",
        "Interpolated": f"no report within {event.report_age_s:.0f} s" * (event.quality == "interpolated"),
        "Not counted": "" if event.counted else _why_not(event),
    }
    return {name: words for name, words in facts.items() if words}


def _why_not(event: Any) -> str:
    if pd.notna(event.dismissed):
        return f"dismissed: {event.dismissed}"
    if event.quality == "formation":
        return "a formation"
    return f"at an aerodrome ({event.airport})" if event.context == AERODROME else "left out"
