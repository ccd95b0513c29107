"""A report for publication: Markdown that reads on a git host, or a PDF. Neither holds a table of positions."""

import base64
import tempfile
from pathlib import Path

import pandas as pd

from sectorcast.base.errors import InputError, SectorcastError
from sectorcast.io.output.publishing import publishing
from sectorcast.plot.viewer.page import MARK
from sectorcast.report.chapters import Block
from sectorcast.report.files import MARKDOWN, own_files
from sectorcast.report.formatting import POSITIONS, literal
from sectorcast.report.links import link_events
from sectorcast.report.page import read_report
from sectorcast.report.paths import made_absolute, made_relative
from sectorcast.report.provenance import PROVENANCE, read_provenance, write_provenance

README = "README.md"
FULL_WIDTH_PX = 800  # a narrower figure takes only its share of a PDF's page
PAGE_STYLE = """#set page(paper: "a4", margin: 2cm, numbering: "1")
#set text(size: 10pt)
#set par(justify: true)
#show table: set text(size: 8pt)
#show table: set par(justify: false)
#set table(stroke: (x: none, y: 0.3pt + gray), inset: 3pt)
#show table.cell.where(y: 0): set text(weight: "bold")
#show heading.where(level: 1): set text(size: 18pt)
#show table.cell: set align(left)
#show figure: set block(breakable: true)
#show link: set text(fill: blue.darken(30%))
"""


def export_markdown(report: Path, out: Path) -> None:
    """`sectorcast verify` accepts the result."""
    with publishing(out, MARKDOWN, [README, PROVENANCE]) as folder:
        (folder / README).write_text(_markdown(report, folder, for_pandoc=False), "utf-8")
        (folder / "tables").mkdir()
        for path in own_files(report, "tables/*.csv"):
            table = pd.read_csv(path, dtype=str, keep_default_na=False).drop(columns=POSITIONS, errors="ignore")
            table.to_csv(folder / "tables" / path.name, index=False, lineterminator="\n")
        made = read_provenance(report)
        write_provenance(made | {"settings": made_relative(made_absolute(made["settings"], report), out)}, folder)


def export_pdf(report: Path, out: Path) -> None:
    try:
        import pypandoc
        import typst
    except ImportError:
        raise SectorcastError("A PDF needs pandoc and Typst. Install the extra: pip install '.[pdf]'") from None
    if out.suffix.lower() != ".pdf":
        raise InputError(f"{out} does not end in .pdf.")
    with publishing(out.parent, f"PDF {out.name}", [out.name]) as folder, tempfile.TemporaryDirectory() as scratch:
        text = _markdown(report, Path(scratch), for_pandoc=True)
        body = pypandoc.convert_text(text, "typst", "markdown-implicit_figures-auto_identifiers-smart")
        Path(scratch, "report.typ").write_text(PAGE_STYLE + body, "utf-8")
        (folder / out.name).write_bytes(typst.compile(str(Path(scratch, "report.typ"))))


def _markdown(report: Path, folder: Path, for_pandoc: bool) -> str:
    """The text, with its figures written under `folder`."""
    title, notices, blocks = read_report(report)
    if not blocks:
        raise InputError(f"{report} has no executed notebooks. Give a folder that `sectorcast report` wrote.")
    link_events(blocks, held=())
    (folder / "figures").mkdir()
    for block in blocks:
        if block.kind == "figure":
            (folder / "figures" / f"{block.name}.png").write_bytes(base64.b64decode(block.content["image/png"]))
    chapters = [f"[{block.text}](#{block.anchor})" for block in blocks if block.level == 2]
    contents = " · ".join(chapters).replace(". ", ".&nbsp;")  # or Typst would start a numbered list
    # A viewer holds positions, whichever cell shows it.
    parts = [_block(block, for_pandoc) for block in blocks if block.kind != "code" and MARK not in block.text]
    return "\n\n".join([f"# {literal(title)}", *notices, contents, *parts]) + "\n"


def _block(block: Block, for_pandoc: bool) -> str:
    anchor, label = f'<a id="{block.anchor}"></a>', f"**{block.label}.**"
    caption = f"{f'[{label}]{{#{block.anchor}}}' if for_pandoc else anchor + label} {literal(block.text)}"
    if block.kind == "heading":
        return f"{'#' * block.level} {block.text} " + (f"{{#{block.anchor}}}" if for_pandoc else anchor)
    if block.kind == "figure":
        share = min(block.details.get("width", FULL_WIDTH_PX) / FULL_WIDTH_PX, 1)
        image = f"![{literal(block.details.get('alt', block.label))}](figures/{block.name}.png)"
        image = _with_next(f"{image}{{width={share:.0%}}}", "center") if for_pandoc else image
        return f"{image}\n\n{caption}"
    if block.kind == "table":
        caption = _with_next(caption, "left") if for_pandoc else f"{caption} [CSV](tables/{block.name}.csv)"
        return f"{caption}\n\n{block.content['text/markdown']}"
    return block.text.strip()


def _with_next(markdown: str, side: str) -> str:
    """No page of the PDF ends between an exhibit and its caption."""
    return (
        f"```{{=typst}}\n#block(sticky: true, width: 100%, align({side})[\n```\n\n{markdown}\n\n```{{=typst}}\n])\n```"
    )
