"""Connects to Kafka, or starts the embedded broker, and makes its clients."""

import logging
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from confluent_kafka import (
    Consumer,
    ConsumerGroupState,
    KafkaError,
    KafkaException,
    Producer,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, OffsetSpec  # type: ignore[attr-defined]
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from storyline.errors import StorylineError
from storyline.kafka.access import (
    AccessDenied,
    check_permissions,
    is_denial,
    name_missing_topic,
    required_permissions,
)
from storyline.kafka.security import Security, explain_failure, parse_connection
from storyline.kafka.topic_config import MAX_KAFKA_BYTES, TopicNames, create_missing
from storyline.kafka.topic_ids import find_topic_id
from storyline.settings import EMBEDDED, ROLES, Settings

T = TypeVar("T")
Client = TypeVar("Client", AdminClient, Producer)

EMBEDDED_PARTITION_BYTES = 4 << 20  # it silently drops the oldest past 5 MiB
EMBEDDED_FETCH_WAIT_MS = 10  # it sits out the whole wait of an empty fetch
TIMEOUT_S = 10
_EMBEDDED_PARTITIONS = 4
_FIRST_WAITS_S = (1, 2)
_LATEST: Any = OffsetSpec.latest()  # type: ignore[no-untyped-call]

_log = logging.getLogger("librdkafka")
_log.addHandler(logging.NullHandler())
_log.propagate = False  # it warns of much that it then retries


class Cluster(Struct, frozen=True):
    """A Kafka cluster's address, login and topics, and a factory for its clients.

    Offsets mean nothing in another topic of the same name, so the two topics whose offsets we keep have ids.
    For a command whose login may not see those topics, the ids are empty.
    """

    brokers: str
    prefix: str
    tweets_id: str
    log_id: str
    partitions: int  # of `tweets`
    security: Security
    users: tuple[str, ...] = ROLES  # the roles, or the kind of command, that it was opened for
    compression: str = "lz4"

    @property
    def embedded(self) -> bool:
        """Whether this is librdkafka's in-process broker."""
        return self.log_id.startswith(EMBEDDED)

    @property
    def topics(self) -> TopicNames:
        """The names of the topics, with the settings' prefix."""
        return TopicNames.prefixed(self.prefix)

    def group(self, role: str) -> str:
        """Returns a role's consumer group. Extract's is tied to the log, so a new log reads `tweets` anew."""
        log = f"-{xxh3_64_hexdigest(self.log_id.encode())[:8]}" if role == "extract" else ""
        return f"{self.prefix}storyline-{role}{log}"

    def source(self, partition: int) -> str:
        """Returns the key under which the store keeps its offset in a partition of `tweets`."""
        return f"{self.tweets_id}/{partition}"

    def last_extracted(self, consumer: Consumer, partitions: list[TopicPartition]) -> dict[int, int]:
        """Returns extract's committed offset in these partitions of `tweets`, less one.

        A commit carries the id of the topic that its extractor began with. One from before the topic was
        made again is void, as its posts were taken for the old topic's.
        """
        return {
            each.partition: max(each.offset, 0) - 1 if each.metadata in (None, "", self.tweets_id) else -1
            for each in consumer.committed(partitions, TIMEOUT_S)
        }

    def admin(self) -> AdminClient:
        """Returns a connected admin client."""
        return self._introduced(AdminClient(_client(self.brokers, self.security)))

    def last_offsets(self, admin: AdminClient) -> tuple[list[int], int]:
        """Returns the last offset of each partition of `tweets`, and of the log; -1 if there is none."""
        asked = [TopicPartition(self.topics.tweets, each) for each in range(self.partitions)]
        asked.append(TopicPartition(self.topics.observations, 0))

        def ask() -> list[int]:
            ends = admin.list_offsets(dict.fromkeys(asked, _LATEST), request_timeout=TIMEOUT_S)
            return [ends[each].result().offset - 1 for each in asked]

        *tweets, log = self._retried(admin, ask)
        return tweets, log

    def producer(
        self, *, retry_forever: bool = False, compression: str | None = None, **overrides: Any
    ) -> Producer:
        """Returns an idempotent producer. Unless `retry_forever`, it gives a message up after a minute."""
        producer = Producer(
            _client(self.brokers, self.security)
            | {
                "enable.idempotence": True,
                "compression.type": compression or self.compression,
                "linger.ms": 0,
                "message.timeout.ms": 0 if retry_forever else 60_000,
                "message.max.bytes": MAX_KAFKA_BYTES,
                "queue.buffering.max.kbytes": 4 * MAX_KAFKA_BYTES >> 10,
            }
            | {name.replace("_", "."): value for name, value in overrides.items()}
        )
        return self._introduced(producer)

    def consumer(self, role: str, **overrides: Any) -> Consumer:
        """Returns a consumer in a role's group, for which a gap in the offsets is an error.

        Overrides write the dots of Kafka's setting names as underscores.
        """
        return Consumer(
            _client(self.brokers, self.security)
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
        """Whether any node is taking story requests. True if the login may not ask.

        It lists groups, because librdkafka may abort the process if describing one times out.
        """
        if self.embedded:
            return True
        admin, group = self.admin(), self.group("serve")

        def ask() -> bool:
            listing = admin.list_consumer_groups(request_timeout=TIMEOUT_S).result()
            if states := [each.state for each in listing.valid if each.group_id == group]:
                return states[0] not in (ConsumerGroupState.EMPTY, ConsumerGroupState.DEAD)
            return bool(listing.errors) or self._is_hidden(group)

        return self._retried(admin, ask)

    def check_access(self, admin: AdminClient) -> None:
        """Raises `AccessDenied` if the login lacks an ACL that one of `users` needs."""
        if not self.embedded:
            needed = required_permissions(self.users, self.topics, self.group)
            self._retried(
                admin, lambda: check_permissions(admin, self._open_group, needed, timeout_s=TIMEOUT_S)
            )

    def replaced_topic(self, admin: AdminClient) -> str | None:
        """Returns a topic that has been deleted and made again since this cluster was opened."""
        ids = {self.topics.tweets: self.tweets_id, self.topics.observations: self.log_id}
        for topic, known in () if self.embedded else ids.items():
            with suppress(KafkaException):  # it is missing, or Kafka is
                if self._find_id(admin, topic, create=False) != known:
                    return topic
        return None

    def _is_hidden(self, group: str) -> bool:
        """Whether the login may not describe a group. A refusal shows only once the call has timed out."""
        for wait_s in (0.25, TIMEOUT_S):
            try:
                with self._open_group(group) as consumer:
                    consumer.committed([TopicPartition(self.topics.requests, 0)], wait_s)
                break
            except KafkaException as error:
                if is_denial(error):
                    return True
                if wait_s == TIMEOUT_S:
                    raise
        return False

    @contextmanager
    def _open_group(self, name: str) -> Iterator[Consumer]:
        """Yields a consumer for a group's offsets, which doesn't join the group."""
        options = {"group_id": name, "session_timeout_ms": 2000, "socket_timeout_ms": TIMEOUT_S * 1000}
        with closing(self.consumer("", **options)) as consumer:
            try:
                yield consumer
            except KafkaException:  # a call only times out if finding the group was refused
                if (event := consumer.poll(0)) is not None and event.error():
                    raise KafkaException(event.error()) from None
                raise

    def _find_id(self, admin: AdminClient, topic: str, *, create: bool) -> str | None:
        group = partial(self._open_group, self.group("topics"))
        return find_topic_id(admin, topic, group, create=create, timeout_s=TIMEOUT_S)

    def _identify(self, admin: AdminClient, topic: str) -> tuple[str, int]:
        """Returns a topic's id and its number of partitions; "" and 0 for what the login may not see."""
        is_node, group = bool(set(self.users) & set(ROLES)), self.group("topics")

        def ask() -> tuple[str, int]:
            partitions = 0
            try:
                found = admin.describe_topics(TopicCollection([topic]), request_timeout=TIMEOUT_S)[topic]
                partitions = len(found.result().partitions)
                return self._find_id(admin, topic, create=is_node) or "", partitions
            except KafkaException as error:
                if not is_denial(error):
                    raise name_missing_topic(error, topic) from None
                if is_node and partitions:
                    raise AccessDenied(
                        "This Kafka gives topics no ids, so its ACLs must allow this login: "
                        f"Read on the topic {topic}, Read on the group {group}."
                    ) from None
                return "", partitions

        return self._retried(admin, ask)

    def _retried(self, admin: AdminClient, ask: Callable[[], T]) -> T:
        """Calls `ask` until it works or times out: a new partition or group has no leader for a moment."""
        deadline = time.monotonic() + TIMEOUT_S
        while True:
            admin.poll(0)  # or its log would pile up
            try:
                return ask()
            except KafkaException as error:
                if time.monotonic() > deadline:
                    raise _unusable(self.brokers, _reason(error.args[0])) from None
                time.sleep(0.05)
                with suppress(KafkaException):  # or librdkafka would keep asking as of an old leader's epoch
                    admin.list_topics(timeout=TIMEOUT_S / 2)

    def _introduced(self, client: Client) -> Client:
        """Fetches metadata twice: the first answer names the brokers, and the second comes from one.

        Work that librdkafka is given before then often waits for a timer, of 0.5 s to 3 s.
        """
        with suppress(KafkaException):  # whoever uses the client finds out that Kafka is away
            for _ in range(2):
                client.list_topics(self.topics.tweets, timeout=1)
        return client


@contextmanager
def open_cluster(settings: Settings, users: Sequence[str] = ROLES) -> Iterator[Cluster]:
    """Connects to Kafka, creates missing topics, and checks the ACLs that `users` need.

    A user is a role, `publish` or `client`. Without brokers, the embedded one runs for the block.
    """
    if settings.brokers:
        yield _connect(settings, *parse_connection(settings), users)
        return
    host = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    (broker,) = host.list_topics(timeout=TIMEOUT_S).brokers.values()
    for topic in TopicNames.prefixed(settings.topic_prefix):
        host.list_topics(topic, timeout=TIMEOUT_S)  # which creates it
    yield _connect(settings, f"{broker.host}:{broker.port}", Security(), users)


def _connect(settings: Settings, brokers: str, security: Security, users: Sequence[str]) -> Cluster:
    prefix, topics, admin = settings.topic_prefix, TopicNames.prefixed(settings.topic_prefix), None
    causes: list[KafkaError] = []
    try:
        admin = AdminClient(_client(brokers, security), error_cb=causes.append)
        metadata = _first_answer(admin, causes)
        if str(metadata.cluster_id).startswith("mockCluster"):
            identity = f"{EMBEDDED}{uuid.uuid4().hex}"
            return Cluster(brokers, prefix, identity, identity, _EMBEDDED_PARTITIONS, security)
        create_missing(admin, metadata, topics, settings.partitions)
    except KafkaException as error:
        if admin is not None:
            admin.poll(0)
        telling = [each for each in causes if each.code() != KafkaError._ALL_BROKERS_DOWN]
        cause = max(telling, key=_is_refusal, default=error.args[0])
        raise _unusable(brokers, explain_failure(_reason(cause))) from None
    cluster = Cluster(brokers, prefix, "", "", 0, security, tuple(users), settings.compression)
    tweets_id, partitions = cluster._identify(admin, topics.tweets)
    log_id, log_partitions = cluster._identify(admin, topics.observations)
    if log_partitions > 1:
        raise StorylineError(
            f"The topic {topics.observations} must have one partition, and has {log_partitions}."
        )
    cluster = replace(cluster, tweets_id=tweets_id, log_id=log_id, partitions=partitions)
    cluster.check_access(admin)
    return cluster


def _first_answer(admin: AdminClient, causes: list[KafkaError]) -> Any:
    """Fetches metadata, but stops at a refused password or certificate, which librdkafka would retry."""
    for wait_s in _FIRST_WAITS_S:
        try:
            return admin.list_topics(timeout=wait_s)
        except KafkaException:
            admin.poll(0)
            if any(map(_is_refusal, causes)):
                raise
    return admin.list_topics(timeout=TIMEOUT_S - sum(_FIRST_WAITS_S))


def _is_refusal(cause: KafkaError) -> bool:
    return cause.code() in (KafkaError._AUTHENTICATION, KafkaError._SSL) or "SSL alert" in cause.str()


def _reason(cause: KafkaError) -> str:
    reason = cause.str().partition("/bootstrap: ")[2] or cause.str()
    return reason.partition(" (after ")[0].rstrip(".?")


def _unusable(brokers: str, reason: str) -> StorylineError:
    return StorylineError(f"Can't use Kafka at {brokers}: {reason}.")


def _client(brokers: str, security: Security) -> dict[str, Any]:
    return security.for_confluent() | {
        "bootstrap.servers": brokers,
        "logger": _log,
        "socket.nagle.disable": True,
        "allow.auto.create.topics": False,
        "reconnect.backoff.max.ms": 1000,
    }
