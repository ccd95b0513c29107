"""The settings that decide what an extraction holds, and their validation."""

import codecs
import datetime as dt
import difflib
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    ValidationError,
    model_validator,
)

from sectorcast.base.errors import InputError
from sectorcast.base.times import to_zone
from sectorcast.base.units import FACTORS, unit_named


def _as_list(value: Any) -> Any:
    """Let a list be written as `a,b,c` or as its one item."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return value if isinstance(value, list | tuple | None) else [value]


def _as_seconds(value: Any) -> Any:
    """Let a length of time be written as `300s`, `5min` or `1h`."""
    if isinstance(value, str) and (match := re.fullmatch(r"(\d+)\s*(s|m|min|h)", value.strip().lower())):
        return int(match[1]) * {"s": 1, "m": 60, "min": 60, "h": 3600}[match[2]]
    return value


def _as_table(value: Any) -> Any:
    """Let a table be written as `a=x,b=y`, and its keys in any letter case."""
    if isinstance(value, str):
        value = [value]
    if isinstance(value, list):
        pairs = [pair.partition("=") for text in value for pair in re.split(r",(?=\s*\w+\s*=)", str(text))]
        if not all(equals for _, equals, _ in pairs):
            raise ValueError("write ROLE=NAME, as in altitude=alt_ft")
        value = {key: name.strip() for key, _, name in pairs}
    return {str(key).strip().lower(): name for key, name in value.items()} if isinstance(value, dict) else value


def _unit_of(quantity: str) -> AfterValidator:
    def standard(spelling: str) -> str:
        if unit := unit_named(quantity, spelling):
            return unit
        raise ValueError(f"give one of {', '.join(FACTORS[quantity])}")

    return AfterValidator(standard)


def _known_zone(name: str) -> str:
    to_zone(name.strip())
    return name.strip()


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)  # also refuses codecs that are not for text, such as zip
    except LookupError, UnicodeError:
        raise ValueError("give a text encoding such as utf-8, utf-16 or cp1252") from None
    return codecs.lookup(name).name


Role = Literal[
    "time", "date", "position_time", "position_age", "address", "callsign", "flight_id",
    "latitude", "longitude", "position", "altitude", "speed", "track", "climb", "ground",
    "selected_altitude", "nic", "source",
]  # fmt: skip
Listed = BeforeValidator(_as_list)
Word = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Moment = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Mapping[str, Any], source: str = "Settings") -> Self:
        """Validate, with one readable message for whatever is wrong."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = "; ".join(cls._explain(problem) for problem in error.errors())
            raise InputError(f"{source}: {problems}.") from None

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> str:
        name = ".".join(str(part) for part in problem["loc"] if isinstance(part, str) and part != "[key]")
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            similar = difflib.get_close_matches(name.lower(), cls.model_fields, n=1)
            hint = f"did you mean {similar[0]}?" if similar else "docs/studies.md lists them"
            return f"there is no setting {name} ({hint})"
        if problem["type"] == "missing" and isinstance(problem["loc"][-1], int):
            message = "a value is missing"
        return f"{name} = {problem['input']!r}: {message}" if name else message


class Dismissal(Settings):
    """An event that has been reviewed: its two addresses or callsigns, about when it was, and why it does not count."""

    pair: Annotated[tuple[str, str], Listed]
    time: Moment
    reason: Annotated[str, Field(pattern=r"\S")]


class ReadingSettings(Settings):
    start: Moment | None = None
    end: Moment | None = None
    columns: Annotated[dict[Role, str], BeforeValidator(_as_table)] = {}
    altitude_unit: Annotated[str, _unit_of("altitude")] | None = None
    speed_unit: Annotated[str, _unit_of("speed")] | None = None
    climb_unit: Annotated[str, _unit_of("climb")] | None = None
    time_unit: Annotated[Literal["s", "ms", "days"] | None, Word] = None
    time_zone: Annotated[str, AfterValidator(_known_zone)] | None = None
    date: dt.date | None = None
    date_order: Annotated[Literal["dmy", "mdy"] | None, Word] = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    skip_damaged: bool = False


class ExtractionSettings(ReadingSettings):
    sector: Path | None = None
    feature: Annotated[tuple[str, ...], Listed] = ()
    circle: Annotated[tuple[float, float, float] | None, Listed] = None
    bbox: Annotated[tuple[float, float, float, float] | None, Listed] = None
    floor_fl: Annotated[float, Field(ge=-20, le=999)] | None = None
    ceiling_fl: Annotated[float, Field(ge=0, le=999)] | None = None
    routes: Path | None = None

    rules: Annotated[Literal["auto", "icao", "china", "terminal"], Word] = "auto"
    lateral_nm: Annotated[float, Field(gt=0, le=100)] | None = None
    vertical_ft: PositiveFloat = 1000
    tolerance_ft: NonNegativeFloat = 200
    look_ahead_s: Annotated[float, Field(gt=0, le=1200)] = 300
    level_rate_fpm: NonNegativeFloat = 300

    period_s: Annotated[int, Field(ge=60, le=86_400, multiple_of=60), BeforeValidator(_as_seconds)] = 60
    step_s: Annotated[int, Field(ge=1, le=60)] = 10
    max_gap_s: Annotated[float, Field(gt=0, le=1800)] = 180
    outages: tuple[tuple[Moment, Moment], ...] = ()
    dismissed: tuple[Dismissal, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(map(bool, (self.sector, self.bbox, self.circle))) > 1:
            raise ValueError("give only one of a sector file, a bbox and a circle")
        if self.feature and not self.sector:
            raise ValueError("feature chooses from a sector file, so give one")
        if self.floor_fl is not None and self.ceiling_fl is not None and self.floor_fl > self.ceiling_fl:
            raise ValueError("the floor is above the ceiling")
        if self.tolerance_ft >= self.vertical_ft:
            raise ValueError("tolerance_ft must be less than vertical_ft")
        if 60 % self.step_s:
            raise ValueError("step_s must divide 60, so that every whole minute is an instant")
        if self.start and self.end and self.end <= self.start:
            raise ValueError("end must be after start")
        if any(end <= start for start, end in self.outages):
            raise ValueError("each outage is [start, end], with the end after the start")
        return self
