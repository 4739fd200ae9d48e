"""Copies rejected input to `tweets-rejected`, in pieces if it is over that topic's message limit."""

import logging
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from confluent_kafka import KafkaError, Message

from storyline import metrics
from storyline.kafka.connection import Cluster
from storyline.kafka.sender import find_message_limit, is_too_large
from storyline.posts.records import Rejection

_BATCH_BYTES = 10_000
_LEAST_BYTES = 256
_REASON_CHARS = 300

_log = logging.getLogger("storyline.extract")


class _Piece(NamedTuple):
    headers: dict[str, str]
    raw: bytes
    start: int
    stop: int


class DeadLetters:
    """The producer of the dead-letter topic.

    A piece that Kafka finds too large is sent again in halves. Count keeps each rejection regardless.
    """

    def __init__(self, cluster: Cluster, tick: Callable[[], None]) -> None:
        limit = find_message_limit(cluster, cluster.topics.rejected)
        # Kafka's limit is on a batch of messages, so a large batch would fail small ones.
        self._producer = cluster.producer(retry_forever=True, batch_size=min(limit, _BATCH_BYTES))
        self._topic, self._limit, self._tick = cluster.topics.rejected, limit, tick
        self._unsent: deque[_Piece] = deque()
        self._last_sent: tuple[str, bytes] | None = None
        self._last_failure: str | None = None

    def send(self, raw: bytes, rejections: Sequence[Rejection], origin: str) -> None:
        """Sends one copy of a record, however many of the things in it were rejected."""
        for rejection in rejections:
            metrics.REJECTED.labels(rejection.code).inc()
        if self._last_sent and self._last_sent[0] == origin and self._last_sent[1] is raw:
            return  # its posts are being rejected one by one, after parsing
        self._last_sent = origin, raw
        code, reason = rejections[0].code, rejections[0].reason[:_REASON_CHARS]
        headers = {"code": code, "reason": reason, "origin": origin, "rejections": str(len(rejections))}
        step = max(self._limit - len(str(headers).encode()), _LEAST_BYTES)
        for start in range(0, max(len(raw), 1), step):
            self._unsent.append(_Piece(headers, raw, start, min(start + step, len(raw))))
        self._produce()

    def await_delivered(self) -> None:
        """Blocks until Kafka has taken or refused every piece."""
        while self._producer.flush(0.1) or self._unsent:
            self._tick()
            self._produce()

    def _produce(self) -> None:
        while self._unsent:
            headers, raw, start, stop = piece = self._unsent.popleft()
            if stop - start < len(raw):
                headers = headers | {"start": str(start), "size": str(len(raw))}
            try:
                self._producer.produce(
                    self._topic,
                    raw[start:stop],
                    headers=dict(headers),
                    on_delivery=partial(self._note_delivery, piece),
                )
            except BufferError:
                self._unsent.appendleft(piece)
                self._tick()
                self._producer.poll(0.1)
        self._producer.poll(0)

    def _note_delivery(self, piece: _Piece, error: KafkaError | None, _: Message) -> None:
        size = piece.stop - piece.start
        if error and is_too_large(error) and size > _LEAST_BYTES:
            self._limit = min(self._limit, max(size // 2, _BATCH_BYTES))
            middle = piece.start + size // 2
            self._unsent += (piece._replace(stop=middle), piece._replace(start=middle))
        elif error and error.str() != self._last_failure:
            self._last_failure = error.str()
            _log.error("Rejected records are tallied, but not copied to %s: %s.", self._topic, error.str())
