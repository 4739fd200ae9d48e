"""Ids that tell a topic from an earlier one of the same name, whose offsets meant other messages.

Kafka gives topics ids since 2.8. On a broker without them, a random id is kept as the metadata of a
committed offset, because Kafka deletes those with their topic.
"""

import time
import uuid

from confluent_kafka import (
    ConsumerGroupTopicPartitions,
    KafkaException,
    TopicCollection,
    TopicPartition,
    Uuid,
)
from confluent_kafka.admin import AdminClient

_NO_ID = str(Uuid(0, 0))
_RACE_S = 1  # nodes that start together each commit an id, and all take the last


def read_topic_id(admin: AdminClient, topic: str, group: str, *, timeout_s: float) -> str | None:
    """Returns the broker's id of a topic, or else the one that `group` keeps, if it has one."""
    description = admin.describe_topics(TopicCollection([topic]), request_timeout=timeout_s)[topic].result()
    if (native := str(description.topic_id)) != _NO_ID:
        return native
    asked = ConsumerGroupTopicPartitions(group, [TopicPartition(topic, 0)])
    found = admin.list_consumer_group_offsets([asked], request_timeout=timeout_s)[group].result()
    (kept,) = found.topic_partitions
    if kept.error:
        raise KafkaException(kept.error)
    if kept.metadata and kept.offset < _hour():  # Kafka drops an offset that is not renewed for a week
        _commit(admin, topic, group, kept.metadata, timeout_s)
    return str(kept.metadata) if kept.metadata else None


def ensure_topic_id(admin: AdminClient, topic: str, group: str, *, timeout_s: float) -> str:
    """Returns a topic's id, and first gives it one if it has none."""
    while not (known := read_topic_id(admin, topic, group, timeout_s=timeout_s)):
        _commit(admin, topic, group, uuid.uuid4().hex, timeout_s)
        time.sleep(_RACE_S)
    return known


def _commit(admin: AdminClient, topic: str, group: str, topic_id: str, timeout_s: float) -> None:
    """The offset is no position, but the hour of the commit."""
    offsets = ConsumerGroupTopicPartitions(group, [TopicPartition(topic, 0, _hour(), topic_id)])
    done = admin.alter_consumer_group_offsets([offsets], request_timeout=timeout_s)[group].result()
    if error := done.topic_partitions[0].error:
        raise KafkaException(error)


def _hour() -> int:
    return int(time.time() // 3600)
