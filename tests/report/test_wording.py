"""Tables, links and the opening's sentences, on inputs whose reading is known."""

import base64
import io
from urllib.request import urlopen

import pandas as pd
import pytest
from flights import flight, head_on
from PIL import Image

import sectorcast as sc
from sectorcast.report import opening
from sectorcast.report.chapters import Block
from sectorcast.report.downloads import picture
from sectorcast.report.formatting import html_table, markdown_table
from sectorcast.report.links import anchors_in_outputs, link_events, resolve_links
from sectorcast.report.pointers import pointers
from sectorcast.safety.summaries import describe_measures


def read(table):
    head, _, *rows = (line[2:-2].split(" | ") for line in markdown_table(pd.DataFrame(table)).splitlines())
    return {name: [row[place] for row in rows] for place, name in enumerate(head)}


def test_headings_and_numbers_are_for_reading():
    table = {
        "claim": ["a", "b"],
        "lateral_nm": [138.454, None],
        "low": [0.04712, 1234.5],
        "high": [9.996, float("inf")],
        "p_holm": [5e-105, 0.8172],
        "learning_rate": [0.1, 0.001],
        "time": pd.to_datetime(["2018-08-01 11:00Z", "2018-08-02 09:30Z"]),
        "verdict": ["supported", "inconclusive"],
    }
    assert list(read(table).items()) == [
        ("Claim", ["a", "b"]),
        ("Verdict", ["supported", "inconclusive"]),
        ("Lateral (NM)", ["138", ""]),
        ("Interval", ["0.047 to 10.0", "1,234 to unbounded"]),
        ("p (Holm)", ["&#60; 0.001", "0.82"]),
        ("Learning rate", ["0.1", "0.001"]),
        ("Time (UTC)", ["1 Aug 11:00", "2 Aug 09:30"]),
    ]


def test_a_sum_over_the_series_names_its_unit():
    data = sc.measure(head_on())
    conflicts = describe_measures(data.series).set_index("measure").filter(like="Potential", axis=0).iloc[0]
    assert conflicts["unit_of_sum"] == "pair-minutes"
    assert conflicts["sum"] > sc.rates(data).set_index("kind")["events"]["Potential conflicts"] == 1


def test_only_events_that_the_viewer_holds_are_linked():
    events = pd.DataFrame({"rank": [1.0, 900.0], "pair": ["A and </span>", "C and D"]})
    blocks = [Block("table", "", content={"text/html": html_table(events)}), Block("html", '<i id="event-1"></i>')]
    link_events(blocks, anchors_in_outputs(blocks))
    assert '<td><a href="#event-1">A and &lt;/span&gt;</a></td>' in blocks[0].content["text/html"]
    assert "<td>C and D</td>" in blocks[0].content["text/html"]


@pytest.mark.parametrize(
    ("written", "resolved"),
    [
        ("[](#table-rates)", "[Table 2.1](#table-rates)"),
        ("[](#table-gone)", "not possible with this data"),
        ("[Rates](07-safety.ipynb#table-rates)", "[Rates (Table 2.1)](#table-rates)"),
        ("[Gone](07-safety.ipynb#table-gone)", "Gone (not possible with this data)"),
        ("[why](07-safety.ipynb#Wolf's-forecast)", "[why](#safety-wolf-s-forecast)"),
        ("[the model](#outlook)", "the model"),
        ("[docs](https://example.org/1-a.ipynb#b)", "[docs](https://example.org/1-a.ipynb#b)"),
    ],
)
def test_links_lead_somewhere_or_become_text(written, resolved):
    targets = [
        Block("table", "", anchor="table-rates", label="Table 2.1"),
        Block("heading", "", 3, "safety-wolf-s-forecast"),
    ]
    resolve_links([text := Block("text", written), *targets])
    assert text.text == resolved


def test_code_points_to_the_function_behind_it():
    imported = {}
    assert pointers("import numpy as np, sectorcast as sc\nfrom sectorcast.safety import ranking", imported) == []
    code = "sc.show.figure(sc.plot.rates(x))\nsc.rates(np.sum(x))\nranking.leading(x).head()\nsc.nothing()\nsc.plot()"
    assert [(one.called, one.file) for one in pointers(code, imported)] == [
        ("sc.plot.rates", "sectorcast/plot/safety.py"),
        ("sc.rates", "sectorcast/safety/rates.py"),
        ("ranking.leading", "sectorcast/safety/ranking.py"),
    ]
    assert pointers("%time 1", imported) == []


def test_a_picture_keeps_its_white_and_its_pale_land():
    drawn, file = Image.new("RGB", (20, 10), "white"), io.BytesIO()
    drawn.paste("#faf9f5", (0, 0, 10, 10))
    drawn.save(file, "png")
    with urlopen(picture(base64.b64encode(file.getvalue()).decode()).address) as embedded:
        assert Image.open(embedded).convert("RGB").tobytes() == drawn.tobytes()


def opened(data, **chapter):
    chapter = {name.replace("_", "-"): pd.DataFrame(table) for name, table in chapter.items()}
    rates = sc.rates(data)
    figures = opening.key_figures(data, rates, chapter).to_string()
    return opening.answer(data, rates, sc.worst_encounters(data), chapter) + figures


def test_the_opening_of_an_empty_sky_and_of_a_dismissed_loss():
    quiet = opened(sc.measure(flight("4b1a01", 90)))
    assert quiet.startswith("- **No apparent loss of separation** was found") and "Look first" not in quiet
    dismissed = [{"pair": ["TSTA01", "TSTA02"], "time": "2024-06-01 12:05", "reason": "Seen on radar"}]
    reviewed = opened(sc.measure(head_on(), dismissed=dismissed))
    assert "Not counted: 1 dismissed after review." in reviewed and "Look first" not in reviewed


def test_the_opening_says_how_much_of_the_time_has_no_data():
    hour = flight("4b1a01", 90, times_s=range(0, 3600, 10))
    outages = [["2024-06-01 12:10", "2024-06-01 12:13"], ["2024-06-01 12:48", "2024-06-02 00:00"]]
    outages.append(["2024-06-01 12:50", "2024-06-01 12:55"])  # within another
    said = opened(sc.measure(hour, outages=outages))
    assert "**25% of that time has no data**" in said
    assert "The longest of 2 outages is on 1 June 2024 from 12:48 to 13:00 UTC." in said
    assert "no data" not in opened(sc.measure(hour))


def test_a_passing_inside_the_minima_is_said_to_be_no_loss():
    assert "That is no loss" in opened(sc.measure(head_on(35_925)))
    assert "That is no loss" not in opened(sc.measure(head_on(35_500)))


def test_the_opening_says_bad_news():
    risk = {
        "risk_per_flight_hour": [7.5e-9],
        "low": 5e-9,
        "high": 9e-9,
        "target": 2.5e-9,
        "verdict": "above the target",
    }
    spots = {"place": ["Chance (X)", "Bern (LSZB)"], "beyond_chance": [False, True]}
    trend = {"kind": ["Losses", "Passings"], "ratio": [1.5, 0.9], "change": ["higher", "unclear"]}
    text = opened(sc.measure(head_on()), collision_risk=risk, hot_spots=spots, trend=trend)
    for words in ("**above the target**, at about 3.0 times", "It is over Bern", "**losses rise**", "near collision"):
        assert words in text
