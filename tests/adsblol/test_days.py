import gzip
import hashlib
import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from flights import busy_sky, flight
from writers import tar_of, traces

import sectorcast as sc
from sectorcast.base.errors import InputError, SectorcastError
from sectorcast.extract import fetching
from sectorcast.extract.pipeline import Job
from sectorcast.io.store import ReportStore
from sectorcast.study.study import load_study

BOX = "7,46.5,9,47.5"
DAYS = ["2024-06-01", "2024-06-02", "2024-06-03"]
STUDY = {"dataset": "adsblol", "start": DAYS[0], "end": "2024-06-04", "bbox": BOX, "period_s": 600}


@cache
def members(day):
    """Traffic in the sector at noon, some coming from afar, and the rest of the world but for ten silent minutes."""
    number, all_day_s = DAYS.index(day), np.r_[-43_200:7200:120, 7800:43_200:120]
    flights = [busy_sky(number, count=25)]
    flights += [flight(f"3c00{n:02x}", 120 * n, at_s=2400, times_s=range(-600, 2800, 20)) for n in range(3)]
    flights += [flight(f"7c00{n:02x}", 0, at=(140 + n, -30), speed_kt=50, times_s=all_day_s + n) for n in range(6)]
    table = pd.concat(flights).round({"altitude": 0, "latitude": 6, "longitude": 6})
    others = {"./README.txt": b"About this day.\n", "./heatmap/00.bin.ttf": gzip.compress(bytes(range(256)) * 9)}
    return others | traces(table.assign(timestamp=table["timestamp"] + pd.Timedelta(days=number)))


def archive(day):
    return tar_of(members(day))


@pytest.fixture
def published(host):
    return [host.publish(day, archive(day), parts=parts) for parts, day in enumerate(DAYS, start=1)]


def sources(scheduler=None, **changes):
    return load_study("", STUDY | changes).sources(scheduler)


def faults(**changes):
    return {str(one.day): one.record.fault for one in sources(**changes)[0] if one.record.fault}


def stored(data):
    table = ReportStore(data.folder / "reports").read_with_upstream(0, np.inf).to_pandas().astype({"aircraft": str})
    return table.astype({"callsign": str}).sort_values(["aircraft", "time_s"], ignore_index=True)


@pytest.mark.parametrize("span", [{}, {"start": "2024-06-01T12:10:05", "end": "2024-06-03T14:05:00"}])
def test_fetched_days_measure_as_the_whole_archives_do(host, published, tmp_path, span):
    for day in DAYS:
        (tmp_path / f"{day}.tar").write_bytes(archive(day))
    host.faults = {".ab": ["breaks", "busy"]}
    days, settings = sources(**span)
    fetched, whole = Job(days, settings).run(tmp_path / "a"), Job(tmp_path.glob("*.tar"), settings).run(tmp_path / "b")
    assert len(whole.events) and len(whole.intake["outages"]) >= 2
    pd.testing.assert_frame_equal(fetched.series, whole.series)
    pd.testing.assert_frame_equal(fetched.events, whole.events)
    pd.testing.assert_frame_equal(stored(fetched), stored(whole))
    assert len(stored(whole)) > whole.intake["rows_kept"]  # so some are upstream
    for name in ("outages", "rows_read", "rows_kept", "start", "end"):
        assert fetched.intake[name] == whole.intake[name]


def test_a_day_is_fetched_once_for_an_outline_and_then_needs_no_network(host, published, capsys):
    first = sources(end="2024-06-03")[0]
    assert f"Fetching {(len(archive(DAYS[0])) + len(archive(DAYS[1]))) / 1000:.1f} kB" in capsys.readouterr().err
    host.transfers.clear()
    assert sources(rules="icao", floor_fl=300)[0][:2] == first
    assert {name[:11] for name, _ in host.transfers} == {"v2024.06.03"}
    host.lasting[""] = "down"
    assert sources()[0][:2] == first
    with pytest.raises(SectorcastError, match="cannot be reached"):
        sources(bbox="7,46,9,47")


def test_a_kept_file_that_is_cut_or_deleted_is_fetched_again(published):
    days = sources()[0]
    before = [day.path.read_bytes() for day in days]
    days[0].path.unlink()
    days[1].path.write_bytes(before[1][:100])
    assert [day.path.read_bytes() for day in sources()[0]] == before


SPOILT = {
    "no release is listed": lambda host: None,
    "is not on the server": lambda host: host.files.pop(host.publish(DAYS[1], archive(DAYS[1]), parts=2)[1]),
    "cut short": lambda host: host.publish(DAYS[1], archive(DAYS[1])[:40_000]),
    "v2024.06.02-planes": lambda host: host.publish(DAYS[1], tar_of({"./README.txt": b"Nothing today.\n"})),
    "16 of the 34 traces": lambda host: host.publish(
        DAYS[1], tar_of({name: one[: 50 if "a0000" in name else None] for name, one in members(DAYS[1]).items()})
    ),
    "HTTP 503": lambda host: (host.publish(DAYS[1], archive(DAYS[1])), host.lasting.update({"06.02": "busy"})),
}


