"""Cuts JSON Lines, arrays and pretty-printed JSON into records without parsing them."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO

import msgspec

from storyline.posts.formats.native import encode_record
from storyline.posts.limits import MAX_RECORD_BYTES, InvalidRecord, too_large
from storyline.posts.records import Notice
from storyline.sources.encode import rejection_message
from storyline.sources.options import Messages, UnreadableFile

ENVELOPE = re.compile(
    r'\s*\{\s*(?:"\w+"\s*:\s*\d+\s*,\s*){0,5}'
    r'"(?:tweets|statuses|posts|results|items|records|feed)"\s*:\s*\[\s*\{'
)
ABORT_CHARS = 4 * MAX_RECORD_BYTES  # past this, the rest of the file is given up

_IN_STRING = r'(?:[^"\\\n]++|\\[^\n])*+'
_REST_OF_STRING = re.compile(_IN_STRING)
_UP_TO_BRACE = re.compile(rf'(?:[^"{{}}]++|"{_IN_STRING}")*+')
_check_syntax = msgspec.json.Decoder(msgspec.Raw).decode
_PUNCTUATION = " \t\n,;[]\ufeff"
_BLANK = encode_record(Notice("blank"))
_TOO_LARGE = too_large("the record", MAX_RECORD_BYTES, "bytes")


def read_json_lines(lines: Iterator[str | None]) -> Messages:
    """Yields each line of JSON Lines with its number. One that is too long becomes a rejection."""
    for number, line in enumerate(lines, 1):
        if line is None:
            yield number, rejection_message(_TOO_LARGE)
        else:
            yield number, line.strip().encode(errors="surrogateescape") or _BLANK


def is_plain_json_lines(start: bytes) -> bool:
    """Whether a file's first bytes open a line that is one object, in UTF-8 and with ordinary line ends."""
    line, newline, _ = start.partition(b"\n")
    line = line.removesuffix(b"\r")
    is_one_line = line.endswith(b"}") if newline else len(line) >= 4096
    opening = line[:200].decode(errors="replace")
    return is_one_line and opening.startswith('{"') and b"\r" not in line and not ENVELOPE.match(opening)


def read_plain_json_lines(stream: IO[bytes]) -> Messages:
    """Yields the lines of a UTF-8 file as bytes, which spares decoding and encoding them."""
    read_line = partial(stream.readline, MAX_RECORD_BYTES + 1)
    for number, line in enumerate(iter(read_line, b""), 1):
        size = len(line)
        while len(line) > MAX_RECORD_BYTES and not line.endswith(b"\n"):
            line = read_line()
            if (size := size + len(line)) > ABORT_CHARS:
                raise _line_too_long(number)
        yield number, (line.strip() or _BLANK) if size <= MAX_RECORD_BYTES else rejection_message(_TOO_LARGE)


def _line_too_long(line: int) -> UnreadableFile:
    return UnreadableFile(f"line {line}: {_TOO_LARGE}; write one post a line")


def read_document(pieces: Iterator[str]) -> Messages:
    """Yields each outermost object, whatever arrays hold them and however they span lines."""
    parts: list[str] = []
    line = first_line = 1
    size = 0
    around, found = _GapTracker(), False
    for text, inside, ends in _segments(_chunks(pieces)):
        if not inside:
            if stray := around.read(text):
                refused = InvalidRecord("unknown_format", 'expected objects such as {"text": "…"}')
                yield line + text.count("\n", 0, text.index(stray)), rejection_message(refused, stray)
        elif around.open_arrays > 0 or not around.in_envelope:  # not the envelope's own metadata
            first_line, found = first_line if size else line, True
            size += len(text)
            if size <= MAX_RECORD_BYTES:
                parts.append(text)
            elif size > ABORT_CHARS:
                raise _line_too_long(first_line)
            if ends:
                yield first_line, _join(parts) if size <= MAX_RECORD_BYTES else rejection_message(_TOO_LARGE)
                parts, size = [], 0
        line += text.count("\n")
    if size or around.open_arrays > 0:
        cause = "this record never ends, so nothing after it was read" if size else "the array never ends"
        refused = InvalidRecord("malformed", f"{cause}; the file is cut off or a bracket is missing")
        yield first_line if size else line, rejection_message(refused, parts[0] if parts else "")
    elif not found:
        yield line, encode_record(Notice("empty_page"))


class _GapTracker:
    """Tracks the arrays and the envelope that are open between records."""

    def __init__(self) -> None:
        self.open_arrays = 0
        self.in_envelope = False

    def read(self, text: str) -> str:
        """Consumes the text between two records, and returns whatever doesn't belong there."""
        self.open_arrays += text.count("[") - text.count("]")
        if self.in_envelope or "{" in text:
            self.in_envelope = text.rfind("{") >= text.rfind("}")
            return ""
        return text.strip(_PUNCTUATION)


def _join(parts: list[str]) -> bytes:
    return "".join(parts).replace("\n", " ").encode(errors="surrogateescape")


def _chunks(pieces: Iterator[str]) -> Iterator[str]:
    """Joins the pieces into large chunks, with one kind of line end."""
    parts, size = [], 0
    for piece in pieces:
        parts.append(piece)
        size += len(piece)
        if size > 30_000:
            yield "".join(parts).replace("\r\n", "\n").replace("\r", "\n")
            parts, size = [], 0
    yield "".join(parts).replace("\r\n", "\n").replace("\r", "\n")


def _closing_brace(chunk: str, start: int) -> int | None:
    """Finds a pretty-printed object's end by its indentation, which spares following every brace."""
    if not chunk.startswith("{\n", start):
        return None
    lead = chunk[max(start - 64, 0) : start].rpartition("\n")[2]
    end = chunk.find("\n" + (lead if lead.isspace() else "") + "}", start)
    end = end > 0 and chunk.index("}", end)
    try:
        return end if end and _check_syntax(chunk[start : end + 1]) else None
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None


def _segments(chunks: Iterator[str]) -> Iterator[tuple[str, bool, bool]]:
    """Cut the text where an outermost object starts or ends: (text, is inside one, ends one).

    Only braces outside strings count. A string that is never closed ends with its line. An envelope
    such as `{"tweets": […]}` may be of any size, so it doesn't count as an object.
    """
    depth, in_string, carried = 0, False, ""
    for chunk in chunks:
        chunk, carried = carried + chunk, ""
        start = position = 0
        while True:
            match = (_REST_OF_STRING if in_string else _UP_TO_BRACE).match(chunk, position)
            position = match.end() if match else position
            stop = chunk[position : position + 1]
            if not stop:
                break
            position += 1
            if stop == "\\" and position == len(chunk):  # what it escapes is in the next chunk
                chunk, carried = chunk[:-1], stop
                break
            if in_string or stop == '"':
                in_string = not in_string
            elif stop == "{" and (depth or not ENVELOPE.match(chunk, position - 1)):
                depth += 1
                if depth == 1:
                    yield chunk[start : position - 1], False, False
                    start = position - 1
                    position = _closing_brace(chunk, start) or position
            elif stop == "}" and depth:
                depth -= 1
                if depth == 0:
                    yield chunk[start:position], True, True
                    start = position
        yield chunk[start:], depth > 0, False
