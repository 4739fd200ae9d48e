"""The count role: batches from the log go into RocksDB, and checkpoints go to build."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice

import msgspec
from confluent_kafka import KafkaError, Message, TopicPartition

from storyline import metrics
from storyline.errors import StorylineError
from storyline.graph.ledger import Ledger
from storyline.graph.observations import Batch, Rejected
from storyline.kafka.cluster import EMBEDDED, Cluster
from storyline.packing import unpack
from storyline.processors.pace import Pace
from storyline.settings import Settings
from storyline.store.folder import Folder, Progress
from storyline.store.state import State
from storyline.tallies import Tallies

_JOBS = 32
_BULK_POSTS = 200  # a batch this large means that a backlog is being worked off
_BULK_REST = 5  # times a build's length, between builds during a backlog


class Counter:
    """The store, and what it takes to add a batch to it."""

    def __init__(self, folder: Folder, log_id: str) -> None:
        self._folder, self._log_id = folder, log_id
        self.state = State(folder.state)
        self.progress = _resumed(self.state.progress(), log_id, folder)
        self._ledger = Ledger(self.state.segments(), self.state.posts)
        folder.rejected.write_bytes(b"")
        rejected = self.state.rejected()
        while some := list(islice(rejected, 10_000)):
            self._list(some)
        self._report()

    def close(self) -> None:
        self.state.close()

    @metrics.COUNT_SECONDS.time()
    def add(self, batch: Batch, offset: int) -> None:
        before = self.progress
        counted = before.sources.get(batch.source, -1)
        change = self._ledger.apply(batch, after=counted)
        jobs = dict(before.jobs)
        if batch.job:
            jobs[batch.job] = jobs.pop(batch.job, Tallies()) + change.tallies
        self.progress = Progress(
            revision=before.revision + (change.segment is not None),
            posts=before.posts + change.tallies,
            digest=(before.digest + change.digest) % 2**64,
            logs=before.logs | {self._log_id: offset},
            sources=before.sources | {batch.source: max(counted, batch.last_offset)},
            jobs=dict(list(jobs.items())[-_JOBS:]),
        )
        self.state.write(change, self.progress)
        if change.rejected:
            self._list(change.rejected)
        self._report()

    def _list(self, rejected: list[Rejected]) -> None:
        rows = [
            {"origin": each.origin, "line": each.line} | msgspec.structs.asdict(each.rejection)
            for each in rejected
        ]
        with self._folder.rejected.open("ab") as listing:
            listing.write(msgspec.json.Encoder().encode_lines(rows))

    def _report(self) -> None:
        self._folder.report(self.progress)
        for outcome, number in msgspec.structs.asdict(self.progress.posts).items():
            metrics.POSTS.labels(outcome).set(number)


def count(settings: Settings, cluster: Cluster, stop: threading.Event, pace: Callable[[], int]) -> None:
    """Runs until `stop`. The store's own offset says where to go on, so nothing is committed to Kafka."""
    folder = Folder(settings.data)
    with closing(Counter(folder, cluster.log_id)) as counter, closing(cluster.consumer("count")) as consumer:
        offset = counter.progress.logs.get(cluster.log_id, -1) + 1
        consumer.assign([TopicPartition(cluster.topics.observations, 0, offset)])
        handover = _Handover(settings, folder, counter)
        while not stop.is_set():
            message = consumer.poll(0.02)
            if message is not None and (batch := _batch_in(message, cluster)):
                counter.add(batch, message.offset() or 0)
                handover.saw(len(batch.post_offsets))
            handover.consider(pace())


class _Handover:
    """Decides when build gets a checkpoint: once something changed, the last is built, and it has rested."""

    def __init__(self, settings: Settings, folder: Folder, counter: Counter) -> None:
        self._interval_s, self._folder, self._counter = settings.build_interval, folder, counter
        newest, revision = folder.newest(), counter.progress.revision
        self._revision = revision if newest and newest.is_current(revision, settings.recipe) else 0
        self._handed = self._built = self._bulk = -float("inf")
        self._building_s = 0.0

    def saw(self, posts: int) -> None:
        if posts >= _BULK_POSTS:
            self._bulk = time.monotonic()

    def consider(self, pace: int) -> None:
        now = time.monotonic()
        if self._handed > self._built:
            if self._folder.checkpoint.exists():
                return
            self._built, self._building_s = now, now - self._handed
        rest_s = max(self._interval_s, _BULK_REST * self._building_s * (now - self._bulk < 0.5))
        due = pace == Pace.HURRY or (pace == Pace.USUAL and now >= self._built + rest_s)
        if due and self._revision != self._counter.progress.revision:
            self._counter.state.checkpoint(self._folder.checkpoint)
            self._revision, self._handed = self._counter.progress.revision, time.monotonic()


def _batch_in(message: Message, cluster: Cluster) -> Batch | None:
    topic, error = cluster.topics.observations, message.error()
    if error and error.code() == KafkaError._AUTO_OFFSET_RESET:
        raise StorylineError(f"The topic {topic} no longer holds the posts that this data folder needs next.")
    if error and error.fatal():
        raise StorylineError(f"Can't read {topic}: {error.str()}.")
    try:
        return None if error else unpack(message.value() or b"", Batch)
    except ValueError as cause:
        raise StorylineError(
            f"Offset {message.offset()} of {topic} was not written by this Storyline: {cause}."
        ) from None


def _resumed(progress: Progress, log_id: str, folder: Folder) -> Progress:
    """Without the offsets of embedded brokers, which are gone."""
    logs, sources = (
        {k: v for k, v in each.items() if not k.startswith(EMBEDDED)}
        for each in (progress.logs, progress.sources)
    )
    if logs and log_id not in logs and not log_id.startswith(EMBEDDED):
        raise StorylineError(
            f"{folder.path} was filled from another Kafka's log. Choose another --data for this one."
        )
    logs.setdefault(log_id, -1)
    return msgspec.structs.replace(progress, logs=logs, sources=sources)
