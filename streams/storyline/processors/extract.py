"""The extract role: records from `tweets` become batches of observations on the log."""

import logging
import threading
from contextlib import closing, suppress
from typing import get_args

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from storyline import metrics
from storyline.counts.positions import END
from storyline.errors import StorylineError
from storyline.kafka.bundles import WATCH_KEY, from_message
from storyline.kafka.connection import Cluster
from storyline.kafka.dead_letters import DeadLetters
from storyline.messages.watches import read_watch
from storyline.posts.limits import Code
from storyline.posts.parse import parse_record
from storyline.posts.records import Record, Rejection
from storyline.processors.log_writer import FAILED, Item, LogWriter, Pending, reject_failure
from storyline.resources.recognisers import load_recogniser
from storyline.settings import Settings
from storyline.store.data_dir import DataDir

_DENIED = (KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.GROUP_AUTHORIZATION_FAILED)

_log = logging.getLogger("storyline.extract")


def extract(settings: Settings, cluster: Cluster, stop: threading.Event, *, rank: int) -> None:
    """Runs the extract role until `stop`. An offset is committed once all of its message is on the log."""
    for code in (*get_args(Code), "expired", FAILED):
        metrics.REJECTED.labels(code)
    extractor = _Extractor(settings, cluster, stop, rank)
    with closing(extractor.consumer), suppress(_Stopped):
        while not stop.is_set():
            extractor.step()


class _Stopped(Exception):
    pass


class _Extractor:
    def __init__(self, settings: Settings, cluster: Cluster, stop: threading.Event, rank: int) -> None:
        def tick() -> None:
            if stop.is_set():
                raise _Stopped

        self._cluster, self._tick, folder = cluster, tick, DataDir(settings.data)
        recogniser = load_recogniser(settings.recogniser, settings.names_file)
        self._dead_letters = DeadLetters(cluster, tick)
        self._writer = LogWriter(cluster, folder, recogniser, self._dead_letters, settings.extractors, tick)
        self._pending: dict[int, Pending] = {}
        self._expected: dict[int, int] = {}  # the next offset of each partition
        if cluster.embedded:  # its groups are slow to form, and it has no other readers
            self.consumer = cluster.consumer("extract", auto_offset_reset="earliest")
            counted = folder.progress().sources
            for partition in range(rank, cluster.partitions, settings.extractors):
                self._expected[partition] = counted.get(cluster.source(partition), -1) + 1
            self.consumer.assign(
                [TopicPartition(cluster.topics.tweets, *each) for each in self._expected.items()]
            )
        else:
            self.consumer = cluster.consumer(
                "extract",
                auto_offset_reset="earliest",
                enable_partition_eof=True,
                enable_auto_commit=True,
                enable_auto_offset_store=False,
                auto_commit_interval_ms=1000,
                heartbeat_interval_ms=100,  # which is how it hears that another has joined
            )
            self.consumer.subscribe(
                [cluster.topics.tweets], on_assign=self._resume, on_revoke=lambda *_: self._pending.clear()
            )

    def step(self) -> None:
        """Takes one message, or sends what it has once no more are waiting."""
        message = self.consumer.poll(0 if self._pending else 0.1)
        if message is None:
            for partition in list(self._pending):
                self._send(partition)
        elif (error := message.error()) is None:
            self._take(message)
        elif error.code() == KafkaError._PARTITION_EOF:
            self._skip_to(message.partition() or 0, message.offset() or 0)
        elif error.fatal() or error.code() in _DENIED:
            raise StorylineError(f"Can't read {self._cluster.topics.tweets}: {error.str()}.")

    def _resume(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        while True:
            with suppress(KafkaException):  # Kafka is away
                extracted = self._cluster.last_extracted(consumer, partitions)
                for each in partitions:
                    each.offset = self._expected[each.partition] = extracted[each.partition] + 1
                consumer.assign(partitions)
                return
            self._tick()

    def _take(self, message: Message) -> None:
        partition, offset, key = message.partition() or 0, message.offset() or 0, message.key()
        self._skip_to(partition, offset)
        bundle, job = from_message(message.value() or b"", key, f"{message.topic()}/{partition}", offset)
        if partition in self._pending and self._pending[partition].job != job:
            self._send(partition)
        pending, number = self._open(partition, job), 0
        for line, raw in zip(bundle.lines, bundle.records, strict=True):
            records = [raw] if key == WATCH_KEY and read_watch(raw) else self._parse(raw, bundle.origin, line)
            for record in records:
                if self._writer.is_full(pending):
                    pending.last_offset = offset - 1
                    self._send(partition)
                    pending = self._open(partition, job)
                pending.items.append(Item((offset, number), record, raw, bundle.origin, line))
                pending.size += len(raw) // len(records)
                number += 1
        metrics.EXTRACTED.inc(len(bundle.lines))
        pending.last_offset, self._expected[partition] = offset, offset + 1
        if self._writer.is_full(pending):
            self._send(partition)

    def _parse(self, raw: bytes, origin: str, line: int) -> list[Record]:
        """Parses a record, and dead-letters it once if any of it is rejected."""
        try:
            records = parse_record(raw)
        except Exception as error:  # noqa: BLE001 - a fault of ours would recur at every restart
            records = [reject_failure(error, raw)]
        if rejections := [record for record in records if isinstance(record, Rejection)]:
            self._dead_letters.send(raw, rejections, f"{origin}:{line}")
        return records

    def _skip_to(self, partition: int, offset: int) -> None:
        """Accounts for offsets that gave no message: they have expired, or they end transactions.

        The consumer moves past expired ones without a word. Each such gap becomes one rejection.
        """
        first, topic = self._expected[partition], self._cluster.topics.tweets
        if offset <= first:
            return
        oldest, _ = self.consumer.get_watermark_offsets(TopicPartition(topic, partition), cached=True)
        last = min(oldest, offset) - 1
        if first <= last and partition in self._pending:
            self._send(partition)  # the loss is no part of its job
        pending = self._open(partition, None)
        if first <= last:
            reason = f"offsets {first} to {last} expired on Kafka before they were read"
            origin = f"{topic}/{partition}"
            _log.error("%s: %s", origin, reason)
            metrics.REJECTED.labels("expired").inc(last + 1 - first)
            pending.items.append(Item((last, END), Rejection("expired", reason), b"", origin, first))
        pending.last_offset, self._expected[partition] = offset - 1, offset

    def _open(self, partition: int, job: str | None) -> Pending:
        if partition not in self._pending:
            self._pending[partition] = Pending(self._cluster.source(partition), job)
        return self._pending[partition]

    def _send(self, partition: int) -> None:
        pending = self._pending.pop(partition)
        self._writer.write(pending)
        if not self._cluster.embedded:
            self._dead_letters.await_delivered()
            topic, topic_id = self._cluster.topics.tweets, self._cluster.tweets_id
            done = TopicPartition(topic, partition, pending.last_offset + 1, topic_id)
            with suppress(KafkaException):  # the partition has gone to another, which reads this again
                self.consumer.store_offsets(offsets=[done])
