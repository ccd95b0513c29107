"""Files, folders and globs, as a list of files. Paths are text, since `Path` is slow for a hundred thousand."""

import glob
import os
import re
from collections.abc import Iterable, Set
from pathlib import Path

from sectorcast.base.errors import InputError
from sectorcast.io.output.ledger import written_files

SPLIT_PART = re.compile(
    r"(.+\.(?:tar|tgz|gz|zip|xz|zst))\.([a-z]{2}|\d{2,3})$(?<!\.gz)(?<!\.xz)(?<!\.md)", re.IGNORECASE
)

type Sizes = dict[str, int]  # in bytes, by path


def list_files(inputs: Iterable[str | Path]) -> Sizes:
    """In order. One part of a split archive brings the others with it."""
    files: set[str] = set()
    for given in inputs:
        named = [Path(given)] if Path(given).exists() else _matches(str(given))
        found = [file for path in named for file in _walk(path)]
        if not found:
            raise InputError(f"No file matches {given}. Give a file, a folder of files, or a glob.")
        files.update(found)
    return {file: os.stat(file).st_size for file in sorted(files, key=lambda file: file.replace(os.sep, "\0"))}  # noqa: PTH116


def name_of(file: str) -> str:
    return file.rpartition(os.sep)[2]


def join_parts(files: Iterable[str]) -> dict[str, list[str]]:
    """Each whole file with the parts that make it up: `day.tar` from `day.tar.aa` and `day.tar.ab`."""
    wholes: dict[str, list[str]] = {}
    for path in files:
        match = SPLIT_PART.match(name_of(path))
        wholes.setdefault(f"{path.removesuffix(match[2])}*" if match else path, []).append(path)
    for whole, parts in wholes.items():
        if parts == [whole]:
            continue
        suffixes = [part.rpartition(".")[2].lower() for part in parts]
        places = [int(text) if text.isdigit() else 26 * (ord(text[0]) - 97) + ord(text[1]) - 97 for text in suffixes]
        if places[0] > suffixes[0].isdigit() or places[-1] - places[0] >= len(places):
            raise InputError(f"{whole} lacks a part: there is only {', '.join(suffixes)}. Fetch the rest.")
    return wholes


def _matches(pattern: str) -> list[Path]:
    return [Path(name) for name in glob.glob(os.path.expanduser(pattern), recursive=True)]  # noqa: PTH111, PTH207


def _with_other_parts(path: Path) -> list[Path]:
    if not (match := SPLIT_PART.match(path.name)):
        return [path]
    return [part for part in path.parent.glob(f"{glob.escape(match[1])}.*") if SPLIT_PART.match(part.name)]


def _walk(path: Path, ours: Set[Path] = frozenset()) -> list[str]:
    """Real paths, without hidden files, and without sectorcast's own output."""
    if not path.is_dir():
        if not path.is_file():
            raise InputError(f"{path} is a pipe, a device or a broken link. Save the data to a file and give that.")
        return [str(part.resolve()) for part in _with_other_parts(path)]
    ours = ours | written_files(path)
    our_names, files = {file.name for file in ours if file.parent == path}, []
    with os.scandir(path.resolve()) as entries:
        for entry in entries:
            if not entry.name.startswith(".") and entry.name not in our_names:
                is_plain = entry.is_file(follow_symlinks=False) and not SPLIT_PART.match(entry.name)
                files += [entry.path] if is_plain else _walk(path / entry.name, ours)
    return files
