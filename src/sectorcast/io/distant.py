"""Traces that never come within reach of the sector, reduced to their evidence that the network was listening."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sectorcast.airspace.sector import LEAST_M_PER_DEGREE, Sector
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.units import Flags, Floats
from sectorcast.io.intake import Intake
from sectorcast.io.outages import STANDS_FOR, shows_coverage
from sectorcast.io.reports import to_reports
from sectorcast.io.small_files import SmallFile
from sectorcast.io.upstream import UPSTREAM_M, near_m

FAR, OUTSIDE_SPAN = "far from the sector", "outside start and end"
ROLES = ("time", "latitude", "longitude", "altitude")
WAITING_ROWS = 200_000


class Heard(NamedTuple):
    """Some points, each of which stands for itself and for others just before it."""

    points: Floats  # a column for each of `ROLES`
    addresses: np.ndarray
    stands_for: np.ndarray

    def only(self, keep: Flags) -> Heard:
        rows = np.flatnonzero(keep)
        stands_for = np.cumsum(self.stands_for)[rows]
        stands_for[1:] -= stands_for[:-1]
        return Heard(self.points[rows], self.addresses[rows], stands_for)


class Distant:
    def __init__(self, sector: Sector | None, settings: ExtractionSettings) -> None:
        self._sector, self._reach_m = sector, max(UPSTREAM_M, near_m(settings))
        self._start_s = settings.start.timestamp() if settings.start else -np.inf
        self._end_s = settings.end.timestamp() if settings.end else np.inf
        self._skims = bool(sector and sector.outlines) and settings.encoding == "utf-8"
        self._heard: list[Heard] = []
        self._waiting_rows = 0

    def skim(self, file: SmallFile) -> None:
        """If it is a distant trace, move its points from `content` to `skimmed`. Any thread may call this."""
        if not self._skims or b'"trace"' not in file.content[:2000]:
            return
        from sectorcast.io.formats.trace_skim import skim_trace  # other input need not wait for msgspec

        if skim := skim_trace(file.content, self._is_within_reach):
            count = len(skim.points)
            heard = Heard(skim.points, np.full(count, skim.address.encode(), "S7"), np.ones(count, int))
            file.content, file.skimmed = skim.rest, heard.only(self._needed(heard))

    def add(self, heard: Heard) -> int:
        """Returns the number of points."""
        self._heard.append(heard)
        self._waiting_rows += len(heard.points)
        if self._waiting_rows > WAITING_ROWS + len(self._heard[0].points):
            self._heard = [self._merged()]
            self._waiting_rows = 0
        return int(heard.stands_for.sum())

    def evidence(self, intake: Intake) -> Iterator[pa.Table]:
        """Reports that show the same coverage as all the points. The others are counted as read and dropped."""
        if not self._heard:
            return
        points, addresses, stands_for = self._merged()
        is_outside = (points[:, 0] < self._start_s) | (points[:, 0] >= self._end_s)
        intake.rows_read += int(stands_for.sum())
        intake.dropped[OUTSIDE_SPAN] += int((stands_for[is_outside] - 1).sum())
        intake.dropped[FAR] += int((stands_for[~is_outside] - 1).sum())
        roles = dict(zip(ROLES, points.T.copy(), strict=True))
        roles |= {"address": pa.array(addresses.astype(str)), "ground": np.zeros(len(points), dtype=bool)}
        yield to_reports(roles).append_column(STANDS_FOR, pa.array(stands_for))

    def _merged(self) -> Heard:
        """With the furthest points each way, by which an empty sector's error says where the data is."""
        columns = [np.concatenate(pieces) for pieces in zip(*self._heard, strict=True)]
        order = np.argsort(columns[0][:, 0], kind="stable")
        heard = Heard._make(column[order] for column in columns)
        keep = self._needed(heard)
        for sign in (1, -1):
            keep[np.argmax(np.nan_to_num(sign * heard.points, nan=-np.inf), axis=0)] = True
        return heard.only(keep)

    def _needed(self, heard: Heard) -> Flags:
        return shows_coverage(heard.points[:, 0].copy(), self._start_s, self._end_s)

    @cached_property
    def _is_within_reach(self) -> Flags:
        """For each square degree, whether any of it may be."""
        assert self._sector
        latitude, longitude = np.meshgrid(np.arange(-89.5, 91), np.arange(-179.5, 181), indexing="ij")
        near = self._sector.near(latitude.ravel(), longitude.ravel(), self._reach_m + 0.51 * LEAST_M_PER_DEGREE)
        return near.reshape(latitude.shape)
