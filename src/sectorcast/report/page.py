"""A report as one HTML page that loads nothing from the web."""

import re
from collections import defaultdict
from pathlib import Path

import jinja2
import pandas as pd
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from sectorcast.report.chapters import Block, read_chapters
from sectorcast.report.comparison import CAPTIONS
from sectorcast.report.downloads import Picture, downloads, picture
from sectorcast.report.files import own_files
from sectorcast.report.formatting import html_table, literal
from sectorcast.report.links import anchors_in_outputs, link_events, resolve_links
from sectorcast.report.pointers import pointers
from sectorcast.report.prose import to_html
from sectorcast.report.provenance import PROVENANCE, read_provenance
from sectorcast.study.study import Study

FILE_LINK = re.compile(r'<a href="((?:tables|figures)/[^"]+)">(.*?)</a>')
SIMULATED = "> **Simulated data.** No aircraft in this study is real, and its findings describe the simulator."
QUICK = "> **A quick run,** with a small grid and few trials and resamples. Do not cite its model scores or intervals."


def read_report(folder: Path) -> tuple[str, list[str], list[Block]]:
    """A report's title, the Markdown notices that go under it, and its chapters."""
    provenance = read_provenance(folder)
    study = Study.checked({name: value for name, value in provenance["settings"].items() if name != "models"})
    resolve_links(blocks := read_chapters(own_files(folder, "notebooks/*.ipynb")))
    return study.title, _notices([study], provenance["quick"]), blocks


def render_page(folder: Path) -> str:
    title, notices, blocks = read_report(folder)
    link_events(blocks, anchors_in_outputs(blocks))
    return _render(title, notices, blocks, folder)


def draw_ahead(executed: Path) -> None:
    """Make a notebook's formulas and pictures now, which the page then finds ready."""
    for block in read_chapters([executed]):
        if block.kind == "text":
            to_html(block.text)
        elif block.kind == "figure":
            _picture(block)


def _picture(block: Block) -> Picture:
    return picture(block.content["image/png"], block.details.get("width"))


def render_comparison(
    studies: list[Study], quick: bool, folders: dict[str, Path], tables: dict[str, pd.DataFrame], out: Path
) -> str:
    """The tables have been written under `out`."""
    links = "\n".join(f"- [{literal(label)}]({folder.name}/index.html)" for label, folder in folders.items())
    blocks = [
        Block("heading", "Reports", 2, "reports"),
        Block("text", links),
        Block("heading", "Comparison", 2, "comparison"),
    ]
    for number, (name, table) in enumerate(tables.items(), start=1):
        content = {"text/html": html_table(table)}
        blocks.append(
            Block("table", CAPTIONS[name], anchor=f"table-{name}", name=name, label=f"Table {number}", content=content)
        )
    return _render(f"A comparison of {len(folders)} cases", _notices(studies, quick), blocks, out)


def _notices(studies: list[Study], quick: bool) -> list[str]:
    credits = dict.fromkeys(literal(study.credit) for study in studies if study.credit)
    return [*credits, *[SIMULATED] * any(study.is_simulated for study in studies), *[QUICK] * quick]


def _render(title: str, notices: list[str], blocks: list[Block], folder: Path) -> str:
    tables = own_files(folder, "tables/*.csv")
    embedded = downloads(folder, [*tables, *own_files(folder, "figures/*.svg"), *own_files(folder, PROVENANCE)])
    shown = {block.name for block in blocks if block.kind == "table"}
    others = [f"tables/{path.name}" for path in tables if path.stem not in shown]
    imported: dict[str, dict[str, str]] = defaultdict(dict)

    def download(path: str, words: str) -> Markup:
        if path in embedded:
            return Markup('<a class="file" href="{}" download="{}">{}</a>').format(*embedded[path], words)
        place = f"too large for this page: {path} in the report's folder"
        return (
            Markup('<span class="file">{} ({})</span>').format(words, place)
            if (folder / path).is_file()
            else Markup("")
        )

    def markdown(text: str) -> Markup:
        return Markup(FILE_LINK.sub(lambda link: download(link[1], Markup(link[2])) or link[2], str(to_html(text))))

    environment = jinja2.Environment(loader=jinja2.PackageLoader("sectorcast.report", "."), autoescape=True)
    environment.filters |= {
        "markdown": markdown,
        "download": download,
        "python": lambda code: Markup(highlight(code, PythonLexer(), HtmlFormatter())),
        "picture": _picture,
        "pointers": lambda block: pointers(block.text, imported[block.name]),
    }
    page = environment.get_template("page.html").render(
        title=title,
        notices=notices,
        blocks=blocks,
        other_files=others + [PROVENANCE] * (PROVENANCE in embedded),
        code_style=Markup(HtmlFormatter().get_style_defs(".highlight")),
    )
    return page.replace(" × 10", "\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}10")
