"""Seeded mixes of valid, broken, huge and foreign input, with the tallies that they must end in."""

import json
import random
from collections import Counter
from contextlib import closing

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from tests.system import PATIENCE_S, eventually

TOPICS = ("tweets", "observations", "tweets-rejected", "story-requests", "story-replies", "story-updates")
AMBIGUOUS_DATE = "4/5/2015 9:30 PM"
KAFKA_DEFAULT_BYTES = 1_048_588


def create_topics(system, limit, names=TOPICS, **config):
    """As an operator would, with one partition each and a message limit."""
    admin = AdminClient({"bootstrap.servers": system.brokers})
    config = {name.replace("_", "."): str(value) for name, value in config.items()}
    wanted = [
        NewTopic(system.prefix + name, 1, config=config | {"max.message.bytes": limit}) for name in names
    ]
    for future in admin.create_topics(wanted).values():
        future.result()


def produce(place, topic, messages):
    """Sends (value, key) pairs of any size to the first partition. `place` is a system or a service."""
    sizes = {"message.max.bytes": 32_000_000, "batch.size": 10_000}
    producer = Producer({"bootstrap.servers": place.brokers, "log_level": 0} | sizes)
    errors = []
    for value, key in messages:
        producer.produce(
            place.prefix + topic, value, key, 0, on_delivery=lambda error, _: errors.append(error)
        )
    assert producer.flush(PATIENCE_S) == 0 and not any(errors), errors


def read_all(place, topic):
    """What the first partition holds now."""
    settings = {"bootstrap.servers": place.brokers, "group.id": "test", "fetch.wait.max.ms": 20}
    with closing(Consumer(settings)) as consumer:
        low, high = consumer.get_watermark_offsets(TopicPartition(place.prefix + topic, 0), PATIENCE_S)
        consumer.assign([TopicPartition(place.prefix + topic, 0, low)])
        messages = []
        eventually(lambda: messages.extend(consumer.consume(1000, 0.1)) or len(messages) >= high - low)
        return messages


def await_tallies(service, expected):
    """Waits until as many records are accounted for, and compares."""

    def tallies():
        return +Counter(service.status()["posts"])

    eventually(
        lambda: tallies().total() >= Counter(expected).total(), f"the tallies {expected}", seen=tallies
    )
    assert tallies() == +Counter(expected), (tallies(), expected)


class Traffic:
    """Each record that it makes is added to `expected`."""

    def __init__(self, seed):
        self.random, self.expected, self._posts = random.Random(seed), Counter(), []

    def post(self, characters=60):
        """Its text doesn't compress."""
        text = " ".join(self.random.randbytes(3).hex() for _ in range(characters // 7))
        names = [f"Name{each}" for each in self.random.sample(range(30), 2)]
        self._posts.append({"id": f"t{len(self._posts)}", "text": text, "names": names})
        self.expected["stored"] += 1
        return self._posts[-1]

    def item(self):
        """One JSON object."""
        kind = self.random.choice(["stored", "stored", "duplicate", "notice", "rejected"])
        if kind == "stored" or not self._posts:
            return self.post()
        self.expected[kind] += 1
        if kind == "rejected":
            return self.random.choice(
                [{"text": "Fog", "time": AMBIGUOUS_DATE}, {"text": {"a": 5}}, {"what": "?"}]
            )
        return self.random.choice(self._posts) if kind == "duplicate" else {"limit": {"track": 1}}

    def junk(self, most):
        """One line that is no record, no request and no batch."""
        size = self.random.choice([1, 40, 5000, most])
        return self.random.choice(
            [
                b"\xff" + self.random.randbytes(size).replace(b"\n", b"."),
                b"[" * size,
                b'{"text": "' + b"cut off " * (size // 8),
                b'{"from": ' * (size // 9 + 1),
                b"storyline-log" + b"\x7f" * size,
                b"\xdd\xff\xff\xff\xff" + b"\x91" * size,  # MessagePack: four billion items, deeply nested
                b"<html><body>502 Bad Gateway</body></html>",
                b"12345",
            ]
        )

    def key(self):
        label = {"job": "j" * 999, "origin": "o" * self.random.choice([1, 30_000]), "lines": [1]}
        labels = [json.dumps(each).encode() for each in (label, label | {"lines": [2**70]}, [label])]
        marked = [b"storyline-bundle" + each for each in labels]
        return self.random.choice([None, b"\xff\x00", b"storyline-watch", *marked])

    def record(self, most, kind=None):
        """One line of about `most` bytes or fewer."""
        kinds = ["item", "junk", "list", "long list", "long post"]
        kind = kind or self.random.choices(kinds, [4, 4, 2, 1, 1])[0]
        if kind == "item":
            return json.dumps(self.item()).encode()
        if kind == "list":
            return json.dumps([self.item() for _ in range(self.random.choice([2, 50, 2500]))]).encode()
        if kind == "long list":
            return json.dumps([self.post(850) for _ in range(most // 950)]).encode()
        self.expected["rejected"] += 1
        return self.junk(most) if kind == "junk" else json.dumps({"text": "x" * most}).encode()
