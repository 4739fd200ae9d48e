"""The Kafka ACLs that each role and command needs, and a check that the login has them.

Kafka's clients retry a refused group or fetch for ever, so a role that lacked one would seem merely idle.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicCollection, TopicPartition
from confluent_kafka.admin import AdminClient

from storyline.errors import StorylineError
from storyline.kafka.topic_config import TopicNames

_NO_PARTITION = 2**31 - 1
_DENIALS = (KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.GROUP_AUTHORIZATION_FAILED)


class AccessDenied(StorylineError):
    """Kafka's ACLs deny the login something that it needs."""


class Permission(NamedTuple):
    """One Kafka ACL: an operation on a topic or a consumer group."""

    operation: str
    kind: str  # topic or group
    name: str


def required_permissions(
    users: Iterable[str], topics: TopicNames, group: Callable[[str], str]
) -> list[Permission]:
    """Returns the ACLs that these users of Kafka need. A user is a role, `publish` or `client`."""

    def topic(operation: str, name: str) -> Permission:
        return Permission(operation, "topic", name)

    node = [topic("Describe", topics.tweets), topic("Describe", topics.observations)]
    needs = {
        "publish": [topic("Write", topics.tweets)],
        "client": [topic("Write", topics.requests), topic("Read", topics.replies)],
        "extract": [
            topic("Read", topics.tweets),
            topic("Write", topics.observations),
            topic("Write", topics.rejected),
            Permission("Read", "group", group("extract")),
        ],
        "count": [*node, topic("Read", topics.observations)],
        "build": node,
        "fetch": [*node, topic("Write", topics.tweets)],
        "serve": [
            *node,
            topic("Read", topics.requests),
            topic("Write", topics.replies),
            Permission("Read", "group", group("serve")),
        ],
    }
    return list(dict.fromkeys(permission for user in users for permission in needs[user]))


def check_permissions(
    admin: AdminClient,
    open_group: Callable[[str], AbstractContextManager[Consumer]],
    needed: list[Permission],
    *,
    timeout_s: float,
) -> None:
    """Raises `AccessDenied` naming each ACL that the login lacks, or `KafkaException` if Kafka can't say."""
    names = sorted({each.name for each in needed if each.kind == "topic"})
    topics = admin.describe_topics(
        TopicCollection(names), include_authorized_operations=True, request_timeout=timeout_s
    )
    missing = [
        each
        for each in needed
        if not (
            _allows(topics[each.name], each)
            if each.kind == "topic"
            else _may_commit(open_group(each.name), names[0])
        )
    ]
    if missing:
        listed = ", ".join(f"{each.operation} on the {each.kind} {each.name}" for each in missing)
        raise AccessDenied(f"Kafka's ACLs must allow this login: {listed}.")


def is_denial(error: KafkaException) -> bool:
    """Whether an ACL refused the call."""
    return error.args[0].code() in _DENIALS


def name_missing_topic(error: KafkaException, topic: str) -> KafkaException:
    """Returns the error, reworded if it says that the topic is unknown."""
    if error.args[0].code() != KafkaError.UNKNOWN_TOPIC_OR_PART:
        return error
    reason = f"the topic {topic} does not exist. Create it, or allow this login to"
    return KafkaException(KafkaError(KafkaError.UNKNOWN_TOPIC_OR_PART, reason))


def _may_commit(group: AbstractContextManager[Consumer], topic: str) -> bool:
    """Commits to a partition that doesn't exist, which changes nothing. Kafka checks the group's ACL first.

    The admin client could describe the group, but librdkafka may abort the process if that call times out.
    """
    try:
        with group as consumer:
            consumer.commit(offsets=[TopicPartition(topic, _NO_PARTITION, 0)], asynchronous=False)
    except KafkaException as error:
        code = error.args[0].code()
        if code < 0:  # the client's own, so Kafka gave no answer
            raise
        return bool(code != KafkaError.GROUP_AUTHORIZATION_FAILED)
    return True


def _allows(description: Future[Any], permission: Permission) -> bool:
    try:
        allowed = description.result().authorized_operations
    except KafkaException as error:
        if is_denial(error):
            return False
        raise name_missing_topic(error, permission.name) from None
    # What can be described allows at least that, so an empty list is from a broker that doesn't report.
    return not allowed or any(each.name in (permission.operation.upper(), "ALL") for each in allowed)
