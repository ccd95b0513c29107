"""`sectorcast forecast`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sectorcast.cli.terminal import Overrides, parse_overrides, print_table, say_caveat, say_levels

if TYPE_CHECKING:
    import pandas as pd

SHOWN = 20


def forecast(
    folder: Annotated[Path, typer.Argument(help="An extraction folder.", metavar="DIR")],
    target: Annotated[str, typer.Option(help="The count to forecast, or volume.")] = "conflicts",
    horizon: Annotated[int, typer.Option(help="How many periods to forecast.")] = 1,
    out: Annotated[Path | None, typer.Option(help="A folder for the outlook, its totals, pairs and entries.")] = None,
    overrides: Overrides = None,
) -> None:
    """Forecast the periods after the data ends, and name the pairs behind the forecast."""
    from sectorcast.extract.folder import Extraction
    from sectorcast.forecast.ahead import forecast_ahead
    from sectorcast.forecast.task import Task
    from sectorcast.io.output.spreadsheet import publish_tables

    task = Task.checked({"target": target.lower(), "horizon": horizon} | parse_overrides(overrides))
    ahead = forecast_ahead(Extraction(folder), task)
    say_levels(folder)
    say_caveat(task.target)
    if out:
        publish_tables(out, "forecast", {f"{name}.csv": table for name, table in ahead.tables().items()})
    typer.echo(f"Forecast of {task.target}, from reports before {ahead.forecasts['time'][0]:%Y-%m-%d %H:%M} UTC")
    typer.echo("\n".join(ahead.in_words()))
    print_table(ahead.forecasts.drop(columns="model").astype(dict.fromkeys(["median", "q05", "q95"], int)))
    if task.target == "volume":
        _print_entries(ahead.entries)
    else:
        _print_pairs(ahead.pairs)


def _print_entries(entries: pd.DataFrame) -> None:
    likely = entries[entries["probability"] >= 0.5]
    typer.echo(f"Aircraft now outside that are likely to enter within the hour: {len(likely)}")
    if len(likely):
        shown = likely.assign(aircraft=likely["callsign"].fillna(likely["aircraft"])).head(SHOWN)
        print_table(shown[["aircraft", "probability", "entry", "earliest", "latest", "altitude_ft"]])


def _print_pairs(pairs: pd.DataFrame) -> None:
    if pairs.empty:
        typer.echo("No visible pair has a probability of 1% or more.")
        return
    likeliest = pairs.nlargest(SHOWN, "probability").sort_index()
    for side in "ab":
        likeliest[f"aircraft_{side}"] = likeliest[f"callsign_{side}"].fillna(likeliest[f"aircraft_{side}"])
    typer.echo(f"The {len(likeliest)} likeliest of {len(pairs)} pairs with a probability of 1% or more in a period")
    print_table(
        likeliest[["time", "aircraft_a", "aircraft_b", "probability", "closest", "latitude_deg", "longitude_deg"]]
    )
