"""What a reader does with the viewer: in a page alone in its folder, and in JupyterLab."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import nbformat
import pandas as pd
import pytest
from browsing import needs_chromium, reading
from flights import flight, head_on
from playwright.sync_api import expect, sync_playwright

import sectorcast as sc

AWKWARD = "</script><b>\"'&$$x$$"
pytestmark = needs_chromium
PATIENCE_MS = 180_000  # a kernel may first have to compile
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A head-on loss near Zurich, a passing near Geneva with a third aircraft above, and a dismissed loss."""
    geneva = {"at": (6.1, 46.4)}
    passing = [flight("c00001", 0, **geneva), flight("c00002", 90, altitude=36_000, offset_m=3704, **geneva)]
    dismissed = [flight("d00001", 0, at=(9, 46)), flight("d00002", 180, at=(9, 46))]
    reports = pd.concat([head_on(35_500), *passing, flight("c00003", 45, altitude=39_000, **geneva), *dismissed])
    reason = {"pair": "d00001,d00002", "time": "2024-06-01 12:05", "reason": AWKWARD}
    data = sc.measure(reports, tmp_path_factory.mktemp("stored") / "extraction", dismissed=[reason])
    data.events.loc[data.events["aircraft_a"] == "d00001", "callsign_a"] = AWKWARD
    return data


@pytest.fixture(scope="module")
def page(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("alone") / "viewer.html"
    sc.view(data, simulated=True).save(path, title=AWKWARD)
    link = '<a href="#event-4">the second</a><div style="height: 3000px"></div><h1'
    path.write_text(path.read_text().replace("<h1", link, 1))
    return path


@pytest.fixture
def opened(page, tmp_path):
    with ExitStack() as stack:

        def open_at(fragment="", width_px=1100, **device):
            tab = stack.enter_context(reading(page, tmp_path, width_px, **device))
            if fragment:  # as from a bookmark
                tab.goto(tab.url + fragment)
                tab.reload()
            return tab

        yield open_at


def ranks(tab):
    return [int(rank) for rank in tab.locator("tbody td:first-child").all_inner_texts()]


def first_mark(tab):
    return tab.evaluate(
        """() => { const view = [...Bokeh.index].find((one) => one.model.document.get_model_by_name("events"));
        const { x, y } = view.model.document.get_model_by_name("events").data;
        return { x: view.frame.x_scale.compute(x[0]), y: view.frame.y_scale.compute(y[0]) }; }"""
    )


def test_a_link_opens_an_event_which_replays_and_back_returns(opened):
    tab = opened()
    tab.get_by_text("the second").click()
    expect(tab.locator("#title")).to_have_text("4. Passing: TST001 and TST002")
    expect(tab.locator("#plan")).to_be_in_viewport()
    expect(tab.locator("#where")).to_contain_text("8 NM N of Geneva")
    expect(tab.locator("#event .simulated")).to_be_visible()
    tab.go_back()
    expect(tab.get_by_text("the second")).to_be_in_viewport()

    tab.get_by_label("Previous event").click()
    expect(tab.locator("#title")).to_contain_text("1. Apparent loss")
    tab.locator("#time").fill("-60")  # head-on at 450 kt each, and level
    assert [tab.inner_text(f"#{name}-now") for name in ("lateral", "vertical", "closure")] == [
        "15.00 NM", "500 ft", "900 kt, 0 ft/min",
    ]  # fmt: skip
    tab.get_by_role("button", name="Play").click()
    tab.wait_for_function("slider => slider.value > -58", arg=tab.locator("#time").element_handle())
    tab.get_by_role("button", name="Worst moment").click()
    expect(tab.locator("#clock")).to_contain_text("(0 s)")
    tab.locator("#facts a").first.click()
    expect(tab.locator("#title")).to_contain_text("Passing: TSTA01 and TSTA02")


def test_the_list_sorts_filters_and_follows_the_map_and_the_keys(opened, data):
    tab, leaders = opened("#event-1"), sc.worst_encounters(data)["rank"].tolist()
    expect(tab.locator("#count")).to_have_text("3 encounters")
    assert ranks(tab) == leaders
    for order in (1, -1):
        tab.get_by_label("Vertical distance, feet").click()
        assert ranks(tab) == [leaders[2], 1, 4][::order]
    tab.locator("#show").select_option("loss")
    tab.get_by_label("Counted only").check()
    assert ranks(tab) == [1]
    tab.locator("#show").select_option("all")
    tab.locator("#search").fill("geneva")
    assert ranks(tab) == [4]
    tab.locator("#map").click(position=first_mark(tab))
    expect(tab.locator("#title")).to_contain_text("4. Passing")
    tab.get_by_label("Counted only").uncheck()
    tab.locator("#search").fill("5")
    tab.locator("#map").hover(position=first_mark(tab))
    expect(tab.get_by_text(f"5. Apparent loss: {AWKWARD} and")).to_be_visible()

    tab.locator("#search").fill("")
    tab.get_by_label("Vertical distance, feet").focus()
    for key in ("Tab", "ArrowDown"):
        tab.keyboard.press(key)
    expect(tab.locator("#title")).to_contain_text(f"{ranks(tab)[ranks(tab).index(4) + 1]}. ")
    tab.keyboard.press("Enter")
    expect(tab.locator("#event")).to_be_focused()
    tab.locator("#time").press("Home")
    assert tab.locator("#time").input_value() == tab.locator("#time").get_attribute("min")


def test_on_a_phone_it_fits_and_text_stays_text(opened, data):
    rank = int(sc.worst_encounters(data)["rank"].iloc[-1])
    tab = opened(f"#event-{rank}", 390, has_touch=True, is_mobile=True)
    expect(tab.locator("#title")).to_have_text(f"{rank}. Apparent loss: {AWKWARD} and TST002")
    expect(tab.locator("#time")).to_be_in_viewport()
    assert f"dismissed: {AWKWARD}" in tab.inner_text("#facts") and AWKWARD in tab.inner_text("tbody")
    assert tab.title() == tab.inner_text("h1") == AWKWARD and tab.locator("b:not(figcaption b)").count() == 0
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    assert tab.locator("#list").evaluate("list => list.scrollWidth <= list.clientWidth")
    tab.locator("tbody tr").first.tap()
    expect(tab.locator("#title")).to_contain_text("1. Apparent loss")


@pytest.fixture
def lab(tmp_path):
    """A JupyterLab of its own on the loopback, and its address."""
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("RUNTIME", "CONFIG", "DATA")}
    options = "--ip=127.0.0.1 --port=0 --no-browser --allow-root --expose-app-in-browser --LabApp.news_url=None"
    options += " --LabApp.extension_manager=readonly --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as server:
        try:
            while (
                not (cards := [card.read_text() for card in tmp_path.glob("RUNTIME/jpserver-*.json")]) or not cards[0]
            ):
                assert server.poll() is None
                time.sleep(0.2)
            yield json.loads(cards[0])
        finally:
            server.terminate()


