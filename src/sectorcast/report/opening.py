"""A report's first screen: what was found, in a few sentences and figures. Each event counts once."""

import pandas as pd

from sectorcast.airspace.context import AERODROME
from sectorcast.extract.events import PAIR
from sectorcast.extract.folder import Extraction
from sectorcast.report.formatting import literal, mention
from sectorcast.safety import ranking, wording
from sectorcast.safety.places import in_words
from sectorcast.safety.rates import RATE
from sectorcast.safety.risk import FIGURES, RISK, UNDECIDED, UNSUITED
from sectorcast.safety.wording import some
from sectorcast.stats.rounding import readable

APART = {"aerodrome": "at aerodromes", "formation": "in formation", "dismissed": "dismissed after review"}
NOTABLE_OUTAGE = 0.01  # of the span; the first chapter lists any


def answer(data: Extraction, rates: pd.DataFrame, ranked: pd.DataFrame, chapter: dict[str, pd.DataFrame]) -> str:
    """The findings in plain words. `chapter` holds the safety chapter's tables; a sentence goes with its table."""
    sentences = [
        _losses(data, rates.iloc[0], ranked),
        _outages(data),
        wording.alerts(ranked),
        _risk(chapter["collision-risk"].iloc[0]) if "collision-risk" in chapter else "",
        _place(chapter["hot-spots"]) if "hot-spots" in chapter else "",
        _trend(chapter["trend"]) if "trend" in chapter else "",
        _first(data, ranked[ranked["dismissed"].isna() & (ranked["quality"] != "formation")]),
    ]
    return "\n".join(f"- {sentence}" for sentence in sentences if sentence)


