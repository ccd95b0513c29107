"""How much one set of runs cuts the error of another, or its spread over trials."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special, stats

from sectorcast.base.errors import NotAnalysable
from sectorcast.base.units import Floats
from sectorcast.forecast.split import Split
from sectorcast.papers.lstm.protocol import PAPER_COUNT
from sectorcast.papers.lstm.trials import Trials, seed_variance
from sectorcast.papers.weighing import Effect, Scale
from sectorcast.stats.long_run import variance_of_mean, with_further_variance

CLAIMED_CUT = 0.03  # the gain that the paper reports for its traffic parameters
CLAIMED_STEADINESS = np.log(2) / 2  # half the variance: the paper shows only box plots
POWERS = {"MAE": 1, "RMSE": 2}

ERROR = Scale("change in error", "%", 1, lambda cut: -100 * cut)
SPREAD = Scale.of_log_ratio("change in spread over trials")


def error_cut(name: str, ours: Trials, theirs: Trials, metric: str, level_variance: float = 0) -> Effect:
    """The share of their error that ours saves, on the periods that both forecast, by the Diebold-Mariano test.

    Its variance is that over periods plus that over trials. For MAE, `level_variance` adds what chance in the training
    data does to the difference in level between the two forecasts.
    """
    power = POWERS[metric]
    start = max(ours.times[0], theirs.times[0])
    new, old = (trials.since(start).errors(power) for trials in (ours, theirs))
    new_error, old_error = (loss.mean() ** (1 / power) for loss in (new, old))
    if not old_error:
        raise NotAnalysable("A rival makes no error in the test part, so there is none to cut.")
    variance, degrees = variance_of_mean(old.mean(axis=0) - new.mean(axis=0), ours.horizon)
    if power == 1:
        variance += level_variance * np.sign(theirs.mean - theirs.actual).mean() ** 2
    luck = seed_variance(new) + seed_variance(old)
    variance, degrees = with_further_variance(variance, degrees, luck, max(len(new) - 1, 1))
    error = np.sqrt(variance) / (old_error * (old_error + new_error) ** (power - 1))
    return Effect(name, 1 - new_error / old_error, error, CLAIMED_CUT, degrees, luck / variance if variance else 0)


def spread_cut(name: str, ours: Trials, theirs: Trials) -> Effect:
    """The log ratio of the MAE's standard deviations over trials, with an error that allows for heavy tails."""
    new, old = (runs.errors(1).mean(axis=1) for runs in (ours, theirs))
    if min(new.std(), old.std()) <= 1e-9 * old.mean():
        raise NotAnalysable("The LSTM's MAE is the same in every trial, so its spreads have no ratio.")
    trials, heaviness = len(new), max(stats.kurtosis(np.append(stats.zscore(new), stats.zscore(old)), bias=False), 0)
    variance = (special.polygamma(1, (trials - 1) / 2) + heaviness / trials) / 2
    return Effect(name, np.log(old.std() / new.std()), np.sqrt(variance), CLAIMED_STEADINESS, 2 * (trials - 1), 1)


def level_variance(split: Split, ours: Sequence[str], theirs: Sequence[str]) -> float:
    """The variance, over training samples, of the gap between two regressions' mean forecasts of the test part.

    On a rare count, any lower forecast has a lower MAE. An input that tells nothing, but that is lower in the test part
    than in training, can thus win by the chance of its fitted slope. Linear regressions stand in for the networks.
    """
    weights = [
        ahead.mean(axis=0) @ np.linalg.pinv(design)
        for design, ahead in (_designs(split, ours), _designs(split, theirs))
    ]
    design, _ = _designs(split, [*ours, *theirs])
    noise = split.training_actual - design @ np.linalg.lstsq(design, split.training_actual)[0]
    return variance_of_mean(len(noise) * (weights[0] - weights[1]) * noise)[0]


def _designs(split: Split, covariates: Sequence[str]) -> list[Floats]:
    """The inputs of the training and the test part, with a constant."""
    training, test = (
        pd.DataFrame(moments.recent([PAPER_COUNT, *covariates], 1)[:, 0]) for moments in (split.training, split.test)
    )
    return [
        ((part - training.mean()) / training.std().replace(0, np.nan)).fillna(0).assign(constant=1).to_numpy()
        for part in (training, test)
    ]
