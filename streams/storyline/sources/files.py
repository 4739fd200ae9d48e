"""Reads files, folders and standard input as a stream of JSON records."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

from storyline.posts.limits import MAX_MESSAGE_BYTES, InvalidRecord
from storyline.sources.containers import CORRUPTION_ERRORS, CountingReader, read_stream
from storyline.sources.encode import rejection_message, split_oversized
from storyline.sources.file_filter import data_files, is_hidden
from storyline.sources.options import Messages, NoPosts, ReadOptions, UnreadableFile
from storyline.sources.probe import require_usable
from storyline.sources.report import ReadReport
from storyline.sources.twitter_archive import complete_archive_items

__all__ = ["NoPosts", "ReadOptions", "ReadReport", "UnreadableFile", "find_files", "other_files", "read_file"]

_STDIN = Path("-")
_BUFFER_BYTES = 1 << 16


def find_files(paths: Sequence[Path]) -> list[Path]:
    """Replace each folder by the data files under it, in order of name."""
    found: list[Path] = []
    for path in paths:
        if path == _STDIN or not path.is_dir():
            found.append(path)
        elif files := data_files(_files_under(path)):
            found += [path / file for file in files]
        else:
            raise UnreadableFile(f"{path}: the folder has no data files")
    return found


def other_files(folder: Path) -> list[Path]:
    """Returns the folder's files that `find_files` leaves out, except hidden ones, as relative paths."""
    files = _files_under(folder)
    return sorted(file for file in set(files).difference(data_files(files)) if not is_hidden(file))


def _files_under(folder: Path) -> list[Path]:
    return [file.relative_to(folder) for file in folder.rglob("*") if file.is_file()]


def read_file(
    path: Path,
    *,
    options: ReadOptions,
    on_progress: Callable[[int], None] | None = None,
    report: ReadReport | None = None,
) -> Iterator[tuple[int, bytes]]:
    """Yield each record's line number and its JSON, which has no newline and fits a Kafka message.

    What is broken comes as an encoded `Rejection`. `on_progress` gets the bytes consumed on disk so far.
    Raises `UnreadableFile` if the file has no usable record, or the rest of it can't be read.
    """
    name = "standard input" if path == _STDIN else path
    line, options = -1, replace(options, report=report or ReadReport())
    try:
        options.check()
        # Not sys.stdin's own buffer: Python aborts at exit if a thread is waiting in that.
        with open(sys.stdin.fileno() if path == _STDIN else path, "rb", closefd=path != _STDIN) as disk:
            for message in require_usable(_read(disk, path, options, on_progress)):
                line = message[0]
                if len(message[1]) <= MAX_MESSAGE_BYTES:
                    yield message
                else:
                    yield from ((line, part) for part in split_oversized(message[1]))
    except UnreadableFile as error:
        raise type(error)(f"{name}: {error}") from error
    except EOFError as error:
        if line < 0:
            raise UnreadableFile(f"{name}: the compressed file is cut off; fetch it again") from error
        yield line + 1, rejection_message(InvalidRecord("malformed", "the compressed file is cut off here"))
    except UnicodeError as error:
        raise UnreadableFile(
            f"{name}: it is not {options.encoding}; name its encoding with --encoding"
        ) from error
    except CORRUPTION_ERRORS as error:
        where = f" after line {line}" if line > 0 else ""
        cause = getattr(error, "strerror", None) or f"it is damaged{where} ({error}); fetch it again"
        if "Allocation error" in str(error):
            cause = "there is too little memory for its zstd window, which may be 2 GB"
        raise UnreadableFile(f"{name}: {cause}") from error


def _read(
    disk: IO[bytes], path: Path, options: ReadOptions, on_progress: Callable[[int], None] | None
) -> Messages:
    def beside(name: str) -> IO[bytes] | None:
        return path.with_name(name).open("rb") if path.with_name(name).is_file() else None

    stream = io.BufferedReader(CountingReader(disk, on_progress, seekable=disk.seekable()), _BUFFER_BYTES)
    return complete_archive_items(read_stream(stream, path.name, options), path.name, beside)
