"""What a notebook uses to get at its study and to show its results."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import HTML, Image, Markdown, display
from matplotlib.figure import Figure

from sectorcast.datasets import cache_folder
from sectorcast.errors import NotAnalysable
from sectorcast.extract.folder import Extraction
from sectorcast.extract.pipeline import extract_if_changed
from sectorcast.figures import theme
from sectorcast.output import write_csv
from sectorcast.study import load_study


class Run:
    """One notebook's view of a study. Each figure and table that it shows is also saved under `out`."""

    def __init__(self, study: str, overrides: Mapping[str, Any], quick: bool, out: str, extraction: str) -> None:
        self.study = load_study(study, overrides, quick)
        self.quick = quick
        self.folder = Path(out) if out else cache_folder() / "notebooks" / Path(study).stem
        self._extraction = extraction
        self._said: set[str] = set()
        theme.apply()

    @cached_property
    def extraction(self) -> Extraction:
        if self._extraction:
            return Extraction(self._extraction)
        inputs, settings = self.study.sources()
        return extract_if_changed(inputs, self.folder / "extraction", settings)

    def say(self, text: str) -> None:
        """Show Markdown. Pass any of the user's own words through `literal` first."""
        display(Markdown(text))

    def figure(self, figure: Figure, name: str, caption: str) -> None:
        if self.study.is_simulated:
            figure.text(0, 0, "Simulated data", color=theme.RED, fontweight="bold", va="bottom")
        figure.savefig(self._path("figures", f"{name}.svg"), metadata={"Date": None, "Creator": None})
        picture = BytesIO()
        figure.savefig(picture, format="png", metadata={"Software": None})
        display(Image(picture.getvalue(), alt=caption))
        self._caption(f"figures/{name}.svg", caption)

    def table(self, table: pd.DataFrame, name: str, caption: str, shown: pd.DataFrame | None = None) -> None:
        """Save `table`, and show it, or the part of it in `shown`."""
        saved = table.assign(study_data="simulated") if self.study.is_simulated else table
        write_csv(saved, self._path("tables", f"{name}.csv"))
        shown = table if shown is None else shown
        cells = shown.astype(object).map(_cell).set_axis(map(_heading, shown.columns), axis=1)
        self._caption(f"tables/{name}.csv", caption)
        display(HTML(f'<div class="table">{cells.to_html(index=False, border=0)}</div>'))

    @contextmanager
    def explained(self) -> Iterator[None]:
        """If the data cannot support the block, say why and go on."""
        try:
            yield
        except NotAnalysable as reason:
            self._note("Not possible with this data.", str(reason))

    def skipped(self, reasons: Mapping[str, str]) -> None:
        for what, reason in reasons.items():
            self._note(f"Left out: {what}.", reason)

    def _caption(self, file: str, caption: str) -> None:
        label = " (Simulated study.)" if self.study.is_simulated else ""
        display(HTML(f'<p class="caption" data-file="{file}">{html.escape(caption)}{label}</p>'))

    def _note(self, heading: str, reason: str) -> None:
        if heading + reason not in self._said:
            self._said.add(heading + reason)
            display(HTML(f'<p class="note"><strong>{html.escape(heading)}</strong> {html.escape(reason)}</p>'))

    def _path(self, kind: str, name: str) -> Path:
        (self.folder / kind).mkdir(parents=True, exist_ok=True)
        return self.folder / kind / name


def literal(text: str) -> str:
    """Text that Markdown, maths and HTML all leave as it is."""
    return re.sub(r"[^\w ]|_", lambda match: f"&#{ord(match[0])};", text)


def listing(items: Iterable[object], empty: str = "none") -> str:
    """`a`, `a and b`, or `a, b and c`."""
    *others, last = [str(item) for item in items] or [empty]
    return f"{', '.join(others)} and {last}" if others else last


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        if value % 1 == 0 or abs(value) >= 1000:
            return f"{value:,.0f}"
        decimals = 3 if abs(value) >= 0.01 else 4
        return f"{value:.{decimals}f}" if abs(value) >= 0.0001 else f"{value:.0e}"
    return str(value)


def _heading(name: Any) -> str:
    words = str(name).replace("_", " ")
    return re.sub(r"\b(mae|rmse|crps|adf|kpss|nm|sd)\b", lambda match: match[0].upper(), words).replace(
        "holm", "(Holm)"
    )
