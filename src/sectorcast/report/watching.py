"""An IPython extension for a report's kernels, which notes all that a chapter reads from outside itself."""

import ast
import hashlib
import os
import stat
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

import msgspec

NOTES = "SECTORCAST_NOTES"  # the variable that names the file to write
AS_GIVEN = "overrides"  # stands among the settings for a report's parameters, as they were spelt
WRITTEN = "written"  # the stamp of a chapter's own output, which need only still be there
UNSEEN = {"os.system": "starts a program", "os.forkpty": "starts a program", "urllib.Request": "reads from a network"}
LONGEST_PATH = 1000
STANDARD = sysconfig.get_path("stdlib"), "<frozen"


class Used(msgspec.Struct):
    """Settings and variables have the digests of their values, and files their stamps when first read."""

    settings: dict[str, str] = {}
    variables: dict[str, str] = {}
    files: dict[str, str] = {}
    modules: list[str] = []
    unseen: str = ""  # what it does that cannot be followed


_used, _paused = Used(), list[bool]()


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]


def stamp(name: str) -> str:
    """Changes with any edit, or for a folder with its entries. Empty if there is nothing of that name."""
    try:
        status = os.stat(name)  # noqa: PTH116
        if not stat.S_ISDIR(status.st_mode):
            return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
        with unwatched():
            entries = sorted(path for path in Path(name).iterdir() if not path.name.startswith((".", "__pycache__")))
        return digest([(path.name, path.is_dir() or stamp(str(path))) for path in entries])
    except OSError, ValueError:
        return ""


def is_library(name: str) -> bool:
    return name.startswith((*STANDARD, str(Path(__file__).parents[1]))) or "-packages" + os.sep in name


def note_setting(name: str, value: object) -> None:
    _used.settings.setdefault(name, digest(value))


@contextmanager
def unwatched() -> Iterator[None]:
    _paused.append(True)
    try:
        yield
    finally:
        _paused.pop()


@cache
def watch() -> None:
    sys.addaudithook(_on_event)


def load_ipython_extension(shell: Any) -> None:
    notes = Path(os.environ[NOTES])

    class WatchedVariables(type(os.environ)):  # type: ignore[misc]
        def __getitem__(self, name: str) -> str:
            if not is_library(_caller()):
                _used.variables.setdefault(name, digest(first_variables.get(name)))
            return super().__getitem__(name)

    def after_cell(_: object) -> None:
        _note_cell(shell.history_manager.input_hist_parsed[-1], shell.user_ns)
        files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
        _used.modules = [name for name in files if isinstance(name, str)]
        with unwatched():
            notes.write_bytes(msgspec.json.encode(_used))

    first_variables = dict(os.environ)
    os.environ.__class__ = WatchedVariables
    watch()
    shell.events.register("post_run_cell", after_cell)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    match event:
        case "open":
            _note_file(arguments[0], is_written=bool(arguments[2] & (os.O_TRUNC | os.O_EXCL)))
        case "sqlite3.connect":
            _note_file(arguments[0])
        case "os.listdir" | "os.scandir" if "importlib" not in sys._getframe(1).f_code.co_filename:
            _note_file(arguments[0] or ".")
        case "subprocess.Popen" if not is_library(caller := _caller()) or "IPython" in caller:
            _used.unseen = UNSEEN["os.system"]
        case "socket.connect" if isinstance(arguments[1], tuple):
            _used.unseen = UNSEEN["urllib.Request"]
        case _ if event in UNSEEN:
            _used.unseen = UNSEEN[event]


def _note_file(given: object, is_written: bool = False) -> None:
    if not _paused and isinstance(given, str | bytes | os.PathLike):
        name = os.path.abspath(os.path.expanduser(os.fsdecode(given)))  # noqa: PTH100, PTH111
        if name not in _used.files and "__pycache__" not in name and not name.startswith(("/proc/", "/sys/", "/dev/")):
            _used.files[name] = WRITTEN if is_written else stamp(name)


def _note_cell(source: str, variables: dict[str, Any]) -> None:
    """Compiled readers open files unseen, so any text or path in a cell or a variable is taken for a file's name."""
    nodes: list[ast.AST] = []
    with suppress(SyntaxError):
        nodes = list(ast.walk(ast.parse(source)))
    names = {(node.id, type(node.ctx)) for node in nodes if isinstance(node, ast.Name)}
    if {("study", ast.Load), (AS_GIVEN, ast.Load)} & names or f".{AS_GIVEN}" in source:
        note_setting(AS_GIVEN, None)
    if {("study", ast.Store), (AS_GIVEN, ast.Store)} <= names:  # the parameters, which are followed as settings
        return
    values = [node.value for node in nodes if isinstance(node, ast.Constant)]
    values += [value for name, value in list(variables.items()) if name != "study" and not name.startswith("_")]
    for text in (str(value) for value in values if issubclass(type(value), str | Path)):
        if len(text) < LONGEST_PATH and text.isprintable() and any(map(str.isalnum, text)) and text not in sys.path:
            _note_file(text)


def _caller() -> str:
    """The nearest code on the stack that is neither Python's own nor this module."""
    frame: FrameType | None = sys._getframe()
    while frame:
        name = frame.f_code.co_filename
        if name != __file__ and ("-packages" in name or not name.startswith(STANDARD)):
            return name
        frame = frame.f_back
    return __file__
