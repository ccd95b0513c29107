"""Showing results in any notebook. In a report, what is shown is also numbered, captioned and saved."""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from sectorcast.base.errors import NotAnalysable
from sectorcast.io.output.publishing import publishing
from sectorcast.io.output.spreadsheet import write_csv
from sectorcast.papers.claim import NOT_TESTABLE, Claim
from sectorcast.plot import theme
from sectorcast.report.alternatives import describe_figure
from sectorcast.report.formatting import POSITIONS, html_table, literal, markdown_table
from sectorcast.report.session import current
from sectorcast.safety.wording import BY_MEASURE

_said: set[tuple[int, str]] = set()  # by the number of the cell's run


def text(markdown: str, **metadata: Any) -> None:
    """Pass any of a user's own words through `literal` first."""
    _display({"text/markdown": markdown, "text/plain": markdown}, metadata)


def finding(markdown: str) -> None:
    """Text that the findings repeat."""
    text(markdown, finding=markdown)


def caveat(measure: str) -> None:
    """Say how far a column of the series can be trusted, if it needs saying."""
    if measure in BY_MEASURE:
        text(BY_MEASURE[measure])


def figure(drawn: Figure, name: str, caption: str) -> None:
    if _is_simulated():
        drawn.text(0, 0, "Simulated data", color=theme.RED, fontweight="bold", va="top")
    picture = BytesIO()
    sharpness = 2 if drawn.get_figwidth() <= theme.NARROW_IN else 1
    with theme.themed(), theme.laid_out(drawn) as box:
        _save(
            f"figures/{name}.svg",
            lambda path: drawn.savefig(path, metadata={"Date": None, "Creator": None}, bbox_inches=box),
        )
        drawn.savefig(picture, format="png", metadata={"Software": None}, bbox_inches=box, dpi=sharpness * theme.DPI)
        alternative = describe_figure(drawn)
    width_px = Image.open(picture).width // sharpness
    _exhibit("figure", name, caption, {"image/png": picture.getvalue()}, alt=alternative, width=width_px)


def table(whole: pd.DataFrame, name: str, caption: str, shown: pd.DataFrame | None = None) -> None:
    """Save a table, and show it, or the part of it in `shown`.

    >>> import sectorcast as sc
    >>> sc.show.table(sc.score([1, 2], [1, 2]), "scores", "A perfect forecast.")  # doctest: +ELLIPSIS
    | Periods | MAE | RMSE |
    ...
    | 2 | 0 | 0 |
    A perfect forecast.
    """
    keep(whole, name)
    shown = whole if shown is None else shown
    shareable = shown.drop(columns=POSITIONS, errors="ignore")
    _exhibit("table", name, caption, {"text/html": html_table(shown), "text/markdown": markdown_table(shareable)})


def keep(whole: pd.DataFrame, name: str) -> None:
    """Save a table without showing it."""
    saved = whole.assign(study_data="simulated") if _is_simulated() else whole
    _save(f"tables/{name}.csv", lambda path: write_csv(saved, path))


def claim(judged: Claim, *evidence: Any) -> None:
    """Judge one of the papers' claims. The findings collect the verdict."""
    from sectorcast.report.verdicts import show_claim  # which shows through this module

    show_claim(judged, *evidence)


@contextmanager
def attempt(what: str = "", claims: Iterable[Claim] = ()) -> Iterator[None]:
    """If the data cannot support the block, say why and go on. That is then why the `claims` cannot be tested.

    >>> import sectorcast as sc
    >>> with sc.show.attempt():  # doctest: +ELLIPSIS
    ...     sc.chaos.judge([1, 2, 3])
    > **Not possible with this data.** The series has 3 observed samples ...
    """
    try:
        yield
    except NotAnalysable as reason:
        verdicts = [{"claim": one.words, "verdict": NOT_TESTABLE, "shown": str(reason)} for one in claims]
        _note(f"Left out: {what}." if what else "Not possible with this data.", str(reason), verdicts)


def skipped(reasons: Mapping[str, str]) -> None:
    for what, reason in reasons.items():
        _note(f"Left out: {what}.", reason, [])


def listing(items: Iterable[object], empty: str = "none") -> str:
    """`a`, `a and b`, or `a, b and c`."""
    *others, last = [str(item) for item in items] or [empty]
    return f"{', '.join(others)} and {last}" if others else last


def _note(heading: str, reason: str, verdicts: list[dict[str, str]]) -> None:
    """A cell gives one reason for each thing that it leaves out."""
    shell = get_ipython()
    if verdicts or not shell or (shell.execution_count, heading) not in _said:
        _said.add((shell.execution_count if shell else 0, heading))
        text(f"> **{literal(heading)}** {literal(reason)}", verdicts=verdicts)


def _exhibit(kind: str, name: str, caption: str, content: dict[str, Any], **image: Any) -> None:
    """The report reads the metadata; the caption's own output is for JupyterLab."""
    caption += " (Simulated study.)" * _is_simulated()
    _display(content, {"exhibit": {"kind": kind, "name": name, "caption": caption, **image}, "image/png": image})
    _display({"text/html": f"<p><em>{html.escape(caption)}</em></p>", "text/plain": caption}, {"caption": True})


def _display(content: dict[str, Any], metadata: dict[str, Any]) -> None:
    current()  # nothing is shown under settings that have since been changed
    if get_ipython():
        display(content, raw=True, metadata=metadata)
    elif words := content.get("text/plain") or content.get("text/markdown"):
        print(words)


def _is_simulated() -> bool:
    return bool((session := current()) and session.study.is_simulated)


def _save(name: str, write: Callable[[Path], None]) -> None:
    """A notebook that is run by itself saves only if it has an `out`, and never over a file that it did not write."""

    def write_under(folder: Path) -> None:
        (folder / name).parent.mkdir(exist_ok=True)
        write(folder / name)

    if (session := current()) and session.place:
        write_under(session.place.out)
    elif session and session.run.out:
        with publishing(Path(session.run.out).expanduser(), f"notebook's {name}", [name]) as staged:
            write_under(staged)
