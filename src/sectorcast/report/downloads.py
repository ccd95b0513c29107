"""A report's pictures and files, small enough to go inside its page."""

import base64
import gzip
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from PIL import Image

MOST_BYTES = 5_000_000  # for all of the files together
PLAIN_BYTES = 30_000  # a longer one is packed, and the page's script unpacks it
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
    packed = {path.relative_to(folder).as_posix(): _download(path) for path in paths}
    kept, room = {}, MOST_BYTES
    for name in sorted(packed, key=lambda name: len(packed[name].address)):
        if (room := room - len(packed[name].address)) >= 0:
            kept[name] = packed[name]
    return kept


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


def _download(path: Path) -> Download:
    if len(content := path.read_bytes()) <= PLAIN_BYTES:
        return Download(_address(MEDIA[path.suffix], content), path.name)
    return Download(_address("application/gzip", gzip.compress(content, 6, mtime=0)), f"{path.name}.gz")


def _address(media: str, content: bytes) -> str:
    return f"data:{media};base64,{base64.b64encode(content).decode()}"
