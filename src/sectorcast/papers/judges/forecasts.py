"""The LSTM paper's claims about forecasts. Each loss that the LSTM was trained on is one way of trying a claim."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from sectorcast.base.errors import NotAnalysable
from sectorcast.papers.claim import Finding
from sectorcast.papers.lstm.effects import ERROR, SPREAD, error_cut, level_variance, spread_cut
from sectorcast.papers.lstm.protocol import ALL_THREE, COUNTS_ALONE, INPUT_SETS, PAPER_COUNT, BothLosses, Run
from sectorcast.papers.lstm.trials import Trials
from sectorcast.papers.weighing import Effect, weigh

Ways = dict[str, list[Effect]]

RIVALS = {"svr": "SVR", "ridge": "ridge"}
LEAST_EVENT_PERIODS = 3
NO_SKILL_SHARE = 0.03  # a smaller lead over always zero is pointed out


def lstm_wins(both: BothLosses) -> Finding:
    """Each loss is judged by the error that it minimises. On a rare count, saying zero would win on MAE too."""

    def effects(loss: str) -> Iterable[Effect]:
        metric = "MAE" if loss == "absolute" else "RMSE"
        for model, name in RIVALS.items():
            if (run := Run(PAPER_COUNT, both.main_split, model)) not in both.runs[loss]:
                raise NotAnalysable(f"This data cannot support {name}, so the LSTM has nothing to beat.")
            yield error_cut(f"{metric} against {name}", both.lstm(loss), both.runs[loss][run], metric)

    found = _weigh_errors(both, _each_loss(both, effects))
    lstm = both.lstm("absolute")
    mae, of_zero = lstm.errors(1).mean(), lstm.actual.mean()
    if mae < (1 - NO_SKILL_SHARE) * of_zero:
        return found
    caveat = f"A win on MAE shows no skill here: always forecasting zero scores {of_zero:.3g}, and the LSTM {mae:.3g}."
    return replace(found, this_data=f"{found.this_data} {caveat}")


def more_data_helps(both: BothLosses) -> Finding:
    """The paper states this claim in squared error."""
    first, *later = both.splits
    if not later:
        raise NotAnalysable("Only one split is usable, so there is no longer training to compare.")

    def effects(loss: str) -> Iterable[Effect]:
        longest, shortest = (both.lstm(loss, split=at) for at in (later[-1], first))
        _require_events(longest)
        yield error_cut(f"RMSE at {later[-1]} against {first}", longest, shortest, "RMSE")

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
    def effects(loss: str) -> Iterable[Effect]:
        runs = _by_inputs(both, loss)
        for rival in rivals:
            # Only a forecast of the mean follows the level of the training counts.
            luck = level_variance(both.split, INPUT_SETS[inputs], INPUT_SETS[rival]) if loss == "squared" else 0
            yield error_cut(f"MAE with {inputs} against {rival}", runs[inputs], runs[rival], "MAE", luck)

    return _each_loss(both, effects)


def _spread_cuts(both: BothLosses, inputs: str, rivals: list[str]) -> Ways:
    def effects(loss: str) -> Iterable[Effect]:
        runs = _by_inputs(both, loss)
        return (spread_cut(f"spread with {inputs} against {rival}", runs[inputs], runs[rival]) for rival in rivals)

    return _each_loss(both, effects)


def _each_loss(both: BothLosses, effects: Callable[[str], Iterable[Effect]]) -> Ways:
    """A loss under which nothing can be measured is left out, unless that leaves none."""
    _require_events(both.lstm("absolute"))
    ways, reasons = {}, []
    for loss in both.runs:
        try:
            ways[f"trained on {loss} loss"] = list(effects(loss))
        except NotAnalysable as reason:
            reasons.append(reason)
    if not ways:
        raise reasons[0]
    return ways


def _require_events(trials: Trials) -> None:
    if (busy := np.count_nonzero(trials.actual)) < LEAST_EVENT_PERIODS:
        raise NotAnalysable(
            f"Only {busy} of the test periods hold one of the paper's conflicts, and {LEAST_EVENT_PERIODS} are needed "
            "to compare forecasts."
        )


def _by_inputs(both: BothLosses, loss: str) -> dict[str, Trials]:
    return {inputs: both.lstm(loss, inputs) for inputs in INPUT_SETS}
