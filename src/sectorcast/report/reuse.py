"""A finished chapter is kept for as long as nothing that it was made from changes."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from sectorcast.extract.fingerprint import ALL_CODE, code_digest
from sectorcast.extract.folder import FILES
from sectorcast.io.output import ledger
from sectorcast.report.watching import AS_GIVEN, WRITTEN, Used, digest, is_library, stamp
from sectorcast.study.study import Study

KEPT, RECORD = f"{ledger.LEDGER}.chapters", "finished.json"
NO_INPUT = re.compile(r"(\.lock|fontlist-v[\d.]+json.*)$")  # Matplotlib writes its list of fonts when it is first used

Key = dict[str, str]  # digests, each by the words for what it covers


class Record(msgspec.Struct):
    key: Key
    settings: dict[str, str]
    variables: dict[str, str]
    files: dict[str, str]
    outputs: ledger.Stamps


@contextmanager
def kept_chapters(report: Path, notebooks: list[Path]) -> Iterator[Path]:
    """The hidden folder that holds the last run of each of these notebooks, and of no other."""
    (folder := report / KEPT).mkdir(exist_ok=True)
    for path in folder.iterdir():
        if path.is_dir() and path.name not in {notebook.stem for notebook in notebooks}:
            shutil.rmtree(path)
    (folder / ".gitignore").write_text("*\n", "utf-8")
    try:
        yield folder
    finally:
        if not any(folder.glob(f"*/{RECORD}")):
            shutil.rmtree(folder)


def shared_key(extraction: Path, study: Study, quick: bool) -> Key:
    """What every chapter depends on. A library counts once it is installed, since others use it if it is there."""
    data = [ledger.stamp(extraction / name) for name in FILES], ledger.stamps_in(extraction / "reports")
    installed = sorted(str(path) for folder in sys.path for path in Path(folder).absolute().glob("*.dist-info"))
    return {
        "the data": digest(data),
        "sectorcast": code_digest(ALL_CODE),
        "the set of libraries": digest([sys.executable, sys.version, os.environ.get("PYTHONPATH"), installed]),
        "the kind of report": digest([quick, study.brief]),
    }


def outputs_of(folder: Path) -> ledger.Stamps:
    return ledger.stamps_in(folder, "*/*")


def keep(folder: Path, used: Used, key: Key, parameters: Mapping[str, Any], started_ns: int, own: list[Path]) -> str:
    """Record a chapter that has just run, or return why it cannot be. Files under `own` are covered by the key."""
    if used.unseen:
        return f"it {used.unseen}"
    files: dict[str, str] = {}
    own_folders = tuple(f"{path.absolute()}{os.sep}" for path in [folder, *own])
    for name, first in (dict.fromkeys(used.modules) | used.files).items():
        now = stamp(name)
        if f"{name}{os.sep}".startswith(own_folders) or NO_INPUT.search(name):
            continue
        if first == WRITTEN:
            files |= {name: WRITTEN} if now else {}
        elif first in (None, now) and not (first is None and _changed_since(now, started_ns)):
            files[name] = now
        elif now or not _changed_since(first or "", started_ns):  # unless it was a temporary file
            return f"{name} changed while it ran"
    settings = used.settings | ({AS_GIVEN: digest(parameters)} if AS_GIVEN in used.settings else {})
    record = Record(key, settings, used.variables, _also_relative(files), outputs_of(folder))
    (folder / f"{RECORD}-next").write_bytes(msgspec.json.encode(record))
    (folder / f"{RECORD}-next").replace(folder / RECORD)
    return ""


def what_changed(folder: Path, key: Key, study: Study, parameters: Mapping[str, Any]) -> str | None:
    """None if the kept chapter still holds. Otherwise the first change in words, which are empty if none is kept."""
    try:
        record = msgspec.json.decode((folder / RECORD).read_bytes(), type=Record)
    except OSError, msgspec.DecodeError:
        return ""
    return next(_changes(folder, record, key, study, parameters), None)


def _changes(folder: Path, record: Record, key: Key, study: Study, parameters: Mapping[str, Any]) -> Iterator[str]:
    yield from (what for what in key if record.key.get(what) != key[what])
    for name, value in record.settings.items():
        if digest(parameters if name == AS_GIVEN else getattr(study, name, None)) != value:
            yield f"the setting {name}" if name in Study.model_fields else "a setting"
    yield from (f"${name}" for name, value in record.variables.items() if digest(os.environ.get(name)) != value)
    for name, known in record.files.items():
        now = stamp(os.path.expanduser(name))  # noqa: PTH111
        if now != known and not (now and known == WRITTEN):
            yield name
    if outputs_of(folder) != record.outputs:
        yield "its kept copy"


def _changed_since(file_stamp: str, moment_ns: int) -> bool:
    with suppress(IndexError):
        return int(file_stamp.split()[1]) >= moment_ns
    return True


def _also_relative(files: dict[str, str]) -> dict[str, str]:
    """A user's file in the working folder may have been named either way. No name shows the home folder's."""
    here, home = f"{Path.cwd()}{os.sep}", f"{Path.home()}{os.sep}"
    own = {name: known for name, known in files.items() if f"{name}{os.sep}".startswith(here) and not is_library(name)}
    return {f"./{name[len(here) :]}": known for name, known in own.items()} | {
        f"~/{name.removeprefix(home)}" if name.startswith(home) else name: known for name, known in files.items()
    }
