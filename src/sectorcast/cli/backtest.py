"""`sectorcast backtest`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sectorcast.base.progress import console
from sectorcast.cli.terminal import Overrides, parse_overrides, print_table, say_caveat, say_levels


def backtest(
    source: Annotated[Path, typer.Argument(help="An extraction folder, or a series file.", metavar="DIR")],
    out: Annotated[Path | None, typer.Option(help="A folder for forecasts.csv and scores.csv.")] = None,
    target: Annotated[str, typer.Option(help="The count to forecast.")] = "conflicts",
    horizon: Annotated[int, typer.Option(help="Periods ahead.")] = 1,
    split: Annotated[str, typer.Option(help="Training to test, or the time at which testing starts.")] = "5:2",
    total: Annotated[bool, typer.Option("--total", help="Forecast the sum of the next --horizon periods.")] = False,
    origins: Annotated[int, typer.Option(help="Fit again before each of so many stretches of the test part.")] = 1,
    models: Annotated[
        str | None, typer.Option(help="Names or my_module:MyModel, with commas between. Default: all.")
    ] = None,
    overrides: Overrides = None,
) -> None:
    """Fit models on the first part of a series and score their forecasts of the rest."""
    from sectorcast.forecast import interface

    options: dict[str, Any] = {"target": target, "horizon": horizon, "split": split, "models": models}
    options |= {"total": total, "origins": origins} | parse_overrides(overrides)
    result = interface.backtest(source, **options)
    say_levels(source)
    say_caveat(str(options["target"]).lower())
    for name, reason in result.skipped.items():
        console.print(f"Skipped {name}. {reason}")
    if out:
        result.write(out)
    print_table(result.scores)
