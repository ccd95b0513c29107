"""Which files hold a day, by the lists in ADSB.lol's repositories."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from sectorcast.io.download import Absent, Remote, fetch_text, locate

MIRROR = "SECTORCAST_ADSBLOL"  # the variable that names another home for the repositories
HOME = "https://raw.githubusercontent.com/adsblol"
LIST = "{home}/globe_history_{year}/main/PREFERRED_RELEASES.txt"
LINK = re.compile(r"(https?://[^\s,]+/v(\d{4})\.(\d\d)\.(\d\d)-[\w.-]+\.tar)(\.[a-z]{2})?(?=[\s,]|$)")
FIRST_DAY = date(2023, 2, 16)
WITHOUT_ADSB = "mlatonly"  # listed on days with nothing better; most airliners are not in it

Links = tuple[str, ...]


class Archive(NamedTuple):
    """One day's tar, whole or in parts."""

    parts: tuple[Remote, ...]

    @property
    def name(self) -> str:
        return self.parts[0].url.rpartition("/")[2].partition(".tar")[0] + ".tar"

    @property
    def size_bytes(self) -> int:
        return sum(part.size_bytes for part in self.parts)


def home() -> str:
    return (os.environ.get(MIRROR) or HOME).rstrip("/")


def listed(days: Iterable[date]) -> dict[date, list[Links]]:
    """The links of each day's archives. The end of December is often in the next year's repository."""
    found = defaultdict(list)
    for year in sorted({day.year + later for day in days for later in range(1 + (day.month == 12))}):
        with suppress(Absent):
            for day, links in parse_list(fetch_text(LIST.format(home=home(), year=year))):
                found[day].append(links)
    return found


def parse_list(text: str) -> list[tuple[date, Links]]:
    """A line has a whole tar, or its parts, or both where a day was uploaded twice."""
    archives: dict[tuple[date, str, bool], set[str]] = defaultdict(set)
    for whole, year, month, day, part in LINK.findall(text):
        with suppress(ValueError):
            archives[date(int(year), int(month), int(day)), whole, bool(part)].add(whole + part)
    return [(day, tuple(sorted(links))) for (day, *_), links in archives.items()]


def located(choices: list[Links]) -> list[Archive]:
    """Those of a day's archives that are there, the largest first."""
    archives, fault = [], "no release is listed"
    for links in choices:
        if WITHOUT_ADSB in links[0]:
            fault = "its only release holds multilaterated aircraft alone"
            continue
        try:
            archives.append(Archive(tuple(map(locate, links))))
        except Absent as error:
            fault = str(error)
    if not archives:
        raise Absent(fault)
    return sorted(archives, key=lambda archive: -archive.size_bytes)
