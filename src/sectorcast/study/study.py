"""A study: one TOML file that says what to read, which airspace to measure and what to forecast."""

import glob
import tomllib
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, field_validator, model_validator

from sectorcast.base.errors import InputError
from sectorcast.base.measures import COUNTS
from sectorcast.base.settings import ExtractionSettings, Listed, Word
from sectorcast.forecast.references import located
from sectorcast.forecast.task import ModelSettings, NotEmpty
from sectorcast.io import datasets
from sectorcast.stats.coefficients import LagSettings
from sectorcast.study import bundled

# What `--quick` cuts down, unless an override sets it.
QUICK = {
    "trials": 3,
    "resamples": 100,
    "lstm_units": [10],
    "lstm_batch_sizes": [240],
    "lstm_learning_rates": [0.1, 0.01],
    "lstm_epochs": 20,
    "outlook_min": [1, 15],
    "replays": 0,
}
# Overriding one setting of a group drops the rest of it, and those that depend on it.
ALTERNATIVES = (({"inputs", "dataset"}, {"title"}), ({"sector", "bbox", "circle"}, {"feature"}))
MOST_FETCHED = timedelta(days=366)
Dataset = Literal["switzerland", "paris", "adsblol", "simulated-enroute", "simulated-approach"]
Ratio = Annotated[str, Field(pattern=r"^[1-9]\d*:[1-9]\d*$")]


def _spelt_models(models: Any) -> list[Any]:
    from sectorcast.forecast.choosing import listed

    if isinstance(models, Mapping):
        raise ValueError("give a list")
    return listed(models)


class Study(ExtractionSettings, ModelSettings, LagSettings):
    title: str = "Flight conflicts in a sector"
    inputs: Annotated[tuple[str, ...], Listed] = ()
    dataset: Annotated[Dataset | None, Word] = None
    days: PositiveFloat = 1
    simulated: bool = False
    notebooks: Path | None = None
    brief: bool = False

    time_scales_min: Annotated[tuple[Annotated[int, Field(ge=1, le=1440)], ...], NotEmpty, Listed] = (1, 5, 15, 30)

    outlook_min: Annotated[tuple[PositiveInt, ...], NotEmpty, Listed] = (1, 5, 15, 60)
    splits: Annotated[tuple[Ratio, ...], NotEmpty, Listed] = ("4:3", "5:2", "6:1")
    trials: Annotated[int, Field(ge=2)] = 10
    models: Annotated[tuple[Any, ...], BeforeValidator(_spelt_models)] = (
        "zero",
        "persistence",
        "time-of-day",
        "ar",
        "glm",
        "wolf",
        "analogue",
        "combination",
    )

    @field_validator("target")
    @classmethod
    def _is_a_count(cls, target: str) -> str:
        if target.lower() not in COUNTS:
            raise ValueError(f"choose from {', '.join(COUNTS)}")
        return target.lower()

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.inputs) == bool(self.dataset):
            raise ValueError("give either inputs (your files) or a dataset")
        return self

    @model_validator(mode="after")
    def _says_what_to_fetch(self) -> Self:
        if self.dataset != "adsblol":
            return self
        if not (self.start and self.end):
            raise ValueError("adsblol needs the days to fetch, as in -p start=2024-10-01 -p end=2024-10-08")
        if self.end - self.start > MOST_FETCHED:
            raise ValueError(f"start and end are over the limit of {MOST_FETCHED.days} days apart")
        if not (self.sector or self.bbox or self.circle):
            raise ValueError("adsblol covers the world, so give a sector, a circle or -p bbox=WEST,SOUTH,EAST,NORTH")
        return self

    @property
    def for_models(self) -> dict[str, Any]:
        """The keywords of `backtest` that stay the same from one target and horizon to the next."""
        return self.model_dump(include=set(ModelSettings.model_fields) - {"target", "horizon"})

    def sources(self, scheduler: str | None = None) -> tuple[list[Any], ExtractionSettings]:
        """The inputs, fetched if need be, and the settings under which to extract them."""
        settings = ExtractionSettings.model_validate(self.model_dump(include=set(ExtractionSettings.model_fields)))
        if self.dataset is None:
            return list(self.inputs), settings
        if self.dataset in datasets.SAMPLES:
            return [str(datasets.sample(self.dataset))], settings
        if self.dataset == "adsblol":
            from sectorcast.study.adsblol import adsblol_sources

            return adsblol_sources(settings, scheduler)
        from sectorcast.simulate import run as simulator

        folder = simulator.simulated_folder(self.dataset.removeprefix("simulated-"), self.days, self.seed)
        airspace = {"routes": self.routes or folder / simulator.ROUTES}
        if not (self.sector or self.bbox or self.circle):
            airspace["sector"] = folder / simulator.SECTOR
        return [str(folder / name) for name in (simulator.TRAFFIC, simulator.UPSTREAM)], settings.model_copy(
            update=airspace
        )

    @property
    def is_simulated(self) -> bool:
        """The simulator's own files are known by their names."""
        names = [self.dataset or "", *(Path(given).name for given in self.inputs)]
        return self.simulated or any(name.startswith("simulated-") for name in names)

    @property
    def credit(self) -> str:
        return datasets.CREDITS.get(self.dataset or "", "")


def load_study(name: str | Path, overrides: Mapping[str, Any] | None = None, quick: bool = False) -> Study:
    """Read a study file or a bundled study. Paths in the file are relative to it; those in overrides are not."""
    values, folder = read_study(name)
    values = anchored({key: value for key, value in values.items() if key != "cases"}, folder) | (
        QUICK if quick else {}
    )
    changes = anchored(anchored(overrides or {}, Path.cwd()), folder)  # a model may also lie beside the file
    return Study.checked(overridden(values, changes), f"Study {name}".strip())


def read_study(name: str | Path) -> tuple[dict[str, Any], Path]:
    """The file's values and its folder. With no name, every setting comes from overrides."""
    if not name:
        return {}, Path.cwd()
    path = Path(name) if Path(name).is_file() else bundled.studies().get(str(name))
    if path is None:
        raise InputError(
            f"There is no study {name}. Give data files, a TOML file, or one of: {', '.join(bundled.studies())}."
        )
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    return {key.lower(): value for key, value in values.items()}, path.resolve().parent


def overridden(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    dropped = {key for choices, dependants in ALTERNATIVES if choices & changes.keys() for key in choices | dependants}
    return {key: value for key, value in values.items() if key not in dropped} | changes


def anchored(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Make the paths among the values absolute."""

    def absolute(given: Any, is_pattern: bool) -> Any:
        if isinstance(given, list | tuple):
            return [absolute(item, is_pattern) for item in given]
        if not isinstance(given, str | Path):
            return given
        path = Path(given).expanduser()
        return str((Path(glob.escape(str(folder))) if is_pattern and not (folder / path).exists() else folder) / path)

    paths = {key: absolute(values[key], is_pattern=False) for key in ("sector", "routes", "notebooks") if key in values}
    if inputs := values.get("inputs"):
        paths["inputs"] = absolute([inputs] if isinstance(inputs, str | Path) else inputs, is_pattern=True)
    if isinstance(models := values.get("models"), str | list | tuple):
        names = [name for name in models.split(",") if name.strip()] if isinstance(models, str) else models
        paths["models"] = [located(model, folder) for model in names]
    return {**values, **paths}
