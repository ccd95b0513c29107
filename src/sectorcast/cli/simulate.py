"""`sectorcast simulate`."""

from pathlib import Path
from typing import Annotated

import typer


def simulate(
    scenario: Annotated[str, typer.Argument(help="enroute or approach.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    days: Annotated[float, typer.Option(help="How long to simulate; may be a fraction.")] = 1,
    seed: Annotated[int, typer.Option(help="The same seed gives the same files.")] = 1,
) -> None:
    """Write simulated ADS-B, its sector and routes, and the controller's actions."""
    from sectorcast.simulate import run

    simulation = run.simulate(scenario.lower(), days, seed)
    reports = simulation.write(out)
    typer.echo(
        f"Simulated {reports:,} reports and {len(simulation.actions):,} avoidance actions.\n"
        f"For a report: sectorcast report {out / run.STUDY}"
    )
