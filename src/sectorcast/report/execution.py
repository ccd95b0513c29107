"""Running a report's notebooks: which of them, in what order, and into which files."""

import json
import shutil
import time
from collections.abc import Callable
from concurrent.futures import as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from sectorcast.base.errors import InputError, SectorcastError
from sectorcast.base.progress import console
from sectorcast.base.threads import thread_pool
from sectorcast.extract.fingerprint import file_digest
from sectorcast.extract.folder import Extraction
from sectorcast.io.output.ledger import stamps_in
from sectorcast.report.nursery import Nursery
from sectorcast.report.reuse import Key, keep, shared_key, what_changed
from sectorcast.report.session import Place
from sectorcast.report.watching import digest
from sectorcast.study import bundled
from sectorcast.study.bundled import chapter_of, is_findings
from sectorcast.study.study import Study

BRIEF_CHAPTERS = ("extraction", "safety", "findings")
SHORTEST_FIRST = ("extraction", "correlation", "safety", "chaos", "model-benchmark", "outlook")


class NotebookFailed(SectorcastError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path.name} failed {cause}")
        self.notebook = path.read_bytes() if path.exists() else None


def notebooks_of(study: Study) -> list[Path]:
    if not (notebooks := bundled.notebooks(study.notebooks)):
        raise InputError(f"{study.notebooks} holds no numbered notebook. Make a set with `sectorcast init`.")
    for path in notebooks:
        if b"Run(globals())" in path.read_bytes():
            raise InputError(
                f"{path} was written for an earlier sectorcast. Run `sectorcast init NEW`, carry your edits over to "
                "NEW/notebooks and name that folder in the study's `notebooks`; or remove that setting to use the "
                "bundled ones."
            )
    if study.brief and "safety" not in map(chapter_of, notebooks):
        raise InputError(
            f"A brief report needs the safety chapter, and {study.notebooks} has none. Run `sectorcast init NEW`, and "
            "copy it from NEW/notebooks."
        )
    return [path for path in notebooks if not study.brief or chapter_of(path) in BRIEF_CHAPTERS]


def execute(
    sources: list[Path],
    study: Study,
    parameters: dict[str, Any],
    place: Place,
    nursery: Nursery,
    when_run: Callable[[Path], None] = lambda executed: None,
) -> None:
    """Run each in a folder of its own under `place.out`, unless it is kept there, and copy its files to the report.

    They run side by side, the longest first. The findings read the others, and come last. `when_run` is given each
    notebook that had to be run, while the rest go on.
    """
    parameters = TypeAdapter(dict).dump_python(parameters, mode="json")  # TOML has times, which a notebook cannot hold
    as_measured = study.model_copy(update=dict(Extraction(place.extraction).settings))
    run, key = _Run(as_measured, parameters, place, nursery), shared_key(place.extraction, study, parameters["quick"])
    for last in (False, True):
        group = sorted((source for source in sources if is_findings(source) == last), key=_length, reverse=True)
        key = key | ({"what it sums up": digest(stamps_in(place.report))} if last else {})
        keys = {source: key | {"its notebook": file_digest(source)} for source in group}
        changes = {source: run.what_changed(source, keys[source]) for source in group}
        if stale := [source for source in group if changes[source] is not None]:
            nursery.start({*stale, *filter(is_findings, sources)}, study.brief)
        with thread_pool() as pool:
            for chapter in as_completed([pool.submit(run.chapter, one, keys[one], changes[one]) for one in stale]):
                when_run(chapter.result())
        run.copy_files(group)


def _length(source: Path) -> int:
    """A user's own chapter may be the longest of all."""
    return (*SHORTEST_FIRST, chapter_of(source)).index(chapter_of(source))


@dataclass(frozen=True)
class _Run:
    study: Study
    parameters: dict[str, Any]
    place: Place
    nursery: Nursery

    def what_changed(self, source: Path, key: Key) -> str | None:
        if (change := what_changed(self.place.out / source.stem, key, self.study, self.parameters)) is None:
            console.print(f"{source.stem} is unchanged")
        return change

    def chapter(self, source: Path, key: Key, change: str | None) -> Path:
        from sectorcast.report.kernels import run_notebook  # which a rerun may not need

        console.print(f"Running {source.stem}" + f": {change} has changed" * bool(change))
        place, started_s = self.place.model_copy(update={"out": self.place.out / source.stem}), time.monotonic()
        shutil.rmtree(place.out, ignore_errors=True)
        (place.out / "notebooks").mkdir(parents=True)
        used = run_notebook(source, self.study.brief, self.parameters, place, self.nursery)
        own = [place.extraction, *[place.report] * is_findings(source)]
        why_not = keep(place.out, used, key, self.parameters, self.nursery.made_ns, own)
        again = f". It will run again next time, since {why_not}" * bool(why_not)
        console.print(f"Finished {source.stem} in {time.monotonic() - started_s:.0f} s{again}")
        return place.out / "notebooks" / source.name

    def copy_files(self, sources: list[Path]) -> None:
        for source in sources:
            for path in (chapter := self.place.out / source.stem).glob("*/*"):
                if (copy := self.place.report / path.relative_to(chapter)).exists():
                    raise SectorcastError(
                        f"{chapter.name} and another notebook both write {path.name}. Rename one of them."
                    )
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(path, copy)
            _respell_parameters(self.place.report / "notebooks" / source.name, self.parameters)


def _respell_parameters(executed: Path, parameters: dict[str, Any]) -> None:
    """A kept notebook may have been given other values for settings that it does not read."""
    notebook = json.loads(executed.read_bytes())
    if notebook["metadata"]["papermill"]["parameters"] != parameters:
        from papermill.translators import translate_parameters

        notebook["metadata"]["papermill"]["parameters"] = parameters
        for cell in notebook["cells"]:
            if "injected-parameters" in cell["metadata"].get("tags", []):
                cell["source"] = translate_parameters("python3", "python", parameters).splitlines(keepends=True)
        executed.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", "utf-8")
