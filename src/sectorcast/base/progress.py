"""Progress on standard error, when that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, track

console = Console(stderr=True, force_jupyter=False, highlight=False, markup=False, emoji=False, soft_wrap=True)


def progress[Item](items: Sequence[Item], description: str) -> Iterable[Item]:
    return track(items, description, console=console, transient=True, disable=not sys.stderr.isatty())


@contextmanager
def progress_in_bytes(total: int, description: str) -> Iterator[Callable[[int], None]]:
    """Yields the function to call with each number of bytes read."""
    with Progress(console=console, transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(description, total=total)
        yield lambda count: bar.advance(task, count)