@pytest.mark.parametrize("fault", SPOILT)
def test_a_day_that_cannot_be_had_whole_is_an_outage_by_name_until_it_can(host, tmp_path, fault):
    for day in DAYS[::2]:
        host.publish(day, archive(day))
    SPOILT[fault](host)
    data = Job(*sources()).run(tmp_path / "out")
    (note,) = data.intake["notes"]
    assert note.startswith("2024-06-02 is an outage: ") and fault in note
    volume = data.series["volume"]
    assert volume["2024-06-02"].isna().tolist() == [True] * 144
    assert volume["2024-06-01"].max() > 0 and volume["2024-06-03"].max() > 0

    host.lasting = {"": "down"}
    assert list(faults()) == [DAYS[1]]
    host.lasting = {}
    host.lists.clear()
    host.publish(DAYS[1], archive(DAYS[1]), pod="staging-0")
    assert faults() == {}


def test_a_damaged_archive_is_not_fetched_twice_and_gives_way_to_a_whole_one(host):
    host.publish(DAYS[0], archive(DAYS[0]))
    host.publish(DAYS[1], archive(DAYS[1])[:40_000])
    host.publish(DAYS[2], archive(DAYS[2])[:40_000] + b"\xff" * 200_000, parts=2)
    host.publish(DAYS[2], archive(DAYS[2]))
    assert list(faults()) == [DAYS[1]]
    host.transfers.clear()
    assert list(faults()) == [DAYS[1]] and host.transfers == []


def test_one_corrupt_trace_costs_only_its_aircraft(host, tmp_path):
    name = "./traces/03/trace_full_a00003.json"
    host.publish(DAYS[0], tar_of(members(DAYS[0]) | {name: members(DAYS[0])[name][:200]}))
    data = Job(*sources(end=DAYS[1])).run(tmp_path / "out")
    assert data.intake["problem_count"] == 1 and name[2:] in data.intake["problems"][0]
    assert stored(data)["aircraft"].str.startswith("a000").groupby(stored(data)["aircraft"]).all().sum() == 24


def test_a_network_that_dies_stops_the_run_and_the_next_goes_on(host, published):
    host.faults = {"06.02-planes-readsb-prod-0.tar.ab": ["dies"]}
    with pytest.raises(SectorcastError, match="run the same command to go on"):
        sources()
    host.lasting, host.transfers = {}, []
    assert faults() == {}
    assert {name[:11] for name, _ in host.transfers} == {"v2024.06.02", "v2024.06.03"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"end": None}, "needs the days"),
        ({"bbox": None}, "covers the world"),
        ({"end": "2042-06-04"}, "limit of 366 days"),
        ({"start": "2019-06-01", "end": "2019-06-03"}, "No day could be had.*starts on"),
        ({"routes": "absent.geojson"}, "absent.geojson"),
    ],
)
def test_a_mistake_is_found_before_anything_is_fetched(host, published, changes, message):
    with pytest.raises(InputError, match=message):
        sources(**changes)
    assert host.transfers == []


def test_days_are_those_of_utc(published):
    days = sources(start="2024-06-02T01:00+02:00", end="2024-06-03T02:00+02:00")[0]
    assert [str(one.day) for one in days] == DAYS[:2]


def test_workers_fetch_and_read_the_days(host, cluster, tmp_path, monkeypatch):
    host.publish(DAYS[0], archive(DAYS[0]), parts=2)
    host.publish(DAYS[1], archive(DAYS[1])[:40_000])
    host.publish(DAYS[2], archive(DAYS[2]))
    local = sources()[0]
    monkeypatch.setenv("SECTORCAST_CACHE", str(tmp_path / "another"))
    monkeypatch.setattr(fetching, "Download", None)  # so that no day can be fetched here
    remote = sources(cluster[0])[0]
    assert [one.record for one in remote] == [one.record for one in local]
    assert remote[2].path != local[2].path and remote[2].path.read_bytes() == local[2].path.read_bytes()


def test_one_command_gives_a_report_with_its_credit_and_its_outage(host, command, tmp_path, monkeypatch):
    for day in DAYS[::2]:
        host.publish(day, archive(day), parts=2)
    monkeypatch.chdir(tmp_path)
    status, _, said = command("report", "--brief", *(f"-p{name}={value}" for name, value in STUDY.items()))
    folder, outage = tmp_path / "reports" / "adsblol-2024-06-01-brief", "2024-06-02 is an outage: no release is listed"
    assert status == 0 and outage in said
    page = (folder / "index.html").read_text("utf-8")
    assert outage in page and "Open Database License" in page and "OpenSky Network" not in page
    assert sc.load(folder / "extraction").settings.rules == "auto"
    inputs = json.loads((folder / "provenance.json").read_bytes())["inputs"]
    assert inputs[1] == {
        "name": "v2024.06.03-planes-readsb-prod-0.tar",
        "sha256": hashlib.sha256(archive(DAYS[2])).hexdigest(),
    }
