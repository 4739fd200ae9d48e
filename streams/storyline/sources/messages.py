"""Records as Kafka messages."""

from collections.abc import Iterable, Iterator

from storyline.posts.limits import MAX_MESSAGE_BYTES, Refused, too_large
from storyline.posts.own import encode_record
from storyline.posts.parse import parse_record
from storyline.sources.options import Messages, UnreadableFile


def rejection_message(refused: Refused, record: bytes | str = "") -> bytes:
    return encode_record(refused.rejection(record))


def split_oversized(raw: bytes) -> Iterator[bytes]:
    """A record too large for one message, parsed here and sent as one message for each thing in it."""
    for message in map(encode_record, parse_record(raw)):
        if len(message) > MAX_MESSAGE_BYTES:
            yield rejection_message(too_large("the record", MAX_MESSAGE_BYTES, "bytes"), message)
        else:
            yield message


def read_parts(parts: Iterable[tuple[str, Messages]]) -> Messages:
    """The named members of an archive, or sheets of a workbook. One that is unusable becomes a rejection."""
    waiting: list[str] = []  # held back, since they are the file's error if no part is usable
    used = False
    for name, messages in parts:
        try:
            for message in messages:
                used = True
                yield message
        except UnreadableFile as error:
            waiting.append(f"{name}: {error}")
        if used or len(waiting) > 100:
            yield from ((0, rejection_message(Refused("unknown_format", reason))) for reason in waiting)
            waiting.clear()
    if waiting:
        raise UnreadableFile(waiting[0])
