"""Whether the pairs that a model names are the ones that then count."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from sectorcast.base.times import to_seconds
from sectorcast.base.units import DAY_S
from sectorcast.extract.events import PAIR
from sectorcast.forecast.aircraft.outcomes import Outcomes
from sectorcast.forecast.aircraft.question import question_for
from sectorcast.forecast.moments import Moments

WARNED_FROM = 0.5
NEW, UNDER_WAY = STATES = "new", "under way"


def score_pairs(named: Mapping[str, pd.DataFrame], test: Moments, target: str) -> pd.DataFrame:
    """A pair counts once in each period. The warning runs from the forecast to the start of its period."""
    counts = pd.concat(_counts(named, test, target)).groupby(["model", "state"], sort=False).sum()
    scores = counts.assign(precision=counts["right"] / counts["named"], recall=counts["right"] / counts["happened"])
    scores.insert(0, "warning_min", (test.horizon - 1) * int(test.period_s) // 60)
    return scores.reset_index()


def _counts(named: Mapping[str, pd.DataFrame], test: Moments, target: str) -> Iterator[pd.DataFrame]:
    traffic, starts_s = test.sky.traffic, test.start_s.astype(int)
    period_s, question = traffic.settings.period_s, question_for(target, test.horizon, traffic.settings)
    warning_s = (test.horizon - 1) * period_s
    look_back_s = 60 if target == "paper_conflicts" else traffic.settings.step_s
    for day_s in np.split(starts_s, np.flatnonzero(np.diff(starts_s // DAY_S)) + 1):
        before_s = -(-(warning_s + question.counted_after_s + 600) // period_s) * period_s
        outcomes = Outcomes(traffic.scene(day_s[0] - before_s, day_s[-1] + period_s + 600 // period_s * period_s))
        occurred = outcomes.occurred(target)
        happened = occurred[PAIR].assign(start_s=occurred["time_s"] // period_s * period_s).drop_duplicates()
        for model, pairs in named.items():
            likely = pairs.reindex(columns=["time", *PAIR, "probability"]).query("probability >= @WARNED_FROM")
            warned = pd.DataFrame({side: outcomes.names.get_indexer(likely[side]) for side in PAIR})
            warned["start_s"] = to_seconds(pd.DatetimeIndex(likely["time"])).astype(int)
            tallies = {}
            for name, table in {"happened": happened, "named": warned}.items():
                a, b, start_s = table[table["start_s"].isin(day_s)].to_numpy(int).T
                under_way = outcomes.happened(target, a, b, start_s - warning_s - look_back_s, start_s - warning_s)
                tallies[name] = np.bincount(under_way, minlength=2)
            right = np.bincount(under_way[outcomes.happened(target, a, b, start_s, start_s + period_s)], minlength=2)
            yield pd.DataFrame({"model": model, "state": STATES, **tallies, "right": right})
