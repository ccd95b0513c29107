"""Processes for work that holds Python's lock. Each takes a second to start."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor

from sectorcast.base.errors import SectorcastError
from sectorcast.base.threads import THREADS

PROCESSES = min(THREADS, 4)  # more would wait for the one that takes their results
IDLE_S, WATCHED_EVERY_S = 3, 0.2


def in_processes[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """In order, and only a few items ahead. Unlike the standard pool, loky does not run the user's script again."""
    if PROCESSES == 1 or multiprocessing.current_process().daemon:  # which may have no children
        yield from map(work, items)
        return
    import loky

    pool = loky.get_reusable_executor(PROCESSES, timeout=IDLE_S, initializer=_end_with, initargs=(os.getpid(),))
    try:
        yield from Executor.map(pool, work, items, buffersize=2 * PROCESSES)
    except BrokenExecutor as error:
        raise SectorcastError("A worker process was killed, perhaps for lack of memory. Run again.") from error


def _end_with(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(WATCHED_EVERY_S)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
