"""Checks whether a log that has lost its start still has all the posts of a new node's window."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

import numpy as np
from confluent_kafka import OFFSET_BEGINNING, KafkaError, TopicPartition

from storyline.arrays.types import Longs
from storyline.counts.retention import Window, is_dated
from storyline.kafka.connection import Cluster
from storyline.kafka.envelope import ForeignMessage, NewerVersion, decode_envelope
from storyline.kafka.topic_config import read_retention_ms

_LIVE_MS = 300_000  # a stream whose posts arrive this soon has a window that ends now
_STRAYS = 0.1  # the share of a batch's dates, at either end, that is not believed


def log_covers_window(cluster: Cluster, width_ms: int) -> bool:
    """Whether the log still has every post of the window. Reads only as much as it takes to tell."""
    retention_ms = read_retention_ms(cluster.admin(), cluster.topics.observations)
    return covers(_read_times(cluster), width_ms, now_ms=int(time.time() * 1000), retention_ms=retention_ms)


def covers(batches: Iterable[tuple[int, Longs]], width_ms: int, *, now_ms: int, retention_ms: int) -> bool:
    """Whether the posts that Kafka dropped are older than the window. A batch is its arrival and post times.

    They arrived before the first batch, and longer ago than the retention. An archive's window ends at its
    own newest posts, so there they are taken to be older than the first posts that are left.
    """
    dropped_ms, dated = now_ms - retention_ms, False
    for arrival_ms, times in batches:
        dropped_ms = min(dropped_ms, arrival_ms)
        if not len(times := np.sort(times[is_dated(Window(arrival_ms).retention_stamps(times))])):
            continue
        strays = int(_STRAYS * (len(times) - 1))
        newest_ms = int(times[-1 - strays])
        if not dated:
            dropped_ms, dated = min(dropped_ms, int(times[strays])), True
        if (live := arrival_ms - newest_ms <= _LIVE_MS) or dropped_ms <= newest_ms - width_ms:
            return not live or dropped_ms <= now_ms - width_ms
    return not dated and dropped_ms <= now_ms - width_ms


def _read_times(cluster: Cluster) -> Iterator[tuple[int, Longs]]:
    with closing(cluster.consumer("count", enable_partition_eof=True)) as consumer:
        consumer.assign([TopicPartition(cluster.topics.observations, 0, OFFSET_BEGINNING)])
        while True:
            if (message := consumer.poll(1)) is None:
                continue
            if (error := message.error()) is None:
                with suppress(ForeignMessage, NewerVersion):  # which count reports
                    yield message.timestamp()[1], decode_envelope(message.value() or b"").batch.posts.times
            elif error.code() in (KafkaError._PARTITION_EOF, KafkaError._AUTO_OFFSET_RESET):
                return
