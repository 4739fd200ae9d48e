"""Ids that tell a topic from an earlier one of the same name, whose offsets meant other messages.

Kafka gives topics ids since 2.8. On a broker without them, a random id is kept as the metadata of a
committed offset, because Kafka deletes those with their topic.
"""

import time
import uuid
from collections.abc import Callable
from contextlib import AbstractContextManager

from confluent_kafka import Consumer, KafkaException, TopicCollection, TopicPartition, Uuid
from confluent_kafka.admin import AdminClient

_NO_ID = str(Uuid(0, 0))
_RACE_S = 1  # nodes that start together each commit an id, and all take the last


def find_topic_id(
    admin: AdminClient,
    topic: str,
    open_group: Callable[[], AbstractContextManager[Consumer]],
    *,
    create: bool,
    timeout_s: float,
) -> str | None:
    """Returns the broker's id of a topic, or else the one that the group keeps. `create` makes that one."""
    description = admin.describe_topics(TopicCollection([topic]), request_timeout=timeout_s)[topic].result()
    if (native := str(description.topic_id)) != _NO_ID:
        return native
    with open_group() as consumer:
        while True:
            (kept,) = consumer.committed([TopicPartition(topic, 0)], timeout_s)
            if kept.error:
                raise KafkaException(kept.error)
            if kept.metadata or not create:
                break
            _commit(consumer, topic, uuid.uuid4().hex)
            time.sleep(_RACE_S)
        if kept.metadata and kept.offset < _hour():  # Kafka drops an offset that is not renewed for a week
            _commit(consumer, topic, kept.metadata)
    return kept.metadata or None


def _commit(consumer: Consumer, topic: str, topic_id: str) -> None:
    """Stores a topic's id as an offset's metadata. The offset itself is the hour of the commit."""
    (done,) = consumer.commit(offsets=[TopicPartition(topic, 0, _hour(), topic_id)], asynchronous=False)
    if done.error:
        raise KafkaException(done.error)


def _hour() -> int:
    return int(time.time() // 3600)
