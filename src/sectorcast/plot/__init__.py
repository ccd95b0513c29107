"""Every figure. Each function returns a Matplotlib `Figure`, and leaves the style of other figures alone."""

import importlib as _importlib
import typing as _typing

from sectorcast.plot.chaos_fault_tree import fault_tree
from sectorcast.plot.correlation import by_scale, coefficients, lag_curve, overlay, whitened_curve
from sectorcast.plot.coverage import coverage
from sectorcast.plot.maps import tracks
from sectorcast.plot.measures import conflict_split, separation_zone, series, vertical_threshold
from sectorcast.plot.safety import collision_risk, hot_cells, rates
from sectorcast.plot.stills import encounter, encounters
from sectorcast.plot.verdicts import claims

__all__ = [
    "by_scale", "claims",
    "coefficients", "collision_risk", "conflict_split", "coverage", "denoised_series", "denoising_errors",
    "encounter", "encounters", "errors_by_split", "fan_chart", "fault_tree", "forecasts", "hot_cells", "hot_spots",
    "input_boxes", "lag_curve", "loss_curves", "outlook", "overlay", "rates", "reconstruction", "reliability_diagram",
    "separation_zone", "series", "skill_by_horizon", "surrogate_errors", "tracks", "vertical_threshold",
    "whitened_curve", "wolf_forecasts",
]  # fmt: skip

# The figures of models are imported when one is first used, since they load the models' libraries.
if _typing.TYPE_CHECKING:
    from sectorcast.plot.benchmark import errors_by_split, forecasts, input_boxes, loss_curves
    from sectorcast.plot.chaos import (
        denoised_series,
        denoising_errors,
        reconstruction,
        surrogate_errors,
        wolf_forecasts,
    )
    from sectorcast.plot.horizons import fan_chart, hot_spots, outlook, reliability_diagram, skill_by_horizon
else:

    def __getattr__(name: str) -> object:
        for module in ("benchmark", "horizons", "chaos") if name in __all__ else ():
            if found := getattr(_importlib.import_module(f"{__name__}.{module}"), name, None):
                return found
        raise AttributeError(f"sectorcast.plot has no {name}")


def __dir__() -> list[str]:
    return __all__
