"""The viewer's maps and charts, as empty Bokeh figures. The script fills their named sources."""

from functools import cache
from typing import Any

from bokeh import __version__ as VERSION
from bokeh import models
from bokeh.embed import json_item
from bokeh.models.annotations.geometry import Span
from bokeh.plotting import figure
from bokeh.resources import Resources
from matplotlib.colors import to_hex

from sectorcast.plot import theme
from sectorcast.plot.maps import AIRPORT, BORDER, COAST, LAND, SEA
from sectorcast.plot.theme import GREY, INK

BLUE, ORANGE, GREEN, RED = map(to_hex, (theme.BLUE, theme.ORANGE, theme.GREEN, theme.RED))
COLOURS = {"a": BLUE, "b": "#b86e00", "loss": RED, "conflict": ORANGE, "passing": GREEN}
FONT = "system-ui, DejaVu Sans, sans-serif"
LABEL: dict[str, Any] = {"text_font": {"value": FONT}, "text_font_size": "11px", "text_line_height": 1}
LABEL |= {"background_fill_color": LAND, "background_fill_alpha": 0.7, "padding": 1, "border_radius": 3}


def library() -> str:
    """BokehJS without its widgets. It runs once in a page, and leaves any other version alone."""
    return f'if (!window.Bokeh?.["{VERSION}"]) {{\n{Resources("inline", components=["bokeh"]).js_raw[0]}\n}}'


@cache
def charts() -> dict[str, Any]:
    """By the name of the element that holds each."""
    plots = {"map": _overview(), "plan": _plan(), "altitude": _profile()}
    plots |= {name: _distance(name) for name in ("lateral", "vertical", "closure")}
    return {name: json_item(plot) for name, plot in plots.items()}


def _overview() -> figure:
    plot = _map()
    plot.axis.visible = False
    plot.min_border = plot.min_border_top = 0
    plot.multi_line("x", "y", source=_source("flights"), color=GREY, alpha=0.2, line_width=0.6)
    _airports(plot)
    source = _source("events", "colour", "marker", "size", "alpha", "tip")
    marks = plot.scatter(
        "x", "y", "size", marker="marker", source=source, color="colour", alpha="alpha", hit_dilation=1.5
    )
    marks.glyph.line_color, marks.glyph.line_width = "white", 0.6
    plot.scatter("x", "y", 22, source=_source("chosen"), fill_color=None, line_color=INK, line_width=2)
    plot.add_tools(models.HoverTool(renderers=[marks], tooltips="@tip", limit=3))
    return plot


def _plan() -> figure:
    plot = _map()
    plot.xaxis.axis_label, plot.yaxis.axis_label = "East (NM)", "North (NM)"
    plot.min_border_left = 58  # or longer ticks would resize the frame, which undoes a zoom
    _airports(plot)
    plot.multi_line("x", "y", source=_source("traffic"), color=GREY, alpha=0.45)
    _pair(plot)
    plot.circle(
        "x",
        "y",
        "radius",
        source=_source("ring", "radius"),
        fill_color=RED,
        fill_alpha=0.06,
        line_color=INK,
        line_dash="dashed",
    )
    now = _source("now", "colour", "angle", "size", "label", "anchor", "to_x", "to_y", "dx", "dy")
    plot.segment("x", "y", "to_x", "to_y", source=now, color="colour", line_dash="dotted", line_width=1.5)
    plot.text(
        "x",
        "y",
        "label",
        source=now,
        color="colour",
        anchor={"field": "anchor"},
        x_offset="dx",
        y_offset="dy",
        **LABEL,
    )
    plot.scatter(
        "x", "y", "size", marker="triangle_pin", angle="angle", source=now, fill_color="colour", line_color="white"
    )
    return plot


def _profile() -> figure:
    plot = _over_time()
    plot.multi_line("x", "y", source=_source("traffic"), color=GREY, alpha=0.35)
    _pair(plot)
    return plot


def _distance(name: str) -> figure:
    plot = _over_time()
    plot.line("x", "y", source=_source("course"), color=INK, line_width=1.6)
    plot.hspan("y", source=_source("minimum"), color=GREY if name == "closure" else RED, line_dash="dashed")
    _projected(plot)
    plot.xaxis.major_label_text_font_size = "11px" if name == "closure" else "0px"
    return plot


def _pair(plot: figure) -> None:
    plot.multi_line("x", "y", source=_source("pair", "colour"), color="colour", line_width=1.2, alpha=0.7)
    plot.scatter("x", "y", "size", source=_source("reports", "colour", "size"), color="colour", line_width=0)
    _projected(plot)


def _projected(plot: figure) -> None:
    plot.scatter("x", "y", 11, marker="x", source=_source("projected"), color=RED, line_width=2)


def _airports(plot: figure) -> None:
    source = _source("airports", "label")
    plot.scatter("x", "y", 7, marker="diamond", source=source, color=AIRPORT)
    plot.text("x", "y", "label", source=source, color=AIRPORT, anchor="bottom_left", x_offset=2, y_offset=-3, **LABEL)


def _map() -> figure:
    plot = _figure(background_fill_color="#f0f1f2", min_border_top=8, outline_line_color="#c9cfd4")
    plot.grid.visible = False
    plot.multi_polygons("x", "y", source=_source("sea"), color=SEA)
    plot.multi_polygons("x", "y", source=_source("land"), fill_color=LAND, line_color=COAST)
    plot.multi_line("x", "y", source=_source("borders"), color=BORDER)
    plot.multi_line("x", "y", source=_source("sector"), color=INK, line_width=1.5)
    wheel = models.WheelZoomTool(modifiers={"ctrl": True}, zoom_on_axis=False)
    plot.add_tools(models.PanTool(name="pan"), wheel)
    plot.toolbar.active_drag, plot.toolbar.active_scroll = None, wheel
    return plot


def _over_time() -> figure:
    plot = _figure(
        min_border_left=52, min_border_right=12, min_border_top=5, min_border_bottom=7, outline_line_color=None
    )
    plot.grid.grid_line_color = "#e6e9ec"
    plot.yaxis.formatter = models.NumeralTickFormatter(format="0,0.[0]")
    plot.yaxis.ticker = models.BasicTicker(desired_num_ticks=3)
    plot.xaxis.major_label_text_font_size = "0px"
    plot.vstrip("x", "y", source=_source("event"), fill_color=RED, fill_alpha=0.1, line_color=RED, line_alpha=0.15)
    plot.add_layout(Span(name="cursor", dimension="height", line_color=INK, level="overlay"))
    return plot


def _figure(**style: Any) -> figure:
    style |= {"x_range": (0, 1), "y_range": (0, 1)}
    plot = figure(tools="", toolbar_location=None, sizing_mode="stretch_both", **style)
    plot.context_menu = None
    for axis in plot.axis:
        axis.update(minor_tick_line_color=None, major_tick_line_color=None, major_tick_out=0, axis_line_color="#c9cfd4")
        axis.update(major_label_text_font=FONT, axis_label_text_font=FONT, axis_label_standoff=2)
        axis.update(axis_label_text_font_size="11px", axis_label_text_font_style="normal")
    return plot


def _source(name: str, *columns: str) -> models.ColumnDataSource:
    return models.ColumnDataSource({column: [] for column in ("x", "y", *columns)}, name=name)
