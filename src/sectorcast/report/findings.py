"""What the chapters found, read from what they showed."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sectorcast.base.errors import InputError
from sectorcast.extract.pipeline import Job
from sectorcast.report.nursery import Nursery
from sectorcast.report.provenance import inputs_of, provenance_table, read_provenance, record
from sectorcast.report.session import Place, opened
from sectorcast.report.verdicts import collect_verdicts
from sectorcast.study.bundled import chapter_of, is_findings

SAFETY_TABLES = ("collision-risk", "hot-spots", "trend")


@dataclass(frozen=True)
class Findings:
    claims: pd.DataFrame
    safety: list[str]  # Markdown, from that chapter's `show.finding`
    others: list[str]  # and from the others'
    hot_spots: pd.DataFrame  # empty if the safety chapter found none
    left_out: dict[str, str]  # the claims of chapters that are not in this report
    provenance: pd.DataFrame
    tables: dict[str, pd.DataFrame]  # those of `SAFETY_TABLES` that the safety chapter saved


def gather() -> Findings:
    """In a report the other chapters have just been run. Elsewhere this runs them now, under the open settings."""
    session = opened()
    if session.place:
        return read_findings(session.place.report, read_provenance(session.place.report))
    from sectorcast.report.execution import execute, notebooks_of

    run, study, data = session.run, session.study, session.data
    if not all(isinstance(model, str) for model in study.models):
        raise InputError("The chapters run in kernels of their own, so name each model there as my_module:MyModel.")
    measured = [{"name": "the extraction", "sha256": data.fingerprint}]
    made = record(study, run.quick, measured if run.extraction else inputs_of(Job(*study.sources())))
    with tempfile.TemporaryDirectory() as scratch, Nursery() as nursery:
        place = Place(extraction=data.folder, report=Path(scratch), out=Path(scratch, "chapters"))
        chapters = [path for path in notebooks_of(study) if not is_findings(path)]
        parameters = {"study": str(run.study), "overrides": run.overrides, "quick": run.quick}
        execute(chapters, study, parameters, place, nursery)
        return read_findings(place.report, made)


def read_findings(report: Path, made: dict[str, Any]) -> Findings:
    paths = sorted(report.glob("notebooks/*.ipynb"))
    notes = {path: _notes(path) for path in paths}
    safety, others = (
        [
            note["finding"]
            for path in paths
            if (chapter_of(path) == "safety") == is_safety
            for note in notes[path]
            if "finding" in note
        ]
        for is_safety in (True, False)
    )
    table, left_out = collect_verdicts(notes, made["settings"].get("brief", False))
    tables = {path.stem: pd.read_csv(path) for path in report.glob("tables/*.csv") if path.stem in SAFETY_TABLES}
    hot_spots = tables.get("hot-spots", pd.DataFrame())
    return Findings(table, safety, others, hot_spots, left_out, provenance_table(made), tables)


def _notes(notebook: Path) -> list[dict[str, Any]]:
    cells = json.loads(notebook.read_bytes())["cells"]
    return [output.get("metadata", {}) for cell in cells for output in cell.get("outputs", [])]
