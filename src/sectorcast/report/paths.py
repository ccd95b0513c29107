"""The paths among a report's settings, which its record holds relative to the report's own folder."""

import glob
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any


def made_relative(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """A way into the home folder from outside it starts at `~`, so that it does not name the user."""
    folder, home = folder.resolve(), Path.home()

    def relative(path: Path) -> str:
        if path.is_relative_to(home) and not folder.is_relative_to(home.resolve()):
            return ("~" / path.relative_to(home)).as_posix()
        return os.path.relpath(path, folder) if path.is_absolute() else str(path)

    return _with_paths(settings, relative)


def made_absolute(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """A report may have been moved by itself, so what is not in its place is also sought in the working folder."""

    def absolute(path: Path) -> str:
        path = path.expanduser()
        below = Path(*(part for part in path.parts if part != ".."))
        for start, way in [(folder.resolve(), path), *[(Path.cwd(), below)] * bool(below.parts)]:
            as_name, as_pattern = (os.path.normpath(Path(root, way)) for root in (start, glob.escape(str(start))))
            if Path(as_name).exists():
                return as_name
            if any(glob.iglob(as_pattern, recursive=True)):  # noqa: PTH207
                return as_pattern
        return os.path.normpath(folder.resolve() / path)

    return _with_paths(settings, absolute)


def _with_paths(settings: Mapping[str, Any], change: Callable[[Path], str]) -> dict[str, Any]:
    def model(reference: str) -> str:
        source, _, name = reference.rpartition(":")
        return f"{change(Path(source))}:{name}" if source.endswith(".py") else reference

    return {
        **settings,
        **{name: change(Path(settings[name])) for name in ("sector", "routes", "notebooks") if settings.get(name)},
        "inputs": [change(Path(given)) for given in settings.get("inputs", ())],
        **({"models": [model(reference) for reference in settings["models"]]} if "models" in settings else {}),
    }
