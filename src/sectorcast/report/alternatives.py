"""A figure in words, for a reader who cannot see it."""

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

MOST_PANELS = 8


def describe_figure(figure: Figure) -> str:
    """Each panel's title and axes, and the legend, as they were last drawn. The caption says what it means.

    >>> figure = Figure()
    >>> _ = figure.subplots().set(title="Losses", xlabel="Hour", xticks=[0, 12, 24], yticks=[])
    >>> describe_figure(figure)
    'A chart. Losses. Horizontal axis: Hour from 0 to 24.'
    """
    panels = [axes for axes in figure.axes if axes.axison and axes.get_visible()]
    described = list(dict.fromkeys(filter(None, map(_panel, panels))))
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in panels))]
    keys = dict.fromkeys(text.get_text() for legend in legends for text in legend.get_texts())
    written = dict.fromkeys(text.get_text() for axes in figure.axes if not axes.axison for text in axes.texts)
    parts = [
        "A diagram" if not panels else "A chart" if len(panels) == 1 else f"{len(panels)} panels",
        *described[:MOST_PANELS],
        *[f"It shows: {'; '.join(keys)}"] * bool(keys),
        *[f"It reads: {'; '.join(written)}"] * bool(written),
    ]
    return " ".join(f"{'. '.join(parts)}.".split())


def _panel(axes: Axes) -> str:
    title = " ".join(filter(None, (axes.get_title(side) for side in ("left", "center", "right"))))
    if not (title or axes.get_xlabel() or axes.get_ylabel()):
        return ""
    ways = {"Vertical": _axis(axes.yaxis), "Horizontal": _axis(axes.xaxis)}
    return ". ".join(filter(None, [title, *(f"{way} axis: {words}" for way, words in ways.items() if words)]))


def _axis(axis: Axis) -> str:
    low, high = sorted(axis.get_view_interval())
    ticks = [
        text
        for place, label in zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
        if low <= place <= high and (text := label.get_text()) and "$" not in text
    ]
    if len(ticks) < 2:
        return axis.get_label_text()
    is_scale = any(letter.isdigit() for letter in ticks[1]) and any(letter.isdigit() for letter in ticks[-2])
    return f"{axis.get_label_text()} {f'from {ticks[0]} to {ticks[-1]}' if is_scale else ', '.join(ticks)}".strip()
