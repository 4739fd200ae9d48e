"""The count role: batches from the log go into RocksDB, and checkpoints go to build."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress

from confluent_kafka import KafkaError, Message, TopicPartition

from storyline.errors import StorylineError
from storyline.graph.observations import Batch
from storyline.kafka.cluster import Cluster
from storyline.packing import unpack
from storyline.processors.counter import Counter
from storyline.processors.handover import Handover
from storyline.processors.pace import Pace
from storyline.settings import Settings
from storyline.store.backups import serve_backups
from storyline.store.folder import Folder, Progress


def count(settings: Settings, cluster: Cluster, stop: threading.Event, pace: Callable[[], int]) -> None:
    """Runs until `stop`. The store's own offset says where to go on, so nothing is committed to Kafka."""
    folder = Folder(settings.data)
    with (
        closing(Counter(folder, cluster.log_id, settings.window)) as counter,
        closing(cluster.consumer("count")) as consumer,
    ):
        consumer.assign([TopicPartition(cluster.topics.observations, 0, counter.progress.offset + 1)])
        handover, backlog_end = Handover(settings, counter), _end_of_log(cluster, stop)
        while not stop.is_set():
            message = consumer.poll(0.02)
            if message is not None and (batch := _batch_in(message, cluster, counter.progress)):
                counter.add(batch, message.offset() or 0, message.timestamp()[1])
                handover.saw(len(batch.post_offsets))
            handover.consider(pace() if counter.progress.offset >= backlog_end else Pace.HOLD)
            serve_backups(folder, counter.state)


def _end_of_log(cluster: Cluster, stop: threading.Event) -> int:
    """Waits for Kafka if it is away."""
    admin = cluster.admin()
    while not stop.is_set():
        with suppress(StorylineError):
            return cluster.last_offsets(admin)[1]
    return -1


def _batch_in(message: Message, cluster: Cluster, progress: Progress) -> Batch | None:
    topic, error = cluster.topics.observations, message.error()
    if error and error.code() == KafkaError._AUTO_OFFSET_RESET:
        raise StorylineError(
            f"The topic {topic} no longer reaches back to offset {progress.offset + 1}, which this node "
            "needs next, so it would have only part of the posts. Run `storyline backup` on a node that is "
            "up to date, and `storyline restore` here."
        )
    if error and (error.fatal() or error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED):
        raise StorylineError(f"Can't read {topic}: {error.str()}.")
    try:
        return None if error else unpack(message.value() or b"", Batch)
    except ValueError as cause:
        raise StorylineError(
            f"Offset {message.offset()} of {topic} was not written by this Storyline: {cause}."
        ) from None
