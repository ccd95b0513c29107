"""What a report was made from."""

import hashlib
import importlib.util
import json
import platform
import re
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from sectorcast.base.errors import InputError
from sectorcast.base.settings import Settings
from sectorcast.extract.fingerprint import file_digest
from sectorcast.extract.pipeline import Job
from sectorcast.report.execution import notebooks_of
from sectorcast.report.paths import made_relative
from sectorcast.study.study import Study

PROVENANCE = "provenance.json"
FORMAT_VERSION = 2
SHOWN_INPUTS = 5
SHOWN_PACKAGES = ("sectorcast", "numpy", "pandas", "numba", "scikit-learn", "statsmodels", "keras", "jax")


class _Input(Settings):
    name: str
    sha256: str


class _Record(Settings):
    """Format 1 has no hashes of notebooks or files."""

    format_version: int
    inputs: list[_Input]
    settings: dict[str, Any]
    quick: bool
    commit: str
    code_sha256: str = ""
    notebooks_sha256: dict[str, str] = {}  # noqa: RUF012
    models_sha256: dict[str, str] = {}  # noqa: RUF012
    platform: str
    packages: dict[str, str]
    files_sha256: dict[str, str] = {}  # noqa: RUF012


def record(study: Study, quick: bool, inputs: list[dict[str, str]], folder: Path = Path()) -> dict[str, Any]:
    """Paths are relative to `folder`, which is the report's."""
    required = [
        re.split(r"[^\w.-]", line)[0] for line in metadata.requires("sectorcast") or [] if "extra ==" not in line
    ]
    return {
        "format_version": FORMAT_VERSION,
        "inputs": inputs,
        "settings": made_relative(study.model_dump(mode="json"), folder),
        "quick": quick,
        "commit": _commit(),
        "code_sha256": _package_digest(),
        "notebooks_sha256": {path.name: _cells_digest(path) for path in notebooks_of(study)},
        "models_sha256": _model_digests(study),
        "platform": f"Python {platform.python_version()} on {platform.system()} {platform.machine()}",
        "packages": {name: metadata.version(name) for name in ["sectorcast", *required]},
    }


def write_provenance(made: dict[str, Any], folder: Path) -> None:
    (folder / PROVENANCE).write_text(provenance_text(made, folder), "utf-8")


def provenance_text(made: dict[str, Any], folder: Path) -> str:
    """With the hash of every other file that is now in the folder."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path != folder / PROVENANCE)
    files = {path.relative_to(folder).as_posix(): file_digest(path) for path in paths}
    return json.dumps(made | {"files_sha256": files}, indent=2) + "\n"


def inputs_of(job: Job) -> list[dict[str, str]]:
    airspace = [(path.name, file_digest(path)) for path in (job.settings.sector, job.settings.routes) if path]
    return [{"name": name, "sha256": digest} for name, digest in job.digests + airspace]


def _package_digest() -> str:
    """Of the code, and of the templates and data that come with it."""
    root = Path(__file__).parents[1]
    paths = (path for path in root.glob("*/**/*") if path.is_file() and "__pycache__" not in path.parts)
    code = [path for path in paths if (root / path.relative_to(root).parts[0] / "__init__.py").is_file()]
    return _digest([file_digest(path) for path in sorted([*root.glob("*.py"), *code])])


def _cells_digest(notebook: Path) -> str:
    """Running a notebook and saving it does not change this."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        return _digest([[one["cell_type"], "".join(one["source"]), one["metadata"].get("tags", [])] for one in cells])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{notebook} is not a readable notebook: {error}") from None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _model_digests(study: Study) -> dict[str, str]:
    """Of the files that hold the user's own models. Files of one name are told apart by their model's."""
    digests: dict[str, str] = {}
    for source, _, name in (model.rpartition(":") for model in study.models if ":" in model):
        if (path := Path(source if source.endswith(".py") else _installed_file(source))).is_file():
            digest = file_digest(path)
            digests[path.name if digests.get(path.name, digest) == digest else f"{path.name}:{name}"] = digest
    return digests


def _installed_file(module: str) -> str:
    try:
        return getattr(importlib.util.find_spec(module), "origin", None) or ""
    except ImportError:
        return ""


def read_provenance(folder: Path) -> dict[str, Any]:
    try:
        provenance = json.loads((folder / PROVENANCE).read_bytes())
        is_newer = provenance["format_version"] > FORMAT_VERSION
    except OSError, ValueError, KeyError, TypeError:
        raise InputError(
            f"{folder} has no readable {PROVENANCE}. Give the folder of one report, or of one case of a study."
        ) from None
    if is_newer:
        raise InputError(f"{folder} was written by a newer sectorcast. Upgrade to open it.")
    return _Record.checked(provenance, f"{folder / PROVENANCE} is damaged").model_dump()


def own_code(made: dict[str, Any]) -> dict[str, str]:
    """The hashes of the notebooks and models that are the user's own."""
    return (made["notebooks_sha256"] if made["settings"].get("notebooks") else {}) | made["models_sha256"]


def provenance_table(made: dict[str, Any]) -> pd.DataFrame:
    """The gist of a record."""
    inputs = made["inputs"]
    rows = [
        *((f"SHA-256 of {file['name']}", file["sha256"]) for file in inputs[:SHOWN_INPUTS]),
        ("Input files", f"{len(inputs):,}"),
        ("Seed", str(made["settings"]["seed"])),
        *((f"SHA-256 of {name}", digest) for name, digest in own_code(made).items()),
        ("Commit", made["commit"]),
        ("Platform", made["platform"]),
        ("Packages", ", ".join(f"{name} {made['packages'][name]}" for name in SHOWN_PACKAGES)),
    ]
    return pd.DataFrame(rows, columns=["item", "value"])


def _commit() -> str:
    """From the checkout, or from pip's note of a git install. A wheel has none, and is known by its code's hash."""
    root = Path(__file__).parents[3]
    if (root / ".git").exists():
        command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"
    origin = json.loads(metadata.distribution("sectorcast").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id", "unknown")
