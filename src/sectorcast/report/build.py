"""A report: extract, run every notebook, and write the page. A study of several cases gets one for each."""

import re
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sectorcast.base.errors import InputError, SectorcastError
from sectorcast.base.progress import console
from sectorcast.extract.folder import FILES as EXTRACTION_FILES
from sectorcast.extract.folder import KIND as EXTRACTION
from sectorcast.extract.folder import Extraction
from sectorcast.extract.pipeline import Job
from sectorcast.io.output.ledger import require_replaceable, stamps_in
from sectorcast.io.output.publishing import alone_in, move_files, publishing, unfinished
from sectorcast.io.output.spreadsheet import write_csv
from sectorcast.report.execution import NotebookFailed, execute, notebooks_of
from sectorcast.report.files import REPORT as KIND
from sectorcast.report.nursery import Nursery
from sectorcast.report.provenance import PROVENANCE, inputs_of, provenance_text, record, write_provenance
from sectorcast.report.reuse import kept_chapters
from sectorcast.report.session import Place
from sectorcast.study.cases import study_cases
from sectorcast.study.study import load_study

PAGE, FAILED = "index.html", "failed.ipynb"


def build_report(
    study_name: str,
    overrides: Mapping[str, Any],
    quick: bool,
    out: Path,
    scheduler: str | None = None,
    made: dict[str, Any] | None = None,
) -> Path:
    """Write the report into `out` and return its page. A failure leaves the last good report in place.

    A rerun gives the first run's provenance as `made`, so that the two can be compared word for word.
    """
    # The notebooks' validator would load this if it could, and spend a second on a grammar that they do not use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    cases = study_cases(study_name, overrides)
    studies = [load_study(study_name, case, quick) for case in cases.values()]  # every mistake before any work
    for study in studies:
        notebooks_of(study)
        if not study.brief and any(":" in str(model) for model in study.models):
            from sectorcast.forecast.choosing import by_name

            by_name(study.models)
    require_replaceable(out, KIND, [PAGE])
    with alone_in(out), Nursery() as nursery:
        if len(cases) == 1:
            _build_case(study_name, next(iter(cases.values())), quick, out, nursery, scheduler, made)
            return out / PAGE
        folders = {}
        for number, (label, case) in enumerate(cases.items(), start=1):
            console.print(f"Case {number} of {len(cases)}: {label}")
            folders[label] = out / f"{number}-{re.sub(r'[^a-z0-9]+', '-', label.lower())[:60].strip('-')}"
            _build_case(study_name, case, quick, folders[label], nursery, scheduler)
        from sectorcast.report.comparison import compare_cases
        from sectorcast.report.page import render_comparison

        tables = compare_cases(folders)
        with publishing(out, KIND) as folder:
            (folder / "tables").mkdir()
            for name, table in tables.items():
                write_csv(table, folder / "tables" / f"{name}.csv")
            (folder / PAGE).write_text(render_comparison(studies, quick, folders, tables, folder), "utf-8")
    return out / PAGE


def _build_case(
    study_name: str,
    overrides: dict[str, Any],
    quick: bool,
    out: Path,
    nursery: Nursery,
    scheduler: str | None,
    made: dict[str, Any] | None = None,
) -> None:
    study = load_study(study_name, overrides, quick)
    job, stored, notebooks = Job(*study.sources(scheduler)), out / "extraction", notebooks_of(study)
    names = [PAGE, PROVENANCE, *(f"notebooks/{path.name}" for path in notebooks)]
    try:
        with (
            publishing(out, KIND, names) as folder,
            unfinished(out, KIND, job.fingerprint) as kept,
            kept_chapters(out, notebooks) as chapters,
        ):
            extraction = stored if job.is_done_in(stored) else kept
            if job.is_done_in(extraction):
                console.print("The extraction is unchanged")
            else:
                require_replaceable(stored, EXTRACTION, EXTRACTION_FILES)
                console.print("Extracting")
                nursery.start(notebooks, study.brief)
                job.run(extraction, scheduler)
            console.print(f"Levels covered: {Extraction(extraction).describe_levels()}")
            made = made or record(study, quick, inputs_of(job), out)
            write_provenance(made, folder)  # the findings show it
            place = Place(extraction=extraction.absolute(), report=folder.absolute(), out=chapters.absolute())
            parameters = {"study": study_name, "overrides": overrides, "quick": quick}
            execute(notebooks, study, parameters, place, nursery, _draw_ahead)
            _write_page(folder, made, out)
            write_provenance(made, folder)
            if extraction == kept:
                require_replaceable(out, KIND, stamps_in(folder))  # so that both are replaced, or neither
                with publishing(stored, EXTRACTION) as staged:
                    move_files(kept, staged)
    except NotebookFailed as failure:
        kept_as = _keep_failed(out, failure.notebook)
        raise SectorcastError(f"{failure}\n{kept_as}" if failure.notebook else str(failure)) from None
    if (out / FAILED).exists():
        _keep_failed(out, None)


def _draw_ahead(executed: Path) -> None:
    from sectorcast.report.page import draw_ahead  # an unchanged report needs none of the page's libraries

    draw_ahead(executed)


def _write_page(folder: Path, made: dict[str, Any], last: Path) -> None:
    """The last report's page will do, if it is intact and every other file is the same."""
    with suppress(OSError):
        shutil.copyfile(last / PAGE, folder / PAGE)
        if provenance_text(made, folder) == (last / PROVENANCE).read_text("utf-8"):
            return
    from sectorcast.report.page import render_page

    (folder / PAGE).write_text(render_page(folder), "utf-8")


def _keep_failed(out: Path, notebook: bytes | None) -> str:
    """Replace or remove the last failed notebook, unless the user has worked in it. Returns what became of this one."""
    try:
        with publishing(out, "failed notebook") as folder:
            if notebook:
                (folder / FAILED).write_bytes(notebook)
    except InputError as error:
        return f"It could not be kept: {error}"
    return f"It is kept as {out / FAILED}."
