"""Names the Kafka topics, creates those that are missing, and reads their limits."""

import logging
from typing import Any, NamedTuple

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient, ConfigResource  # type: ignore[attr-defined]
from confluent_kafka.cimpl import NewTopic

MAX_KAFKA_BYTES = 32_000_000
DEFAULT_KAFKA_BYTES = 1_000_000  # just under Kafka's own default
_FRAMING_BYTES = 200  # of a batch of one message
_DAY_MS = 86_400_000
_REPLICAS = 3
_TIMEOUT_S = 10

# The settings that are left to the broker at each attempt. Hosted Kafkas forbid or cap many of them.
_TUNING = ("retention.bytes", "segment.ms", "min.insync.replicas", "unclean.leader.election.enable")
_CONCESSIONS = (
    (),
    ("max.message.bytes",),
    ("max.message.bytes", *_TUNING),
    ("max.message.bytes", *_TUNING, "retention.ms"),
    ("max.message.bytes", *_TUNING, "retention.ms", "message.timestamp.type"),
)
_FORBIDDEN = (KafkaError.POLICY_VIOLATION, KafkaError.INVALID_CONFIG, KafkaError.INVALID_REQUEST)
_NOT_OURS = (  # whether a role can do without the topic is checked afterwards
    KafkaError.TOPIC_ALREADY_EXISTS,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.CLUSTER_AUTHORIZATION_FAILED,
)

_log = logging.getLogger("storyline.node")


class TopicNames(NamedTuple):
    """The names of Storyline's Kafka topics."""

    tweets: str = "tweets"
    observations: str = "observations"
    rejected: str = "tweets-rejected"
    requests: str = "story-requests"
    replies: str = "story-replies"
    updates: str = "story-updates"

    @classmethod
    def prefixed(cls, prefix: str) -> "TopicNames":
        """Returns the topics' names, each with `prefix` before it."""
        return cls(*(prefix + topic for topic in cls()))


def create_missing(admin: AdminClient, metadata: Any, topics: TopicNames, partitions: int) -> None:
    """Creates topics with as many of our settings as the broker allows. `metadata` is from `list_topics`."""
    replicas = min(len(metadata.brokers), _REPLICAS)

    def new(topic: str, conceded: tuple[str, ...]) -> NewTopic:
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
        asked = {name: str(value) for name, value in config.items() if name not in conceded}
        spread = topic in (topics.tweets, topics.requests)
        return NewTopic(topic, partitions if spread else 1, replicas, config=asked)

    wanted = [topic for topic in topics if topic not in metadata.topics]
    for conceded in _CONCESSIONS:
        futures = admin.create_topics([new(topic, conceded) for topic in wanted]) if wanted else {}
        wanted = []
        for topic, future in futures.items():
            try:
                future.result()
                if conceded:
                    _log.warning("Kafka's policy left %s of %s at its default.", ", ".join(conceded), topic)
            except KafkaException as error:
                if error.args[0].code() in _FORBIDDEN and conceded != _CONCESSIONS[-1]:
                    wanted.append(topic)
                elif error.args[0].code() not in _NOT_OURS:
                    raise


def read_message_limit(admin: AdminClient, topic: str) -> int:
    """Returns the most bytes of key, headers and value that a message can have, or Kafka's default."""
    limit = int(_read_config(admin, topic).get("max.message.bytes", DEFAULT_KAFKA_BYTES))
    return max(min(limit, MAX_KAFKA_BYTES) * 99 // 100 - _FRAMING_BYTES, 1)  # compression can add a little


def read_retention_ms(admin: AdminClient, topic: str) -> int:
    """Returns the age at which Kafka drops a topic's messages. 0 if unknown, or if size can drop them."""
    config = _read_config(admin, topic)
    return max(int(config.get("retention.ms", 0)), 0) if config.get("retention.bytes") == "-1" else 0


def _read_config(admin: AdminClient, topic: str) -> dict[str, str]:
    """Returns a topic's settings: none if Kafka is away, or if the login lacks DescribeConfigs."""
    (future,) = admin.describe_configs([ConfigResource("topic", topic)], request_timeout=_TIMEOUT_S).values()
    try:
        return {name: entry.value for name, entry in future.result().items() if entry.value is not None}
    except KafkaException:
        return {}
