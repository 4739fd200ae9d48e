"""Encodes rejections, and splits records that are too large for one Kafka message."""

from collections.abc import Iterable, Iterator

from storyline.posts.formats.native import encode_record
from storyline.posts.limits import MAX_MESSAGE_BYTES, InvalidRecord, too_large
from storyline.posts.parse import parse_record


def rejection_message(refused: InvalidRecord, record: bytes | str = "") -> bytes:
    """Encodes a refused record as a rejection in our own JSON, to be sent in its place."""
    return encode_record(refused.rejection(record))


def fit_messages(messages: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """Passes on numbered records, splitting any that is too large for a Kafka message."""
    for line, raw in messages:
        for part in (raw,) if len(raw) <= MAX_MESSAGE_BYTES else split_oversized(raw):
            yield line, part


def split_oversized(raw: bytes, limit: int = MAX_MESSAGE_BYTES) -> Iterator[bytes]:
    """Parses a record that is too large for one message, and yields one for each item in it."""
    for message in map(encode_record, parse_record(raw)):
        if len(message) > limit:
            yield rejection_message(too_large("the record", limit, "bytes"), message)
        else:
            yield message
