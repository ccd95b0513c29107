"""Streams: a file as bytes or text, the parts of a split file as one, and a guard on whatever unpacks them."""

import codecs
import io
import lzma
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import IO, Any

from isal import isal_zlib

from sectorcast.base.errors import InputError
from sectorcast.io.faults import Damaged

HEAD_BYTES = 2**16
GZIP = b"\x1f\x8b"
FREE_EXPANSION_BYTES = 100_000_000
MAX_EXPANSION = 200
UNPACKING_ERRORS: tuple[Any, ...] = (
    OSError,
    EOFError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)
UNREAD = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "a Python pickle, which can run code when it is loaded. If you trust it, load it and save it with to_parquet"
    ),
    (b"7z\xbc\xaf", b"Rar!"): "a 7-Zip or RAR archive. Unpack it and give the folder",
    (b"SQLite format", b"\x89HDF", b"ARROW1", b"Obj\x01"): (
        "an SQLite, HDF5, Feather or Avro file. Export the table as CSV or Parquet"
    ),
}
NOT_TEXT = re.compile(r"[\x00-\x08]")


@dataclass(frozen=True)
class Source:
    """One file or archive member, ready to read from its first byte."""

    name: str
    stream: IO[bytes]
    head: bytes
    encoding: str
    origin: str  # the name of the input that holds it

    @classmethod
    def of(cls, name: str, raw: Any, encoding: str, origin: str) -> Source:
        stream = io.BufferedReader(raw, HEAD_BYTES)
        return cls(name, stream, stream.peek(), encoding, origin)

    @classmethod
    def of_text(cls, name: str, text: str) -> Source:
        return cls.of(name, io.BytesIO(text.encode()), "utf-8", name)

    @cached_property
    def head_text(self) -> str:
        """The start of `text`, by which a format is recognised."""
        for magic, what in UNREAD.items():
            if self.head.startswith(magic):
                raise InputError(f"{self.name} is {what}.")
        with self._strictly() as codec:
            decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(codec)(), translate=True)
            text = decoder.decode(self.head)
            if len(NOT_TEXT.findall(text, 0, 2000)) > min(len(text), 2000) / 50:
                raise UnicodeError
        return text

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """With a line feed at the end of each line, and no byte-order mark."""
        with self._strictly() as codec:
            yield io.TextIOWrapper(self.stream, codec)

    @contextmanager
    def _strictly(self) -> Iterator[str]:
        try:
            yield "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        except UnicodeError as error:
            near = ""
            if isinstance(error, UnicodeDecodeError):
                near = f" near {error.object[max(0, error.start - 12) : error.end + 12]!r}".replace(" b", " ", 1)
            raise Damaged(
                f"{self.name} is not {self.encoding} text{near}. Give its encoding, as in -p encoding=cp1252 or "
                "-p encoding=utf-16, or save it as CSV UTF-8. If it is corrupt or binary, export it again."
            ) from None

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Zip and Parquet are read from the end, so a packed one is first copied to a temporary file."""
        if self.stream.seekable():
            yield self.stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            yield copy


@dataclass(slots=True)
class Account:
    """How far the contents of one input have expanded."""

    name: str
    read_bytes: int = 0
    expanded_bytes: int = 0

    def read(self, count: int) -> int:
        self.read_bytes += count
        return count

    def expand(self, count: int) -> None:
        self.expanded_bytes += count
        if self.expanded_bytes > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * self.read_bytes):
            raise InputError(
                f"{self.name} expands past the limit of {MAX_EXPANSION} times its size, which surveillance "
                "data does not do. If you trust it, unpack it and give the folder."
            )


class StreamFailed(Exception):
    """Carries a stream's own error past the readers, which would blame a file within."""


class Incoming(io.RawIOBase):
    """A stream that is read once, such as a download."""

    def __init__(self, stream: io.RawIOBase, account: Account) -> None:
        self._stream, self._account = stream, account

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view, filled = memoryview(buffer), 0
        try:
            while filled < len(view) and (count := self._stream.readinto(view[filled:])):
                filled += count
        except Exception as error:
            raise StreamFailed(error) from error
        return self._account.read(filled)


class Parts(io.RawIOBase):
    """Files read end to end."""

    def __init__(self, paths: list[Path], account: Account, on_read: Callable[[int], None] = lambda _: None) -> None:
        self._paths, self._account, self._on_read = paths, account, on_read
        self._starts = [0, *accumulate(path.stat().st_size for path in paths)]
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._starts[-1])[whence]
        if position < 0:
            raise OSError("it is shorter than its index says")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        view, filled = memoryview(buffer), 0
        while filled < len(view) and self._position < self._starts[-1]:
            part = bisect_right(self._starts, self._position) - 1
            with self._paths[part].open("rb") as file:
                file.seek(self._position - self._starts[part])
                count = file.readinto(view[filled : filled + self._starts[part + 1] - self._position])
            if not count:
                raise InputError(f"{self._paths[part]} shrank while it was being read. Run again on a copy.")
            filled, self._position = filled + count, self._position + count
        self._on_read(self._account.read(filled))
        return filled


class Unpacked(io.RawIOBase):
    """A decompressor or archive member whose failures carry its name. Its bytes are charged to `account`."""

    def __init__(self, name: str, stream: Any, account: Account | None) -> None:
        self._name, self._stream, self._account = name, stream, account

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with naming_damage(self._name):
            data = self._stream.read(len(buffer))
        if self._account:
            self._account.expand(len(data))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def naming_damage(name: str, *also: type[Exception]) -> Iterator[None]:
    errors = UNPACKING_ERRORS + also
    try:
        yield
    except errors as error:
        reason = str(error).splitlines()[0].rstrip(".")[:120] if str(error) else type(error).__name__
        raise Damaged(f"{name} is cut short or corrupt ({reason!r}). Fetch or export it again.") from error
