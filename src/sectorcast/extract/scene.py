"""The states in one time window, searched in slices that fit the processor's cache."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sectorcast.airspace.rules import Rules, load_rules
from sectorcast.airspace.sector import Sector
from sectorcast.base.measures import KINDS
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.threads import in_parallel
from sectorcast.base.units import Ints
from sectorcast.tracks.resample import States, Timeline
from sectorcast.tracks.tracks import NamedTracks

Window = tuple[int, int]
Columns = dict[str, NDArray[Any]]

SLICE_STATES = 150_000


@dataclass(frozen=True)
class Scene:
    """Only instants from `start_s` to before `end_s` are reported."""

    timeline: Timeline
    aircraft_names: pd.Index
    callsign_names: pd.Index
    sector: Sector
    settings: ExtractionSettings
    start_s: int
    end_s: int

    @classmethod
    def of(cls, named: NamedTracks, window: Window, sector: Sector, settings: ExtractionSettings) -> Self:
        """From cleaned tracks."""
        timeline = Timeline.of(named[0], settings.step_s, settings.max_gap_s, window)
        return cls(timeline, *named[1:], sector, settings, *window)

    @cached_property
    def rules(self) -> Rules:
        return load_rules(self.settings)

    def whole(self) -> Slice:
        return Slice(self, self.start_s, self.end_s)

    def each_slice[Found](self, look: Callable[[Slice], Found]) -> list[Found]:
        """Slices are whole periods, in order of time."""
        starts_s = np.arange(self.start_s, self.end_s, self.settings.period_s)
        firsts = np.unique(self.timeline.count_before(starts_s) // SLICE_STATES, return_index=True)[1]
        cuts_s = [self.start_s, *starts_s[firsts[1:]].tolist(), self.end_s]
        return in_parallel(lambda span_s: look(Slice(self, *span_s)), list(pairwise(cuts_s)))

    def table(self, pieces: Sequence[Columns]) -> pd.DataFrame:
        """The pieces end to end, with aircraft, callsigns and kinds as categories."""
        names = {"aircraft": self.aircraft_names, "callsign": self.callsign_names, "kind": pd.Index(list(KINDS))}
        columns: dict[str, Any] = dict(end_to_end(pieces))
        for column, codes in columns.items():
            if (categories := names.get(column.partition("_")[0])) is not None:
                columns[column] = pd.Categorical.from_codes(codes, categories)
        return pd.DataFrame(columns, copy=False)


class Slice:
    """The states of part of a scene. Rows from `own` on are at its end, and serve only as successors."""

    def __init__(self, scene: Scene, start_s: int, end_s: int) -> None:
        self.scene, self.start_s, self.end_s = scene, start_s, end_s
        self.states: States = scene.timeline.states(start_s, end_s)
        self.own = int(np.searchsorted(self.states.time_s, end_s))
        self.inside, self.over = scene.sector.locate(self.states.position_m, self.states.altitude_ft)
        self.inside[self.own :] = False

    def pair(self, a: Ints, b: Ints) -> Columns:
        states = self.states
        return {"aircraft_a": states.aircraft[a], "aircraft_b": states.aircraft[b], "time_s": states.time_s[a]}


def end_to_end(pieces: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def with_text(table: pd.DataFrame) -> pd.DataFrame:
    """Categories differ from scene to scene, so tables are joined as text."""
    named = {name: column.array for name, column in table.select_dtypes("category").items()}
    return table.assign(**{name: of.categories.array.take(of.codes, allow_fill=True) for name, of in named.items()})


def whole_periods(first_s: float, last_s: float, period_s: int) -> Window:
    return int(first_s // period_s * period_s), int(last_s // period_s + 1) * period_s
