"""`sectorcast verify` and `sectorcast export`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from sectorcast.base.errors import InputError, SectorcastError
from sectorcast.cli.terminal import Overrides, parse_overrides, print_table

Report = Annotated[Path, typer.Argument(help="A report's folder.", metavar="REPORT")]


def verify(
    report: Report,
    tolerance: Annotated[float, typer.Option(min=0, help="The share by which a number may differ.")] = 0.001,
    overrides: Overrides = None,
) -> None:
    """Rerun a report from its record, and list every number, passage and figure that differs."""
    from sectorcast.report.verify import verify_report

    folder = report.parent if report.is_file() else report
    found = verify_report(folder, parse_overrides(overrides), tolerance)
    if found.limits:
        typer.echo(found.limits)
    checked, share = f"{found.values:,} values and {found.files:,} files", f"{100 * tolerance:g}%"
    if len(found.differences):
        print_table(found.differences)
        raise SectorcastError(f"{len(found.differences):,} of {checked} differ. Numbers may differ by {share}.")
    typer.echo(
        f"All {found.values:,} values agree within {share}, and no difference is found in {found.files:,} files."
    )


def export(
    folder: Annotated[Path, typer.Argument(help="A report's folder or, for events, an extraction.", metavar="DIR")],
    markdown: Annotated[Path | None, typer.Option(help="A folder for a copy that reads on a git host.")] = None,
    pdf: Annotated[Path | None, typer.Option(help="A PDF file to write.")] = None,
    geojson: Annotated[Path | None, typer.Option(help="A file of the events with both tracks, for QGIS.")] = None,
    kml: Annotated[Path | None, typer.Option(help="The same, for Google Earth.")] = None,
    top: Annotated[int | None, typer.Option(min=1, help="Only the worst N encounters.", metavar="N")] = None,
) -> None:
    """Write a report as Markdown or PDF, without positions; or its events as GeoJSON or KML, with them."""
    if not (markdown or pdf or geojson or kml):
        raise InputError("Say what to write: --markdown FOLDER, --pdf FILE, --geojson FILE or --kml FILE.")
    if top and not (geojson or kml):
        raise InputError("--top chooses events, so give --geojson or --kml.")
    if geojson and geojson == kml:
        raise InputError(f"{kml} cannot be both GeoJSON and KML. Give two files.")
    writers: list[tuple[Path | None, Callable[[Path], None]]] = []
    if markdown or pdf:
        from sectorcast.report.export import export_markdown, export_pdf

        writers += [(markdown, partial(export_markdown, folder)), (pdf, partial(export_pdf, folder))]
    if geojson or kml:
        from sectorcast.report.events import extraction_in
        from sectorcast.safety.gis.writing import to_geojson, to_kml
        from sectorcast.safety.ranking import worst_encounters

        data, simulated = extraction_in(folder)
        events = worst_encounters(data, top) if top else data.events
        for out, to_file in ((geojson, to_geojson), (kml, to_kml)):
            writers.append((out, partial(to_file, data, events=events, simulated=simulated)))
    for out, write in writers:
        if out:
            write(out)
            typer.echo(f"Wrote {out}")
