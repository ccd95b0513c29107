"""The files inside compressed files and archives, streamed and never unpacked to disk, and the sheets of workbooks."""

import bz2
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn, Self, cast

import pyarrow as pa
from isal import igzip

from sectorcast.base.errors import InputError
from sectorcast.base.text import printable
from sectorcast.io.faults import Damaged
from sectorcast.io.small_files import SMALL_BYTES, SmallFile
from sectorcast.io.streams import GZIP, HEAD_BYTES, Account, Parts, Source, Unpacked, naming_damage
from sectorcast.io.workbooks import sheets

MAX_NESTING = 5
DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    GZIP: igzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX/)")

# Documents that are packed as workbooks are, and what readsb keeps beside its traces.
NOT_UNPACKED = (".doc", ".docx", ".odt", ".pptx", ".bin.ttf", "/acas.csv.gz", "/acas.json.gz")

OnDamage = Callable[[Damaged], None]


class Member(NamedTuple):
    name: str
    stream: Any
    expands: bool
    encoding: str
    size: float = inf  # where the archive says


def stop(error: Damaged) -> NoReturn:
    raise error


def unpack(parts: list[Path], name: str, encoding: str = "utf-8") -> Iterator[Source]:
    """Each plain file or sheet within a file. One must be read before the next is asked for."""
    account = Account(name)
    found = Unpacker(encoding, stop, takes_small=False).within(Parts(parts, account), account)
    return cast(Iterator[Source], found)


@dataclass(frozen=True)
class Unpacker:
    encoding: str
    on_damage: OnDamage
    takes_small: bool  # small members are given whole, to be `opened` if need be

    def within(self, raw: io.RawIOBase, account: Account) -> Iterator[Source | SmallFile]:
        return self._within(account.name, raw, self.encoding, account, 0)

    def opened(self, file: SmallFile) -> Iterator[Source | SmallFile]:
        return self._within(file.name, io.BytesIO(file.content), self.encoding, file.account, file.depth)

    def _within(self, name: str, raw: Any, encoding: str, account: Account, depth: int) -> Iterator[Source | SmallFile]:
        if depth > MAX_NESTING:
            raise InputError(f"{name} is packed over {MAX_NESTING} layers deep. Unpack it and give the folder.")
        try:
            source = Source.of(name, raw, encoding, account.name)
            if (members := _members(source, account)) is None:
                yield source
            for member in members or ():
                if self.takes_small and member.size <= SMALL_BYTES:
                    yield from self._whole(member, account, depth + 1)
                else:
                    inner = Unpacked(member.name, member.stream, account if member.expands else None)
                    yield from self._within(member.name, inner, member.encoding, account, depth + 1)
        except Damaged as error:
            self.on_damage(error)

    def _whole(self, member: Member, account: Account, depth: int) -> Iterator[SmallFile]:
        try:
            with naming_damage(member.name):
                content = member.stream.read(SMALL_BYTES + 1)
        except Damaged as error:
            self.on_damage(error)
        else:
            account.expand(len(content) * member.expands)
            yield SmallFile(member.name, content, account, depth)


def _members(source: Source, account: Account) -> Iterator[Member] | None:
    if source.name.lower().endswith(NOT_UNPACKED):
        return None
    if source.head[257:262] == b"ustar":
        return _tar_members(source)
    if source.head.startswith(b"PK\x03\x04"):
        return _zip_members(source, account)
    if source.head.startswith(b"\xd0\xcf\x11\xe0"):
        return _sheets(source, source.stream)
    for magic, decompress in DECOMPRESSORS.items():
        if source.head.startswith(magic):
            return iter([Member(source.name, decompress(source.stream), True, source.encoding)])
    return None


class _CheckedHeader(tarfile.TarInfo):
    """`tarfile` takes a missing or corrupt header for the end of the archive. Only zero blocks mark the end."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Self:
        after_zeros, archive.after_zeros = getattr(archive, "after_zeros", False), False
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            kind = type(error).__name__
            archive.after_zeros = kind == "EOFHeaderError"
            if archive.after_zeros or (after_zeros and kind == "EmptyHeaderError"):
                raise
            raise tarfile.ReadError(f"{error} at byte {archive.offset:,}") from None


def _tar_members(source: Source) -> Iterator[Member]:
    options: dict[str, Any] = {"tarinfo": _CheckedHeader, "ignore_zeros": True, "bufsize": HEAD_BYTES, "stream": True}
    with naming_damage(source.name), tarfile.open(fileobj=source.stream, mode="r|", **options) as archive:
        while member := archive.next():
            if member.isfile() and not HIDDEN.search(member.name):
                yield _member(source, member.name, archive.extractfile(member), member.issparse(), member.size)


def _zip_members(source: Source, account: Account) -> Iterator[Member]:
    with source.seekable() as file, naming_damage(source.name, NotImplementedError), zipfile.ZipFile(file) as archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            account.expand(sum(member.file_size for member in archive.infolist()))
            file.seek(0)
            yield from _sheets(source, file)
            return
        for member in archive.infolist():
            if member.is_dir() or HIDDEN.search(member.filename):
                continue
            try:
                stream = archive.open(member)
            except RuntimeError:
                raise InputError(
                    f"{source.name} has a password or an unusual compression. Unpack it and give the folder."
                ) from None
            yield _member(source, member.filename, stream, True, member.file_size)


def _sheets(source: Source, file: IO[bytes]) -> Iterator[Member]:
    for name, text in sheets(source.name, file):
        yield _member(source, name, text, False)._replace(encoding="utf-8")


def _member(source: Source, name: str, stream: Any, expands: bool, size: float = inf) -> Member:
    return Member(f"{source.name}/{printable(name.removeprefix('./'))}", stream, expands, source.encoding, size)
