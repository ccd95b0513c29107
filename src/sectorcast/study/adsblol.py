"""The dataset `adsblol`: the days of a study, from the cache or else fetched."""

import hashlib
import json
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from rich.filesize import decimal

from sectorcast.airspace.sector import Sector
from sectorcast.base.errors import InputError, SectorcastError
from sectorcast.base.progress import console
from sectorcast.base.settings import ExtractionSettings
from sectorcast.extract.fetching import fetcher
from sectorcast.io.adsblol.kept import KeptDay, Record
from sectorcast.io.adsblol.releases import FIRST_DAY, Archive, home, listed, located
from sectorcast.io.airspace.load import load_routes, load_sector
from sectorcast.io.datasets import cache_folder
from sectorcast.io.download import Absent, TransferFailed
from sectorcast.io.upstream import near_m

KEPT_VERSION = 1  # raise it when a change to the readers or to the sifting should fetch the days again
DAY = timedelta(days=1)
UNREACHED = "ADSB.lol cannot be reached: {}. Check the network, and run the same command to go on."


def adsblol_sources(settings: ExtractionSettings, scheduler: str | None) -> tuple[list[KeptDay], ExtractionSettings]:
    """Every day from `start` to `end`, and the settings with an outage for each one that could not be had."""
    sector = load_sector(settings)
    load_routes(settings, sector)  # a mistake there should not wait for the download
    area = [KEPT_VERSION, home(), [outline.wkb_hex for outline in sector.outlines], near_m(settings)]
    folder = cache_folder() / "adsblol" / hashlib.sha256(json.dumps(area).encode()).hexdigest()[:16]
    days = _days(settings)
    kept = {day: found for day in days if (found := KeptDay.stored(folder, day))}
    if wanted := [day for day in days if day not in kept or kept[day].record.fault]:
        _fetch(wanted, kept, folder, sector, settings, scheduler)
    lost = [kept[day] for day in days if kept[day].record.fault]
    if len(lost) == len(days):
        remedy = f"The archive starts on {FIRST_DAY}." if days[0] < FIRST_DAY else "Choose other days, or try later."
        raise InputError(f"No day could be had from ADSB.lol. {lost[0].outage} {remedy}")
    for one in lost:
        console.print(one.outage)
    midnights = [datetime.combine(one.day, time(), UTC) for one in lost]
    outages = (*settings.outages, *((midnight, midnight + DAY) for midnight in midnights))
    return [kept[day] for day in days], settings.model_copy(update={"outages": outages})


def _days(settings: ExtractionSettings) -> list[date]:
    assert settings.start and settings.end
    first, last = (moment.astimezone(UTC).date() for moment in (settings.start, settings.end - timedelta.resolution))
    return [first + number * DAY for number in range((last - first).days + 1)]


def _fetch(
    wanted: list[date],
    kept: dict[date, KeptDay],
    folder: Path,
    sector: Sector,
    settings: ExtractionSettings,
    scheduler: str | None,
) -> None:
    """Bring each wanted day's entry in `kept` up to date. With no network, a known fault stands."""
    try:
        links = listed(wanted)
    except TransferFailed as error:
        if kept.keys() >= set(wanted):
            return
        raise SectorcastError(UNREACHED.format(error)) from None

    def keep(day: date, record: Record, parquet: bytes = b"") -> None:
        kept[day] = KeptDay(folder, day, record).store(parquet)

    def fail(day: date, error: TransferFailed) -> None:
        """It is the day's fault only if the service still answers."""
        try:
            if not isinstance(error, Absent):
                listed([day])
        except TransferFailed:
            raise SectorcastError(UNREACHED.format(error)) from None
        keep(day, Record(fault=str(error)))

    plan: dict[date, list[Archive]] = {}
    for day in wanted:
        try:
            archives = located(links[day])
        except TransferFailed as error:
            fail(day, error)
        else:
            if day not in kept or kept[day].record.damaged_bytes != [archive.size_bytes for archive in archives]:
                plan[day] = archives
    if not plan:
        return
    with fetcher(scheduler) as fetch:
        total = decimal(sum(archives[0].size_bytes for archives in plan.values()))
        console.print(f"Fetching {total} from ADSB.lol for {len(plan)} day{'s' * (len(plan) > 1)}, into {folder}")
        for number, (day, outcome) in enumerate(fetch(plan, sector, settings), start=1):
            if isinstance(outcome, TransferFailed):
                fail(day, outcome)
            else:
                keep(day, *outcome)
            record = kept[day].record
            console.print(f"Day {number} of {len(plan)}, {day}: {record.fault or f'kept {decimal(record.kept_bytes)}'}")
