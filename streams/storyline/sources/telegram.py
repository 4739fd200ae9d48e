"""Cuts a Telegram Desktop export, of one chat or of a whole account, into chats of a few messages each."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

import msgspec

from storyline.posts.limits import MAX_RECORD_BYTES, too_large
from storyline.sources.options import Messages, UnreadableFile

# A quote inside a JSON string is escaped, so neither of these can match there.
_NAME = rb'"name":\s*(?:null|"(?:[^"\\\n]|\\.){0,2000}"),\s*'
_CHAT = rb'(?:%b)?"type":\s*"\w+",\s*"id":\s*-?\d+,\s*"messages":\s*\[' % _NAME
_MESSAGE = rb'"id":\s*-?\d+,\s*"type":\s*"(?:message|service|unsupported)"'
_START = re.compile(rb"\{\s*+(?:%b|(%b))" % (_MESSAGE, _CHAT))
_EXPORT = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*\{\s*(?:%b|"about":\s*"[^"]*Telegram|"(?:left_)?chats":\s*\{\s*"(?:about|list)")'
    % _CHAT
)
_CHUNK_BYTES = 1 << 16
_BATCH_BYTES = 30_000
_check_syntax = msgspec.json.Decoder(msgspec.Raw).decode


def is_export(start: bytes) -> bool:
    """Whether a file's first bytes are those of a Telegram Desktop export."""
    return _EXPORT.match(start) is not None


def read_export(stream: IO[bytes]) -> Messages:
    """Reads an export's chats, but not its contacts or sessions. A record has its first message's line."""
    header, size = b"", 0
    batch: list[tuple[int, bytes]] = []
    for line, chat, message in _split(stream):
        if batch and (chat != header or size > _BATCH_BYTES):
            yield from _as_chat(header, batch)
            batch, size = [], 0
        header, size = chat, size + len(message)
        batch.append((line, message))
    if batch:
        yield from _as_chat(header, batch)


def _split(stream: IO[bytes]) -> Iterator[tuple[int, bytes, bytes]]:
    """Yields each message's line, the opening of its chat, and its text up to the next message or chat."""
    buffer, chat, line, in_message = b"", b"", 1, False
    for chunk in iter(partial(stream.read, _CHUNK_BYTES), b""):
        resume = max(len(buffer) - _CHUNK_BYTES, 1 if in_message else 0)
        buffer, start = buffer + chunk, 0
        for match in _START.finditer(buffer, resume):
            if in_message:
                yield line, chat, buffer[start : match.start()]
            line += buffer.count(b"\n", start, match.start())
            start, in_message, chat = match.start(), not match[1], match[0] if match[1] else chat
        if not in_message:  # keep only what may be the beginning of a match
            end = max(start, len(buffer) - _CHUNK_BYTES)
            line, start = line + buffer.count(b"\n", start, end), end
        buffer = buffer[start:]
        if len(buffer) > MAX_RECORD_BYTES:
            raise UnreadableFile(f"line {line}: {too_large('the message', MAX_RECORD_BYTES, 'bytes')}")
    if in_message:
        yield line, chat, buffer


def _as_chat(header: bytes, batch: list[tuple[int, bytes]]) -> Messages:
    """Wraps the messages in one chat record or, if that isn't valid JSON, in one record each."""
    record = _one_line(header + b"".join([message for _, message in batch]).rstrip(b", \t\r\n") + b"]}")
    try:
        _check_syntax(record)
    except (ValueError, msgspec.DecodeError, RecursionError):
        yield from ((line, _one_line(header + _trim(message) + b"]}")) for line, message in batch)
    else:
        yield batch[0][0], record


def _trim(message: bytes) -> bytes:
    text = message.decode(errors="surrogateescape")
    try:
        return text[: json.JSONDecoder(strict=False).raw_decode(text)[1]].encode(errors="surrogateescape")
    except (ValueError, RecursionError):  # the parser says what is wrong with it
        return message


def _one_line(text: bytes) -> bytes:
    return text.replace(b"\n", b" ")
