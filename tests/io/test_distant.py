"""Skimming distant traces changes nothing but the time taken."""

import gzip
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from flights import NOON_S, busy_sky, flight
from hypothesis import given, settings
from hypothesis import strategies as st
from writers import seconds, tar_of

from sectorcast.base.errors import InputError
from sectorcast.extract.pipeline import measure
from sectorcast.io import distant
from sectorcast.io.formats.trace_skim import skim_trace
from sectorcast.io.outages import Coverage, shows_coverage
from sectorcast.io.store import ReportStore

BOX = [7, 46.5, 9, 47.5]
NOWHERE = np.zeros((181, 361), dtype=bool)
DETAILS = {"type": "adsb_icao", "nav_modes": ["vnav"], "acas_ra": {"x": [[]]}, "nic_baro": 1, "nic": 8}
SPELLINGS = [{"separators": (",", ":")}, {}, {"indent": 1}]


def trace(rows, details=DETAILS, every=4, spelling=0, start_s=NOON_S - 0.125):
    columns = ["latitude", "longitude", "altitude", "groundspeed", "track"]
    points = [
        [time_s - (NOON_S - 0.125), *values, 0, 0, None if number % every else details, details["type"]]
        for number, (time_s, values) in enumerate(zip(seconds(rows), rows[columns].to_numpy().tolist(), strict=True))
    ]
    document = {"icao": rows["icao24"].iloc[0], "timestamp": start_s, "trace": points}
    return json.dumps(document, **SPELLINGS[spelling % 3]).encode()


def world():
    """Traffic in the box, upstream and far off. Only the distant traces show when the network fell silent."""
    near = [*busy_sky(1, 12).groupby("icao24"), ("late", flight("b00001", 90, at_s=9000, times_s=range(8800, 9200, 9)))]
    traces = [trace(rows) for _, rows in near]
    traces += [trace(flight(f"c0000{n}", 90, at=(-4.9 - n / 4, 47), times_s=range(0, 2000, 7))) for n in range(9)]
    for n in range(30):
        times_s = np.r_[np.arange(-900 + n, 2500, 11.25), np.arange(2900, 4000 + 150 * n, 13)]
        traces.append(trace(flight(f"d000{n:02}", 12 * n, at=(179.5, 4 * n - 60), times_s=times_s), spelling=n))
    in_the_silence = {"at": (100, 0), "times_s": range(2400, 3000, 10)}
    traces.append(trace(flight("e00001", 0, **in_the_silence), DETAILS | {"nic": 0}, every=1))
    traces.append(trace(flight("e00002", 0, at=(100, 0), times_s=range(-2000, 0, 9)), {"type": "mlat", "nic": 0}, 1))
    traces.append(trace(flight("~e00003", 0, at=(100, 0), times_s=range(-3000, 0, 9)), {"type": "mlat", "nic": 0}))
    traces.append(trace(flight("e00004", 0, at=(100, 0), altitude=0)).replace(b",0.0,450", b',"ground",450'))
    # Stray only if each report counts, and not just those that are kept as evidence.
    traces.append(trace(flight("e00005", 0, at=(100, 0), times_s=range(0, 15_000, 170)), start_s=NOON_S - 9e6))
    return {f"./traces/{n}.json": gzip.compress(text) if n % 5 else text for n, text in enumerate(traces)}


@pytest.mark.parametrize("span", [{}, {"start": "2024-06-01T11:58:03", "end": "2024-06-01T12:55:00"}])
def test_an_extraction_is_that_of_reading_everything(tmp_path, monkeypatch, span):
    (tmp_path / "day.tar").write_bytes(tar_of(world()))
    skimmed, add = [], distant.Distant.add
    monkeypatch.setattr(distant, "WAITING_ROWS", 300)
    monkeypatch.setattr(distant.Distant, "add", lambda self, heard: skimmed.append(heard) or add(self, heard))
    quick = measure(tmp_path / "day.tar", tmp_path / "quick", bbox=BOX, **span)
    monkeypatch.setattr(distant.Distant, "skim", lambda self, file: None)
    full = measure(tmp_path / "day.tar", tmp_path / "full", bbox=BOX, **span)

    assert len(skimmed) == 33
    assert quick.intake == full.intake
    assert any(
        start.startswith("2024-06-01T12:41") or start < "2024-06-01T12:41" < end
        for start, end in full.intake["outages"]
    )
    pd.testing.assert_frame_equal(quick.series, full.series)
    pd.testing.assert_frame_equal(quick.events, full.events)
    ours, theirs = (ReportStore(tmp_path / name / "reports").upstream.read().to_pandas() for name in ("quick", "full"))
    pd.testing.assert_frame_equal(ours, theirs)
    assert (len(full.events) > 0, theirs["aircraft"].nunique()) == (True, 9)


