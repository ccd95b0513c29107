"""Measuring windows on this machine's threads, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sectorcast.airspace.routes import Routes
from sectorcast.base.threads import thread_pool
from sectorcast.extract.cluster import cluster
from sectorcast.extract.parts import Part, measure_reports
from sectorcast.extract.scene import Window
from sectorcast.extract.windows import StoredTraffic

Runner = Callable[[StoredTraffic, Routes, list[Window]], Iterator[Part]]

MOST_SHARED_ROWS = 3_000_000  # two windows up to this size are held at once; the search in each uses every core


def run_locally(traffic: StoredTraffic, routes: Routes, windows: list[Window]) -> Iterator[Part]:
    with thread_pool(1 if max(map(traffic.rows_for, windows), default=0) > MOST_SHARED_ROWS else 2) as pool:
        yield from pool.map(lambda window: traffic.measure(window, routes), windows)


@contextmanager
def runner(scheduler: str | None) -> Iterator[Runner]:
    """Each window's reports travel with its task, so workers need no shared disk, and a lost task can be rerun."""
    if scheduler is None:
        yield run_locally
        return

    def run(traffic: StoredTraffic, routes: Routes, windows: list[Window]) -> Iterator[Part]:
        shared = traffic.sector, traffic.settings, routes
        return on_workers(measure_reports, ((traffic.reports_for(window), window, *shared) for window in windows))

    with cluster(scheduler) as on_workers:
        yield run
