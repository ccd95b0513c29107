"""What the viewer and the stills are given to draw."""

import numpy as np
import pandas as pd
import pytest
import shapely
from flights import busy_sky, flight, head_on

import sectorcast as sc
from sectorcast.airspace.sector import Sector
from sectorcast.plot.geography import _natural_earth, _repaired, airports_within, backdrop
from sectorcast.plot.replay import replays
from sectorcast.plot.viewer import listing, page
from sectorcast.report.viewer import mentions

ANYWHERE = Sector((), 0)


@pytest.fixture(scope="module")
def busy():
    return sc.measure(busy_sky(1))


@pytest.mark.parametrize(
    ("east", "north", "is_land"),
    [(8, 47, True), (51, 42, False), (178, -17.8, True), (-179, 67, True), (181, 67, True), (0, -88, True)],
)  # fmt: skip
def test_land_is_where_it_should_be(east, north, is_land):
    ground = backdrop((east - 3, north - 2, east + 3, north + 2), ANYWHERE, 500)
    assert (
        any(shapely.Polygon(coast, holes).contains(shapely.Point(east, north)) for coast, *holes in ground.land)
        == is_land
    )


def test_no_coast_crosses_itself():
    """Some do in the file, and a cut through such a knot can fail or swap land and sea."""
    land = [part for number in range(len(_natural_earth()[0])) for part in _repaired(number)]
    assert shapely.is_valid(land).all() and len(land) > 3000


def test_borders_are_not_coasts_and_large_airports_are_named_first():
    basel, iceland = (7, 47, 8, 48), (-25, 63, -13, 67)
    assert shapely.MultiLineString(backdrop(basel, ANYWHERE, 500).borders).distance(shapely.Point(7.59, 47.59)) < 0.03
    assert backdrop(iceland, ANYWHERE, 500).borders == []
    assert airports_within((6, 46, 10, 48), []).names[:2] == ["Geneva Cointrin", "Zurich"]
    assert airports_within((6, 46, 10, 48), ["LSZB"] * 20).names[0] == "Bern Belp"


def test_a_replay_has_the_distances_of_its_event(busy):
    flown = busy.events.query("kind != 'conflict'")
    assert len(flown) > 10
    for replay in replays(busy, flown):
        east_nm, north_nm, up_ft = replay.pair[0].at(0) - replay.pair[1].at(0)
        assert np.hypot(east_nm, north_nm) == pytest.approx(replay.event.worst_lateral_nm, abs=0.002)
        assert abs(up_ft) == pytest.approx(replay.event.worst_vertical_ft, abs=1)


def test_traffic_is_what_comes_near_and_a_gap_is_not_drawn_across():
    gap = flight("4b1a01", 90, times_s=[*range(0, 311, 10), *range(400, 601, 10)])
    others = [
        flight("aaa001", 0, altitude=38_000),
        flight("aaa002", 0, altitude=20_000),
        flight("aaa003", 90, offset_m=60_000),
    ]
    data = sc.measure(pd.concat([gap, flight("4b1a02", 270), *others]), max_gap_s=60)
    (replay,) = replays(data, sc.worst_encounters(data, 1))
    assert [one.name for one in replay.traffic] == ["TST001"]
    assert [len(one.lines) for one in replay.pair] == [2, 1] and np.isnan(replay.pair[0].at(50)).all()
    assert len(replay.pair[1].reports) - len(replay.pair[0].reports) == 8


def test_a_wild_altitude_is_marked_and_does_not_flatten_the_profile(monkeypatch):
    data = sc.measure(head_on())
    named = data.traffic.tracks(0, 2**32)
    named[0].altitude_ft[20] = 95_300  # as if cleaning had missed it
    monkeypatch.setattr(type(data.traffic), "tracks", lambda *_: named)
    profile = sc.plot.encounter(data, 1).axes[1]
    assert profile.get_ylim() == (34_700, 35_300)
    assert [len(line.get_xdata()) for line in profile.lines if line.get_marker() == "^"] == [1, 0]


def test_long_data_holds_the_worst_and_whatever_is_asked_for(busy, monkeypatch):
    ranked, last = sc.worst_encounters(busy)["rank"].tolist(), len(busy.events)
    assert sc.view(busy, most=2).ranks[0] == 1 and sc.view(busy, [last, 3]).ranks == [3, last]
    for name, value in {"ALL_UP_TO": 10, "OF_EACH_KIND": 1}.items():
        monkeypatch.setattr(listing, name, value)
    monkeypatch.setattr(page, "ENCOUNTERS", 5)
    viewer = sc.view(busy, also=last)
    assert {*ranked[:5], last} <= set(viewer.ranks) and len(viewer.ranks) < last
    assert f"{len(viewer.ranks)} of the {last} events, among them the worst 5 of {len(ranked)}" in viewer.summary
    monkeypatch.setattr(page, "MOST_BYTES", 0)
    assert sc.view(busy, also=last).ranks == [last]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: sc.view(data, 10_000), "No event has rank 10000"),
        (lambda data: sc.view(data, "first"), "or their ranks"),
        (lambda data: sc.view(data, data.events[["rank"]]), "whole rows"),
        (lambda data: sc.view(data, []), "No event was chosen"),
        (lambda data: sc.view(data, most=-1), "not a number of rows"),
        (lambda data: sc.view(data.events), "what `measure` or `load` gives"),
        (lambda data: sc.plot.encounter(data, [1, 2]), "one row"),
    ],
)
def test_mistakes_are_named(busy, call, message):
    with pytest.raises(sc.SectorcastError, match=message):
        call(busy)


def test_a_mention_names_its_event_and_keeps_a_callsign_as_text(busy):
    said = mentions(sc.worst_encounters(busy, 1).assign(callsign_a="[a](b)<i>"))
    assert said.startswith('- <span data-event="1">Rank 1</span>: ') and "<i>" not in said and "[a]" not in said


def test_learnt_routes_are_drawn_only_when_asked_for(busy):
    labels = [[one.get_text() for one in sc.plot.tracks(busy, routes).legends[0].texts] for routes in (None, True)]
    assert ["Learnt route segments" in one for one in labels] == [False, True]


@pytest.mark.parametrize(("at", "step_s"), [((179.98, -16.8), 1), ((15, 89.9), 60)])
def test_at_the_date_line_and_the_pole(at, step_s):
    data = sc.measure(head_on(at=at), step_s=step_s)
    (replay,) = replays(data, sc.worst_encounters(data))
    assert np.ptp(replay.frame_nm) < 60 and bool(replay.ground.land) == (at[1] < 0)
    assert len(sc.view(data).ranks) == len(data.events)


def test_an_extraction_of_the_first_format(pytestconfig):
    data = sc.load(pytestconfig.rootpath / "tests/released/360f970/extraction")
    assert sc.view(data, [1, len(data.events)]).ranks == [1, len(data.events)]
