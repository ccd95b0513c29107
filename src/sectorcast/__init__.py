"""From raw ADS-B to a report on flight conflicts in an air traffic sector.

    import sectorcast as sc

    data = sc.measure("flights/", rules="icao")  # or step by step: read, clean, resample, encounters, count
    sc.worst_encounters(data), sc.collision_risk(data), sc.hot_spots(data)
    sc.backtest(data, "passings", models=["glm", "lstm", my_regressor])

Each name is imported when it is first used. docs/python.md describes them.
"""

import difflib as _difflib
import importlib as _importlib
import typing as _typing

if _typing.TYPE_CHECKING:
    from sectorcast import chaos, plot
    from sectorcast.base.errors import InputError, NotAnalysable, SectorcastError
    from sectorcast.extract.folder import Extraction, load
    from sectorcast.extract.pipeline import measure
    from sectorcast.extract.steps import clean, count, encounters, read, resample
    from sectorcast.forecast.distribution import Forecast
    from sectorcast.forecast.failures import ModelError
    from sectorcast.forecast.interface import backtest, outlook
    from sectorcast.forecast.model import Model, PointModel
    from sectorcast.forecast.moments import Moments
    from sectorcast.forecast.scoring import score
    from sectorcast.plot.viewer.page import view
    from sectorcast.report import show
    from sectorcast.report.session import open_study
    from sectorcast.safety.change import rate_ratio, trend
    from sectorcast.safety.gis.writing import to_geojson, to_kml
    from sectorcast.safety.hot_spots import hot_spots
    from sectorcast.safety.ranking import worst_encounters
    from sectorcast.safety.rates import rates
    from sectorcast.safety.risk import collision_risk
    from sectorcast.simulate.example import example_traffic
    from sectorcast.stats.coefficients import lag_curve

__all__ = [
    "Extraction", "Forecast", "InputError", "Model", "ModelError", "Moments", "NotAnalysable", "PointModel",
    "SectorcastError", "backtest", "chaos", "clean", "collision_risk", "count", "encounters", "example_traffic",
    "hot_spots", "lag_curve", "load", "measure", "open_study", "outlook", "plot", "rate_ratio", "rates", "read",
    "resample", "score", "show", "to_geojson", "to_kml", "trend", "view", "worst_encounters",
]  # fmt: skip
_PACKAGES = {"chaos": "chaos", "plot": "plot", "show": "report.show"}
_HOMES = {
    "base.errors": ["InputError", "NotAnalysable", "SectorcastError"],
    "extract.folder": ["Extraction", "load"],
    "extract.pipeline": ["measure"],
    "extract.steps": ["clean", "count", "encounters", "read", "resample"],
    "forecast.distribution": ["Forecast"],
    "forecast.failures": ["ModelError"],
    "forecast.interface": ["backtest", "outlook"],
    "forecast.model": ["Model", "PointModel"],
    "forecast.moments": ["Moments"],
    "forecast.scoring": ["score"],
    "plot.viewer.page": ["view"],
    "report.session": ["open_study"],
    "safety.change": ["rate_ratio", "trend"],
    "safety.gis.writing": ["to_geojson", "to_kml"],
    "safety.hot_spots": ["hot_spots"],
    "safety.ranking": ["worst_encounters"],
    "safety.rates": ["rates"],
    "safety.risk": ["collision_risk"],
    "simulate.example": ["example_traffic"],
    "stats.coefficients": ["lag_curve"],
}


def _find(name: str) -> object:
    if name in _PACKAGES:
        return _importlib.import_module(f"sectorcast.{_PACKAGES[name]}")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(_importlib.import_module(f"sectorcast.{module}"), name)
    hint = "".join(f". Did you mean {similar}?" for similar in _difflib.get_close_matches(name, __all__, n=1))
    raise AttributeError(f"sectorcast has no {name}{hint}")


if not _typing.TYPE_CHECKING:  # or a type checker would accept any name
    __getattr__ = _find


def __dir__() -> list[str]:
    return __all__
