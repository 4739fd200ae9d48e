"""The topics, and how those that are missing are created."""

from typing import Any, NamedTuple

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

MAX_KAFKA_BYTES = 32_000_000
_DAY_MS = 86_400_000
_REPLICAS = 3


class Topics(NamedTuple):
    tweets: str = "tweets"
    observations: str = "observations"
    rejected: str = "tweets-rejected"
    requests: str = "story-requests"
    replies: str = "story-replies"
    updates: str = "story-updates"

    @classmethod
    def prefixed(cls, prefix: str) -> "Topics":
        return cls(*(prefix + topic for topic in cls()))


def create_missing(admin: AdminClient, metadata: Any, topics: Topics, partitions: int) -> None:
    """`metadata` is from `list_topics`."""
    replicas = min(len(metadata.brokers), _REPLICAS)

    def new(topic: str) -> NewTopic:
        config = {
            "max.message.bytes": MAX_KAFKA_BYTES,
            "cleanup.policy": "delete",
            "retention.ms": _DAY_MS * (1 if topic in (topics.requests, topics.replies) else 7),
            "retention.bytes": -1,
            "segment.ms": _DAY_MS,  # Kafka removes only closed segments
            "message.timestamp.type": "LogAppendTime",  # or a message dated 2015 would expire at once
            "min.insync.replicas": max(replicas - 1, 1),
            "unclean.leader.election.enable": "false",
        }
        spread = topic in (topics.tweets, topics.requests)
        return NewTopic(
            topic, partitions if spread else 1, replicas, config={k: str(v) for k, v in config.items()}
        )

    wanted = [new(topic) for topic in topics if topic not in metadata.topics]
    for future in admin.create_topics(wanted).values() if wanted else ():
        try:
            future.result()
        except KafkaException as error:
            if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise
