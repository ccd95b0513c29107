"""What a reader does with the page, at a desk and on a phone."""

import re

import nbformat
import pandas as pd
import pytest
from browsing import OUT_OF_SIGHT, needs_chromium, reading
from flights import head_on
from playwright.sync_api import expect

from sectorcast.report import downloads
from sectorcast.report.build import build_report
from sectorcast.report.export import export_markdown
from sectorcast.report.page import render_page
from sectorcast.study import bundled

CALLSIGN = "<B>$A$*[X](Y)"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    head_on().replace({"TSTA01": CALLSIGN}).to_csv(folder / "traffic.csv", index=False)
    return build_report("", {"inputs": folder / "traffic.csv", "brief": True}, False, folder / "report")


@needs_chromium
@pytest.mark.parametrize("width_px", [390, 1024, 1440])
def test_the_first_screen_answers_and_nothing_is_out_of_sight(page, tmp_path, width_px):
    with reading(page, tmp_path, width_px) as tab:
        answer = tab.locator("main > ul").first
        assert answer.inner_text().startswith("1 apparent loss of separation was found")
        assert f"Look first at {CALLSIGN} and TSTA02" in answer.inner_text()
        assert answer.bounding_box()["y"] + answer.bounding_box()["height"] < 768
        assert re.search(r"5 NM.*1,000 ft.*target is 2.5\s×\s10⁻⁹", tab.inner_text("#table-key-figures"), re.S)
        assert tab.evaluate(OUT_OF_SIGHT) == []
        assert tab.evaluate("[...document.images].every((one) => one.width >= 0.67 * one.getAttribute('width'))")
        assert tab.locator("#figure-hottest-places .cue").is_hidden()

        assert tab.locator("nav").is_visible() == (width_px == 1440)
        if width_px < 1440:
            tab.get_by_role("button", name="Contents").click()
        tab.locator("nav").get_by_text("2. Safety").click()
        assert 0 <= tab.locator("h2#safety").bounding_box()["y"] < 50
        assert tab.locator("nav").is_visible() == (width_px == 1440)


@needs_chromium
def test_on_a_phone_cells_are_labelled_and_a_wide_figure_can_be_seen_whole(page, tmp_path):
    with reading(page, tmp_path, 390) as tab:
        vertical = tab.locator('#table-closest-three .cards td[data-heading="Vertical (ft)"]').first.bounding_box()
        assert 0 <= vertical["x"] < vertical["x"] + vertical["width"] <= 390
        figure = tab.locator("#figure-rates-by-level")
        assert figure.locator("img").bounding_box()["width"] > 700
        figure.get_by_role("button", name="Show whole").click()
        assert figure.locator("img").bounding_box()["width"] < 390
        tab.set_viewport_size({"width": 1024, "height": 768})
        tab.wait_for_function("!document.querySelector('.cards, .cue:not([hidden])')")


@needs_chromium
def test_each_mention_of_an_event_leads_to_it(page, tmp_path):
    with reading(page, tmp_path, 390) as tab:
        for place in ("main > ul", "#table-closest-three", "#table-closest-encounters"):
            link = tab.locator(f"{place} a[href='#event-1']").first
            assert link.inner_text() == f"{CALLSIGN} and TSTA02"
            link.click()
            expect(tab.locator(".encounter-viewer #title")).to_be_in_viewport(timeout=30_000)
            expect(tab.locator(".encounter-viewer #title")).to_contain_text(CALLSIGN)


@needs_chromium
def test_every_table_and_figure_downloads_from_the_page_alone(page, tmp_path):
    with reading(page, tmp_path, 1024) as tab:
        offered = {link.get_attribute("download").removesuffix(".gz") for link in tab.locator("a[download]").all()}
        assert offered == {path.name for path in page.parent.glob("[tf]*/*")} | {"provenance.json"}
        for link in ("#table-rates a[download='rates.csv']", "figure a[download$='.svg.gz']"):
            with tab.expect_download() as download:
                tab.locator(link).first.click()
            (original,) = page.parent.glob(f"*/{download.value.suggested_filename}")
            assert download.value.path().read_bytes() == original.read_bytes()


@needs_chromium
def test_without_scripts_or_sight(page, tmp_path):
    with reading(page, tmp_path, 390, java_script_enabled=False) as tab:
        assert tab.locator("#table-key-figures tr").last.bounding_box()["width"] <= 390
        assert "Flight level" in tab.get_attribute("#figure-rates-by-level img", "alt")
        assert tab.locator(".maths svg").count() == tab.locator(".maths math").count() > 0
        fold = tab.locator("details", has_text="sc.collision_risk,")
        fold.locator("summary").click()
        assert "sectorcast/safety/risk.py. Vertical collision risk" in fold.inner_text()


def test_files_that_do_not_fit_are_named_and_not_linked(page, monkeypatch):
    monkeypatch.setattr(downloads, "MOST_BYTES", 10_000)
    text = render_page(page.parent)
    assert "too large for this page: figures/hottest-places.svg" in text
    assert 'download="rates.csv"' in text and 'href="figures' not in text


def test_an_export_has_no_link_that_leads_nowhere(page, tmp_path):
    export_markdown(page.parent, tmp_path)
    text = (tmp_path / "README.md").read_text()
    assert "data-event" not in text and "<B>" not in text
    for link in re.findall(r"\]\(([^)]+)\)", text):
        assert f'id="{link[1:]}"' in text if link.startswith("#") else (tmp_path / link).is_file(), link
    figures = pd.read_csv(tmp_path / "tables/key-figures.csv", index_col="figure")["value"]
    assert figures["Apparent losses of separation"] == "1 event"


def test_the_findings_links_have_words_and_a_target_in_jupyterlab():
    notebooks = {
        path.name: "\n".join(one.source for one in nbformat.read(path, 4).cells) for path in bundled.notebooks()
    }
    links = re.findall(r"\[([^\]]*)\]\(([^)#]*)#([^)]+)\)", notebooks["06-findings.ipynb"])
    assert len(links) > 20
    for words, notebook, anchor in links:
        assert words and notebook in notebooks, anchor
        assert anchor.startswith(("table-", "figure-")) or f"# {anchor.replace('-', ' ')}\n" in notebooks[notebook]


@needs_chromium
def test_each_mention_of_an_event_opens_it_in_the_viewer_and_an_export_has_no_viewer(page, tmp_path):
    with reading(page, tmp_path, 390) as tab:
        assert tab.locator("a[href='#event-1']").count() > 3
        tab.locator("main > ul").first.get_by_role("link", name=CALLSIGN).first.click()
        tab.locator("#event:focus").wait_for()
        assert tab.inner_text("#title") == f"1. Apparent loss: {CALLSIGN} and TSTA02"
        assert 0 <= tab.locator("#title").bounding_box()["y"] < 200
    export_markdown(page.parent, tmp_path / "copy")
    assert "<script" not in (tmp_path / "copy/README.md").read_text()
