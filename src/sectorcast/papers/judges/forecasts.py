"""The LSTM paper's claims about forecasts. Each loss that the LSTM was trained on is one way of trying a claim."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import pandas as pd

from sectorcast.base.errors import NotAnalysable
from sectorcast.papers.claim import Finding
from sectorcast.papers.lstm.effects import ERROR, SPREAD, error_cut, level_variance, spread_cut
from sectorcast.papers.lstm.protocol import ALL_THREE, COUNTS_ALONE, INPUT_SETS, BothLosses
from sectorcast.papers.weighing import Effect, weigh

Ways = dict[str, list[Effect]]

RIVALS = {"svr": "SVR", "ridge": "ridge"}
LEAST_EVENT_PERIODS = 3
NO_SKILL_SHARE = 0.03  # a smaller lead over always zero is pointed out


def lstm_wins(both: BothLosses) -> Finding:
    """Each loss is judged by the error that it minimises. On a rare count, saying zero would win on MAE too."""

    def effects(loss: str, table: pd.DataFrame) -> Iterable[Effect]:
        runs = _by("model", table[(table["split"] == both.main_split) & (table["inputs"] == COUNTS_ALONE)])
        metric = "MAE" if loss == "absolute" else "RMSE"
        for model, name in RIVALS.items():
            if model not in runs:
                raise NotAnalysable(f"This data cannot support {name}, so the LSTM has nothing to beat.")
            yield error_cut(f"{metric} against {name}", runs["lstm"], runs[model], metric)

    found = _weigh_errors(both, _each_loss(both, effects))
    lstm = both.forecasts.query(
        "model == 'lstm' and trained_on == 'absolute' and inputs == @COUNTS_ALONE and split == @both.main_split"
    )
    mae, of_zero = (lstm["mean"] - lstm["actual"]).abs().mean(), lstm["actual"].mean()
    if mae < (1 - NO_SKILL_SHARE) * of_zero:
        return found
    caveat = f"A win on MAE shows no skill here: always forecasting zero scores {of_zero:.3g}, and the LSTM {mae:.3g}."
    return replace(found, this_data=f"{found.this_data} {caveat}")


def more_data_helps(both: BothLosses) -> Finding:
    """The paper states this claim in squared error."""
    first, *later = both.forecasts["split"].unique()
    if not later:
        raise NotAnalysable("Only one split is usable, so there is no longer training to compare.")

    def effects(_: str, table: pd.DataFrame) -> Iterable[Effect]:
        runs = _by("split", table.query("model == 'lstm' and inputs == @COUNTS_ALONE"))
        _require_events(runs[later[-1]])
        yield error_cut(f"RMSE at {later[-1]} against {first}", runs[later[-1]], runs[first], "RMSE")

    return _weigh_errors(both, _each_loss(both, effects))


def parameters_cut_error(both: BothLosses) -> Finding:
    return _weigh_errors(both, _error_cuts(both, ALL_THREE, [COUNTS_ALONE]))


def volume_helps_most(both: BothLosses) -> Finding:
    return _weigh_errors(both, _error_cuts(both, "volume", ["density", "velocity", COUNTS_ALONE]))


def parameters_steady(both: BothLosses) -> Finding:
    return weigh(_spread_cuts(both, ALL_THREE, [COUNTS_ALONE]), SPREAD, trials=both.trials)


def density_is_steadiest(both: BothLosses) -> Finding:
    return weigh(_spread_cuts(both, "density", ["volume", "velocity"]), SPREAD, trials=both.trials)


def _weigh_errors(both: BothLosses, ways: Ways) -> Finding:
    return weigh(ways, ERROR, days=both.days, trials=both.trials, sized=True)


def _error_cuts(both: BothLosses, inputs: str, rivals: list[str]) -> Ways:
    def effects(loss: str, table: pd.DataFrame) -> Iterable[Effect]:
        runs = _by_inputs(both, table)
        for rival in rivals:
            # Only a forecast of the mean follows the level of the training counts.
            luck = level_variance(both.split, INPUT_SETS[inputs], INPUT_SETS[rival]) if loss == "squared" else 0
            yield error_cut(f"MAE with {inputs} against {rival}", runs[inputs], runs[rival], "MAE", luck)

    return _each_loss(both, effects)


def _spread_cuts(both: BothLosses, inputs: str, rivals: list[str]) -> Ways:
    def effects(_: str, table: pd.DataFrame) -> Iterable[Effect]:
        runs = _by_inputs(both, table)
        return (spread_cut(f"spread with {inputs} against {rival}", runs[inputs], runs[rival]) for rival in rivals)

    return _each_loss(both, effects)


def _each_loss(both: BothLosses, effects: Callable[[str, pd.DataFrame], Iterable[Effect]]) -> Ways:
    """A loss under which nothing can be measured is left out, unless that leaves none."""
    _require_events(both.forecasts[both.forecasts["split"] == both.main_split])
    ways, reasons = {}, []
    for loss, table in _by("trained_on", both.forecasts).items():
        try:
            ways[f"trained on {loss} loss"] = list(effects(loss, table))
        except NotAnalysable as reason:
            reasons.append(reason)
    if not ways:
        raise reasons[0]
    return ways


def _require_events(runs: pd.DataFrame) -> None:
    if (busy := runs.loc[runs["actual"] > 0, "time"].nunique()) < LEAST_EVENT_PERIODS:
        raise NotAnalysable(
            f"Only {busy} of the test periods hold one of the paper's conflicts, and {LEAST_EVENT_PERIODS} are needed "
            "to compare forecasts."
        )


def _by_inputs(both: BothLosses, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return _by("inputs", table[(table["model"] == "lstm") & (table["split"] == both.main_split)])


def _by(column: str, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return dict(iter(table.groupby(column, sort=False)))
