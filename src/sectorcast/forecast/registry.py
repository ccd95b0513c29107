"""The models, by the names that `--models` takes."""

from sectorcast.forecast.aircraft.models import ColdStart, DeadReckoning, LstmOnAircraft, Trajectory
from sectorcast.forecast.baselines import Autoregression, CountGlm, Persistence, TimeOfDay, Zero
from sectorcast.forecast.chaotic import Analogue, Combination, Wolf
from sectorcast.forecast.lstm import Lstm
from sectorcast.forecast.model import Model
from sectorcast.forecast.regressions import Ridge, Svr

PAPER_MODELS = ["svr", "ridge", "lstm"]
SERIES_MODELS: dict[str, type[Model]] = {
    "zero": Zero,
    "persistence": Persistence,
    "time-of-day": TimeOfDay,
    "ar": Autoregression,
    "glm": CountGlm,
    "ridge": Ridge,
    "svr": Svr,
    "lstm": Lstm,
    "wolf": Wolf,
    "analogue": Analogue,
    "combination": Combination,
}
RIVALS: dict[str, type[Model]] = {**SERIES_MODELS, "dead-reckoning": DeadReckoning}
MODELS = {**RIVALS, "trajectory": Trajectory, "cold-start": ColdStart, "lstm-aircraft": LstmOnAircraft}
