"""Cutting many small files into shares, each of which a process reads by itself.

The cuts depend on the files alone, so every machine gives the same result.
"""

from sectorcast.io.small_files import SMALL_BYTES
from sectorcast.io.sources import SPLIT_PART, Sizes, name_of

OPENING_BYTES = 4_000  # opening a file takes as long as reading so much
SHARE_BYTES = 24 * 2**20
LEAST_SHARES = 8  # fewer are read by the time that processes have started and caught up


def are_worth_sharing(sizes: Sizes) -> bool:
    return sum(size + OPENING_BYTES for size in sizes.values() if size <= SMALL_BYTES) >= LEAST_SHARES * SHARE_BYTES


def shares(sizes: Sizes) -> list[Sizes]:
    """Of about equal work, in order. A share's reports are held whole, so there is none if a file is large."""
    if any(size > SMALL_BYTES or SPLIT_PART.match(name_of(path)) for path, size in sizes.items()):
        return []
    whole, done = sum(sizes.values()) + OPENING_BYTES * len(sizes), 0
    cut: list[Sizes] = [{} for _ in range(whole // SHARE_BYTES + 1)]
    for path, size in sizes.items():
        cut[done * len(cut) // whole][path] = size
        done += size + OPENING_BYTES
    return cut if len(cut) > 1 else []
