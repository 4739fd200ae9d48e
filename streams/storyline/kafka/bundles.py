"""Packs many records into one message of the `tweets` topic: JSON Lines, labelled by the message's key.

A header would be more usual, but confluent-kafka can crash on reading one whose name isn't UTF-8.
"""

from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from storyline.posts.limits import holds_private_post

WATCH_KEY = b"storyline-watch"  # of a message that holds a watch, and no records
_MARK = b"storyline-bundle"
_FULL_BYTES = 256_000
_FULL_RECORDS = 2000
_ORIGIN_CHARS = 500  # every rejection repeats it
_JOB_CHARS = 64


class Bundle(Struct, frozen=True):
    """Raw input records that travel in one Kafka message, with their origin and line numbers."""

    origin: str  # a file's name or an address
    lines: list[int]
    records: list[bytes]


class _Label(Struct, frozen=True):
    job: str | None
    origin: str
    lines: Annotated[list[int], Meta(max_length=_FULL_RECORDS)]


def make_bundles(origin: str, records: Iterable[tuple[int, bytes]]) -> Iterator[Bundle]:
    """Groups numbered records into bundles. If reading fails, those read so far come out first."""
    bundle, size = Bundle(origin, [], []), 0
    try:
        for line, record in records:
            if holds_private_post(record):  # its text must not reach the topic
                record = _as_parsed(record)
            if size and (size + len(record) > _FULL_BYTES or len(bundle.lines) == _FULL_RECORDS):
                yield bundle
                bundle, size = Bundle(origin, [], []), 0
            bundle.lines.append(line)
            bundle.records.append(record)
            size += len(record) + 1
    except Exception:
        if size:
            yield bundle
        raise
    if size:
        yield bundle


def _as_parsed(record: bytes) -> bytes:
    from storyline.posts.formats.native import encode_record  # slow to import, and clients seldom need them
    from storyline.posts.parse import parse_record

    return b"[%b]" % b",".join(map(encode_record, parse_record(record)))


def to_message(bundle: Bundle, job: str | None) -> tuple[bytes, bytes]:
    """Encodes a bundle as a Kafka message's value and key."""
    label = _Label(job, bundle.origin[-_ORIGIN_CHARS:], bundle.lines)
    return b"\n".join(bundle.records), _MARK + msgspec.json.encode(label)


def from_message(value: bytes, key: bytes | None, origin: str, offset: int) -> tuple[Bundle, str | None]:
    """Decodes a Kafka message into a bundle and its job's id. One with no bundle key is one record."""
    try:
        label = msgspec.json.decode((key or b"").partition(_MARK)[2], type=_Label)
        records = value.split(b"\n", len(label.lines))
        if len(records) == len(label.lines) and all(abs(line) < 2**63 for line in label.lines):
            job = label.job and label.job[:_JOB_CHARS]
            return Bundle(label.origin[-_ORIGIN_CHARS:], label.lines, records), job
    except (ValueError, RecursionError):
        pass
    return Bundle(origin, [offset], [value]), None
