"""Turns parsed records into batches that fit the log's message limit, and sends them."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from storyline import metrics
from storyline.counts.positions import Position
from storyline.kafka.connection import EMBEDDED_PARTITION_BYTES, Cluster
from storyline.kafka.dead_letters import DeadLetters
from storyline.kafka.envelope import Envelope, encode_envelope
from storyline.kafka.sender import MessageTooLarge, Sender, find_message_limit
from storyline.ner.base import Recogniser
from storyline.posts.limits import EXCERPT_CHARS, InvalidRecord
from storyline.posts.records import Post, Record, Rejection
from storyline.processors.batch_builder import BatchBuilder
from storyline.store.data_dir import DataDir

FAILED = "internal_error"  # the code of a record that our own code raised on

_FULL_RECORDS = 2000
_FULL_BYTES = 2_000_000
_MARGIN = 0.75  # of the limit, that a batch is meant to fill

_log = logging.getLogger("storyline.extract")


class Item(NamedTuple):
    """A parsed record that is waiting for the log, with its position and origin."""

    position: Position
    record: Record | bytes  # bytes are a watch
    raw: bytes  # the input that it was parsed from, perhaps with others
    origin: str
    line: int


@dataclass(slots=True)
class Pending:
    """Consecutive records of one partition of `tweets` that are not on the log yet."""

    source: str
    job: str | None
    items: list[Item] = field(default_factory=list)
    size: int = 0  # roughly, of their input
    last_offset: int = -1  # of the last message that has no later records


def reject_failure(error: Exception, raw: bytes) -> Rejection:
    """Logs an unexpected exception, and returns the rejection of the record that caused it."""
    _log.error("A record could not be read, and is rejected.", exc_info=error)
    reason = f"Storyline failed on this record with {type(error).__name__}; extract's log has the details"
    return Rejection(FAILED, reason, raw[:EXCERPT_CHARS].decode(errors="replace"))


class LogWriter:
    """Writes records to the log as batches.

    One that is too large or can't be built is halved, until the record at fault is rejected alone.
    """

    def __init__(
        self,
        cluster: Cluster,
        folder: DataDir,
        recogniser: Recogniser,
        dead_letters: DeadLetters,
        extractors: int,
        tick: Callable[[], None],
    ) -> None:
        self._recogniser, self._dead_letters, self._embedded = recogniser, dead_letters, cluster.embedded
        window_bytes = EMBEDDED_PARTITION_BYTES // extractors if cluster.embedded else None
        self._limit = window_bytes or find_message_limit(cluster, cluster.topics.observations)
        self._growth = 1.0  # the last batch's size, over that of its input
        self._sender = Sender(
            cluster.producer(retry_forever=True),
            cluster.topics.observations,
            partitions=1,
            window_bytes=window_bytes,
            counted=lambda _: folder.progress().offset_in(cluster.log_id),
            tick=tick,
        )
        if cluster.embedded:
            self._sender.follow(cluster.last_offsets(cluster.admin())[1:])

    def is_full(self, pending: Pending) -> bool:
        """Whether the pending records are enough for a batch."""
        return (
            len(pending.items) >= _FULL_RECORDS
            or pending.size >= _FULL_BYTES
            or pending.size * self._growth >= _MARGIN * self._limit
        )

    @metrics.EXTRACT_SECONDS.time()
    def write(self, pending: Pending) -> None:
        """Sends the pending records, and blocks until Kafka has them.

        The embedded broker is not waited for.
        """
        self._write(pending)

    def _write(self, pending: Pending) -> None:
        items = pending.items
        if (rejection := self._try_write(pending)) is None:
            return
        if len(items) > 1:
            middle, size = len(items) // 2, pending.size // 2
            before = items[middle].position[0] - 1
            self._write(replace(pending, items=items[:middle], size=size, last_offset=before))
            self._write(replace(pending, items=items[middle:], size=size))
        else:
            (item,) = items
            self._dead_letters.send(item.raw, [rejection], f"{item.origin}:{item.line}")
            self._send(self._encode(replace(pending, items=[item._replace(record=rejection)])))

    def _try_write(self, pending: Pending) -> Rejection | None:
        """Sends the records as one batch, or says why not."""
        several, raw = len(pending.items) > 1, pending.items[0].raw if pending.items else b""
        try:
            value = self._encode(pending)
        except Exception as error:  # noqa: BLE001 - it would recur at every restart
            # If a harmless post fails too, the record is not at fault, and the role must fail instead.
            self._encode(Pending("", None, [Item((0, 0), Post("Ann Lee is here"), b"", "", 0)]))
            return Rejection(FAILED, "") if several else reject_failure(error, raw)
        if several:
            self._growth = len(value) / max(pending.size, 1)
        try:
            if len(value) <= self._limit or not several:  # compressed, one record may still fit
                self._send(value)
                return None
        except MessageTooLarge:  # the limit has been lowered, or we may not read it
            if not pending.items:
                raise
            self._limit = min(self._limit, int(_MARGIN * len(value)))
        reason = f"with its names it takes {len(value):,} bytes, which is over the log's max.message.bytes"
        return InvalidRecord("too_large", reason).rejection(raw)

    def _encode(self, pending: Pending) -> bytes:
        draft = BatchBuilder(pending.source, pending.job)
        for index, (_, record, _, origin, line) in enumerate(pending.items):
            if isinstance(record, bytes):
                draft.watches.append(record)
            else:
                draft.add_record(record, index, origin, line)
        draft.last_offset = pending.last_offset
        positions = [item.position for item in pending.items]
        return encode_envelope(Envelope(draft.finish(self._recogniser), positions))

    def _send(self, value: bytes) -> None:
        self._sender.send(value)
        if not self._embedded:
            self._sender.await_delivered()
