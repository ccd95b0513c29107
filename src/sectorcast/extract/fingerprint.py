"""One hash of everything that decides an extraction: the inputs' bytes, the airspace, the settings and the code."""

import hashlib
import json
from functools import cache
from pathlib import Path

from sectorcast.airspace.routes import Routes
from sectorcast.airspace.sector import Sector
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.threads import in_parallel

EXTRACTING = ("base", "airspace", "io", "tracks", "extract")  # the packages whose code can change an extraction
ALL_CODE = (".",)
BLOCK_BYTES = 2**16


def file_digest(path: Path) -> str:
    """`hashlib.file_digest` clears a buffer first, which takes longer than a small file does."""
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while block := file.read(BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()


def input_digests(files: list[Path]) -> list[tuple[str, str]]:
    """Each file's name and SHA-256. With small files, threads would only wait for each other."""
    are_large = files and files[len(files) // 2].stat().st_size > BLOCK_BYTES
    digests = in_parallel(file_digest, files) if are_large else map(file_digest, files)
    return list(zip((path.name for path in files), digests, strict=True))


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
