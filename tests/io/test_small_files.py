"""Small files are read together, and each is still judged as if it were alone."""

import gzip
import json

import pandas as pd
import pytest
from flights import flight
from writers import WRITERS, snapshots

from sectorcast.base.errors import InputError
from sectorcast.io import contents, intake
from sectorcast.io.formats.nested import NestedReader

SKY = pd.concat(
    [flight(f"a0000{n}", 60 * n, rate_fpm=300 * n, times_s=range(n * 10, n * 10 + 480, 10)) for n in range(6)],
    ignore_index=True,
)
MANY = ["flightradar_web", "flightradar_archive", "flightradar_tracks", "flightradar_playback", "flightaware"]
MANY += ["readsb_snapshots", "opensky_rest", "virtual_radar", "adsblol_day"]


@pytest.fixture
def alone(monkeypatch):
    """The names of the files that are read by themselves."""
    names, read_alone = [], contents.Contents._read_alone
    monkeypatch.setattr(
        contents.Contents,
        "_read_alone",
        lambda self, source, rows: names.append(source.name) or read_alone(self, source, rows),
    )
    return names


def assert_same_one_by_one(read, monkeypatch):
    together = read()
    monkeypatch.setattr(contents, "read_flights", lambda files, settings: None)
    monkeypatch.setattr(NestedReader, "decoded", lambda self, text: [])
    reports, summary = read()
    pd.testing.assert_frame_equal(together[0], reports)
    assert together[1] == summary


@pytest.mark.parametrize("name", MANY)
def test_alike_files_give_together_what_they_give_alone(read, tmp_path, monkeypatch, alone, name):
    WRITERS[name](SKY, tmp_path)
    _, summary = read()
    assert len(alone) - summary.passed_over_count <= 1
    assert_same_one_by_one(read, monkeypatch)


@pytest.fixture
def third(tmp_path):
    """The third of six flights' files."""
    WRITERS["flightradar_web"](SKY, tmp_path)
    return tmp_path / "TST002.csv"


RESAVED = {
    "bad cell": lambda text: text.replace('",3', '",x', 1),
    "cut short": lambda text: text[:-45],
    "open quote": lambda text: text.replace('",', ",", 1),
    "blank lines": lambda text: text.replace("\n", "\n\n", 5),
    "windows": lambda text: text.replace("\n", "\r\n"),
    "twice": lambda text: text + text,
    "header only": lambda text: text.partition("\n")[0],
    "no callsign": lambda text: text.replace("TST002", ""),
}


@pytest.mark.parametrize("how", RESAVED)
def test_an_odd_flight_among_others_is_read_as_if_alone(read, third, monkeypatch, how):
    third.write_bytes(RESAVED[how](third.read_text()).encode())
    assert_same_one_by_one(read, monkeypatch)


def test_a_bad_line_is_named_and_costs_the_other_flights_no_time(read, third, alone):
    lines = third.read_text().splitlines()
    third.write_text("\n".join([*lines[:6], lines[6] + "x", *lines[7:]]))
    assert [problem.split(":")[0] for problem in read()[1].problems] == ["TST002.csv, line 7"]
    assert alone == ["TST002.csv"]


SPOILT = {
    "looks like m": lambda table: table.assign(Altitude=(table["Altitude"] * 0.3048).round(2) + 7.62 * table.index),
    "looks like km/h": lambda table: table.assign(Speed=table["Speed"] * 1.852),
    "lost their seconds": lambda table: table.assign(Timestamp=table["Timestamp"] // 60 * 60),
    "too small for a Unix time": lambda table: table.assign(Timestamp=table["Timestamp"] % 86_400),
    "leap further": lambda table: table.assign(Position=[f"{40 + row % 2 * 9},8" for row in table.index]),
    "latitudes such as": lambda table: table.assign(Position="1" + table["Position"]),
}


@pytest.mark.parametrize("complaint", SPOILT)
def test_one_flight_among_others_is_still_checked(read, third, complaint):
    SPOILT[complaint](pd.read_csv(third)).to_csv(third, index=False)
    with pytest.raises(InputError, match=rf"^TST002\.csv.*{complaint}"):
        read()


def test_a_bad_snapshot_among_others_is_named(read):
    files = {f"{n:03}.json": json.dumps({"now": now, "aircraft": rows}) for n, (now, rows) in enumerate(snapshots(SKY))}
    files["005.json"] = files["005.json"].replace('"lat": ', '"lat": "north", "x": ', 1)
    files["007.json"] = gzip.compress(files["007.json"].encode())[:-9]
    files["009.json"] = files["009.json"].encode().replace(b"TST", b"\xff")
    _, summary = read(files, skip_damaged=True)
    assert [problem[:16] for problem in summary.problems] == [
        "005.json, record",
        "007.json is cut ",
        "009.json is not ",
    ]


def test_the_intake_lists_many_alike_files_as_one_entry(read, tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "LISTED", 2)
    WRITERS["flightradar_web"](SKY, tmp_path)
    listed = [(file["name"], file.get("last"), file["members"], file["rows"]) for file in read()[1].files]
    assert listed == [("TST000.csv", None, 1, 48), ("TST001.csv", None, 1, 48), ("TST002.csv", "TST005.csv", 4, 192)]
