from datetime import date

import numpy as np
import pytest

from sectorcast.io import download
from sectorcast.io.adsblol.releases import listed, located, parse_list
from sectorcast.io.download import Absent, Download, TransferFailed

CONTENT = np.random.default_rng(0).bytes(300_000)
DAY = date(2024, 10, 1)


def fetched(day=DAY):
    pieces = []
    content = Download(located(listed([day])[day])[0].parts, pieces.append).readall()
    assert b"".join(pieces) == content
    return content


def test_every_form_of_line_is_read():
    def link(day, ending, pod="prod-0"):
        return f"https://example.org/download/v{day}-planes-readsb-{pod}/v{day}-planes-readsb-{pod}.{ending}"

    whole, first, second = (link("2024.09.16", ending) for ending in ("tar", "tar.aa", "tar.ab"))
    lines = [
        f"{whole},{second},{first}",
        "",
        f"{link('2024.09.15', 'tar', 'prod-0tmp')},{link('2024.09.15', 'tar.sha256')}",
        link("2024.02.30", "tar"),
        "not a link",
    ]
    assert parse_list("\r\n".join(lines)) == [
        (date(2024, 9, 16), (whole,)),
        (date(2024, 9, 16), (first, second)),
        (date(2024, 9, 15), (link("2024.09.15", "tar", "prod-0tmp"),)),
    ]


def test_the_end_of_december_is_found_in_the_next_year_and_the_larger_archive_is_taken(host):
    host.publish("2024-12-30", CONTENT[:1000])
    host.publish("2024-12-30", CONTENT, parts=2, year=2025)
    host.publish("2025-12-01", CONTENT[:2000])  # and there is no repository for the year after
    assert fetched(date(2024, 12, 30)) == CONTENT
    assert fetched(date(2025, 12, 1)) == CONTENT[:2000]


def test_a_release_without_adsb_is_not_a_day(host):
    host.publish("2024-10-01", CONTENT, pod="mlatonly-0")
    with pytest.raises(Absent, match="multilaterated"):
        fetched()


def test_a_broken_transfer_goes_on_from_where_it_was(host, monkeypatch):
    monkeypatch.setattr(download, "STALL_S", 1)
    host.publish("2024-10-01", CONTENT, parts=3)
    host.faults = {".aa": ["breaks"] * 5, ".ab": ["busy", "stalls", "nothing"]}
    assert fetched() == CONTENT
    starts = [first for name, first in host.transfers if name.endswith(".aa")]
    assert len(starts) == 6 and starts == sorted(set(starts)) and starts[-1] > 95_000


def test_a_server_that_ignores_ranges_gives_the_same_bytes(host):
    host.publish("2024-10-01", CONTENT, parts=2)
    host.honours_ranges, host.faults = False, {".ab": ["breaks", "breaks"]}
    assert fetched() == CONTENT


@pytest.mark.parametrize(
    ("faults", "message"),
    [(["busy"] * 4, r"in 4 tries \(HTTP 503\)"), (["nothing"] * 4, "stalled"), (["breaks", "replaced"], "replaced")],
)
def test_a_transfer_that_cannot_go_on_says_why(host, faults, message):
    host.publish("2024-10-01", CONTENT)
    host.faults = {".tar": faults}
    with pytest.raises(TransferFailed, match=message):
        fetched()
