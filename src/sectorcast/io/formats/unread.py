"""Files that are recognised but not read as traffic, and what to use instead."""

import re

from sectorcast.base.errors import InputError
from sectorcast.base.text import quoted
from sectorcast.io.airspace.eurocontrol import is_are
from sectorcast.io.airspace.xplane import is_airways
from sectorcast.io.faults import Damaged, NotTraffic
from sectorcast.io.streams import Source
from sectorcast.io.tables.json_values import is_json
from sectorcast.io.tables.parquet import is_parquet

SO6_LINE = re.compile(r"\s*(\S+ ){4}\d{6} \d{6} \d+ \d+ \d \S+ \d{6} \d{6}( \S+){8}")
SHAPES = re.compile(r'"(features|geometry|shapes)"\s*:\s*[\[{]|"type"\s*:\s*"(Multi)?(Polygon|LineString)"')
DOCUMENT = "a document, not traffic. Give surveillance files"
BY_NAME = {
    re.compile(r"\.bin\.ttf$"): "a readsb heatmap, whose times are too rough for separation. Use the traces beside it",
    re.compile(r"^acas\.(csv|json)(\.gz)?$"): "readsb's list of collision alerts. Use the traces beside it",
    re.compile(r"^(readme|licen[cs]e|sources)"): DOCUMENT,
    re.compile(r"\.(md|pdf|html?|png|jpe?g|toml|ipynb|py|sh|licen[cs]e|docx?|odt|pptx|ini)$"): DOCUMENT,
}
IS_SECTOR = "airspace, not traffic. Give it as the sector or the routes"


def named_as_unread(name: str) -> str:
    """What a file is, if its name shows that it is not traffic."""
    last = name.rpartition("/")[2].lower()
    for pattern, what in BY_NAME.items():
        if pattern.search(last):
            return what
    return ""


def refuse_unread(source: Source) -> None:
    if what := named_as_unread(source.name):
        raise NotTraffic(f"{source.name} is {what}.")
    if is_airways(source.head):
        raise NotTraffic(f"{source.name} is {IS_SECTOR}.")
    if is_parquet(source):
        return
    if re.match(rb"\x1a[123]", source.head) or re.match(r"\s*[*@][0-9A-Fa-f]{14,};", source.head_text):
        raise InputError(
            f"{source.name} holds undecoded Mode S messages. Decode them with readsb or dump1090, and give the "
            "SBS-1 output or the JSON."
        )
    text = source.head_text[:4000]
    if is_are(text) or (SHAPES.search(text) and is_json(source)):
        raise NotTraffic(f"{source.name} is {IS_SECTOR}.")
    if SO6_LINE.match(text):
        raise InputError(
            f"{source.name} holds so6 flight-plan segments, up to tens of minutes long: too coarse to measure "
            "separation. Use ADS-B for the same days, from OpenSky or ADSB.lol."
        )
    if text.lstrip().startswith("<") and re.search(r"(?i)<(\?xml|kml|gpx|html|!doctype)", text):
        raise Damaged(
            f"{source.name} is KML, XML or a web page, perhaps from a failed download. Give CSV, Parquet or JSON."
        )
    kind = re.search(r"\.(csv|json)(\.gz)?$", source.name.lower())
    if kind and len(text.strip().splitlines()) == 1 and not is_json(source) and not re.search("[,;\t]", text):
        raise Damaged(f"{source.name} holds only {quoted(text.strip())}, not {kind[1].upper()} data. Fetch it again.")
