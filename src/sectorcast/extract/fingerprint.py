"""One hash of everything that decides an extraction: the inputs' bytes, the airspace, the settings and the code."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from itertools import batched, chain
from pathlib import Path

from sectorcast.airspace.routes import Routes
from sectorcast.airspace.sector import Sector
from sectorcast.base.processes import in_processes
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.threads import in_parallel
from sectorcast.io.sources import Sizes, name_of

EXTRACTING = ("base", "airspace", "io", "tracks", "extract")  # the packages whose code can change an extraction
ALL_CODE = (".",)
BLOCK_BYTES = 2**16
MANY_FILES, HASHED_AT_ONCE = 40_000, 2_000


def file_digest(path: Path | str) -> str:
    """`hashlib.file_digest` clears a buffer first, which takes longer than a small file does."""
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        while block := file.read(BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()


def input_digests(sizes: Sizes) -> list[tuple[str, str]]:
    """Each file's name and SHA-256. With small files, threads would only wait for each other."""
    files = list(sizes)
    if files and sizes[files[len(files) // 2]] > BLOCK_BYTES:
        digests = in_parallel(file_digest, files)
    elif len(files) < MANY_FILES:
        digests = _file_digests(files)
    else:
        digests = list(chain(*in_processes(_file_digests, batched(files, HASHED_AT_ONCE, strict=False))))
    return list(zip(map(name_of, files), digests, strict=True))


def _file_digests(files: Iterable[str]) -> list[str]:
    return list(map(file_digest, files))


@cache
def code_digest(packages: tuple[str, ...] = EXTRACTING) -> str:
    root = Path(__file__).parents[1]
    return _digest([file_digest(path) for package in packages for path in sorted((root / package).rglob("*.py"))])


def fingerprint(
    inputs: list[tuple[str, str]], sector: Sector, routes: Routes | None, settings: ExtractionSettings
) -> str:
    ends = None if routes is None else routes.ends.tolist()
    return _digest([inputs, sector.to_json(), ends, settings.model_dump_json(), code_digest()])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
