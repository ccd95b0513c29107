"""Files, folders and globs, as a list of files."""

import glob
from collections.abc import Iterable
from pathlib import Path

from sectorcast.errors import InputError
from sectorcast.output import written_entries


def list_files(inputs: Iterable[str | Path]) -> list[Path]:
    files: set[Path] = set()
    for given in inputs:
        named = [Path(given)] if Path(given).exists() else map(Path, glob.glob(str(given), recursive=True))  # noqa: PTH207
        found = [file for path in named for file in _walk(path)]
        if not found:
            raise InputError(f"No file matches {given}. Give a file, a folder of files, or a glob.")
        files.update(file.resolve() for file in found)
    return sorted(files)


def _walk(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    ours = written_entries(path)
    entries = [entry for entry in path.iterdir() if not entry.name.startswith(".") and entry.name not in ours]
    return [file for entry in entries for file in _walk(entry)]
