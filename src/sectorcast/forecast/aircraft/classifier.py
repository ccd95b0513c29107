"""Learning how the geometry and the futures of an aircraft or a pair turn into an event, however far ahead."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier

from sectorcast.base.units import Flags, Floats
from sectorcast.forecast.aircraft.training import Examples

LEAST_EVENTS = 300  # each is seen from several moments, and in several replays
MOST_EXAMPLES = 200_000
MOST_REMOTE = 50_000


class Lesson(NamedTuple):
    features: pd.DataFrame
    happened: Flags
    thinning: float  # the share kept of the uneventful candidates that no future counts


def lesson_from(examples: list[Examples], seed: int) -> Lesson | None:
    """As many examples as the trees need. None if there are too few events."""
    if sum(part.happened.sum() for part in examples) < LEAST_EVENTS:
        return None
    parts = [_with_remote(part.features) for part in examples]
    happened = np.concatenate([part.happened for part in examples])
    thinned = np.concatenate([part["remote"].to_numpy(bool) for part in parts]) & ~happened
    share = min(MOST_EXAMPLES / (~thinned).sum(), 1)
    thinning = min(MOST_REMOTE / max(share * thinned.sum(), 1), 1)
    kept = np.random.default_rng(seed).random(len(happened)) < share * np.where(thinned, thinning, 1)
    each_kept = np.split(kept, np.cumsum([len(part) for part in parts])[:-1])
    features = pd.concat([part[rows] for part, rows in zip(parts, each_kept, strict=True)], ignore_index=True)
    return Lesson(features, happened[kept], thinning)


class Classifier:
    """Boosted trees, whose odds are corrected for the lesson's thinning."""

    def __init__(self, lesson: Lesson | None, seed: int) -> None:
        self._trees = None
        if lesson is None:
            return
        self._thinning = lesson.thinning
        self._trees = HistGradientBoostingClassifier(
            learning_rate=0.15,
            max_iter=80,
            max_bins=127,
            max_leaf_nodes=31,
            min_samples_leaf=60,
            l2_regularization=10,
            max_features=0.5,
            early_stopping=False,
            random_state=seed,
        ).fit(lesson.features, lesson.happened)

    def chances(self, candidates: pd.DataFrame) -> Floats:
        if self._trees is None or candidates.empty:
            return np.zeros(len(candidates))
        features = _with_remote(candidates.assign(replayed=np.float32(0)))
        return expit(self._trees.decision_function(features) + features["remote"].to_numpy() * np.log(self._thinning))


def _with_remote(features: pd.DataFrame) -> pd.DataFrame:
    return features.assign(remote=(features["drawn_event"] + features["straight_event"] == 0).astype(np.float32))
