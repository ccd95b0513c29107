"""The time and place of each point of a readsb trace, found in its bytes without decoding the rest.

This only decides what need not be read. At anything unusual it gives up, and the trace is read in full.
"""

import re
from typing import Any, NamedTuple

import msgspec
import numba
import numpy as np
from numpy.typing import NDArray

from sectorcast.base.units import Flags, Floats, Ints
from sectorcast.io.identity import PLACEHOLDERS
from sectorcast.io.reports import LEAST_NIC, TIME_RANGE_S

Bytes = NDArray[np.uint8]

POINTS_BEGIN = re.compile(rb'"trace"\s*:\s*\[(?=\s*\[)')
POINTS_END = re.compile(rb"\]\s*\}\s*\Z")
HEADER_BYTES, FOOTER_BYTES, LEAST_POINT_BYTES = 2_000, 20, 24
ADDRESS = re.compile(r"~?[0-9a-f]{6}")
LATEST_S = TIME_RANGE_S[1]
SPACE, QUOTE, COMMA, MINUS, POINT, ZERO, NINE, COLON, OPEN, CLOSE, BRACE, N, I, C = b' ",-.09:[]{nic'  # noqa: E741
POWERS_OF_TEN = 10.0 ** np.arange(19)

_memchr: Any = numba.types.ExternalFunction("memchr", numba.uintp(numba.uintp, numba.intc, numba.uintp))


class _Header(msgspec.Struct):
    icao: str
    timestamp: float


class Skim(NamedTuple):
    address: str
    points: Floats  # rows of time, latitude, longitude and altitude
    rest: bytes  # a trace of the points whose NIC is low, which only the reader can judge; empty if there is none


def skim_trace(content: bytes, is_wanted: Flags) -> Skim | None:
    """None unless this is a trace with no point that `is_wanted`, by whole degrees from 90 S and 180 W."""
    begin = POINTS_BEGIN.search(content, 0, HEADER_BYTES)
    if not begin or not (end := POINTS_END.search(content, len(content) - FOOTER_BYTES)):
        return None
    opening = content[: begin.end()]
    try:
        header = msgspec.json.decode(opening + b"]}", type=_Header)
    except msgspec.DecodeError, UnicodeError:
        return None
    if not ADDRESS.fullmatch(header.icao) or header.icao in PLACEHOLDERS:
        return None
    text = np.frombuffer(content, np.uint8)
    points, doubtful = _scan(text, begin.end(), end.start(), header.timestamp, is_wanted)
    if not len(points):
        return None
    rest = b",".join(content[first:stop] for first, stop in doubtful.tolist())
    return Skim(header.icao, points, rest and opening + rest + b"]}")


@numba.njit(cache=True, nogil=True)
def _scan(text: Bytes, at: int, stop: int, start_s: float, is_wanted: Flags) -> tuple[Floats, Ints]:
    """The points, or none; and apart from them, the first and last bytes of each one that has a low NIC."""
    most = (stop - at) // LEAST_POINT_BYTES
    points, doubtful = np.empty((most, 4)), np.empty((most, 2), np.int64)
    count = doubts = 0
    while count + doubts < most:
        first = at = _past_space(text, at)
        for place in range(4):
            if text[at] != (COMMA if place else OPEN):
                return points[:0], doubtful[:0]
            points[count, place], at = _number(text, at + 1)
        time_s, latitude, longitude = start_s + points[count, 0], points[count, 1], points[count, 2]
        is_placed = abs(latitude) <= 90 and abs(longitude) <= 180 and abs(latitude) + abs(longitude) > 0
        if not (is_placed and 1 < time_s < LATEST_S - 1) or is_wanted[int(latitude + 90), int(longitude + 180)]:
            break
        last = _find(text, CLOSE, at, stop)
        details = _find(text, BRACE, at, last)
        inner = _find(text, OPEN, details, last)
        while inner < last < stop:  # each list within the details has a bracket of its own
            last = _find(text, CLOSE, last + 1, stop)
            inner = _find(text, OPEN, inner + 1, last)
        if last == stop:
            break
        if _has_low_nic(text, details, last):
            doubtful[doubts, 0], doubtful[doubts, 1] = first, last + 1
            doubts += 1
        else:
            points[count, 0] = np.rint(time_s * 1000) / 1000
            count += 1
        at = _past_space(text, last + 1)
        if at == stop:
            return points[:count], doubtful[:doubts]
        if text[at] != COMMA:
            break
        at += 1
    return points[:0], doubtful[:0]


@numba.njit(forceinline=True)
def _find(text: Bytes, byte: int, at: int, stop: int) -> int:
    """The place of the next such byte, or `stop`."""
    found = _memchr(text.ctypes.data + np.uintp(at), byte, stop - at) if at < stop else np.uintp(0)
    return int(np.int64(found - text.ctypes.data)) if found else stop


@numba.njit(forceinline=True)
def _past_space(text: Bytes, at: int) -> int:
    """The text ends with a brace, so neither this nor `_number` can run off it."""
    while text[at] <= SPACE:
        at += 1
    return at


@numba.njit(forceinline=True)
def _number(text: Bytes, at: int) -> tuple[float, int]:
    """A decimal number, or NaN, and the place after it."""
    at = _past_space(text, at)
    sign = -1 if text[at] == MINUS else 1
    first = at = at + (sign < 0)
    digits = decimals = 0
    while ZERO <= text[at] <= NINE and at - first < 10:
        digits, at = 10 * digits + (text[at] - ZERO), at + 1
    if text[at] == POINT:
        at += 1
        while ZERO <= text[at] <= NINE:
            if at - first < 18:
                digits, decimals = 10 * digits + (text[at] - ZERO), decimals + 1
            at += 1
    return (sign * digits / POWERS_OF_TEN[decimals] if at > first else np.nan), at


@numba.njit(forceinline=True)
def _has_low_nic(text: Bytes, at: int, stop: int) -> bool:
    while at < stop:
        at = _find(text, C, at, stop) + 1
        if at < stop and text[at] == QUOTE and text[at - 2] == I and text[at - 3] == N and text[at - 4] == QUOTE:
            return text[at + 1] != COLON or not _number(text, at + 2)[0] >= LEAST_NIC
    return False
