from concurrent.futures import Future
from types import SimpleNamespace

import pytest
from confluent_kafka import KafkaError, KafkaException

from storyline.kafka.topic_config import TopicNames, create_missing


class HostedKafka:
    """An admin client whose broker has a policy on new topics' settings."""

    def __init__(self, allows):
        self._allows, self.created = allows, {}

    def create_topics(self, topics):
        futures = {topic.topic: Future() for topic in topics}
        for topic in topics:
            if self._allows(topic.config):
                self.created[topic.topic] = topic.config
                futures[topic.topic].set_result(None)
            else:
                futures[topic.topic].set_exception(KafkaException(KafkaError(KafkaError.POLICY_VIOLATION)))
        return futures


def create(allows):
    kafka = HostedKafka(allows)
    create_missing(kafka, SimpleNamespace(brokers=[1], topics={}), TopicNames(), 12)
    return kafka.created


@pytest.mark.parametrize(
    "allows",
    [
        lambda config: int(config.get("max.message.bytes", 0)) <= 8_388_608,
        lambda config: "unclean.leader.election.enable" not in config,
    ],
)
def test_what_a_policy_forbids_is_left_to_the_broker(allows):
    created = create(allows)
    assert set(created) == set(TopicNames())
    assert created["tweets"]["message.timestamp.type"] == "LogAppendTime"
    assert created["tweets"]["retention.ms"] == "604800000"


def test_a_policy_that_forbids_everything_is_an_error():
    with pytest.raises(KafkaException):
        create(lambda _: False)
