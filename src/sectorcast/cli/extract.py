"""`sectorcast extract`."""

from pathlib import Path
from typing import Annotated

import typer

from sectorcast.cli.terminal import Overrides, parse_overrides, print_table


def extract(
    inputs: Annotated[list[str], typer.Argument(help="Files, folders or globs.", metavar="INPUT...")],
    out: Annotated[Path, typer.Option(help="The extraction folder to write.")],
    sector: Annotated[Path | None, typer.Option(help="The sector, as GeoJSON. Default: everywhere.")] = None,
    bbox: Annotated[str | None, typer.Option(help="A box in degrees, instead of a sector.", metavar="W,S,E,N")] = None,
    floor: Annotated[float | None, typer.Option(help="Lowest flight level.")] = None,
    ceiling: Annotated[float | None, typer.Option(help="Highest flight level.")] = None,
    rules: Annotated[str | None, typer.Option(help="icao (default), china or terminal.")] = None,
    period: Annotated[str | None, typer.Option(help="Seconds (default 60), or a length such as 5min.")] = None,
    routes: Annotated[Path | None, typer.Option(help="Route lines, as GeoJSON. Default: learnt.")] = None,
    overrides: Overrides = None,
) -> None:
    """Turn surveillance files into a series of measures and a list of events."""
    from sectorcast.extract import pipeline
    from sectorcast.ingest.intake import summarise
    from sectorcast.settings import ExtractionSettings

    options = {
        "sector": sector,
        "bbox": bbox,
        "floor_fl": floor,
        "ceiling_fl": ceiling,
        "rules": rules,
        "period_s": period,
        "routes": routes,
    }
    given = {name: value for name, value in options.items() if value is not None}
    extraction = pipeline.extract(inputs, out, ExtractionSettings.checked(given | parse_overrides(overrides)))
    print_table(summarise(extraction.intake))
    print_table(extraction.event_counts().reset_index())
    typer.echo(f"Wrote {len(extraction.series):,} periods to {out / 'series.csv'}")
