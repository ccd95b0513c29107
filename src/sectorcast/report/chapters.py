"""Executed notebooks as numbered chapters, from which the page, the Markdown and the PDF are all written."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat

from sectorcast.study.bundled import chapter_of, is_findings

HEADING = re.compile(r"^(#+) +(.+)$", re.MULTILINE)


@dataclass
class Block:
    """`kind` is heading, text, code, html, figure or table. `content` holds an exhibit, by media type.

    Code has its notebook's `name`. `details` is the rest of what `show` noted of an exhibit.
    """

    kind: str
    text: str
    level: int = 0
    anchor: str = ""
    name: str = ""
    label: str = ""
    content: dict[str, str] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)


def read_chapters(notebooks: list[Path]) -> list[Block]:
    """The findings come first, and the others are numbered in their order."""
    findings = [block for path in sorted(notebooks) if is_findings(path) for block in _chapter(path, "F")]
    others = enumerate((path for path in sorted(notebooks) if not is_findings(path)), start=1)
    return findings + [block for number, path in others for block in _chapter(path, str(number))]


def _chapter(path: Path, number: str) -> list[Block]:
    """Code follows what it shows, and that of cells that show nothing goes with the next."""
    stem, blocks, code = chapter_of(path), [], []
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown":
            blocks += _prose(cell.source, slug(stem), number)
        elif cell.cell_type == "code" and not {"parameters", "injected-parameters"} & set(
            cell.metadata.get("tags", [])
        ):
            code.append(cell.source)
            if shown := [output for output in cell.outputs if "data" in output and "caption" not in output.metadata]:
                blocks += [*map(_output, shown), Block("code", "\n\n".join(code), name=path.name)]
                code = []
    blocks += [Block("code", "\n\n".join(code), name=path.name)] * bool(code)
    counts: Counter[str] = Counter()
    for block in blocks:
        if block.kind in ("figure", "table"):
            counts[block.kind] += 1
            block.name = block.name or f"{slug(stem)}-{counts[block.kind]}"
            block.anchor, block.label = (
                f"{block.kind}-{block.name}",
                f"{block.kind.title()} {number}.{counts[block.kind]}",
            )
    return blocks


def _prose(source: str, chapter: str, number: str) -> list[Block]:
    first, *rest = HEADING.split(source)
    blocks = [Block("text", first)]
    for marks, title, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if marks == "#":
            blocks.append(Block("heading", title if number == "F" else f"{number}. {title}", 2, chapter))
        else:
            blocks.append(Block("heading", title, len(marks) + 1, f"{chapter}-{slug(title)}"))
        blocks.append(Block("text", text))
    return [block for block in blocks if block.text.strip()]


def _output(output: nbformat.NotebookNode) -> Block:
    if exhibit := output.metadata.get("exhibit"):
        return Block(exhibit["kind"], exhibit["caption"], name=exhibit["name"], content=output.data, details=exhibit)
    if "image/png" in output.data:
        return Block("figure", "", content=output.data)
    if "text/markdown" in output.data:
        return Block("text", output.data["text/markdown"])
    if "text/html" in output.data:
        return Block("html", output.data["text/html"])
    return Block("text", f"````\n{output.data['text/plain']}\n````")


def slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower()).strip("-")
