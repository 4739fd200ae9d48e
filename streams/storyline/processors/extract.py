"""The extract role: records from `tweets` become batches of observations on the log."""

import logging
import threading
from contextlib import suppress
from typing import get_args

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from storyline import metrics
from storyline.errors import StorylineError
from storyline.kafka.bundles import WATCH_KEY, from_message
from storyline.kafka.cluster import EMBEDDED_PARTITION_BYTES, TIMEOUT_S, Cluster
from storyline.kafka.sender import Sender
from storyline.packing import pack
from storyline.posts.limits import Code
from storyline.posts.own import encode_record
from storyline.posts.records import Rejection
from storyline.processors.batching import Draft
from storyline.settings import Settings
from storyline.sources.model import load_recogniser
from storyline.store.folder import Folder
from storyline.stories.watches import read_watch

_FULL_RECORDS = 2000
_FULL_BYTES = 2_000_000


def extract(settings: Settings, cluster: Cluster, stop: threading.Event, *, rank: int) -> None:
    """Runs until `stop`. An offset is committed only once its batch is on the log."""
    for code in (*get_args(Code), "expired"):
        metrics.REJECTED.labels(code)
    extractor = _Extractor(settings, cluster, stop, rank)
    try:
        while not stop.is_set():
            extractor.step()
    except _Stopped:
        pass
    finally:
        extractor.consumer.close()


class _Stopped(Exception):
    pass


class _Extractor:
    def __init__(self, settings: Settings, cluster: Cluster, stop: threading.Event, rank: int) -> None:
        def tick() -> None:
            if stop.is_set():
                raise _Stopped

        folder, extractors = Folder(settings.data), settings.extractors
        self._recogniser = load_recogniser(settings.recogniser, settings.names_file)
        self._cluster, self._producer = cluster, cluster.producer(patient=True)
        self._log = Sender(
            self._producer,
            cluster.topics.observations,
            partitions=1,
            window_bytes=EMBEDDED_PARTITION_BYTES // extractors if cluster.embedded else None,
            counted=lambda _: folder.progress().offset_in(cluster.log_id),
            tick=tick,
        )
        self._drafts: dict[int, Draft] = {}
        self._seen: dict[int, int] = {}
        if cluster.embedded:  # its groups are slow to form, and it has no other readers
            self.consumer = cluster.consumer("extract")
            self._log.follow(cluster.last_offsets(cluster.admin())[1:])
            counted = folder.progress().sources
            self.consumer.assign(
                [
                    TopicPartition(cluster.topics.tweets, each, counted.get(cluster.source(each), -1) + 1)
                    for each in range(rank, cluster.partitions, extractors)
                ]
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
                [cluster.topics.tweets],
                on_assign=self._report_losses,
                on_revoke=lambda *_: self._drafts.clear(),
            )

    def step(self) -> None:
        """Takes one message, or sends what it has once no more are waiting."""
        message = self.consumer.poll(0 if self._drafts else 0.1)
        if message is None:
            for partition in list(self._drafts):
                self._send(partition)
        elif (error := message.error()) is None:
            self._take(message)
        elif error.code() == KafkaError._PARTITION_EOF:
            self._pass_markers(message.partition() or 0, (message.offset() or 0) - 1)
        elif error.fatal() or self._cluster.embedded:
            raise StorylineError(f"Records on {self._cluster.topics.tweets} were lost: {error.str()}.")

    def _take(self, message: Message) -> None:
        partition, offset, key = message.partition() or 0, message.offset() or 0, message.key()
        bundle, job = from_message(message.value() or b"", key, f"{message.topic()}/{partition}", offset)
        if partition in self._drafts and self._drafts[partition].job != job:
            self._send(partition)
        draft = self._draft(partition, job)
        for line, raw in zip(bundle.lines, bundle.records, strict=True):
            if key == WATCH_KEY and read_watch(raw):
                draft.last_offset, draft.size = offset, draft.size + len(raw)
                draft.watches.append(raw)
                continue
            for rejection in draft.add(raw, offset, bundle.origin, line):
                self._dead_letter(raw, rejection, f"{bundle.origin}:{line}")
        self._seen[partition] = offset
        if draft.records >= _FULL_RECORDS or draft.size >= _FULL_BYTES:
            self._send(partition)

    def _report_losses(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        """Messages that Kafka let expire before they were read become one rejection for each partition."""
        for each in consumer.committed(partitions, TIMEOUT_S):
            first, (low, _) = max(each.offset, 0), consumer.get_watermark_offsets(each, TIMEOUT_S)
            if first < low:
                reason = f"offsets {first} to {low - 1} expired on Kafka before they were read"
                origin = f"{each.topic}/{each.partition}"
                logging.getLogger("storyline.extract").error("%s: %s", origin, reason)
                metrics.REJECTED.labels("expired").inc(low - first)
                self._draft(each.partition, None).add(
                    encode_record(Rejection("expired", reason)), low - 1, origin, first
                )

    def _pass_markers(self, partition: int, last_offset: int) -> None:
        """Transactions end in offsets that hold no message. Count has to hear that they are passed."""
        if last_offset > self._seen.get(partition, -1):
            self._draft(partition, None).last_offset = self._seen[partition] = last_offset

    def _draft(self, partition: int, job: str | None) -> Draft:
        if partition not in self._drafts:
            self._drafts[partition] = Draft(self._cluster.source(partition), job)
        return self._drafts[partition]

    def _dead_letter(self, raw: bytes, rejection: Rejection, where: str) -> None:
        metrics.REJECTED.labels(rejection.code).inc()
        headers = {"code": rejection.code, "reason": rejection.reason, "origin": where}
        self._producer.produce(self._cluster.topics.rejected, raw, headers=dict(headers))

    @metrics.EXTRACT_SECONDS.time()
    def _send(self, partition: int) -> None:
        draft = self._drafts.pop(partition)
        self._log.send(pack(draft.finish(self._recogniser)))
        metrics.EXTRACTED.inc(draft.records)
        if not self._cluster.embedded:
            self._log.await_delivered()
            with suppress(KafkaException):  # the partition has gone to another, which reads this again
                self.consumer.store_offsets(
                    offsets=[TopicPartition(self._cluster.topics.tweets, partition, draft.last_offset + 1)]
                )
