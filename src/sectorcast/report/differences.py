"""How a report's file differs from the same file of a rerun, in what a reader would see of it."""

import base64
import difflib
import html
import io
import json
import os
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from PIL import Image

NEGLIGIBLE = 1e-9
UNSEEN_PT = 0.05  # a shift in a drawing
UNSEEN_SHADE = 0.1  # of the way from black to white
MOST_PASSAGES, EXCERPT = 5, 70
NUMBER = re.compile(r"(-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?)")
PICTURE = re.compile(r"data:image/(?:png|webp);base64,([^\"']+)")
SVG_NAME = re.compile(r'(?<=id=")[^"]+|(?<=href="#)[^"]+|(?<=url\(#)[^)]+')  # hashed from unrounded positions
UNREAD = re.compile(r"<(script|style|svg)\b.*?</\1>", re.DOTALL)
BREAK = re.compile(r"</(?:p|tr|li|h\d|div|summary|figcaption|title)>")


class Difference(NamedTuple):
    row: str = ""
    column: str = ""
    reported: str = ""
    rerun: str = ""


class Content(NamedTuple):
    lines: list[str]
    pictures: list[bytes]


def read_table(path: Path) -> pd.DataFrame:
    """Raises ValueError if it is not one."""
    return pd.read_csv(path, dtype=str, keep_default_na=False).reset_index(drop=True)


def of_tables(old: pd.DataFrame, new: pd.DataFrame, tolerance: float, may_grow: bool) -> list[Difference]:
    """Numbers may differ by `tolerance` of their size; text must be equal. With `may_grow`, columns may be new."""
    found = [Difference("", name, "is there", "has no such column") for name in old if name not in new]
    found += [Difference("", name, "is missing", "is there") for name in new if name not in old and not may_grow]
    if len(old) != len(new):
        return [*found, Difference("", "", f"{len(old):,} rows", f"{len(new):,} rows")]
    for column in old.columns.intersection(new.columns):
        before, after = (pd.to_numeric(table[column], errors="coerce") for table in (old, new))
        same = (old[column] == new[column]) | np.isclose(after, before, tolerance, NEGLIGIBLE)
        found += [Difference(str(row + 1), column, old[column][row], new[column][row]) for row in old.index[~same]]
    return found


def of_documents(reported: Path, rerun: Path, tolerance: float, with_pictures: bool) -> list[Difference]:
    """Of a page, a notebook, Markdown or a figure. Raises ValueError if the reported one cannot be read."""
    old, new = _content(reported), _content(rerun)
    is_drawing = reported.suffix == ".svg"
    found = _of_lines(old.lines, new.lines, tolerance, UNSEEN_PT if is_drawing else NEGLIGIBLE)
    if is_drawing:
        found = [Difference(reported="is drawn differently")] * bool(found and with_pictures)
    if len(old.pictures) != len(new.pictures):
        return [*found, Difference("", "", f"{len(old.pictures)} pictures", f"{len(new.pictures)} pictures")]
    return found + [
        Difference("", f"picture {number}" * (reported.suffix != ".png"), "is drawn differently")
        for number, pair in enumerate(zip(old.pictures, new.pictures, strict=True), start=1)
        if with_pictures and not _look_alike(*pair, tolerance)
    ]


def _content(path: Path) -> Content:
    if path.suffix == ".png":
        return Content([], [path.read_bytes()])
    text = _notebook_text(path) if path.suffix == ".ipynb" else path.read_text("utf-8")
    pictures, text = [base64.b64decode(one) for one in PICTURE.findall(text)], PICTURE.sub("", text)
    if path.suffix in (".html", ".svg"):
        text = _seen(text) if path.suffix == ".html" else SVG_NAME.sub("", text)
    return Content([" ".join(line.split()) for line in text.splitlines() if line.strip()], pictures)


def _seen(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]+>", " ", BREAK.sub("\n", UNREAD.sub("", markup))))


def _notebook_text(path: Path) -> str:
    """Its cells and what they show. The settings that papermill was given are spelt differently in a rerun."""
    parts = []
    try:
        for cell in json.loads(path.read_bytes())["cells"]:
            if "injected-parameters" not in cell["metadata"].get("tags", []):
                parts.append("".join(cell["source"]))
            for output in cell.get("outputs", []):
                data = output.get("data", {})
                parts += [_seen("".join(data.get("text/html", ""))), "".join(data.get("text/markdown", ""))]
                parts += [f'data:image/png;base64,{"".join(data[kind])}"' for kind in data if kind == "image/png"]
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(error) from None
    return "\n".join(parts)


def _of_lines(old: list[str], new: list[str], tolerance: float, negligible: float) -> list[Difference]:
    def agree(a: str, b: str) -> bool:
        first, second = NUMBER.split(a), NUMBER.split(b)
        before, after = ([float(number.replace(",", "")) for number in parts[1::2]] for parts in (first, second))
        return first[::2] == second[::2] and np.allclose(after, before, tolerance, negligible)

    pairs = []
    if len(old) == len(new):
        pairs = list(zip(old, new, strict=True))
    else:
        for change, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes():
            pairs += [(" ".join(old[a:b]), " ".join(new[c:d]))] * (change != "equal")
    odd = [(a, b) for a, b in pairs if a != b and not agree(a, b)]
    found = [Difference("", "text", *_excerpts(a, b)) for a, b in odd[:MOST_PASSAGES]]
    return found + [Difference("", "text", f"and {len(odd) - len(found):,} more passages")] * (len(odd) > len(found))


def _excerpts(a: str, b: str) -> list[str]:
    """From a little before the place where they part."""
    start = max(len(os.path.commonprefix([a, b])) - EXCERPT // 2, 0)  # noqa: RUF071
    return [
        "..." * bool(start) + line[start : start + EXCERPT] + "..." * (len(line) > start + EXCERPT) for line in (a, b)
    ]


def _look_alike(old: bytes, new: bytes, tolerance: float) -> bool:
    """At most `tolerance` of the pixels differ."""
    if old == new:
        return True
    try:
        a, b = (np.asarray(Image.open(io.BytesIO(one)).convert("RGB")) / 255 for one in (old, new))
    except OSError:
        return False
    return a.shape == b.shape and (np.abs(a - b).max(axis=2) > UNSEEN_SHADE).mean() <= tolerance
