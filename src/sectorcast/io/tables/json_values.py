"""The values in a JSON file, a block at a time, whether it holds one, a list of them, or one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sectorcast.base.errors import InputError
from sectorcast.base.text import quoted
from sectorcast.io.faults import Damaged
from sectorcast.io.streams import HEAD_BYTES, Source

BLOCK_CHARACTERS = 4_000_000
MAX_VALUE_CHARACTERS = 256_000_000
REMARKS = r"(?:(?://|```).*+\s*+)*+"  # comment lines and code fences
BETWEEN = re.compile(rf"[\s,\[\]\ufeff]*+{REMARKS}[\s,\[\]]*+")
# A log may start in the middle of a line, or with a server's complaint.
START = re.compile(rf'\s*+{REMARKS}(?:\{{\s*["}}]|(?P<list>\[)\s*[{{\]])|(?:.*+\n){{1,3}}\{{".*\}}\n')
LIST_END = re.compile(rf"[\w\"}}\[][\s,]*\]\s*{REMARKS}$")
FIRST_KEY = re.compile(r'\{\s*"[^"]*"')
GOES_ON = re.compile(rf"\s*+{REMARKS}.*+(?:(?<=[\[{{:])|(?<=[\[{{:,] )|(?<=[^}}],))\n")  # a value of several lines


class BadValue(NamedTuple):
    """Stands in for text that is not JSON."""

    fault: str


def is_json(source: Source) -> bool:
    return bool(START.match(source.head_text))


def json_values(source: Source, kind: Any = Any) -> Iterator[list[Any]]:
    """Values of this msgspec type. Those of a block that holds anything else are left plain, with each `BadValue`."""
    is_list = bool((start := START.match(source.head_text)) and start["list"])
    opening = key[0] if (key := FIRST_KEY.search(source.head_text)) else "{"
    restarts = [opening] if GOES_ON.match(source.head_text) else ["\n", opening]  # what may start the next value
    text, tail, at_end, any_good = "", "", False, False
    with source.text() as stream:
        while not at_end:
            if len(text) > MAX_VALUE_CHARACTERS:
                raise InputError(f"{source.name} has a JSON value over the limit of 256 MB. Write one record a line.")
            fresh = stream.read(wanted := max(BLOCK_CHARACTERS, len(text)))
            text, tail, at_end = text + fresh, (tail + fresh[-1000:])[-1000:], len(fresh) < wanted
            cuts = (text.rfind(restart, 1) for restart in (restarts[-1:] if is_list else restarts))
            used = len(text) if at_end else next((cut for cut in cuts if cut > 0), 0)
            if not at_end and "}" not in text[:used] and len(text) < 8 * BLOCK_CHARACTERS:
                continue  # no value has ended yet
            if not (values := _all_at_once(text[:used], kind, is_list)):
                values, used = _one_by_one(text, restarts, at_end)
            any_good = any_good or not all(isinstance(value, BadValue) for value in values)
            if values and at_end and not any_good:
                raise _broken(source, values[0].fault)
            if values:
                yield values
            text = text[used:]
    if is_list and not LIST_END.search(tail):
        raise _broken(source, "its list never closes")


def _all_at_once(text: str, kind: Any, is_list: bool) -> list[Any]:
    """Nothing, unless all the text is values of this type."""
    import msgspec

    text = text.strip(" \t\n,[]")
    try:
        if is_list:
            return msgspec.json.decode(f"[{text}]", type=list[kind], strict=False)
        return msgspec.json.Decoder(kind, strict=False).decode_lines(text)
    except msgspec.DecodeError, RecursionError:
        return []


def _one_by_one(text: str, restarts: list[str], at_end: bool) -> tuple[list[Any], int]:
    """The values, and how much text they take. After a fault, reading goes on from the next of `restarts`."""
    decode, values, at = json.JSONDecoder().raw_decode, [], 0
    while (start := BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, at = decode(text, start)
            if not isinstance(value, dict):
                raise ValueError
        except (ValueError, RecursionError) as error:
            wrong_at = getattr(error, "pos", start)
            if not at_end and len(text) - wrong_at < HEAD_BYTES:
                break  # the rest may be in the next block
            at = len(text)
            for restart in restarts:
                at = found if (found := text.find(restart, start + 1, at)) > 0 else at
            value = BadValue(f"not JSON: {quoted(text[max(start, min(wrong_at, at) - 40) : at][:200].strip())}")
        values.append(value)
    return values, at


def _broken(source: Source, fault: str) -> Damaged:
    return Damaged(f"{source.name} is cut short or corrupt ({fault}). Fetch or export it again.")
