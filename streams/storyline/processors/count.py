"""The count role: batches from the log go into RocksDB, and checkpoints go to build."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Message, TopicPartition
from msgspec.structs import replace

from storyline.counts.batch import DeadLetter, empty_batch
from storyline.errors import StorylineError
from storyline.kafka.connection import TIMEOUT_S, Cluster
from storyline.kafka.envelope import ForeignMessage, NewerVersion, decode_envelope
from storyline.posts.limits import InvalidRecord
from storyline.posts.records import Rejection
from storyline.processors.build_mode import BuildMode
from storyline.processors.build_scheduler import BuildScheduler
from storyline.processors.count_processor import CountProcessor
from storyline.processors.log_coverage import log_covers_window
from storyline.settings import Settings, parse_window
from storyline.store.backups import serve_backups
from storyline.store.data_dir import DataDir

_log = logging.getLogger("storyline.count")


def count(settings: Settings, cluster: Cluster, stop: threading.Event, build_mode: Callable[[], int]) -> None:
    """Runs the count role until `stop`. It resumes from the store's offset, and commits none to Kafka."""
    folder = DataDir(settings.data)
    with (
        closing(CountProcessor(folder, cluster.log_id, settings.window)) as counter,
        closing(cluster.consumer("count", enable_partition_eof=True)) as consumer,
    ):
        counter.remember(settings.recipe)
        reader, scheduler = _LogReader(cluster, counter, consumer), BuildScheduler(settings, counter)
        while not stop.is_set() and not reader.start():
            stop.wait(0.1)
        while not stop.is_set():
            if (posts := reader.count_next()) is not None:
                scheduler.saw(posts)
            scheduler.consider(
                build_mode() if counter.progress.offset >= reader.backlog_end else BuildMode.HOLD
            )
            serve_backups(folder, counter.state)


class _LogReader:
    def __init__(self, cluster: Cluster, counter: CountProcessor, consumer: Consumer) -> None:
        self._cluster, self._counter, self._consumer = cluster, counter, consumer
        self._topic, self._admin = cluster.topics.observations, cluster.admin()
        self._lacks_start = False
        self._extracted: dict[str, int] = {}  # by source, the last message that is on the log by its end
        self.backlog_end = -1

    def start(self) -> bool:
        """Seeks to the store's next offset. False if Kafka is away."""
        progress = self._counter.progress
        with suppress(StorylineError, KafkaException):
            if progress.window and not self._cluster.embedded:
                oldest, _ = self._consumer.get_watermark_offsets(TopicPartition(self._topic, 0), TIMEOUT_S)
                self._extracted = self._read_extracted() if oldest > 0 else {}
            self.backlog_end = self._cluster.last_offsets(self._admin)[1]
            self._consumer.assign([TopicPartition(self._topic, 0, progress.offset + 1)])
            return True
        return False

    def count_next(self) -> int | None:
        """Counts the next message, if there is one, and returns its number of posts."""
        if (message := self._consumer.poll(0.02)) is None:
            return None
        offset = message.offset() or 0
        if (error := message.error()) is None:
            self._pass_start(offset)
            return self._count(message, offset)
        if error.code() == KafkaError._PARTITION_EOF:
            self._pass_start(offset)
            self._pass_end(offset)
        elif error.code() == KafkaError._AUTO_OFFSET_RESET:
            width_ms = parse_window(self._counter.progress.window)
            if self._counter.progress.offset >= 0 or not (
                width_ms and log_covers_window(self._cluster, width_ms)
            ):
                raise self._too_short()
            self._lacks_start = True
            self._consumer.assign([TopicPartition(self._topic, 0, OFFSET_BEGINNING)])
        elif error.fatal() or error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
            raise StorylineError(f"Can't read {self._topic}: {error.str()}.")
        return None

    def _count(self, message: Message, offset: int) -> int:
        value = message.value() or b""
        try:
            envelope = decode_envelope(value)
        except NewerVersion as cause:
            raise StorylineError(
                f"Offset {offset} of {self._topic} is from a newer Storyline: {cause}. Upgrade this node."
            ) from None
        except ForeignMessage as cause:
            refused = InvalidRecord("unknown_format", f"not a batch from Storyline's extract role: {cause}")
            # A damaged batch holds posts that a deletion could never find there.
            self._reject(refused.rejection(value if value.isascii() else b""), offset, offset)
            return 0
        self._counter.add(envelope.batch, offset, message.timestamp()[1], envelope.positions)
        return len(envelope.batch.post_offsets)

    def _pass_start(self, oldest: int) -> None:
        """Tallies the dropped start of the log, if this node has to do without it."""
        if not self._lacks_start:
            return
        self._lacks_start = False
        reason = (
            f"offsets 0 to {oldest - 1} expired on Kafka before this node started. The log covers its "
            "window, but it lacks any corrections, watches, profiles, follows and archives from before"
        )
        self._reject(Rejection("expired", reason), 0, oldest - 1)

    def _pass_end(self, end: int) -> None:
        """Notes what no message tells of: a transaction's last offset, and sources that have been dropped."""
        progress = self._counter.progress
        if end <= self.backlog_end:
            return
        behind = {
            name: last for name, last in self._extracted.items() if last > progress.sources.get(name, -1)
        }
        if progress.offset < end - 1:
            behind[self._cluster.log_id] = end - 1
        for source, last_offset in behind.items():
            self._counter.add(replace(empty_batch(), source=source, last_offset=last_offset), end - 1, 0)

    def _read_extracted(self) -> dict[str, int]:
        cluster = self._cluster
        asked = [TopicPartition(cluster.topics.tweets, each) for each in range(cluster.partitions)]
        with closing(cluster.consumer("extract")) as consumer:
            try:
                extracted = cluster.last_extracted(consumer, asked)
            except KafkaException as error:
                if error.args[0].code() != KafkaError.GROUP_AUTHORIZATION_FAILED:
                    raise
                return {}  # its lag on an idle partition is then overstated
        return {cluster.source(partition): last for partition, last in extracted.items()}

    def _reject(self, rejection: Rejection, first: int, last: int) -> None:
        """Tallies and passes some offsets of the log itself. Their timestamps don't move the window."""
        _log.warning("Passed over offset %d of %s: %s.", first, self._topic, rejection.reason)
        rejected = [(last, DeadLetter(rejection, f"{self._topic}/0", first))]
        batch = replace(empty_batch(), source=self._cluster.log_id, last_offset=last, rejected=rejected)
        self._counter.add(batch, last, 0)

    def _too_short(self) -> StorylineError:
        progress = self._counter.progress
        narrower = " Or give a --window that the topic still covers." if progress.offset < 0 else ""
        return StorylineError(
            f"The topic {self._topic} no longer reaches back to offset {progress.offset + 1}, which this "
            "node needs next, so it would have only part of the posts. Run `storyline backup` on a node that "
            f"is up to date, and `storyline restore` here.{narrower}"
        )
