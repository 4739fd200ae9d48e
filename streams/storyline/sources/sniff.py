"""Tells whether a text stream is JSON Lines, a JSON document or a table, and reads it."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

from storyline.posts.limits import MAX_RECORD_BYTES, MAX_ROW_CHARS
from storyline.sources.delimited import read_delimited
from storyline.sources.json_stream import (
    ABORT_CHARS,
    ENVELOPE,
    is_plain_json_lines,
    read_document,
    read_json_lines,
    read_plain_json_lines,
)
from storyline.sources.objects import read_flat_objects
from storyline.sources.options import Messages, NoPosts, ReadOptions, UnreadableFile

_PIECE_CHARS = 1 << 16
_JSON = re.compile(r'\s*(?:(?:\[\s*)?\{\s*(?:"(?!")|\}|$)|\[\s*\]?\s*$|\[\s*[\["0-9]|"\{\\")')
_SCRIPT = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=")


def read_text(stream: IO[bytes], start: bytes, name: str, options: ReadOptions) -> Messages:
    """Reads the records in a text stream. `start` is a peek at its first bytes."""
    if options == ReadOptions() and is_plain_json_lines(start):
        return read_flat_objects(read_plain_json_lines(stream), options)
    if start.startswith(codecs.BOM_UTF8) and not codecs.lookup(options.encoding).name.startswith("utf-8"):
        raise UnreadableFile(f"it is marked as UTF-8; read it without --encoding {options.encoding}")
    # A byte that isn't valid stays in the text as a surrogate, so that only its record is rejected.
    text = io.TextIOWrapper(stream, encoding=options.encoding, errors="surrogateescape", newline="")
    pieces = iter(partial(text.readline, _PIECE_CHARS), "")  # lines, with long ones in parts
    blocks = iter(
        lambda: text.read(_PIECE_CHARS // 2) + text.readline(_PIECE_CHARS), ""
    )  # many lines at once
    head = [next(pieces, "").removeprefix("\ufeff")]
    if "\0" in head[0].rstrip("\0\r\n"):
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise UnreadableFile("it is text in UTF-16; save it as UTF-8, or use --encoding utf-16")
        raise NoPosts("it is binary, or text in UTF-16 (use --encoding utf-16); expected JSON, CSV or xlsx")
    if script := _SCRIPT.match(head[0]):
        options.report.add_format("Twitter archive item")
        return read_document(chain([head[0][script.end() :]], blocks))
    # A few lines may come before the first whole record: the tail of a cut one, or a comment.
    while not _JSON.match(head[-1]):
        if sum(1 for piece in head if piece.strip()) == 3 or len(head) > 1000 or not _extend(head, pieces):
            return read_delimited(_whole_lines(chain(head, pieces), MAX_ROW_CHARS), name, options)
    if _is_document(head, pieces):
        messages = read_document(chain(head, blocks))
    else:
        messages = read_json_lines(_whole_lines(chain(head, pieces), MAX_RECORD_BYTES))
    return read_flat_objects(messages, options)


def _extend(head: list[str], pieces: Iterator[str]) -> bool:
    following = list(islice(pieces, 1))
    head += following
    return bool(following)


def _is_document(head: list[str], pieces: Iterator[str]) -> bool:
    """Whether the JSON that starts in the last piece of `head` is an array or is spread over lines."""
    first = head[-1].strip()
    if first.startswith("[") or first == "{":
        return True
    if len(head[-1]) >= _PIECE_CHARS - 1:
        return bool(ENVELOPE.match(first))
    if first.endswith(("}", '}"')):
        return False
    return _extend(head, pieces) and bool(head[-1].strip()) and not head[-1].startswith(("{", '"{'))


def _whole_lines(pieces: Iterator[str], limit: int) -> Iterator[str | None]:
    """Yields each line with its end, or None for one of over `limit` characters."""
    for piece in pieces:
        if len(piece) < _PIECE_CHARS - 1 or piece[-1] in "\r\n":
            yield piece
            continue
        parts, size = [piece], len(piece)
        for part in pieces:
            size += len(part)
            if size <= limit:
                parts.append(part)
            elif size > ABORT_CHARS:
                raise UnreadableFile(
                    f"a line is far over the limit of {limit:,} characters; write one post a line"
                )
            if part[-1] in "\r\n":
                break
        yield "".join(parts) if size <= limit else None
