"""Keeps the log's time moving while no posts come, so that a window moves alike on every node."""

import logging
import time

from confluent_kafka import KafkaError, Message, Producer

from storyline.kafka.connection import Cluster
from storyline.settings import parse_window
from storyline.store.data_dir import DataDir

_CHECK_S = 0.5
_TICKS_PER_WINDOW = 100
_SHORTEST_S, _LONGEST_S = 1, 60  # between ticks
_FLUSH_S = 60

_log = logging.getLogger("storyline.node")


class Ticker:
    """Puts an empty batch on the log of a windowed store that has been idle. Kafka gives it its time."""

    def __init__(self, cluster: Cluster, folder: DataDir) -> None:
        self._cluster, self._folder = cluster, folder
        self._producer: Producer | None = None
        self._next_check = 0.0

    def poll(self) -> None:
        """Sends an empty batch if one is due. It doesn't wait for Kafka."""
        if time.monotonic() >= self._next_check:
            self._send_if_idle()

    def flush(self) -> None:
        """Sends an empty batch if the log is idle, and waits until Kafka has it."""
        self._send_if_idle()
        if self._producer is not None:
            self._producer.flush(_FLUSH_S)

    def _send_if_idle(self) -> None:
        self._next_check = time.monotonic() + _CHECK_S
        progress = self._folder.progress()
        width_ms = parse_window(progress.window)
        if width_ms is None or not progress.posts.stored or progress.log != self._cluster.log_id:
            return
        period_s = min(max(width_ms / 1000 / _TICKS_PER_WINDOW, _SHORTEST_S), _LONGEST_S)
        if time.time() < progress.time_ms / 1000 + period_s:
            return
        from storyline.counts.batch import empty_batch  # which a node without a window never loads
        from storyline.kafka.envelope import Envelope, encode_envelope

        if self._producer is None:
            self._producer = self._cluster.producer()
        tick = encode_envelope(Envelope(empty_batch(), []))
        self._producer.produce(self._cluster.topics.observations, tick, partition=0, on_delivery=_report)
        self._producer.poll(0)
        self._next_check = time.monotonic() + period_s


def _report(error: KafkaError | None, message: Message) -> None:
    if error:
        _log.warning("Can't write to %s, so the window waits for a post: %s.", message.topic(), error.str())
