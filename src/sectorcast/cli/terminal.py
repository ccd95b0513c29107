"""What the commands share: `-p KEY=VALUE`, and printing a table."""

import tomllib
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table

from sectorcast.base.errors import InputError
from sectorcast.base.progress import console

if TYPE_CHECKING:
    import pandas as pd

Overrides = Annotated[
    list[str] | None,
    typer.Option("-p", "--set", metavar="KEY=VALUE", help="Set any setting. May be repeated."),
]

Scheduler = Annotated[
    str | None, typer.Option(help="Fetch and measure on the Dask cluster with this scheduler.", metavar="ADDRESS")
]


def parse_overrides(pairs: list[str] | None) -> dict[str, Any]:
    """Lists and tables are written as in TOML; any other value is left for its setting to convert."""
    overrides: dict[str, Any] = {}
    for pair in pairs or []:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"-p {pair} has no value. Write -p KEY=VALUE.")
        try:
            overrides[key] = tomllib.loads(f"value = {value}")["value"] if value[:1] in ("[", "{") else value
        except tomllib.TOMLDecodeError:
            raise InputError(f"-p {pair} is not a TOML list or table. Put text in it in quotes.") from None
    return overrides


def print_table(table: pd.DataFrame) -> None:
    shown = Table(*map(str, table.columns), box=box.SIMPLE_HEAD)
    for column in shown.columns:
        column.overflow = "fold"
    for row in table.itertuples(index=False):
        shown.add_row(*(_cell(value) for value in row))
    output = Console(markup=False, highlight=False, emoji=False)
    if not output.is_terminal:
        output.width = 200
    output.print(shown)


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%H:%M:%S}"
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def say_caveat(measure: str) -> None:
    from sectorcast.safety.wording import BY_MEASURE

    if measure in BY_MEASURE:
        console.print(BY_MEASURE[measure])


def say_levels(source: Path) -> None:
    """For an extraction folder. A bare series says nothing of levels."""
    from sectorcast.extract.folder import Extraction

    if source.is_dir():
        console.print(f"Levels covered: {Extraction(source).describe_levels()}")
