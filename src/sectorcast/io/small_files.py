"""Files that are read whole, a run of them at a time, since a day is often tens of thousands."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from isal import igzip_lib

from sectorcast.base.threads import THREADS, thread_pool
from sectorcast.io.streams import GZIP, Account, Source

SMALL_BYTES = RUN_BYTES = 4 * 2**20
RUN_FILES = 4_000
USUAL_EXPANSION = 30  # a file that expands further is streamed
MOST_THREADS = 4  # more would wait for Python's lock


@dataclass(slots=True)
class SmallFile:
    name: str
    content: bytes
    account: Account
    depth: int = 0  # the layers that have been unpacked
    skimmed: Any = None  # what `Distant.skim` took out of the content

    def inflate(self) -> None:
        """Leaves whatever is not one whole gzip stream to the general reader, which says what is wrong."""
        size = int.from_bytes(self.content[-4:], "little")
        if self.content.startswith(GZIP) and 0 < size <= USUAL_EXPANSION * len(self.content):
            inflater = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
            with suppress(igzip_lib.IsalError):  # type: ignore[arg-type]
                content = inflater.decompress(self.content, size + 1)
                if inflater.eof and not inflater.unused_data:
                    self.content, self.depth = content, self.depth + 1
                    self.account.expand(size)

    def text(self, encoding: str) -> str:
        """Empty if it is not text."""
        try:
            return self.content.decode(encoding).removeprefix("\ufeff")
        except UnicodeError:
            return ""


def in_runs(
    found: Iterable[Source | SmallFile], skim: Callable[[SmallFile], None]
) -> Iterator[Source | list[SmallFile]]:
    """In the same order. Small files are inflated and skimmed on other threads, without Python's lock."""

    def prepared(run: list[SmallFile]) -> list[SmallFile]:
        for file in run:
            file.inflate()
            skim(file)
        return run

    threads, coming = min(THREADS, MOST_THREADS), deque[Future[list[SmallFile]]]()
    with thread_pool(threads) as pool:
        groups: Iterator[tuple[type, Iterator[Any]]] = groupby(found, type)
        for kind, group in groups:
            if kind is Source:
                yield from group
                continue
            for run in _runs(group):
                coming.append(pool.submit(prepared, run))
                if len(coming) > threads:
                    yield coming.popleft().result()
            while coming:
                yield coming.popleft().result()


def _runs(files: Iterator[SmallFile]) -> Iterator[list[SmallFile]]:
    run, size = [], 0
    for file in files:
        run.append(file)
        size += len(file.content)
        if size >= RUN_BYTES or len(run) >= RUN_FILES:
            yield run
            run, size = [], 0
    if run:
        yield run
