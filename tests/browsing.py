"""A report's page in Chromium, copied by itself into an empty folder."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
# Tables and formulas that run off the screen, and figures that do so with no cue.
OUT_OF_SIGHT = """[
    document.documentElement,
    ...document.querySelectorAll(".table, .formula, .cue[hidden] + .picture"),
].filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.closest("[id]")?.id ?? "the page")"""


@contextmanager
def reading(page, folder, width_px, height_px=768, **options):
    """Fails if the page raises an error or asks for any other file."""
    address, faults = shutil.copyfile(page, folder / "alone.html").as_uri(), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": width_px, "height": height_px}, **options)
        tab.on("request", lambda sent: sent.url.startswith((address, "data:", "blob:")) or faults.append(sent.url))
        tab.on("pageerror", faults.append)
        tab.goto(address)
        yield tab
    assert faults == []
