"""A report: extract, run every notebook, and write the page. A study of several cases gets one for each."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sectorcast.cases import study_cases
from sectorcast.errors import SectorcastError
from sectorcast.extract.pipeline import Job
from sectorcast.output import publishing, require_replaceable, write_csv
from sectorcast.progress import console
from sectorcast.report.comparison import compare_cases
from sectorcast.report.execution import NotebookFailed, execute_all
from sectorcast.report.page import render_comparison, render_page
from sectorcast.report.provenance import PROVENANCE, record
from sectorcast.study import load_study

FAILED = "failed.ipynb"
ENTRIES = ["index.html", PROVENANCE, "notebooks", "tables", "figures", FAILED]


def build_report(
    study_name: str, overrides: Mapping[str, Any], quick: bool, out: Path, scheduler: str | None = None
) -> Path:
    """Write the report into `out` and return its page. A failure leaves the last good report in place."""
    cases = study_cases(study_name, overrides)
    studies = [load_study(study_name, case, quick) for case in cases.values()]  # every mistake before any work
    require_replaceable(out, ENTRIES)
    if len(cases) == 1:
        return _build_case(study_name, next(iter(cases.values())), quick, out, scheduler)
    folders = {}
    for number, (label, case) in enumerate(cases.items(), start=1):
        console.print(f"Case {number} of {len(cases)}: {label}")
        folders[label] = out / f"{number}-{re.sub(r'[^a-z0-9]+', '-', label.lower())[:60].strip('-')}"
        _build_case(study_name, case, quick, folders[label], scheduler)
    tables = compare_cases(folders)
    with publishing(out, ENTRIES) as folder:
        (folder / "tables").mkdir()
        for name, table in tables.items():
            write_csv(table, folder / "tables" / f"{name}.csv")
        (folder / "index.html").write_text(render_comparison(studies, quick, folders, tables), "utf-8")
    return out / "index.html"


def _build_case(study_name: str, overrides: dict[str, Any], quick: bool, out: Path, scheduler: str | None) -> Path:
    study = load_study(study_name, overrides, quick)
    job = Job(*study.sources())
    reuse = job.is_done_in(out / "extraction")
    try:
        with publishing(out, ENTRIES if reuse else [*ENTRIES, "extraction"]) as folder:
            extraction = (out if reuse else folder) / "extraction"
            console.print("The extraction is unchanged" if reuse else "Extracting")
            if not reuse:
                job.run(extraction, scheduler, resume_in=out)
            (folder / PROVENANCE).write_text(json.dumps(record(study, quick, job), indent=2) + "\n")
            given = {"study": study_name, "overrides": overrides, "quick": quick, "extraction": str(extraction)}
            execute_all(study, folder, given)
            (folder / "index.html").write_text(render_page(folder), "utf-8")
    except NotebookFailed as failure:
        with publishing(out, [FAILED]) as folder:
            (folder / FAILED).write_bytes(failure.notebook)
        raise SectorcastError(f"{failure}\nIt is kept as {out / FAILED}.") from None
    return out / "index.html"
