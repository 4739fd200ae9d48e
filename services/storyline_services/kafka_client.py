"""Asks for stories on the request topic."""

import time
import uuid

import msgspec
from confluent_kafka import TopicPartition

from storyline.errors import StorylineError
from storyline.kafka.cluster import TIMEOUT_S, Cluster
from storyline.stories.messages import Reply, Request

_REPLY_TIMEOUT_S = 60


class KafkaClient:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._topics, self._producer = cluster, cluster.topics, cluster.producer()
        self._consumer = cluster.consumer("client")
        replies = self._topics.replies
        partitions = self._consumer.list_topics(replies, TIMEOUT_S).topics[replies].partitions
        ends = [
            self._consumer.get_watermark_offsets(TopicPartition(replies, each), TIMEOUT_S)[1]
            for each in partitions
        ]
        self._consumer.assign(
            [TopicPartition(replies, each, end) for each, end in zip(partitions, ends, strict=True)]
        )

    def close(self) -> None:
        self._consumer.close()

    def tell(self, request: Request) -> Reply | None:
        """None if no node is left to answer. One that was killed takes some seconds to be missed."""
        key = uuid.uuid4().hex.encode()
        self._producer.produce(self._topics.requests, msgspec.json.encode(request), key)
        deadline = time.monotonic() + _REPLY_TIMEOUT_S
        while time.monotonic() < deadline:
            self._producer.poll(0)
            message = self._consumer.poll(1)
            if message is None and not self._cluster.is_served():
                return None
            if message is not None and not message.error() and message.key() == key:
                return msgspec.json.decode(message.value() or b"", type=Reply)
        raise StorylineError(
            f"No reply came on {self._topics.replies} in {_REPLY_TIMEOUT_S} s. Is `storyline run` up?"
        )
