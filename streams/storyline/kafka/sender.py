"""A round-robin Kafka producer that can wait until count has stored what was sent."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from storyline.errors import StorylineError
from storyline.kafka.connection import Cluster
from storyline.kafka.topic_config import DEFAULT_KAFKA_BYTES, read_message_limit

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.002, 0.04


class MessageTooLarge(StorylineError):
    """Kafka refused a message for its size."""


def is_too_large(error: KafkaError) -> bool:
    """Whether Kafka refused a message for its size."""
    return error.code() in (KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.RECORD_LIST_TOO_LARGE)


def find_message_limit(cluster: Cluster, topic: str) -> int:
    """Returns the most bytes to put in one message of a topic. Blocks while Kafka is asked."""
    return DEFAULT_KAFKA_BYTES if cluster.embedded else read_message_limit(cluster.admin(), topic)


@dataclass(slots=True)
class _Sent:
    size: int
    offset: int | None = None  # until the broker has it


class Sender:
    """Produces to a topic's partitions in turn, with back-pressure from count. Not thread-safe.

    With a window, at most that many bytes of a partition are sent and not yet counted. That is what keeps
    the embedded broker from dropping any. `tick` is called while waiting, and may raise to give up.
    """

    def __init__(
        self,
        producer: Producer,
        topic: str,
        *,
        partitions: int,
        window_bytes: int | None,
        counted: Callable[[int], int],
        tick: Callable[[], None],
    ) -> None:
        self._producer, self._topic, self._window_bytes = producer, topic, window_bytes
        self._counted, self._tick = counted, tick
        self._uncounted: list[deque[_Sent]] = [deque() for _ in range(partitions)]
        self._turn = 0
        self._failures: list[KafkaError] = []

    def follow(self, last_offsets: Sequence[int]) -> None:
        """Holds back each partition until its offset here is counted: a killed sender may have filled it."""
        for queue, offset in zip(self._uncounted, last_offsets, strict=True):
            queue.append(_Sent(self._window_bytes or 0, offset))

    def send(self, value: bytes, key: bytes | None = None) -> None:
        """Queues a message for the next partition. Blocks while that partition's window is full."""
        partition = self._turn = (self._turn + 1) % len(self._uncounted)
        sent, queue = _Sent(len(value) + len(key or b"")), self._uncounted[partition]
        if self._window_bytes is None:
            queue.clear()  # only the last matters
        else:
            self._await(lambda: self._backlog(partition) <= max(self._window_bytes - sent.size, 0))  # type: ignore[operator]

        failures = self._failures

        def delivered(error: KafkaError | None, message: Message) -> None:
            failures.extend([error] if error else [])
            sent.offset = None if error else message.offset()

        def queued() -> bool:
            try:
                self._producer.produce(self._topic, value, key, partition=partition, on_delivery=delivered)
            except BufferError:
                return False
            except KafkaException as error:  # the client's own refusal
                failures.append(error.args[0])
            return True

        self._await(queued)
        queue.append(sent)

    def await_delivered(self) -> None:
        """Blocks until the broker has every message."""
        self._await(lambda: self._producer.flush(0.1) == 0)

    def await_counted(self) -> None:
        """Blocks until count has stored every message."""
        self._await(lambda: not any(map(self._backlog, range(len(self._uncounted)))))

    def _backlog(self, partition: int) -> int:
        queue = self._uncounted[partition]
        counted = self._counted(partition) if queue else -1
        while queue and queue[0].offset is not None and queue[0].offset <= counted:
            queue.popleft()
        return sum(sent.size + 1 for sent in queue)

    def _start_over(self) -> None:
        """Forgets what has been sent so far, so that one failure doesn't fail every later call."""
        self._failures = []
        for queue in self._uncounted:
            queue.clear()

    def _await(self, done: Callable[[], bool]) -> None:
        pause_s = _FIRST_PAUSE_S
        while True:
            self._producer.poll(0)
            finished = done()
            if failures := self._failures:
                self._start_over()
                kind = MessageTooLarge if is_too_large(failures[0]) else StorylineError
                raise kind(f"Kafka did not take a message for {self._topic}: {failures[0].str()}.")
            if finished:
                return
            self._tick()
            time.sleep(pause_s)
            pause_s = min(1.5 * pause_s, _LONGEST_PAUSE_S)
