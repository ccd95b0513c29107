"""The papers' claims, as effects with intervals."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from sectorcast.papers.claim import INCONCLUSIVE, NOT_SUPPORTED, SUPPORTED, SYNTHETIC
from sectorcast.papers.weighing import chance
from sectorcast.plot.theme import BLUE, GREY, INK, RED, panels, themed

MARKS = {SUPPORTED: (BLUE, "o"), INCONCLUSIVE: (GREY, "o"), NOT_SUPPORTED: (RED, "s")}


@themed()
def claims(verdicts: pd.DataFrame) -> Figure:
    """Each claim's deciding effect and its interval, on a scale of its own, beside the size that is claimed.

    Parameters
    ----------
    verdicts : DataFrame
        Rows of a report's `tables/claims.csv`.

    Examples
    --------
    >>> import pandas as pd, sectorcast as sc
    >>> row = dict(claim="It helps", verdict="supported", measure="MAE (% change)", effect=-5, low=-8, high=-2)
    >>> figure = sc.plot.claims(pd.DataFrame([row | dict(claimed=-3, no_effect=0, power=0.5, rests_on="this data")]))
    >>> figure.axes[0].get_xlabel()
    'MAE (% change)'
    """
    figure, axes = panels(len(verdicts), 1, height_in=0.5 + 0.78 * len(verdicts))
    for (_, row), (panel,) in zip(verdicts.iterrows(), axes, strict=True):
        _draw(panel, row)
    key = [
        Line2D([], [], color=INK, marker="o", linewidth=2, label="Found, with its interval"),
        Line2D(
            [],
            [],
            color=INK,
            markerfacecolor="white",
            markeredgewidth=1.2,
            markeredgecolor=INK,
            marker="D",
            linewidth=0,
            label="Claimed",
        ),
        Line2D([], [], color=INK, marker="|", markersize=12, linewidth=0, label="No effect"),
    ]
    figure.legend(handles=key, loc="outside upper center", ncols=len(key))
    return figure


def _draw(panel: Axes, row: pd.Series) -> None:
    colour, marker = MARKS.get(row["verdict"], (GREY, ""))
    name = row["claim"] + f" ({SYNTHETIC})" * (row["rests_on"] == SYNTHETIC)
    panel.set_ylabel(textwrap.fill(name, 30), rotation=0, ha="right", va="center", labelpad=10)
    beside: dict[str, Any] = {"xycoords": "axes fraction", "xytext": (10, 0), "textcoords": "offset points"}
    panel.annotate(
        row["verdict"], (1, 0.5), va="bottom", fontweight="bold", color=INK if colour == GREY else colour, **beside
    )
    if pd.notna(row["power"]):
        panel.annotate(f"power {chance(row['power'])}", (1, 0.4), va="top", **beside)
    panel.set(yticks=[], ylim=(-1, 1))
    panel.grid(False)
    panel.spines["left"].set_visible(False)
    if pd.isna(row["effect"]):
        panel.set_xticks([])
        panel.text(0.5, 0.5, "no estimate", transform=panel.transAxes, ha="center", va="center", style="italic")
        return
    panel.plot([row["no_effect"]] * 2, [-1, 1], color=INK, linewidth=0.9)
    panel.plot([row["low"], row["high"]], [-0.2, -0.2], color=colour, linewidth=2.5, solid_capstyle="butt")
    panel.plot(row["effect"], -0.2, marker, color=colour, markersize=7)
    panel.plot(
        row["claimed"],
        0.5,
        "D",
        color=INK,
        markerfacecolor="white",
        markeredgewidth=1.2,
        markeredgecolor=INK,
        markersize=6,
    )
    # No effect is in the middle of every row.
    sizes = row[["effect", "low", "high", "claimed"]].to_numpy(float) - row["no_effect"]
    reach = 1.1 * np.abs(sizes[np.isfinite(sizes)]).max()
    panel.set_xlim(row["no_effect"] - reach, row["no_effect"] + reach)
    least = -100 if "%" in row["measure"] else -np.inf  # nothing falls by more than all of itself
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*panel.get_xlim())
    panel.set_xticks([tick for tick in ticks if tick >= least and abs(tick - row["no_effect"]) <= reach])
    panel.tick_params(pad=0)
    panel.set_xlabel(row["measure"], labelpad=1, fontsize="small")
