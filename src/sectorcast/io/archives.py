"""The files inside compressed files and archives, streamed and never unpacked to disk, and the sheets of workbooks."""

import bz2
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn, Self

import pyarrow as pa
from isal import igzip

from sectorcast.base.errors import InputError
from sectorcast.base.text import printable
from sectorcast.io.faults import Damaged
from sectorcast.io.streams import HEAD_BYTES, Metered, Parts, Source, Unpacked, naming_damage
from sectorcast.io.workbooks import sheets

MAX_NESTING = 5
DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": igzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX/)")

OFFICE_TEXT = (".doc", ".docx", ".odt", ".pptx")  # packed as workbooks are

OnDamage = Callable[[Damaged], None]


class Member(NamedTuple):
    name: str
    stream: Any
    expands: bool
    encoding: str


def stop(error: Damaged) -> NoReturn:
    raise error


def unpack(parts: list[Path], name: str, encoding: str = "utf-8") -> Iterator[Source]:
    return sources_in(Parts(parts), name, encoding, stop)


def sources_in(file: Metered, name: str, encoding: str, on_damage: OnDamage) -> Iterator[Source]:
    """Each plain file or sheet within a file. One must be read before the next is asked for."""

    def within(name: str, raw: Metered | Unpacked, encoding: str, depth: int) -> Iterator[Source]:
        if depth > MAX_NESTING:
            raise InputError(f"{name} is packed over {MAX_NESTING} layers deep. Unpack it and give the folder.")
        try:
            source = Source.of(name, raw, encoding)
            if (members := _members(source, file)) is None:
                yield source
            for member in members or ():
                inner = Unpacked(member.name, member.stream, file if member.expands else None)
                yield from within(member.name, inner, member.encoding, depth + 1)
        except Damaged as error:
            on_damage(error)

    return within(name, file, encoding, 0)


def _members(source: Source, account: Metered) -> Iterator[Member] | None:
    if source.name.lower().endswith(OFFICE_TEXT):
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
                yield _member(source, member.name, archive.extractfile(member), member.issparse())


def _zip_members(source: Source, account: Metered) -> Iterator[Member]:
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
            yield _member(source, member.filename, stream, True)


def _sheets(source: Source, file: IO[bytes]) -> Iterator[Member]:
    for name, text in sheets(source.name, file):
        yield _member(source, name, text, False)._replace(encoding="utf-8")


def _member(source: Source, name: str, stream: Any, expands: bool) -> Member:
    return Member(f"{source.name}/{printable(name.removeprefix('./'))}", stream, expands, source.encoding)
