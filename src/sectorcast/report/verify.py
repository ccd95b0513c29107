"""Checking a report: that each of its files is as it was written, and that a rerun gives the same."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sectorcast.base.errors import InputError
from sectorcast.extract.fingerprint import file_digest
from sectorcast.extract.folder import KIND as EXTRACTION
from sectorcast.extract.pipeline import Job
from sectorcast.io.output.ledger import Stamps, read_ledger, stamp
from sectorcast.report.build import PAGE, build_report
from sectorcast.report.differences import Difference, of_documents, of_tables, read_table
from sectorcast.report.export import README, export_markdown
from sectorcast.report.files import own_stamps
from sectorcast.report.paths import made_absolute
from sectorcast.report.provenance import inputs_of, own_code, read_provenance, record
from sectorcast.study.study import Study, load_study

DOCUMENTS = (".html", ".md", ".ipynb", ".svg", ".png")


@dataclass(frozen=True)
class Verified:
    values: int  # cells of tables
    files: int
    differences: pd.DataFrame
    limits: str  # what could not be set beside the rerun, and why


def verify_report(folder: Path, overrides: Mapping[str, Any], tolerance: float) -> Verified:
    """`overrides` can say where the inputs, notebooks and models are now."""
    made = read_provenance(folder)
    Study.checked(made["settings"], f"The settings of {folder}")
    settings = made_absolute(made["settings"], folder) | dict(overrides)
    study = load_study("", settings)
    try:
        now = record(study, made["quick"], inputs_of(Job(*study.sources())))
    except InputError as error:
        raise InputError(f"{error} If files have moved, say where they are, as in -p inputs=FOLDER.") from None
    if sorted(file["sha256"] for file in now["inputs"]) != sorted(file["sha256"] for file in made["inputs"]):
        both = made["inputs"] + now["inputs"]
        odd = [file["name"] for file in both if (file in now["inputs"]) != (file in made["inputs"])] or ["a copy"]
        raise InputError(f"The inputs are not those of the report: {odd[0]} is changed, absent or new.")
    with tempfile.TemporaryDirectory() as scratch:
        rerun = build_report("", settings, made["quick"], Path(scratch, "report"), made=made).parent
        if README in _recorded(folder) or not (PAGE in _recorded(folder) or (folder / "notebooks").is_dir()):
            export_markdown(rerun, rerun := Path(scratch, "export"))
        return compare_reports(folder, rerun, now, tolerance)


def compare_reports(folder: Path, rerun: Path, now: dict[str, Any], tolerance: float) -> Verified:
    """`now` is the provenance of the software that made the rerun."""
    made, recorded = read_provenance(folder), _recorded(folder)
    same_words = all(made[name] == now[name] for name in ("code_sha256", "notebooks_sha256"))
    same_drawing = same_words and made["packages"].get("matplotlib") == now["packages"]["matplotlib"]
    rows = [
        (name, *Difference(reported="was made with another text of this file"))
        for name, digest in own_code(made).items()
        if digest not in own_code(now).values()
    ]
    expected = {name for name in _recorded(rerun) if (folder / "extraction").is_dir() or "extraction/" not in name}
    own = [known for name, known in recorded.items() if not name.startswith("extraction/")]
    if own and not same_words:  # another version may write more, and other figures
        expected &= recorded.keys()
    values, names = 0, sorted({*recorded, *expected})
    for name in names:
        old, new, found = folder / name, rerun / name, []
        is_intact = _is_as_written(old, recorded.get(name))
        try:
            if not old.is_file():
                found = [Difference(reported="is missing")]
            elif not old.stat().st_size:
                found = [Difference(reported="is empty")]
            elif not new.is_file():
                found = [Difference(rerun="has no such file")] * (same_words or old.suffix == ".csv")
            elif old.suffix == ".csv":
                values += (table := read_table(old)).size
                found = of_tables(table, read_table(new), tolerance, may_grow=bool(is_intact) and not same_words)
            elif same_words and old.suffix in DOCUMENTS:
                found = of_documents(old, new, tolerance, with_pictures=same_drawing)
        except ValueError:
            found = [Difference(reported="cannot be read")]
        if not found and is_intact is False:
            found = [Difference(reported="has been changed since it was written")]
        rows += [(name, *difference) for difference in found]
    limits = _limits(same_words, same_drawing, has_hashes=any(own))
    return Verified(values, len(names), pd.DataFrame(rows, columns=["file", *Difference._fields]), limits)


def _recorded(folder: Path) -> Stamps:
    """The report's own files, with their hashes. Format 1 has them only in the folder's hidden record."""
    stored = read_ledger(folder / "extraction").get(EXTRACTION, {})
    files = own_stamps(folder) | read_provenance(folder)["files_sha256"]
    files |= {f"extraction/{name}": known for name, known in stored.items()}
    return {
        name: known for name, known in files.items() if not Path(name).is_absolute() and ".." not in Path(name).parts
    }


def _is_as_written(path: Path, known: str | None) -> bool | None:
    if not (known and path.is_file()):
        return None
    return known == stamp(path) or known == file_digest(path)


def _limits(same_words: bool, same_drawing: bool, has_hashes: bool) -> str:
    if same_drawing:
        return ""
    cause, what = ("Matplotlib", "figures") if same_words else ("sectorcast or its notebooks", "text and figures")
    instead = "only with the hashes that it recorded" if has_hashes else "with nothing, as it recorded no hashes"
    return f"The report was made with another version of {cause}, so its {what} were compared {instead}."
