"""`sectorcast chaos`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from sectorcast.base.progress import console, progress
from sectorcast.cli.terminal import Overrides, parse_overrides, print_table, say_levels


def chaos(
    file: Annotated[Path, typer.Argument(help="A series file, or an extraction folder.", metavar="FILE")],
    column: Annotated[list[str] | None, typer.Option(help="May be repeated. Default: all numeric columns.")] = None,
    cycle: Annotated[
        int | None, typer.Option(min=1, help="Samples in a known cycle, such as a day. Default: the strongest found.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print an object keyed by column.")] = False,
    overrides: Overrides = None,
) -> None:
    """Estimate each column's largest Lyapunov exponent, and test whether it is chaotic."""
    from sectorcast.chaos.summary import both_verdicts
    from sectorcast.io.series_file import column_named
    from sectorcast.stats.given import read_source, series_of

    series = series_of(read_source(file, parse_overrides(overrides)))
    names = list(dict.fromkeys(column_named(series, name) for name in column or series.columns))
    results = {name: both_verdicts(series[name].to_numpy(float), cycle) for name in progress(names, "Testing")}
    say_levels(file)
    if as_json:
        print(json.dumps(results, indent=2, allow_nan=False))
    else:
        _print_readably(results)


def _print_readably(results: dict[str, dict[str, Any]]) -> None:
    import pandas as pd

    rows = [
        {
            "column": name,
            "lyapunov": _numbers(result["lyapunov"]) or "declined",
            "interval": _numbers(*result["lyapunov_interval"] or []),
            "delay": str(result["delay"] or ""),
            "dimension": str(result["dimension"] or ""),
            "treatment": result["treatment"] or "",
            "verdict": result["verdict"],
            "paper's rule": result["paper_verdict"],
        }
        for name, result in results.items()
    ]
    print_table(pd.DataFrame(rows))
    for name, result in results.items():
        console.print(f"{name}: {result['reason']}")
        if (declined := result["lyapunov_declined"]) and declined not in result["reason"]:
            console.print(f"{name}: No exponent is given, as {declined}.")


def _numbers(*values: float | None) -> str:
    return " to ".join(f"{value:.3g}" for value in values if value is not None)
