"""Files, folders and standard input, to a stream of JSON records."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from storyline.posts.limits import MAX_MESSAGE_BYTES, Refused
from storyline.sources.containers import DAMAGE, Metered, read_stream
from storyline.sources.messages import rejection_message, split_oversized
from storyline.sources.options import Messages, ReadOptions, UnreadableFile
from storyline.sources.selection import ACCOUNT_FILE, data_files, needs_owner, with_owner

__all__ = ["ReadOptions", "UnreadableFile", "find_files", "read_file"]

_STDIN = Path("-")
_BUFFER_BYTES = 1 << 16


def find_files(paths: Sequence[Path]) -> list[Path]:
    """Replace each folder by the data files under it, in order of name."""
    found: list[Path] = []
    for path in paths:
        if path == _STDIN or not path.is_dir():
            found.append(path)
        elif files := data_files(file.relative_to(path) for file in path.rglob("*") if file.is_file()):
            found += [path / file for file in files]
        else:
            raise UnreadableFile(f"{path}: the folder has no data files")
    return found


def read_file(
    path: Path, *, options: ReadOptions, on_progress: Callable[[int], None] | None = None
) -> Iterator[tuple[int, bytes]]:
    """Yield each record's line number and its JSON, which has no newline and fits a Kafka message.

    What is broken comes as an encoded `Rejection`. `on_progress` gets the bytes consumed on disk so far.
    Raises `UnreadableFile` if the file, or all the rest of it, can't be used.
    """
    name = "standard input" if path == _STDIN else path
    line = -1
    try:
        options.check()
        with ExitStack() as stack:
            for message in _open(path, options, on_progress, stack):
                line = message[0]
                if len(message[1]) <= MAX_MESSAGE_BYTES:
                    yield message
                else:
                    yield from ((line, part) for part in split_oversized(message[1]))
        if line < 0:
            raise UnreadableFile("it holds no records")
    except UnreadableFile as error:
        raise UnreadableFile(f"{name}: {error}") from error
    except EOFError as error:
        if line < 0:
            raise UnreadableFile(f"{name}: the compressed file is cut off; fetch it again") from error
        yield line + 1, rejection_message(Refused("malformed", "the compressed file is cut off here"))
    except UnicodeError as error:
        raise UnreadableFile(
            f"{name}: it is not {options.encoding}; name its encoding with --encoding"
        ) from error
    except DAMAGE as error:
        where = f" after line {line}" if line > 0 else ""
        cause = getattr(error, "strerror", None) or f"it is damaged{where} ({error}); fetch it again"
        raise UnreadableFile(f"{name}: {cause}") from error


def _open(
    path: Path, options: ReadOptions, on_progress: Callable[[int], None] | None, stack: ExitStack
) -> Messages:
    disk = sys.stdin.buffer if path == _STDIN else stack.enter_context(path.open("rb"))
    stream = io.BufferedReader(Metered(disk, on_progress, seekable=disk.seekable()), _BUFFER_BYTES)
    messages = read_stream(stream, path.name, options)
    if needs_owner(path) and path.with_name(ACCOUNT_FILE).is_file():
        return with_owner(messages, stack.enter_context(path.with_name(ACCOUNT_FILE).open("rb")))
    return messages
