"""Tables and text for a reader, in HTML and in Markdown. Whatever a user wrote stays text."""

import html
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from sectorcast.report.labels import MEASURES, NAMING, heading
from sectorcast.stats.rounding import LEAST_DECIMAL, readable, readable_p

POSITIONS = ["latitude_deg", "longitude_deg"]  # left out of what is exported for publication
LINK = "evidence"  # a column of anchors in the report
LINK_WIDTH = 20  # for the title of what it leads to
P_VALUE = re.compile(r"p|p_\w+|\w+_p")
NUMBERS = re.compile(r"([-+<± ×%,.\d⁻⁰¹²³⁴⁵⁶⁷⁸⁹]|to|unbounded)*")
NAMES_AN_EVENT = ("pair", "callsign_a", "aircraft_a")  # beside a `rank`


class _Column(NamedTuple):
    name: object
    heading: str
    cells: list[str]


def literal(text: str) -> str:
    """Text that Markdown, maths and HTML all leave as it is."""
    return re.sub(r"[\\`*_\[\]<>&$|~#!\n\r@^{}]|(?<=\w):(?=/)|(?<=www)\.", lambda match: f"&#{ord(match[0])};", text)


def mention(rank: float, markup: str) -> str:
    """Words that name an event. The page links them to its viewer, and anywhere else they are plain."""
    return f'<span data-event="{rank:.0f}">{markup}</span>'


def html_table(table: pd.DataFrame) -> str:
    columns = _columns(table)
    named = next((name for name in NAMES_AN_EVENT if name in table and "rank" in table), None)
    heads, cells = [], []
    for name, title, texts in columns:
        kind = ' class="number"' * all(map(NUMBERS.fullmatch, texts)) or ' class="time"' * title.endswith("(UTC)")
        marked = _marked(name, texts, html.escape, '<a href="{}">see</a>')
        if named and name == named:
            marked = list(map(mention, table["rank"], marked, strict=True))
        if name == "verdict":
            marked = [f'<span class="verdict" data-verdict="{text}">{text}</span>' * bool(text) for text in marked]
        heads.append(f'<th scope="col"{kind}>{html.escape(title)}</th>')
        cells.append([f"<td{kind}>{text}</td>" for text in marked])
    rows = "".join(f"<tr>{''.join(row)}</tr>\n" for row in zip(*cells, strict=True))
    return f'<div class="table"><table><thead><tr>{"".join(heads)}</tr></thead>\n{rows}</table></div>'


def markdown_table(table: pd.DataFrame) -> str:
    """Pandoc sets column widths from the lengths of the rules, so long text must leave room for the other columns."""
    columns, widest = [], max(200 // max(len(table.columns), 1), 40)
    for name, title, texts in _columns(table):
        width = LINK_WIDTH if name == LINK else max(map(len, [*title.split(), *texts]), default=0)
        columns.append([literal(title), "-" * min(width + 4, widest), *_marked(name, texts, literal, "[see]({})")])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))


def _marked(name: object, texts: list[str], escape: Callable[[str], str], link: str) -> list[str]:
    return [link.format(html.escape(text)) * bool(text) if name == LINK else escape(text) for text in texts]


def _columns(table: pd.DataFrame) -> list[_Column]:
    """`low` and `high` make one column, and a claim's verdict comes right after it."""
    columns: list[_Column] = []
    for name, values in table.items():
        column = _column(name, values)
        if name == "high" and columns and columns[-1].name == "low":
            ends = zip(columns.pop().cells, column.cells, strict=True)
            column = _Column(
                name, "Interval", [f"{low} to {high}" if low and high else low or high for low, high in ends]
            )
        names = [one.name for one in columns]
        columns.insert(names.index("claim") + 1 if name == "verdict" and "claim" in names else len(names), column)
    return columns


def _column(name: object, values: pd.Series) -> _Column:
    title, seen = heading(name), values.dropna()
    spell: Callable[[Any], str] = _cell
    if pd.api.types.is_datetime64_any_dtype(values):
        title += f" ({values.dt.tz})" * (values.dt.tz is not None)
        clock = " %H:%M:%S" if seen.dt.second.any() else " %H:%M" * bool((seen != seen.dt.normalize()).any())
        year = " %Y" * (seen.dt.year.nunique() > 1 or not clock)
        spell = f"{{0.day}} {{0:%b{year}{clock}}}".format
    elif pd.api.types.is_float_dtype(values) and P_VALUE.fullmatch(str(name)):
        spell = readable_p
    elif pd.api.types.is_float_dtype(values) and str(name).endswith("_deg"):
        spell = "{:.3f}".format
    elif pd.api.types.is_float_dtype(values) and name == "flight_hours":
        spell = "{:,.1f}".format
    elif pd.api.types.is_float_dtype(values) and all(map(_is_round, seen)):  # settings, as a rule
        spell = "{:,g}".format
    elif name in NAMING:
        values = values.astype(object).replace(MEASURES)
    return _Column(name, title, ["" if pd.isna(value) else spell(value) for value in values.astype(object)])


def _is_round(value: float) -> bool:
    return LEAST_DECIMAL <= abs(value) < 1000 and float(f"{value:.2g}") == value


def _cell(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return readable(value) if isinstance(value, int | float) else str(value)
