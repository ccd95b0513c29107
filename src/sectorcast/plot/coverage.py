"""Where, when and at what levels the input has reports."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from sectorcast.base.times import to_timestamps
from sectorcast.base.units import FT_PER_FLIGHT_LEVEL, HOUR_S
from sectorcast.extract.folder import Extraction
from sectorcast.plot.geography import around, aspect, backdrop, framing
from sectorcast.plot.maps import DETAIL, draw_ground
from sectorcast.plot.theme import BLUE, GREY, legend_above, panels, themed, time_axis

MOST_POINTS = 400_000
TIME_BINS = 300
CELLS_ACROSS = 120
STRAY_SHARE = 0.0005


@themed()
def coverage(extraction: Extraction) -> Figure:
    """The stored reports, which include those in the margin around the sector.

    They are drawn by place, by flight level and over time, with any outage shaded.

    >>> import sectorcast as sc
    >>> sc.plot.coverage(sc.measure(sc.example_traffic())).axes[1].get_ylabel()
    'Flight level'
    """
    traffic = extraction.traffic
    bin_s = 60 * max(1, round((traffic.last_report_s - traffic.first_report_s) / TIME_BINS / 60))
    edges_s = np.arange(traffic.first_report_s // bin_s * bin_s, traffic.last_report_s + bin_s + 1, bin_s)
    every = 1 + sum(traffic.store.rows_by_hour.values()) // MOST_POINTS
    counts, samples = np.zeros(len(edges_s) - 1), []
    for reports in _hours(extraction):
        counts += np.histogram(reports["time_s"], edges_s)[0]
        samples.append(reports[["longitude", "latitude", "altitude_ft"]].sample(frac=1 / every, random_state=0))
    sample = pd.concat(samples)

    figure, ((plan, levels), (course, unused)) = panels(2, 2, 6.4, width_ratios=[3, 1], height_ratios=[5, 2])
    unused.remove()
    course.set_subplotspec(course.get_gridspec()[1, :])

    centre_deg = float(np.angle(np.exp(1j * np.radians(sample["longitude"])).mean(), deg=True))
    places = around(sample["longitude"].to_numpy(), centre_deg), sample["latitude"].to_numpy()
    stretch = aspect(sample["latitude"].median())
    cell_deg = max(np.ptp(places[0]), np.ptp(places[1]) * stretch, 0.01) / CELLS_ACROSS
    edges = [
        np.arange(degrees.min() - step / 2, degrees.max() + step, step)
        for degrees, step in zip(places, (cell_deg, cell_deg / stretch), strict=True)
    ]
    weights = np.full(len(sample), every)
    cells = plan.hist2d(*places, bins=edges, weights=weights, norm=LogNorm(), cmap="viridis_r", rasterized=True)[3]
    figure.colorbar(cells, ax=plan, label="Reports in each cell", shrink=0.8, format="{x:,.0f}").minorticks_off()
    west, south, east, north = bounds = framing(np.column_stack(places), extraction.sector, centre_deg)
    draw_ground(plan, backdrop(bounds, extraction.sector, DETAIL))
    plan.set(xlim=(west, east), ylim=(south, north), aspect=stretch)
    plan.set(xlabel="Longitude (°E)", ylabel="Latitude (°N)")
    plan.locator_params(nbins=6)

    level = sample["altitude_ft"].dropna() / FT_PER_FLIGHT_LEVEL
    lowest, highest = level.quantile([STRAY_SHARE, 1 - STRAY_SHARE])  # these reports are not cleaned
    steps = np.arange(np.floor(lowest / 10) * 10 - 5, highest + 15, 10)
    levels.hist(level, steps, weights=np.full(len(level), 100 / len(level)), orientation="horizontal", color=BLUE)
    levels.set(xlabel="Share of reports (%)", ylabel="Flight level")

    per_minute = np.append(counts, counts[-1]) * 60 / bin_s
    course.fill_between(to_timestamps(edges_s), per_minute, step="post", color=BLUE, linewidth=0)
    for number, outage_s in enumerate(extraction.outages_s):
        course.axvspan(*to_timestamps(outage_s), color=GREY, alpha=0.35, label=None if number else "Outage")
    course.set(ylabel="Reports a minute", ylim=(0, None), xlim=to_timestamps(edges_s[[0, -1]]))
    time_axis(course)
    if len(extraction.outages_s):
        legend_above(figure, course)
    return figure


def _hours(extraction: Extraction) -> Iterator[pd.DataFrame]:
    store = extraction.traffic.store
    return (store.read(hour_s, hour_s + HOUR_S).to_pandas() for hour_s in store.rows_by_hour)