def test_an_empty_sector_is_told_where_the_traces_are(tmp_path):
    (tmp_path / "a.json").write_bytes(trace(flight("aaaaaa", 0, at=(100, 10))))
    with pytest.raises(InputError, match=r"35,000 ft, longitude 100.00 to 100.00, latitude 9.37 to 10.63 \(61 rows"):
        measure(tmp_path, bbox=BOX)


FAR_OFF = trace(flight("aaaaaa", 0, at=(100, 10)))
PACKED = gzip.compress(FAR_OFF)


@pytest.mark.parametrize(
    "content", [FAR_OFF[:-1], FAR_OFF[:3000], PACKED[:-20], PACKED[:-8] + b"0000" + PACKED[-4:]], ids=range(4)
)
def test_a_damaged_distant_trace_is_named(tmp_path, content):
    (tmp_path / "day.tar").write_bytes(tar_of({"good.json": PACKED, "bad.json": content}))
    with pytest.raises(InputError, match=r"day\.tar/bad\.json is cut short or corrupt"):
        measure(tmp_path, bbox=BOX)


@pytest.mark.parametrize("spelling", range(3))
def test_a_skim_has_the_points_that_json_has(spelling):
    text = trace(flight("aaaaaa", 200, at=(-0.3, 0.3), rate_fpm=-7001), spelling=spelling)
    document, skim = json.loads(text), skim_trace(text, NOWHERE)
    expected = np.add([point[:4] for point in document["trace"]], [document["timestamp"], 0, 0, 0])
    np.testing.assert_allclose(skim.points, expected, rtol=0, atol=1e-9)
    assert (skim.address, skim.rest) == ("aaaaaa", b"")


@given(st.integers(0, len(FAR_OFF)), st.integers(0, 300), st.text('[]{},"-.09 nic:', max_size=4))
@settings(max_examples=500)
def test_a_skim_of_spoilt_text_gives_up_or_has_no_more_points(place, length, insert):
    skim = skim_trace(FAR_OFF[:place] + insert.encode() + FAR_OFF[place + length :], NOWHERE)
    assert skim is None or 57 <= len(skim.points) <= 61


def coverage_of(*tables):
    coverage = Coverage()
    for table in tables:
        coverage.add(pa.Table.from_pandas(table))
    heard = coverage.to_json()
    return [stretch[:2] for stretch in heard["stretches"]], sorted(heard["last_heard"])


@given(st.integers(0, 1000), st.booleans())
def test_thinned_reports_show_the_same_coverage_among_any_others(seed, in_order):
    rng = np.random.default_rng(seed)
    steps_s = rng.choice([0, 1, 10, 30, 180, 181, 900, -50], (2, 400), p=[0.1, 0.3, 0.4, 0.15, 0.02, 0.01, 0.01, 0.01])
    time_s = np.sort(steps_s.cumsum(axis=1)) if in_order else steps_s.cumsum(axis=1)
    some, others = (pd.DataFrame({"time_s": 1.0 * row, "aircraft": rng.choice([*"abcde"], 400)}) for row in time_s)
    thinned = some[shows_coverage(some["time_s"].to_numpy(), -np.inf, np.inf)]
    assert len(thinned) < len(some) / 2
    assert coverage_of(thinned) == coverage_of(some)
    assert coverage_of(thinned, others) == coverage_of(some, others)
