"""Telling an outage from an empty sky, over reports that arrive in any order."""

from typing import Any, Self

import numpy as np
import pandas as pd

from sectorcast.units import Floats

SILENCE_S = 180
LAST_HEARD_S = 30
WITNESSES = 3
LONG_SILENCE_S = 3 * 3600


class Coverage:
    """The stretches of time in which anything was heard, and who was heard as each one ended."""

    def __init__(self) -> None:
        self._stretches: list[Floats] = []
        self._last_heard: list[pd.DataFrame] = []

    def add(self, reports: pd.DataFrame) -> None:
        if reports.empty:
            return
        time_s = reports["time_s"].to_numpy()
        distinct_s = np.sort(time_s)
        stretches = _join(distinct_s, distinct_s)
        ends_s = stretches[:, 1]
        is_last = ends_s[np.searchsorted(ends_s, time_s)] - time_s <= LAST_HEARD_S
        self._stretches.append(stretches)
        self._last_heard.append(reports.loc[is_last, ["time_s", "aircraft"]].astype({"aircraft": "str"}))

    def to_json(self) -> dict[str, Any]:
        heard = [row for table in self._last_heard for row in table.to_numpy().tolist()]
        return {"stretches_s": self.stretches_s().tolist(), "last_heard": heard}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        coverage = cls()
        if stored["last_heard"]:
            coverage._stretches = [np.array(stored["stretches_s"])]
            coverage._last_heard = [pd.DataFrame(stored["last_heard"], columns=["time_s", "aircraft"])]
        return coverage

    def stretches_s(self) -> Floats:
        """Rows of start and end, with more than `SILENCE_S` between rows."""
        pieces = np.concatenate([np.empty((0, 2)), *self._stretches])
        return _join(*pieces[np.argsort(pieces[:, 0])].T) if len(pieces) else pieces

    def outages_s(self) -> Floats:
        """Silences that cut off several aircraft at once, or that last too long to be a quiet spell."""
        stretches = self.stretches_s()
        silences = np.column_stack([stretches[:-1, 1], stretches[1:, 0]])
        heard = pd.concat(self._last_heard)
        stretch = np.searchsorted(stretches[:, 1], heard["time_s"])
        recent = (stretches[stretch, 1] - heard["time_s"] <= LAST_HEARD_S).to_numpy()
        witnesses = heard["aircraft"][recent].groupby(stretch[recent]).nunique().to_numpy()[:-1]
        return silences[(witnesses >= WITNESSES) | (silences[:, 1] - silences[:, 0] > LONG_SILENCE_S)]


def _join(start_s: Floats, end_s: Floats) -> Floats:
    reach_s = np.maximum.accumulate(end_s)
    breaks = start_s[1:] - reach_s[:-1] > SILENCE_S
    return np.column_stack([start_s[np.r_[True, breaks]], reach_s[np.r_[breaks, True]]])
