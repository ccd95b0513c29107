"""A report: extract, run every notebook through papermill, and write the page."""

import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import papermill
from traitlets.config import Config

from sectorcast import bundled
from sectorcast.errors import SectorcastError
from sectorcast.extract.pipeline import Job
from sectorcast.output import publishing
from sectorcast.progress import console
from sectorcast.report.page import render_page
from sectorcast.study import load_study
from sectorcast.threads import THREADS

FAILED = "failed.ipynb"
ENTRIES = ["index.html", "notebooks", "tables", "figures", FAILED]


class NotebookFailed(SectorcastError):
    def __init__(self, path: Path, error: papermill.PapermillExecutionError) -> None:
        super().__init__(f"{path.name} failed in cell [{error.exec_count}] with {error.ename}: {error.evalue}")
        self.notebook = path.read_bytes()


def build_report(
    study_name: str, overrides: Mapping[str, Any], quick: bool, out: Path, scheduler: str | None = None
) -> Path:
    """Write the report into `out` and return its page. A failure leaves the last good report in place."""
    study = load_study(study_name, overrides, quick)
    job = Job(*study.sources())
    reuse = job.is_done_in(out / "extraction")
    try:
        with publishing(out, ENTRIES if reuse else [*ENTRIES, "extraction"]) as folder:
            extraction = (out if reuse else folder) / "extraction"
            if not reuse:
                console.print("Extracting")
                job.run(extraction, scheduler, resume_in=out)
            given = {"study": study_name, "overrides": dict(overrides), "quick": quick}
            executed = _execute_all(folder / "notebooks", given | {"out": str(folder), "extraction": str(extraction)})
            (folder / "index.html").write_text(render_page(study, quick, executed), "utf-8")
    except NotebookFailed as failure:
        with publishing(out, [FAILED]) as folder:
            (folder / FAILED).write_bytes(failure.notebook)
        raise SectorcastError(f"{failure}\nIt is kept as {out / FAILED}.") from None
    return out / "index.html"


def _execute_all(folder: Path, parameters: dict[str, Any]) -> list[Path]:
    """Each notebook needs only the extraction, so they run side by side."""
    folder.mkdir()
    with ThreadPoolExecutor(THREADS) as pool:
        # The later ones take longer, so they start first.
        executed = pool.map(
            lambda source: _execute(source, folder / source.name, parameters), bundled.notebooks()[::-1]
        )
        return list(executed)[::-1]


def _execute(source: Path, executed: Path, parameters: dict[str, Any]) -> Path:
    console.print(f"Running {source.stem}")
    started = time.monotonic()
    try:
        with tempfile.TemporaryDirectory() as sockets:
            papermill.execute_notebook(
                source,
                executed,
                parameters,
                progress_bar=False,
                request_save_on_cell_execute=False,
                config=Config({"KernelManager": {"transport": "ipc", "ip": f"{sockets}/kernel"}}),
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],  # it logs its own shutdown as an error
            )
    except papermill.PapermillExecutionError as error:
        raise NotebookFailed(executed, error) from None
    console.print(f"Finished {source.stem} in {time.monotonic() - started:.0f} s")
    return executed
