"""Files on the web as one stream, which goes on from where it was whenever a transfer breaks."""

import io
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, NamedTuple

import requests

from sectorcast.base.errors import SectorcastError

STALL_S = 30
WAITS_S: Sequence[float] = (1, 2, 4, 8, 16, 32)  # between tries that bring nothing
FIRST_CONTACT_TRIES = 3
CHUNK_BYTES = 2**16
ABSENT = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)  # the last if it is empty


class TransferFailed(SectorcastError):
    """The server could not be reached, or kept failing. Another day it may not."""


class Absent(TransferFailed):
    """The server says that there is no such file."""


class Remote(NamedTuple):
    url: str
    size_bytes: int


def fetch_text(url: str) -> str:
    def whole() -> str:
        with _opened(url) as response:
            return response.text

    return _retried(url, whole, WAITS_S[: FIRST_CONTACT_TRIES - 1])


def locate(url: str) -> Remote:
    """By a GET whose body is left unread, since an address that is signed for GET may refuse HEAD."""

    def measured() -> Remote:
        with _opened(url, "0-0") as response:
            return Remote(url, _size_bytes(response))

    return _retried(url, measured, WAITS_S)


class Download(io.RawIOBase):
    """The parts end to end. `on_read` is given each piece as it arrives."""

    def __init__(self, parts: Sequence[Remote], on_read: Callable[[bytes], None]) -> None:
        self._chunks = (chunk for part in parts for chunk in _resumed(part))
        self._on_read, self._waiting = on_read, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        filled = 0
        while filled < len(buffer):
            if not self._waiting:
                if not (chunk := next(self._chunks, b"")):
                    break
                self._on_read(chunk)
                self._waiting = memoryview(chunk)
            piece, self._waiting = self._waiting[: len(buffer) - filled], self._waiting[len(buffer) - filled :]
            buffer[filled : filled + len(piece)] = piece
            filled += len(piece)
        return filled


def _resumed(part: Remote) -> Iterator[bytes]:
    done_bytes, transfer = 0, None

    def following() -> bytes:
        nonlocal transfer
        going, transfer = transfer or _transfer(part, done_bytes), None  # one that fails is not used again
        chunk, transfer = next(going), going
        return chunk

    while done_bytes < part.size_bytes:
        chunk = _retried(part.url, following, WAITS_S)
        done_bytes += len(chunk)
        yield chunk


def _transfer(part: Remote, first_byte: int) -> Generator[bytes]:
    """Each starts from the listed address, because the one to which it redirects expires."""
    with _opened(part.url, f"{first_byte}-") as response:
        if _size_bytes(response) != part.size_bytes:
            raise TransferFailed(f"{_name(part.url)} was replaced while it was being fetched")
        unwanted_bytes = 0 if response.status_code == HTTPStatus.PARTIAL_CONTENT else first_byte
        for chunk in response.iter_content(CHUNK_BYTES):
            if len(chunk) > unwanted_bytes:
                yield chunk[unwanted_bytes:]
            unwanted_bytes = max(unwanted_bytes - len(chunk), 0)
    raise requests.ConnectionError("it ended early")


@contextmanager
def _opened(url: str, byte_range: str = "") -> Iterator[requests.Response]:
    headers = {"Range": f"bytes={byte_range}", "Accept-Encoding": "identity"} if byte_range else {}
    with requests.get(url, headers=headers, stream=True, timeout=STALL_S) as response:
        if response.status_code in ABSENT:
            raise Absent(f"{_name(url)} is not on the server")
        response.raise_for_status()
        yield response


def _size_bytes(response: requests.Response) -> int:
    size = response.headers.get("Content-Range", response.headers.get("Content-Length", "")).rpartition("/")[2]
    if not size.isdecimal():
        raise TransferFailed(f"the server does not give the size of {_name(response.url)}")
    return int(size)


def _retried[Result](url: str, attempt: Callable[[], Result], waits_s: Sequence[float]) -> Result:
    for wait_s in (*waits_s, 0):
        try:
            return attempt()
        except requests.RequestException as error:
            answer = error.response
            cause = "the connection failed or stalled" if answer is None else f"HTTP {answer.status_code}"
        time.sleep(wait_s)
    raise TransferFailed(f"{_name(url)} could not be fetched in {len(waits_s) + 1} tries ({cause})")


def _name(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[2]
