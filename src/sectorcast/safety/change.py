"""Better or worse than before: the ratio of two rates, and the trend over days."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special

from sectorcast.base.errors import InputError, NotAnalysable
from sectorcast.base.times import to_seconds
from sectorcast.base.units import DAY_S, Floats
from sectorcast.extract.folder import Extraction
from sectorcast.safety.counts import LEAST_EVENTS, TAIL, Tally, ratio_interval
from sectorcast.safety.rates import rates, tallies
from sectorcast.stats.printing import Printed

Span = tuple[Any, Any]
LEAST_DAYS = 5
WHOLE_DAY_SHARE = 0.5  # of the median day's flight hours
WEEK_DAYS = 7
STEEPEST = 20  # of the logarithm of the rate, over the whole span


def rate_ratio(
    data: Extraction, other: Extraction | None = None, *, before: Span | None = None, after: Span | None = None
) -> pd.DataFrame:
    """Each kind of event's rate after, over its rate before, with a 95% interval.

    The interval is the exact one for two Poisson counts, widened where events come in bursts. Rates rise with the
    density of traffic, so compare like hours and seasons.

    Parameters
    ----------
    data : Extraction
        What came before.
    other : Extraction
        What came after. By default, `data` again.
    before, after : (start, end)
        The spans to take from each: the periods that begin from `start` to before `end`. Each is anything that
        `pandas.Timestamp` takes, in UTC unless it has a zone, or None for no limit.

    Returns
    -------
    A row for each kind, with the events and flight hours on both sides, `ratio`, `low`, `high` and `change`.

    Examples
    --------
    >>> import sectorcast as sc
    >>> data = sc.measure(sc.example_traffic())
    >>> found = sc.rate_ratio(data, before=(None, "2024-01-01 12:05"), after=("2024-01-01 12:05", None))
    >>> found.loc[0, ["kind", "change"]].tolist()
    ['Losses', 'no clear change']
    """
    first, second = _seconds(before, "before"), _seconds(after, "after")
    if (other is None or other is data) and max(first[0], second[0]) < min(first[1], second[1]):
        raise InputError("The two spans overlap. Give two extractions, or before=(start, end) and after=(start, end).")
    sides = {"before": tallies(data, *first), "after": tallies(data if other is None else other, *second)}
    for name, side in sides.items():
        if not side["Losses"].flight_hours:
            raise NotAnalysable(f"Nothing was flown in the span `{name}`. Give one that the data covers.")
    return ratio_table(*sides.values())


def halves(data: Extraction) -> tuple[Span, Span]:
    """The first and the last days, as many of each, and whole weeks where there are two, so that like meets like."""
    index = data.flight_hours.index
    start, end = index[0], index[-1] + pd.Timedelta(seconds=data.settings.period_s)
    days = round((end - start) / pd.Timedelta(days=1)) // 2
    if not days:
        raise NotAnalysable("It needs two days, so that like hours are compared.")
    length = pd.Timedelta(days=days // WEEK_DAYS * WEEK_DAYS or days)
    return (start, start + length), (max(end - length, start + length), end)


def ratio_table(before: Mapping[str, Tally], after: Mapping[str, Tally]) -> pd.DataFrame:
    rows = [(kind, *one[:2], *after[kind][:2], *ratio_interval(one, after[kind])) for kind, one in before.items()]
    sides = ["events_before", "flight_hours_before", "events_after", "flight_hours_after"]
    return _judged(pd.DataFrame(rows, columns=["kind", *sides, "ratio", "low", "high"]))


@dataclass(frozen=True, repr=False)
class Trend(Printed):
    days: pd.DataFrame  # as `rates(data, by="day")` gives
    weekly: pd.DataFrame  # the factor by which each rate changes in a week; empty if the days are too few

    def describe(self) -> str:
        if self.weekly.empty:
            count = self.days["day"].nunique()
            return f"There is no daily trend to give: it needs {LEAST_DAYS} whole days, and the data touches {count}."
        clear = self.weekly[self.weekly["change"].isin(["higher", "lower"])]
        changes = [
            f"{row.kind} {'rise' if row.ratio > 1 else 'fall'} by {abs(row.ratio - 1):.0%} a week "
            f"(95% interval {row.low - 1:+.0%} to {row.high - 1:+.0%})."
            for row in clear.itertuples()
        ]
        return " ".join(changes) or "No rate shows a clear trend."

    def _parts(self) -> list[str | pd.DataFrame]:
        return [self.describe(), self.days if self.weekly.empty else self.weekly]


def trend(data: Extraction) -> Trend:
    """The rate of each kind of event on each UTC day, and its steady change a week.

    The change is from a quasi-Poisson regression on the days that hold at least half the usual flight time. It needs
    five of them, and ten events of the kind.

    Parameters
    ----------
    data : Extraction

    Returns
    -------
    `days`, as `rates(data, by="day")` gives, and `weekly`, with the `ratio` from one week to the next and its 95%
    interval.

    Examples
    --------
    >>> import sectorcast as sc
    >>> sc.trend(sc.measure(sc.example_traffic())).describe()
    'There is no daily trend to give: it needs 5 whole days, and the data touches 1.'
    """
    days = rates(data, by="day")
    whole = days[days["flight_hours"] >= WHOLE_DAY_SHARE * days["flight_hours"].median()]
    rows = [
        (
            kind,
            own["events"].sum(),
            *weekly_ratio(to_seconds(own["day"]) / DAY_S, *own[["events", "flight_hours"]].to_numpy().T),
        )
        for kind, own in whole.groupby("kind", sort=False)
        if len(own) >= LEAST_DAYS
    ]
    return Trend(days, _judged(pd.DataFrame(rows, columns=["kind", "events", "ratio", "low", "high"])))


def weekly_ratio(day: Floats, events: Floats, hours: Floats) -> Floats:
    """With its interval. At the best slope, the expected events have the same mean day as those that were seen."""
    if events.sum() < LEAST_EVENTS or np.count_nonzero(events) < 2:
        return np.full(3, np.nan)
    along = (day - np.average(day, weights=events)) / np.ptp(day)

    def expected(slope: float) -> Floats:
        return events.sum() * special.softmax(np.log(hours) + slope * along)

    if expected(-STEEPEST) @ along >= 0 or expected(STEEPEST) @ along <= 0:
        return np.full(3, np.nan)
    slope = optimize.brentq(lambda slope: expected(slope) @ along, -STEEPEST, STEEPEST)
    fitted, freedom = expected(slope), len(day) - 2
    spread = max(((events - fitted) ** 2 / fitted).sum() / freedom, 1)
    margin = special.stdtrit(freedom, 1 - TAIL) * np.sqrt(spread / (fitted @ along**2))
    return np.exp((slope + np.array([0, -margin, margin])) * WEEK_DAYS / np.ptp(day))


def _judged(table: pd.DataFrame) -> pd.DataFrame:
    tests = [table["ratio"].isna(), table["low"] > 1, table["high"] < 1]
    return table.assign(change=np.select(tests, ["too few events", "higher", "lower"], "no clear change"))


def _seconds(span: Span | None, name: str) -> tuple[float, float]:
    try:
        start, end = (None, None) if span is None else span
        start_s, end_s = (
            float(to_seconds([pd.Timestamp(time)])[0]) if time is not None else none
            for time, none in ((start, -np.inf), (end, np.inf))
        )
    except ValueError, TypeError:
        raise InputError(f'{name} = {span!r} is not a span. Write it as ("2024-06-01", "2024-06-08").') from None
    if not start_s < end_s:
        raise InputError(f"{name} = {span!r} does not end after it starts. The end itself is left out.")
    return start_s, end_s
