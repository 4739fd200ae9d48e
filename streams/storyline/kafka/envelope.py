"""The wire format of the `observations` topic, also called the log.

    storyline-log │ checksum of the rest, 8 bytes │ version, 2 bytes │ an Envelope in MessagePack

Every later version must keep the first three fields: they tell its messages from stray and damaged ones.
Version 1 was a bare batch.
"""

from msgspec import Struct
from xxhash import xxh3_64_digest

from storyline.arrays.serialisation import pack, unpack
from storyline.counts.batch import Batch
from storyline.counts.consistency import check_batch
from storyline.counts.format1 import OldBatch, upgrade_batch
from storyline.counts.positions import Position
from storyline.errors import StorylineError

VERSION = 2

_MARK = b"storyline-log"
_CHECKED = len(_MARK) + 8  # where the part that the checksum covers starts


class Envelope(Struct, frozen=True):
    """One message of the log: a batch, and the positions of its records in `tweets`."""

    batch: Batch
    positions: list[Position]  # that the batch's offsets are indexes of. Empty if they are Kafka's own


class NewerVersion(StorylineError):
    """A later Storyline wrote the log message. To skip it would lose posts."""


class ForeignMessage(Exception):
    """A message on the log is not a whole batch of any version."""


def encode_envelope(envelope: Envelope, version: int = VERSION) -> bytes:
    """Serialises a batch for the log, with its version and checksum."""
    checked = version.to_bytes(2) + pack(envelope)
    return _MARK + xxh3_64_digest(checked) + checked


def decode_envelope(value: bytes) -> Envelope:
    """Parses and validates a message of the log, or raises `NewerVersion` or `ForeignMessage`."""
    marked, checked = value.startswith(_MARK), value[_CHECKED:]
    if marked and value[len(_MARK) : _CHECKED] != xxh3_64_digest(checked):
        raise ForeignMessage("its checksum is wrong")
    if marked and (version := int.from_bytes(checked[:2])) > VERSION:
        raise NewerVersion(f"it has version {version}, and this Storyline reads up to {VERSION}")
    try:
        envelope = (
            unpack(checked[2:], Envelope) if marked else Envelope(upgrade_batch(unpack(value, OldBatch)), [])
        )
        check_batch(envelope.batch)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise ForeignMessage(str(error)) from error
    return envelope