@pytest.fixture
def tab(lab):
    """It can reach nothing but that JupyterLab."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_default_timeout(PATIENCE_MS)
        tab.route(lambda url: not url.startswith(lab["url"]), lambda route: route.abort())
        yield tab


def test_in_jupyterlab(tab, data, lab, tmp_path):
    cells = [
        nbformat.v4.new_markdown_cell("[the second](#event-4)"),
        nbformat.v4.new_code_cell(f"import sectorcast as sc\ndata = sc.load({str(data.folder)!r})\nsc.view(data)"),
        nbformat.v4.new_code_cell("sc.show.table(data.events[['rank', 'aircraft_a']], 'events', 'Events.')"),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "own.ipynb")
    tab.goto(f"{lab['url']}lab/tree/own.ipynb?token={lab['token']}")
    expect(tab.get_by_text("| Idle")).to_be_visible()
    tab.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    tab.locator("[data-event='5']").wait_for()
    tab.locator("#list").scroll_into_view_if_needed()
    expect(tab.locator("#title")).to_contain_text("1. Apparent loss")
    tab.get_by_role("link", name="the second").click()
    expect(tab.locator("#title")).to_contain_text("4. Passing")
    expect(tab.locator("#time")).to_be_in_viewport()
    tab.locator("#search").press_sequentially("bad")  # each is one of the notebook's shortcuts
    assert (tab.locator("#search").input_value(), tab.locator(".jp-Cell").count()) == ("bad", 3)
    tab.locator("#search").fill("")
    tab.locator("tbody tr[aria-current=true]").press("ArrowUp")
    expect(tab.locator("#title")).to_contain_text("1. Apparent loss")
    tab.locator("[data-event='5']").click()
    expect(tab.locator("#title")).to_contain_text("5. Apparent loss")
