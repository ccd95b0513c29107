"""A report's pictures and files, small enough to go inside its page."""

import base64
import gzip
import io
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image

MOST_BYTES = 5_000_000  # for all of the files together
PLAIN_BYTES = 30_000  # a longer one is packed, and the page's script unpacks it
MOST_PICTURES = 100  # that are remembered
CHUNK_BYTES = 1 << 20
WHITE = 255  # its number in the palette
MEDIA = {".csv": "text/csv", ".svg": "image/svg+xml", ".json": "application/json"}


class Download(NamedTuple):
    address: str
    name: str


class Picture(NamedTuple):
    address: str
    width_px: int
    height_px: int


def downloads(folder: Path, paths: Iterable[Path]) -> dict[str, Download]:
    """By their paths in the folder. If they do not all fit, the largest are left out."""
    packed = {path.relative_to(folder).as_posix(): one for path in paths if (one := _download(path))}
    kept, room = {}, MOST_BYTES
    for name in sorted(packed, key=lambda name: len(packed[name].address)):
        if (room := room - len(packed[name].address)) >= 0:
            kept[name] = packed[name]
    return kept


@lru_cache(MOST_PICTURES)
def picture(png_base64: str, width_px: int | None = None) -> Picture:
    """In 256 colours, which is a quarter of the size and looks the same in a chart."""
    image, small = Image.open(io.BytesIO(base64.b64decode(png_base64))).convert("RGBA"), io.BytesIO()
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    # White is kept out of the choice of colours, or it would merge with a map's pale land.
    is_white = flat.convert("L").point(lambda shade: 255 * (shade == 255))
    flat.paste("magenta", mask=is_white)
    reduced = flat.quantize(WHITE, Image.Quantize.FASTOCTREE)
    reduced.putpalette([*(reduced.getpalette() or []), *[0] * 3 * WHITE][: 3 * WHITE] + [255] * 3)
    reduced.paste(WHITE, mask=is_white)
    reduced.save(small, "png")
    width_px = width_px or image.width
    return Picture(_address("image/png", small.getvalue()), width_px, round(width_px * image.height / image.width))


def _download(path: Path) -> Download | None:
    """None as soon as it is plain that the file cannot fit."""
    if path.stat().st_size <= PLAIN_BYTES:
        return Download(_address(MEDIA[path.suffix], path.read_bytes()), path.name)
    with path.open("rb") as file, gzip.GzipFile("", "wb", 6, packed := io.BytesIO(), mtime=0) as packer:
        while chunk := file.read(CHUNK_BYTES):
            packer.write(chunk)
            if packed.tell() > MOST_BYTES:
                return None
    return Download(_address("application/gzip", packed.getvalue()), f"{path.name}.gz")


def _address(media: str, content: bytes) -> str:
    return f"data:{media};base64,{base64.b64encode(content).decode()}"
