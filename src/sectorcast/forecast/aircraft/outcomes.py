"""Which aircraft and pairs each count was made of, in hindsight."""

import numpy as np
import pandas as pd

from sectorcast.base.units import Flags, Ints
from sectorcast.extract.events import PAIR, ends_conflict, join_events
from sectorcast.extract.resolution import resolve
from sectorcast.extract.scene import Scene, end_to_end, with_text
from sectorcast.extract.series import count_by_period, occurrences
from sectorcast.extract.sightings import sightings
from sectorcast.extract.traffic import whole_minutes
from sectorcast.forecast.aircraft.question import VOLUME

TIME_BITS = 26  # two years of seconds


class Outcomes:
    """Aircraft are places among the scene's names. For volume, each is paired with itself."""

    def __init__(self, scene: Scene) -> None:
        """The scene is not kept, since its tracks are large."""
        self.names, self._start_s, self._period_s = scene.aircraft_names, scene.start_s, scene.settings.period_s
        self._occurred, self._keys = _occurrences(scene), dict[str, Ints]()

    def occurred(self, target: str) -> pd.DataFrame:
        return self._occurred[target]

    def counts(self, target: str) -> pd.Series:
        """In each period that has any, indexed by its start."""
        return count_by_period(self.occurred(target), self._period_s)

    def happened(self, target: str, a: Ints, b: Ints, from_s: Ints, before_s: Ints) -> Flags:
        if target not in self._keys:
            self._keys[target] = np.sort(self._key(*self.occurred(target)[[*PAIR, "time_s"]].to_numpy(int).T))
        since, until = (np.searchsorted(self._keys[target], self._key(a, b, time_s)) for time_s in (from_s, before_s))
        return (until > since) & (a >= 0) & (b >= 0)

    def _key(self, a: Ints, b: Ints, time_s: Ints) -> Ints:
        pair = np.minimum(a, b).astype(np.int64) * len(self.names) + np.maximum(a, b)
        return (pair << TIME_BITS) + time_s - self._start_s + 2 ** (TIME_BITS - 4)


def _occurrences(scene: Scene) -> dict[str, pd.DataFrame]:
    settings = scene.settings
    found = scene.each_slice(
        lambda part: (part.pair(*[np.flatnonzero(part.inside)] * 2), whole_minutes(part)[1], *sightings(part))
    )
    inside, *of_pairs = zip(*found, strict=True)
    close, seen, flying_alike = (with_text(scene.table(pieces)) for pieces in of_pairs)
    ended = resolve(scene.timeline, seen, ends_conflict(seen, settings.step_s), settings)
    events, counted = join_events(seen.assign(**ended), flying_alike, settings)
    return {VOLUME: pd.DataFrame(end_to_end(inside))} | {
        target: table.filter(["time_s", "amount"]).assign(
            **{side: scene.aircraft_names.get_indexer(table[side]) for side in PAIR}
        )
        for target, table in occurrences(close, counted, events, settings).items()
    }
