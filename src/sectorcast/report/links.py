"""Links within a report. Each leads somewhere in the page or export that it is in, or else becomes plain text."""

import html
import re
from collections.abc import Callable, Container

from sectorcast.report.chapters import Block, slug
from sectorcast.report.formatting import literal

# To an anchor, or as JupyterLab needs it, to a heading or an exhibit of another notebook.
LINK = re.compile(r"(?<!!)\[([^\]]*)\]\((?:\d[^-/()]*-([^/()]+)\.ipynb#?|#)([^()\s]*)\)")
SEE = re.compile(r'<a href="#([^"]*)">see</a>')
MENTION = re.compile(r'<span data-event="(\d+)">(.*?)</span>')
ID = re.compile(r"""\bid=["']([\w-]+)["']""")
ABSENT = "not possible with this data"


def resolve_links(blocks: list[Block]) -> None:
    """A link to an exhibit gains its number, which is all of its text if it has none of its own."""
    titles = {block.anchor: block.label or block.text for block in blocks if block.anchor}
    labels = {block.anchor: block.label for block in blocks if block.label}
    others = {name for block in blocks if block.kind == "text" for name in ID.findall(block.text)}

    def link(match: re.Match[str]) -> str:
        words, chapter, anchor = match.groups()
        is_exhibit = anchor.startswith(("table-", "figure-"))
        if chapter and not is_exhibit:
            anchor = slug(f"{chapter} {anchor}")
        if anchor not in titles and anchor not in others:
            return f"{words} ({ABSENT})" if words and chapter and is_exhibit else words or ABSENT
        if words in ("", "see"):
            return f"[{literal(titles.get(anchor, 'see'))}](#{anchor})"
        return f"[{words}{f' ({labels[anchor]})' if chapter and anchor in labels else ''}](#{anchor})"

    def see(match: re.Match[str]) -> str:
        is_known = match[1] in titles or match[1] in others
        return f'<a href="#{match[1]}">{html.escape(titles.get(match[1], "see"))}</a>' * is_known

    _rewrite(blocks, lambda text: LINK.sub(link, text), lambda markup: SEE.sub(see, markup))


def link_events(blocks: list[Block], held: Container[str]) -> None:
    """Mentions of the events whose anchors are `held` become links, and the others plain."""

    def link(text: str) -> str:
        return MENTION.sub(
            lambda match: f'<a href="#event-{match[1]}">{match[2]}</a>' if f"event-{match[1]}" in held else match[2],
            text,
        )

    _rewrite(blocks, link, link)


def anchors_in_outputs(blocks: list[Block]) -> set[str]:
    markup = (block.text if block.kind == "html" else block.content.get("text/html", "") for block in blocks)
    return {name for one in markup for name in ID.findall(one)}


def _rewrite(blocks: list[Block], of_markdown: Callable[[str], str], of_html: Callable[[str], str]) -> None:
    for block in blocks:
        if block.kind == "text":
            block.text = of_markdown(block.text)
        elif block.kind == "table":
            changes = {"text/markdown": of_markdown, "text/html": of_html}
            block.content = {kind: changes.get(kind, str)(text) for kind, text in block.content.items()}
