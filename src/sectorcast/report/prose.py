"""Markdown as HTML, with its formulas drawn so that they need no script or font."""

import xml.etree.ElementTree as ET
from functools import cache

import ziamath
from markupsafe import Markup
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath


class _Renderer(IPythonRenderer):
    def block_math(self, body: str) -> str:
        """Equations that stand side by side can wrap."""
        parts = [body] if "\\begin" in body else filter(str.strip, body.split("\\qquad"))
        return f'<span class="formula">{"".join(_drawn(part, inline=False) for part in parts)}</span>'

    def inline_math(self, body: str) -> str:
        return _drawn(body, inline=True)


def to_html(markdown: str) -> Markup:
    ziamath.config.svg2 = False  # glyphs as plain paths, so that formulas share no ids
    markup = MarkdownWithMath(renderer=_Renderer(escape=False)).render(markdown)
    return Markup(markup.replace("<table>", '<div class="table"><table>').replace("</table>", "</table></div>"))


@cache
def _drawn(latex: str, inline: bool) -> str:
    """A screen reader is given the MathML in place of the drawing."""
    formula = ziamath.Latex(latex, size=17 if inline else 18, inline=inline)
    style = f' style="vertical-align:{formula.getyofst():.1f}px"' if inline else ""
    drawing = formula.svg().replace("<svg ", f'<svg aria-hidden="true"{style} ', 1)
    spoken = ET.tostring(formula.mathml, encoding="unicode", short_empty_elements=False)
    return f'<span class="maths" role="math">{drawing}<span class="spoken"><math>{spoken}</math></span></span>'
