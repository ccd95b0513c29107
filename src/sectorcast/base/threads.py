"""Threads for compiled work, which runs without Python's lock."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKER = "sectorcast-worker"


@contextmanager
def thread_pool(threads: int = THREADS, name: str = "") -> Iterator[ThreadPoolExecutor]:
    """After a failure no further task starts, and an interruption does not wait for those under way."""
    pool, wait = ThreadPoolExecutor(threads, name), True
    try:
        yield pool
    except KeyboardInterrupt:
        wait = False
        raise
    finally:
        pool.shutdown(wait, cancel_futures=True)


def in_parallel[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Work that is itself one of several such tasks stays on its thread."""
    if len(items) < 2 or threading.current_thread().name.startswith(WORKER):
        return list(map(work, items))
    with thread_pool(name=WORKER) as pool:
        return list(pool.map(work, items))


@contextmanager
def one_ahead[Item](items: Iterator[Item]) -> Iterator[Iterator[Item]]:
    """The same items, each made on another thread while the one before it is used. No item may be None."""

    def made() -> Iterator[Item]:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item

    with thread_pool(1) as pool:
        yield made()
