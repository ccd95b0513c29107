"""Scores with block-bootstrap intervals, and one model against the best of its rivals on the same periods."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sectorcast.base.tables import stack
from sectorcast.base.units import Floats
from sectorcast.forecast.scores import diebold_mariano, losses
from sectorcast.stats.bootstrap import divide, interval
from sectorcast.stats.significance import with_holm

ALARM_FROM = 0.5
ERRORS = ["mae", "rmse", "crps"]
SCORES = [*ERRORS, "coverage_90", "mass_in_90", "width_90", "hit_rate", "false_alarm_rate"]


def scores_with_intervals(forecasts: pd.DataFrame, resamples: int, seed: int) -> pd.DataFrame:
    """For one model's forecasts. An alarm is a probability of at least a half of one event or more."""
    parts = _parts(forecasts)
    low, high = interval(lambda drawn: _scores(drawn @ parts), parts[0, :, SCORES.index("crps")], resamples, seed)
    return pd.DataFrame({"score": SCORES, "value": _scores(parts.sum(axis=1)), "low": low, "high": high})


def against_best(forecasts: pd.DataFrame, model: str, rivals: Sequence[str], resamples: int, seed: int) -> pd.DataFrame:
    """The ratio of each error to that of the rival that did best on it, with a paired interval."""
    parts = {name: _parts(table)[..., : len(ERRORS)] for name, table in forecasts.groupby("model", sort=False)}
    scores = pd.DataFrame({name: _scores(part.sum(axis=1)) for name, part in parts.items()}, index=ERRORS)
    best = scores[[name for name in rivals if name in parts]].idxmin(axis=1)
    ours, theirs = parts[model], np.stack([parts[name][..., error] for error, name in enumerate(best)], axis=-1)

    def ratio(drawn: Floats) -> Floats:
        return divide(_scores(drawn @ ours), _scores(drawn @ theirs))

    low, high = interval(ratio, (ours - theirs)[0, :, ERRORS.index("crps")], resamples, seed)
    value, rival_value = _scores(ours.sum(axis=1)), _scores(theirs.sum(axis=1))
    columns = {"value": value, "best_rival": best.to_numpy(), "rival_value": rival_value}
    return pd.DataFrame({"score": ERRORS, **columns, "ratio": divide(value, rival_value), "low": low, "high": high})


def against_baseline(forecasts: pd.DataFrame, baseline: str, resamples: int, seed: int) -> pd.DataFrame:
    """Every other model against one, with a test of each difference."""
    runs, tables = dict(iter(forecasts.groupby("model", sort=False))), {}
    for name in [name for name in runs if name != baseline]:
        table = against_best(pd.concat([runs[name], runs[baseline]]), name, [baseline], resamples, seed)
        gaps = (_parts(runs[name]) - _parts(runs[baseline]))[0, :, : len(ERRORS)]
        p = [diebold_mariano(gap, int(forecasts["horizon"].iloc[0]))[1] for gap in gaps.T]
        tables[name] = table[["score", "ratio", "low", "high"]].assign(p=p)
    return with_holm(stack(tables, ["model"])).drop(columns="p")


def reliability(forecasts: pd.DataFrame) -> pd.DataFrame:
    """How often there was at least one event, by fifths of its forecast probability."""
    table = pd.DataFrame({"forecast": forecasts["p_any"], "observed": forecasts["actual"] > 0})
    groups = table.groupby((table["forecast"] * 5).clip(0, 4).astype(int).to_numpy())
    return groups.mean().assign(periods=groups.size())


def _parts(forecasts: pd.DataFrame) -> Floats:
    """Each score is a sum over periods, divided by another: the two, as (part, period, score)."""
    happened, alarm = forecasts["actual"].to_numpy() > 0, forecasts["p_any"].to_numpy() >= ALARM_FROM
    each, among = losses(forecasts), {"hit_rate": happened, "false_alarm_rate": ~happened}
    above = each | {"rmse": each["mse"]} | {name: alarm & periods for name, periods in among.items()}
    below = dict.fromkeys(SCORES, np.ones(len(forecasts))) | among
    return np.stack([np.column_stack([part[name] for name in SCORES]) for part in (above, below)])


def _scores(sums: Floats) -> Floats:
    scores = divide(*sums)
    scores[..., ERRORS.index("rmse")] **= 0.5
    return scores
