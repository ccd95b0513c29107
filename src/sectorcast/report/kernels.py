"""Running one notebook through papermill, in a kernel of its own."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import msgspec
import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner
from traitlets.config import Config

from sectorcast.base.errors import InputError
from sectorcast.forecast import backend
from sectorcast.report import watching
from sectorcast.report.execution import NotebookFailed
from sectorcast.report.nursery import CAN_FORK, Nursery
from sectorcast.report.session import PLACE, Place

NOT_BRIEF = "full-report"  # the tag of a cell that a brief report leaves out


def run_notebook(
    source: Path, brief: bool, parameters: dict[str, Any], place: Place, nursery: Nursery
) -> watching.Used:
    """Returns what it read."""
    executed = place.out / "notebooks" / source.name
    try:
        with tempfile.TemporaryDirectory() as scratch:
            notes = Path(scratch, "used.json")
            variables = {PLACE: place.model_dump_json(), backend.VARIABLE: backend.BACKEND, watching.NOTES: str(notes)}
            given = _shortened(source, Path(scratch)) if brief else source
            papermill.execute_notebook(
                *(str(path).replace("{", "{{").replace("}", "}}") for path in (given, executed)),
                parameters,
                kernel_name="python3",
                language="python",
                kernel_manager_class=_this_interpreter(variables, nursery),
                progress_bar=False,
                request_save_on_cell_execute=False,
                config=Config({"KernelManager": {"transport": "ipc", "ip": f"{scratch}/kernel"}}),
                extra_arguments=[
                    "--IPKernelApp.log_level=CRITICAL",  # it logs its own shutdown as an error
                    f"--IPKernelApp.extra_extensions={watching.__name__}",
                ],
            )
            if not notes.exists():
                return watching.Used(unseen="could not be watched")
            return msgspec.json.decode(notes.read_bytes(), type=watching.Used)
    except papermill.PapermillExecutionError as error:
        raise NotebookFailed(executed, f"in cell [{error.exec_count}] with {error.ename}: {error.evalue}") from None
    except RuntimeError as error:  # how a kernel that dies, or never answers, is reported
        raise NotebookFailed(
            executed,
            f"because its kernel stopped ({error}). It may have run out of memory: close other programs or use less "
            "data, and run the same command to go on.",
        ) from None
    except ValueError as error:
        raise InputError(f"{source} is not a readable notebook: {error}") from None


def _this_interpreter(variables: dict[str, str], nursery: Nursery) -> type[AsyncKernelManager]:
    """Whatever kernel is installed under the notebook's kernel name."""
    launcher = [sys.executable, "-m", "ipykernel_launcher"]
    escaped = {name: value.replace("$", "$$") for name, value in variables.items()}

    class Forking(LocalProvisioner):
        async def launch_kernel(self, cmd: list[str], **_: Any) -> Any:
            self.process = kernel = nursery.fork(cmd[len(launcher) :], variables)  # type: ignore[assignment]
            self.pid = self.pgid = kernel.pid
            return self.connection_info

    class ThisInterpreter(AsyncKernelManager):
        kernel_spec = KernelSpec(argv=[*launcher, "-f", "{connection_file}"], env=escaped)

        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            self.provisioner = Forking(kernel_spec=self.kernel_spec, parent=self) if CAN_FORK else None

    return ThisInterpreter


def _shortened(source: Path, folder: Path) -> Path:
    notebook = nbformat.read(source, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if NOT_BRIEF not in cell.metadata.get("tags", [])]
    nbformat.write(notebook, folder / source.name)
    return folder / source.name
