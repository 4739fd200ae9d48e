"""The broker in use, embedded or real, and its topics and clients."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicCollection
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic
from msgspec import Struct

from storyline.errors import StorylineError

MAX_MESSAGE_BYTES = 32_000_000
EMBEDDED = "embedded-"  # starts the ids of its topics
EMBEDDED_PARTITION_BYTES = 4 << 20  # it silently drops the oldest past 5 MiB
EMBEDDED_FETCH_WAIT_MS = 10  # it sits out the whole wait of an empty fetch
TIMEOUT_S = 10

_log = logging.getLogger("storyline.kafka")
_log.addHandler(logging.NullHandler())  # librdkafka warns of much that it then retries


class Topics(NamedTuple):
    tweets: str = "tweets"
    observations: str = "observations"
    rejected: str = "tweets-rejected"
    requests: str = "story-requests"
    replies: str = "story-replies"


class Cluster(Struct, frozen=True):
    """Offsets mean nothing in another topic of the same name, so the two whose offsets we keep have ids."""

    brokers: str
    prefix: str
    tweets_id: str
    log_id: str
    partitions: int  # of `tweets`

    @property
    def embedded(self) -> bool:
        return self.log_id.startswith(EMBEDDED)

    @property
    def topics(self) -> Topics:
        return _topics(self.prefix)

    def group(self, role: str) -> str:
        return f"{self.prefix}storyline-{role}"

    def source(self, partition: int) -> str:
        return f"{self.tweets_id}/{partition}"

    def producer(self) -> Producer:
        return Producer(
            _client(self.brokers)
            | {
                "enable.idempotence": True,
                "compression.type": "lz4",
                "linger.ms": 0,
                "message.max.bytes": MAX_MESSAGE_BYTES,
                "queue.buffering.max.kbytes": 4 * MAX_MESSAGE_BYTES >> 10,
            }
        )

    def consumer(self, role: str, **overrides: Any) -> Consumer:
        """A gap in what it reads is an error. Overrides write the dots of Kafka's names as underscores."""
        return Consumer(
            _client(self.brokers)
            | {
                "group.id": self.group(role),
                "enable.auto.commit": False,
                "auto.offset.reset": "error",
                "fetch.wait.max.ms": EMBEDDED_FETCH_WAIT_MS if self.embedded else 100,
                "fetch.queue.backoff.ms": 10,
                "session.timeout.ms": 6000,
                "heartbeat.interval.ms": 500,
            }
            | {name.replace("_", "."): value for name, value in overrides.items()}
        )

    def is_served(self) -> bool:
        """Whether any node is taking requests."""
        admin, group = AdminClient(_client(self.brokers)), self.group("serve")
        return self.embedded or bool(admin.describe_consumer_groups([group])[group].result(TIMEOUT_S).members)


@contextmanager
def open_cluster(brokers: str | None, prefix: str) -> Iterator[Cluster]:
    """Connects and creates what topics are missing. Without brokers, runs librdkafka's own meanwhile."""
    if brokers is not None:
        yield _connect(brokers, prefix)
        return
    host = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    (broker,) = host.list_topics(timeout=TIMEOUT_S).brokers.values()
    for topic in _topics(prefix):
        host.list_topics(topic, timeout=TIMEOUT_S)  # which creates it
    yield _connect(f"{broker.host}:{broker.port}", prefix)


def _connect(brokers: str, prefix: str) -> Cluster:
    admin, topics = AdminClient(_client(brokers)), _topics(prefix)
    try:
        metadata = admin.list_topics(timeout=TIMEOUT_S)
        if str(metadata.cluster_id).startswith("mockCluster"):
            identity = f"{EMBEDDED}{uuid.uuid4().hex}"
            return Cluster(brokers, prefix, identity, identity, 4)
        _create(admin, [topic for topic in topics if topic not in metadata.topics], topics)
        tweets, log = (_describe(admin, topic) for topic in (topics.tweets, topics.observations))
    except KafkaException as error:
        raise StorylineError(f"Can't use Kafka at {brokers}: {error.args[0].str()}.") from None
    if len(log.partitions) > 1:
        raise StorylineError(
            f"The topic {topics.observations} must have one partition, and has {len(log.partitions)}."
        )
    return Cluster(brokers, prefix, str(tweets.topic_id), str(log.topic_id), len(tweets.partitions))


def _create(admin: AdminClient, missing: list[str], topics: Topics) -> None:
    config = {"max.message.bytes": str(MAX_MESSAGE_BYTES), "cleanup.policy": "delete"}
    wanted = [
        NewTopic(topic, 4 if topic in (topics.tweets, topics.requests) else 1, config=config)
        for topic in missing
    ]
    for future in admin.create_topics(wanted).values() if wanted else ():
        try:
            future.result()
        except KafkaException as error:
            if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise


def _describe(admin: AdminClient, topic: str) -> Any:
    """A new topic takes a moment to be known everywhere."""
    for _ in range(50):
        if (known := admin.list_topics(timeout=TIMEOUT_S).topics.get(topic)) and not known.error:
            break
        admin.poll(0.1)
    return admin.describe_topics(TopicCollection([topic]))[topic].result()


def _topics(prefix: str) -> Topics:
    return Topics(*(prefix + topic for topic in Topics()))


def _client(brokers: str) -> dict[str, Any]:
    return {"bootstrap.servers": brokers, "logger": _log, "socket.nagle.disable": True}
