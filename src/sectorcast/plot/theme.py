"""One colour-blind-safe theme, and the panels that figures are drawn on."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib.dates
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

COLOUR_BLIND = "#0173b2 #de8f05 #029e73 #d55e00 #cc78bc #ca9161 #fbafe4 #949494 #ece133 #56b4e9"  # as in Seaborn
PALETTE = [to_rgb(code) for code in COLOUR_BLIND.split()]
BLUE, ORANGE, GREEN, RED, PURPLE = PALETTE[:5]
GREY, INK = "#8a939b", "#1d2329"
WIDTH_IN, DPI = 9, 120
NARROW_IN = 4.2  # a figure of this width is legible whole on a phone
NAME_MARGIN_PX = 5
STYLE: dict[Any, Any] = {
    "savefig.dpi": DPI,
    "svg.hashsalt": "sectorcast",
    "text.parse_math": False,  # a dollar sign in a callsign is not maths
    "font.family": "DejaVu Sans",
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    "axes.edgecolor": ".8",
    "grid.color": "#e6e9ec",
    "grid.linestyle": "-",
    "lines.linewidth": 1.2,
    "lines.markersize": 4.8,
    "lines.solid_capstyle": "round",
    **dict.fromkeys(["figure.facecolor", "axes.facecolor", "patch.edgecolor"], "white"),
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], ".15"),
    **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize", "legend.title_fontsize"], 10.08),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 9.24),
    **dict.fromkeys(["axes.linewidth", "xtick.major.width", "ytick.major.width"], 1),
    **dict.fromkeys(["grid.linewidth", "patch.linewidth", "xtick.minor.width", "ytick.minor.width"], 0.8),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 4.8),
    **dict.fromkeys(["xtick.minor.size", "ytick.minor.size"], 3.2),
    **dict.fromkeys(["axes.grid", "axes.axisbelow", "axes.spines.left", "axes.spines.bottom"], True),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.formatter.useoffset", "legend.frameon"], False),
    **dict.fromkeys(["xtick.bottom", "xtick.top", "ytick.left", "ytick.right"], False),
    "patch.force_edgecolor": True,
}


@contextmanager
def themed() -> Iterator[None]:
    """For the block or the decorated function only, so that a user's own figures keep their style."""
    with matplotlib.rc_context(STYLE):
        yield


class ThemedFigure(Figure):
    """Ticks and colours are settled only when it is drawn. It shows in a notebook without pyplot."""

    @themed()
    def draw(self, renderer: Any) -> None:
        super().draw(renderer)

    @themed()
    def savefig(self, fname: Any, **options: Any) -> None:
        options.setdefault("bbox_inches", "tight")  # the layout alone can push a label off the edge
        super().savefig(fname, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(picture := BytesIO(), format="png", metadata={"Software": None})
        return picture.getvalue()


@contextmanager
def laid_out(figure: Figure) -> Iterator[Bbox]:
    """Yields the box that holds all of it, in inches. Saving it within that box does not lay it out again."""
    engine, canvas, dpi = figure.get_layout_engine(), figure.canvas, figure.dpi
    try:
        figure.set_dpi(DPI)
        renderer = FigureCanvasAgg(figure).get_renderer()
        if engine:
            engine.execute(figure)
        figure.set_layout_engine(None)
        yield figure.get_tightbbox(renderer).padded(matplotlib.rcParams["savefig.pad_inches"])
    finally:
        figure.set_layout_engine(engine)
        figure.set_dpi(dpi)
        figure.set_canvas(canvas)


def panels(rows: int = 1, columns: int = 1, height_in: float = 3.4, **options: object) -> tuple[Figure, NDArray]:
    """A figure of the page's width, and its axes as a two-dimensional array."""
    figure = ThemedFigure(figsize=(WIDTH_IN, height_in), layout="constrained")
    return figure, np.asarray(figure.subplots(rows, columns, squeeze=False, **options))  # type: ignore[call-overload]


@themed()
def narrowed(figure: Figure) -> Figure:
    """The same map, so narrow that a phone shows all of it: with no degrees, and only the names that still fit."""
    axes = figure.axes[0]
    shape = axes.get_data_ratio() * (1 if isinstance(aspect := axes.get_aspect(), str) else aspect)
    figure.set_size_inches(NARROW_IN, float(np.clip(shape, 0.5, 1.2)) * NARROW_IN + 0.5)
    axes.set(xticks=[], yticks=[], xlabel="", ylabel="")
    for legend in list(figure.legends):
        legend.remove()
        legend_above(figure, axes, most_columns=2)
    figure.draw_without_rendering()
    frame = axes.get_window_extent()
    taken: list[Bbox] = []
    for text in sorted(axes.texts, key=lambda text: -text.get_zorder()):
        box = text.get_window_extent().padded(NAME_MARGIN_PX)
        fits = frame.contains(*box.min) and frame.contains(*box.max) and not box.count_overlaps(taken)
        if fits or text.get_text().isdigit():
            taken.append(box)
        else:
            text.remove()
    return figure


def time_axis(axes: Axes, most_ticks: int = 9, index: pd.Index | None = None) -> None:
    """An `index` without dates counts periods."""
    if not isinstance(index, pd.DatetimeIndex | None):
        axes.set_xlabel("Period")
        return
    locator = matplotlib.dates.AutoDateLocator(minticks=3, maxticks=most_ticks)
    axes.xaxis.set(major_locator=locator, major_formatter=matplotlib.dates.ConciseDateFormatter(locator))
    axes.set_xlabel("Time (UTC)")


def legend_above(figure: Figure, axes: Axes, most_columns: int = 5) -> None:
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=min(len(labels), most_columns))
