"""The encounter viewer in a chapter, and links to its events."""

from typing import Any

import pandas as pd
from IPython.display import display

from sectorcast.extract.folder import Extraction
from sectorcast.plot.replay import names
from sectorcast.plot.viewer.page import view
from sectorcast.report.formatting import literal, mention
from sectorcast.report.session import current
from sectorcast.safety.places import in_words
from sectorcast.safety.ranking import KINDS


def show_viewer(data: Extraction, *mentioned: pd.DataFrame) -> None:
    """With the study's label, and certain to hold the events that the report mentions."""
    session, ranks = current(), [rank for events in mentioned for rank in events["rank"]]
    display(view(data, also=ranks, simulated=bool(session and session.study.is_simulated)))


def mentions(events: pd.DataFrame) -> str:
    """A Markdown list of events in words, each of which opens in the viewer."""
    places = in_words(events["latitude_deg"], events["longitude_deg"])
    return "\n".join(f"- {_mention(*one)}" for one in zip(events.itertuples(), places, strict=True))


def _mention(event: Any, place: str) -> str:
    pair = literal(" and ".join(names(event)))
    return f"{mention(event.rank, f'Rank {event.rank:.0f}')}: {KINDS[event.kind]} of {pair}, {literal(place)}."
