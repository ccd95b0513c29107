"""Executed notebooks as one HTML page that loads nothing from the web."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import nbformat
import ziamath
from markupsafe import Markup
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from sectorcast.study import Study

CAPTION = re.compile(r'<p class="caption" data-file="((figure|table)s/[\w.-]+)">(.*?)</p>', re.DOTALL)


@dataclass
class Chapter:
    number: int
    anchor: str
    title: str = ""
    sections: list[tuple[str, str]] = field(default_factory=list)  # anchor and title
    body: str = ""


class _Renderer(IPythonRenderer):
    """Draws maths as SVG, and collects the headings for the contents."""

    def __init__(self, chapter: Chapter) -> None:
        super().__init__(escape=False)
        self.chapter = chapter

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        chapter = self.chapter
        anchor = chapter.anchor
        if level == 1:
            chapter.title, text = Markup(text), f"{chapter.number}. {text}"
        else:
            anchor += "-" + re.sub(r"\W+", "-", Markup(text).striptags().lower()).strip("-")
            if level == 2:
                chapter.sections.append((anchor, Markup(text)))
        return f'<h{level + 1} id="{anchor}">{text}</h{level + 1}>\n'

    def block_math(self, body: str) -> str:
        return f'<span class="formula">{ziamath.Latex(body, size=18).svg()}</span>'

    def inline_math(self, body: str) -> str:
        formula = ziamath.Latex(body, size=17, inline=True)
        return f'<span class="symbol" style="vertical-align:{formula.getyofst():.1f}px">{formula.svg()}</span>'


def render_page(study: Study, quick: bool, notebooks: list[Path]) -> str:
    ziamath.config.svg2 = False  # glyphs as plain paths, so that formulas share no ids
    environment = jinja2.Environment(loader=jinja2.PackageLoader("sectorcast.report", "."), autoescape=True)
    return environment.get_template("page.html").render(
        study=study,
        quick=quick,
        chapters=[_chapter(path) for path in notebooks],
        code_style=Markup(HtmlFormatter().get_style_defs(".highlight")),
    )


def _chapter(path: Path) -> Chapter:
    chapter = Chapter(int(path.stem.split("-")[0]), path.stem.split("-", 1)[1])
    markdown = MarkdownWithMath(renderer=_Renderer(chapter))
    parts = []
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown":
            parts.append(markdown.render(cell.source))
        elif cell.cell_type == "code" and not {"parameters", "injected-parameters"} & set(
            cell.metadata.get("tags", [])
        ):
            code = highlight(cell.source, PythonLexer(), HtmlFormatter())
            parts.append(f"<details><summary>Code</summary>{code}</details>")
            parts.extend(_output(output, markdown) for output in cell.outputs if "data" in output)
    chapter.body = Markup(_number_captions("\n".join(parts), chapter.number))
    return chapter


def _output(output: nbformat.NotebookNode, markdown: MarkdownWithMath) -> str:
    if "image/png" in output.data:
        alt = output.metadata.get("image/png", {}).get("alt", "")
        return Markup('<img alt="{}" src="data:image/png;base64,{}">').format(alt, output.data["image/png"].strip())
    if "text/markdown" in output.data:
        return markdown.render(output.data["text/markdown"])
    return output.data.get("text/html") or Markup("<pre>{}</pre>").format(output.data["text/plain"])


def _number_captions(body: str, chapter: int) -> str:
    counts = {"figure": 0, "table": 0}

    def number(match: re.Match[str]) -> str:
        file, kind, caption = match.groups()
        counts[kind] += 1
        label = f"<strong>{kind.title()} {chapter}.{counts[kind]}.</strong>"
        link = f'<a class="file" href="{file}">{Path(file).suffix[1:].upper()}</a>'
        return f'<p class="caption of-{kind}" id="{kind}-{Path(file).stem}">{label} {caption} {link}</p>'

    return CAPTION.sub(number, body)
