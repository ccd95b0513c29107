"""Progress on standard error, when that is a terminal."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")

console = Console(stderr=True, force_jupyter=False, highlight=False, markup=False, emoji=False, soft_wrap=True)


def progress(items: Sequence[Item], description: str) -> Iterable[Item]:
    return track(items, description, console=console, transient=True, disable=not console.is_terminal)
