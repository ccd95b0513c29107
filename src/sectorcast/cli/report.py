"""`sectorcast report` and `sectorcast init`."""

from pathlib import Path
from typing import Annotated

import typer

from sectorcast.base.errors import InputError
from sectorcast.cli.terminal import Overrides, Scheduler, parse_overrides


def report(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            help="Data files, folders or globs; a study file; or a bundled study. Default: swiss-day.",
            metavar="[STUDY] [FILES...]",
        ),
    ] = None,
    overrides: Overrides = None,
    quick: Annotated[bool, typer.Option("--quick", help="A small grid, and few trials and resamples.")] = False,
    brief: Annotated[bool, typer.Option("--brief", help="Only the data and its safety. No models.")] = False,
    out: Annotated[Path | None, typer.Option(help="The report folder. Default: reports/NAME.")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Run the notebooks on your files or on a study, and write the report."""
    from sectorcast.report.build import build_report
    from sectorcast.study.arguments import fetched_name, report_name, study_and_files

    changes = parse_overrides(overrides)
    stands_alone = not sources and str(changes.get("dataset")).lower() == "adsblol"  # as files do, with no study
    study, files = study_and_files(sources or ([] if stands_alone else ["swiss-day"]))
    if files and (twice := changes.keys() & {"inputs", "dataset"}):
        raise InputError(f"Both {files[0]} and -p {twice.pop()} say what to read. Give only one.")
    changes |= {name: value for name, value in {"inputs": files, "brief": brief}.items() if value}
    name = fetched_name(changes) if stands_alone else report_name(study, files)
    out = out or Path("reports", name + "-brief" * brief)
    page = build_report(study, changes, quick, out, scheduler)
    typer.echo(f"Open {page}")


def init(folder: Annotated[Path, typer.Argument(help="The folder to fill.", metavar="DIR")]) -> None:
    """Copy the notebooks and a commented study file into a folder of your own."""
    from sectorcast.study.starter import write_starter

    write_starter(folder)
    typer.echo(f"Edit {folder / 'study.toml'}, then run: sectorcast report {folder / 'study.toml'}")
