"""Opens compressed files and archives, told by their first bytes and never by their names."""

import bz2
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from isal import igzip, isal_zlib

from storyline.posts.limits import MAX_WRAPPING
from storyline.sources import telegram
from storyline.sources.file_filter import data_files, is_data
from storyline.sources.options import Messages, ReadOptions, UnreadableFile
from storyline.sources.probe import read_parts
from storyline.sources.sniff import read_text
from storyline.sources.twitter_archive import complete_archive_items

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CORRUPTION_ERRORS: tuple[Any, ...] = (
    OSError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)

_PEEK_BYTES = 8192
_LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}  # 2 GB, as Reddit's dumps use
_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": igzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": partial(zstd.open, options=_LONG_WINDOW),
}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file; save it as xlsx or CSV",
    b"SQLite format 3\0": "an SQLite database; export its posts as CSV or JSON Lines",
    b"7z\xbc\xaf": "a 7z archive; unpack it first",
    b"Rar!\x1a": "a RAR archive; unpack it first",
}


def read_stream(stream: Any, name: str, options: ReadOptions, depth: int = 0) -> Messages:
    """Unpacks a binary stream, which must have `peek`, and reads the records in it."""
    if depth > MAX_WRAPPING:
        raise UnreadableFile(f"it is packed more than {MAX_WRAPPING} levels deep; unpack it first")
    start = stream.peek(_PEEK_BYTES)
    for magic, decompress in _DECOMPRESSORS.items():
        if start.startswith(magic):
            with decompress(stream) as unpacked:
                yield from read_stream(unpacked, name, options, depth + 1)
            return
    for magic, what in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise UnreadableFile(f"it is {what}")
    if start.startswith((b"PK\3\4", b"PK\5\6", b"PAR1\x15")):
        if depth or not stream.seekable():
            raise UnreadableFile(
                "a zip, xlsx or Parquet file can't be read from a pipe or an archive; name the file itself"
            )
        if start.startswith(b"PK"):
            yield from _read_zip(stream, name, options)
        else:
            from storyline.sources.parquet import read_parquet

            yield from read_parquet(stream, options)
    elif start[257:263] in (b"ustar\0", b"ustar "):
        yield from read_parts(_tar_members(stream, options, depth + 1))
    elif telegram.is_export(start):
        options.report.add_format("Telegram message")
        yield from telegram.read_export(stream)
    else:
        yield from read_text(stream, start, name, options)


def _read_zip(stream: IO[bytes], name: str, options: ReadOptions) -> Messages:
    from storyline.sources import xlsx

    try:
        with zipfile.ZipFile(stream) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise UnreadableFile("it is protected by a password; unpack it first")
            members = {
                PurePosixPath(m.filename): m for m in archive.infolist() if not m.filename.endswith("/")
            }
            if PurePosixPath(xlsx.WORKBOOK) in members:
                yield from xlsx.read_workbook(archive, name, options)
            elif PurePosixPath("content.xml") in members:
                raise UnreadableFile("it is an OpenDocument file; save it as xlsx or CSV")
            else:
                paths = data_files(members)
                yield from read_parts((str(p), _zip_member(archive, members, p, options)) for p in paths)
    except NotImplementedError as error:
        raise UnreadableFile(f"this kind of zip file can't be read ({error}); unpack it first") from error


def _zip_member(
    archive: zipfile.ZipFile,
    members: dict[PurePosixPath, zipfile.ZipInfo],
    path: PurePosixPath,
    options: ReadOptions,
) -> Messages:
    def beside(name: str) -> IO[bytes] | None:
        return archive.open(members[path.with_name(name)]) if path.with_name(name) in members else None

    with archive.open(members[path]) as member:
        yield from complete_archive_items(read_stream(member, path.name, options, 1), path.name, beside)


def _tar_members(stream: IO[bytes], options: ReadOptions, depth: int) -> Iterator[tuple[str, Messages]]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        while (member := archive.next()) is not None:
            archive.members.clear()  # type: ignore[attr-defined]  # it would remember every one
            path = PurePosixPath(member.name)
            if member.isfile() and is_data(path) and (contents := archive.extractfile(member)):
                yield (
                    member.name,
                    read_stream(io.BufferedReader(CountingReader(contents)), path.name, options, depth),
                )


class CountingReader(io.RawIOBase):
    """A stream that reports how many bytes have been read from it."""

    def __init__(
        self, stream: Any, on_progress: Callable[[int], None] | None = None, *, seekable: bool = False
    ) -> None:
        self._stream, self._on_progress, self._seekable = stream, on_progress, seekable
        self._consumed = 0

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._stream.fileno())

    def seekable(self) -> bool:
        return self._seekable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return int(self._stream.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        size: int = self._stream.readinto1(buffer)
        self._consumed += size
        if self._on_progress:
            self._on_progress(self._consumed)
        return size