def key_figures(data: Extraction, rates: pd.DataFrame, chapter: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The counts, the collision risk and the traffic, each with what it means."""
    losses, passings, conflicts, level, interventions = (row for _, row in rates.iterrows())
    minima = f"{data.rules.describe()}, less {data.rules.tolerance_ft:,.0f} ft for altitude noise"
    foreseen = f"A pair would have lost separation within {data.settings.look_ahead_s / 60:.3g} min, had it flown on."
    if sloping := conflicts["events"] - level["events"]:
        foreseen += f" In {sloping:,}, a climb or descent may always have been going to stop in time."
    passed = "A pair was inside the lateral minimum on the same or adjacent levels. Most are legal."
    acted = "A manoeuvre seems to have resolved a conflict. It is only an index: most instructions leave no sign."
    rows = [
        _counted("Apparent losses of separation", losses, f"A pair came inside both minima: {minima}."),
        _counted("Potential conflicts", conflicts, foreseen),
        *([_risk_figure(chapter["collision-risk"].iloc[0])] if "collision-risk" in chapter else []),
        _counted("Passings", passings, passed),
        _counted("Inferred interventions", interventions, acted),
        ("Flight hours", f"{losses['flight_hours']:,.1f}", f"The study covers {data.describe_levels()}."),
    ]
    return pd.DataFrame(rows, columns=["figure", "value", "meaning"])


def first_encounters(events: pd.DataFrame) -> pd.DataFrame:
    """Rows of the events for the first screen, with their places in words."""
    table = ranking.for_reading(events)
    at_field = (events["context"] == AERODROME).map({True: "at an aerodrome", False: ""})
    notes = zip(at_field, *(table[name] for name in ("alert", "note") if name in table), strict=True)
    table = table.loc[:, :"vertical_ft"].assign(
        place=in_words(events["latitude_deg"], events["longitude_deg"]),
        note=[", ".join(filter(None, parts)) for parts in notes],
    )
    return table if table["note"].any() else table.drop(columns="note")


def _counted(name: str, rate: pd.Series, meaning: str) -> tuple[str, str, str]:
    value, low, high = (readable(rate[column]) for column in (RATE, "low", "high"))
    per_hours = f" Per 100 flight hours: {value} ({low} to {high})." * bool(rate["flight_hours"])
    return name, some(rate["events"], "event"), meaning + per_hours


def _risk_figure(risk: pd.Series) -> tuple[str, str, str]:
    name, (value, low, high, target) = "Vertical collision risk", map(readable, risk[[*FIGURES, "target"]])
    if pd.notna(risk[RISK]):
        meaning = f"Fatal accidents a flight hour ({low} to {high}), against a target of {target}."
        return name, value, f"{meaning} It is modelled from FL290 to FL410, and the altimeters' error is assumed."
    needed = f"It takes {risk['flight_hours_needed']:,.0f} flight hours from FL290 to FL410 to judge it"
    why = f"{needed}, and there are {risk['flight_hours']:,.1f}"
    why = "The model does not suit this airspace or its minima" if risk["verdict"] == UNSUITED else why
    return name, "No figure", f"The target is {target} fatal accidents a flight hour. {why}."


def _losses(data: Extraction, losses: pd.Series, ranked: pd.DataFrame) -> str:
    count, others = losses["events"], data.event_counts().loc["loss"]
    found = some(count, "apparent loss", "es") if count else "No apparent loss"
    said = f"**{found} of separation** {'were' if count > 1 else 'was'} found in {losses['flight_hours']:,.1f} flight "
    said += f"hours, {_span(*_limits(data))}."
    if len(counted := ranked.query("kind == 'loss' and counted")):
        said += f" {'The worst' if count > 1 else 'It'} was between {_pair(counted)}."
    if apart := [f"{others[name]:,} {words}" for name, words in APART.items() if others.get(name)]:
        said += f" Not counted: {', '.join(apart)}."
    return said


def _outages(data: Extraction) -> str:
    first, last = _limits(data)
    spans = pd.DataFrame(data.intake["outages"]).map(pd.Timestamp).clip(first, last)
    if spans.empty or (share := (lengths := spans[1] - spans[0]).sum() / (last - first)) < NOTABLE_OUTAGE:
        return ""
    longest = _span(*spans.loc[lengths.idxmax()])
    which = f"The longest of {len(spans):,} outages" if len(spans) > 1 else "The outage"
    return f"**{share:.0%} of that time has no data**, and is left out of every figure. {which} is {longest}."


def _limits(data: Extraction) -> tuple[pd.Timestamp, pd.Timestamp]:
    return data.series.index[0], data.series.index[-1] + pd.Timedelta(seconds=data.settings.period_s)


def _span(start: pd.Timestamp, end: pd.Timestamp) -> str:
    if start.date() == end.date():
        return f"on {start.day} {start:%B %Y} from {start:%H:%M} to {end:%H:%M} UTC"
    return f"from {start.day} {start:%B %Y %H:%M} to {end.day} {end:%B %Y %H:%M} UTC"


def _risk(risk: pd.Series) -> str:
    if risk["verdict"] == UNSUITED:
        return ""
    if risk["verdict"] == UNDECIDED:
        return "There is too little data to say whether the risk of a vertical collision meets its target."
    share = risk[RISK] / risk["target"]
    size = f", at about {share:.0%} of it" if share < 1 else f", at about {share:.1f} times it"
    return f"The modelled risk of a vertical collision is **{risk['verdict']}**{size * int(share >= 0.01)}."


def _place(spots: pd.DataFrame) -> str:
    beyond, clear = "more events than traffic and chance explain", spots.loc[spots["beyond_chance"], "place"]
    if clear.empty:
        return f"No place has {beyond}. The hottest is {_at(spots['place'].iloc[0])}."
    if len(clear) == 1:
        return f"**1 place** has {beyond}. It is {_at(clear.iloc[0])}."
    return f"**{len(clear):,} places** have {beyond}. The hottest of them is {_at(clear.iloc[0])}."


def _trend(weekly: pd.DataFrame) -> str:
    clear = weekly[weekly["change"].isin(["higher", "lower"])]
    changes = [f"{row.kind.lower()} {'rise' if row.ratio > 1 else 'fall'}" for row in clear.itertuples()]
    if not changes:
        return "No rate shows a clear trend from day to day."
    return f"From day to day, for the same flight time, **{', '.join(changes)}**."


def _first(data: Extraction, ranked: pd.DataFrame) -> str:
    if ranked.empty:
        return ""
    shown = first_encounters(ranked.head(1)).iloc[0]
    kind, time = f"{'an' if shown['kind'].startswith('a') else 'a'} {shown['kind']}", shown["time"]
    gap = "projected to be " * (ranked["kind"].iloc[0] == "conflict")
    gap += f"{shown['lateral_nm']} NM and {shown['vertical_ft']:,.0f} ft apart"
    said = (
        f"**Look first at** {_pair(ranked)}: {kind} {_at(shown['place'])}, {gap} on {time.day} {time:%B at %H:%M} UTC."
    )
    is_noise = ranked.head(1).eval("kind == 'passing' and share_of_minimum < 1").any()
    if is_noise and data.events.query("kind == 'loss'").merge(ranked.head(1)[PAIR]).empty:
        said += " That is no loss, once the noise in reported altitude is allowed for."
    return said


def _pair(events: pd.DataFrame) -> str:
    """Of the first."""
    first = ranking.for_reading(events.head(1)).iloc[0]
    return mention(first["rank"], literal(first["pair"]))


def _at(place: str) -> str:
    return place if " NM " in place else f"over {place}"
