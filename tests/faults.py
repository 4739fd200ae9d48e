"""Feeds and questions a system while breaking it, in an order that a seed sets."""

import json
import os
import signal
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress

import httpx
import numpy as np
from confluent_kafka import Consumer, Producer, TopicPartition

from deploy.kafka import local
from tests.memory import InMemoryPipeline
from tests.reference import random_posts
from tests.system import System, eventually

ROLES = ("extract", "count", "build", "serve")
EMBEDDED_FAULTS = (*ROLES, "resend")
KAFKA_FAULTS = (*EMBEDDED_FAULTS, "rebalance", "stall", "node", "broker")
_POSTS_PER_FAULT = 400
_REQUESTS_PER_FAULT = 10
_SESSION_S = 7  # a consumer that is silent this long loses its partitions


def stream_of(random, count):
    """Posts, some of which are deleted before or after they come, and some broken records."""
    posts = random_posts(random, count, count // 10)
    records = [json.dumps(each).encode() for each in (*posts, *({"delete": p["id"]} for p in posts[::40]))]
    records += [b"{broken %d" % number for number in range(count // 200)]
    return [records[at] for at in random.permutation(len(records))]


class Storm:
    """On real Kafka: two nodes, one of which extracts, and an extractor that comes and goes."""

    def __init__(self, folder, *, real, seed):
        self._folder, self._random = folder, np.random.default_rng(seed)
        self._port = local.free_port() if real else None
        self._parts = {}
        self._sent, self._asked = [], set()
        self.faults = Counter()

    def close(self):
        for name in list(self._parts)[::-1]:
            self._parts.pop(name)[0].close()

    def run(self, kinds, count):
        """Returns each node's status, the clean run, and the requests that got no reply."""
        for name in ("broker", "first", "second") if self._port else ("first",):
            self._start(name)
        brokers = self._nodes()[0].brokers
        self._producer = Producer(
            {
                "bootstrap.servers": brokers,
                "enable.idempotence": True,
                "message.timeout.ms": 0,
                "log_level": 0,
            }
        )
        for node in self._nodes():
            eventually(node.is_ready)
        stream = stream_of(self._random, count * _POSTS_PER_FAULT)
        schedule = self._random.permutation(np.resize(kinds, count)).tolist()
        for kind, part in zip(schedule, np.array_split(np.arange(len(stream)), count), strict=True):
            records = [stream[at] for at in part]
            self._send(records[::2])
            time.sleep(self._random.exponential(0.05))
            self._break(kind)
            self._send(records[1::2])
            self.faults[kind] += 1
            time.sleep(self._random.uniform(0.2, 2))
        assert self._producer.flush(180) == 0
        return self._settled(), InMemoryPipeline(stream), self._unanswered(brokers)

    def _nodes(self):
        return [self._parts[name][1] for name in ("first", "second") if name in self._parts]

    def _start(self, name):
        stack = ExitStack()
        if name == "broker":
            started = local.broker(self._folder / name, self._port)
        else:
            roles = {"second": "count,build,serve", "spare": "extract"}.get(name, ",".join(ROLES))
            system = System(self._folder / name, self._port and f"127.0.0.1:{self._port}")
            started = system.running("--roles", roles, "--extractors", "1" if name == "spare" else "2")
        self._parts[name] = stack, stack.enter_context(started)

    def _send(self, records):
        self._sent += records
        for _ in range(_REQUESTS_PER_FAULT // 2):
            key = b"%d" % len(self._asked)
            self._asked.add(key)
            self._producer.produce("story-requests", b'{"from": "Name0", "to": "Name9"}', key)
        if self._port:
            for record in records:
                self._producer.produce("tweets", record)
            self._producer.poll(0)
        else:
            eventually(lambda: self._acknowledged(records))

    def _acknowledged(self, records):
        with suppress(httpx.TransportError):
            return self._nodes()[0].http.post("/api/posts", content=b"\n".join(records)).is_success

    def _break(self, kind):
        if kind in ROLES:
            self._signal(kind, signal.SIGKILL)
        elif kind == "resend":
            start = self._random.integers(len(self._sent))
            self._send(self._sent[start : start + 1000])
        elif kind == "rebalance" and "spare" in self._parts:
            self._parts.pop("spare")[0].close()
        elif kind == "rebalance":
            self._start("spare")
        elif kind == "stall":  # it wakes with records in hand that another has taken over
            pid = self._signal("extract", signal.SIGSTOP)
            time.sleep(_SESSION_S)
            os.kill(pid, signal.SIGCONT)
        else:
            name = "broker" if kind == "broker" else str(self._random.choice(["first", "second"]))
            stack, part = self._parts.pop(name)
            if name == "broker" and self._random.random() < 0.5:
                part.kill()
            stack.close()
            self._start(name)

    def _signal(self, role, number):
        nodes = [node for node in self._nodes() if role in node.roles()]
        node = nodes[self._random.integers(len(nodes))]
        rank = self._random.integers(len(node.roles()[role]))
        pid = node.roles()[role][rank]
        os.kill(pid, number)
        if number == signal.SIGKILL:
            eventually(lambda: node.roles()[role][rank] != pid)
        return pid

    def _settled(self):
        def status(node):
            found = node.is_ready() and node.status()
            return found and found["current"] and sum(found["posts"].values()) >= len(self._sent) and found

        return [eventually(lambda: status(node)) for node in self._nodes()]  # noqa: B023

    def _unanswered(self, brokers):
        waiting, deadline = set(self._asked), time.monotonic() + 120
        settings = {"bootstrap.servers": brokers, "group.id": "storm", "fetch.wait.max.ms": 20}
        with closing(Consumer(settings)) as consumer:
            partitions = consumer.list_topics("story-replies").topics["story-replies"].partitions
            consumer.assign([TopicPartition("story-replies", each, 0) for each in partitions])
            while waiting and time.monotonic() < deadline:
                waiting -= {message.key() for message in consumer.consume(1000, 0.2)}
        return waiting

    @property
    def sent(self):
        return len(self._sent)

    @property
    def asked(self):
        return len(self._asked)


def check(storm, statuses, clean, unanswered):
    for status in statuses:
        assert status["digest"] == f"{clean.digest:016x}"
        assert status["posts"]["stored"] == status["snapshot"]["posts"] == clean.tallies.stored
        assert status["posts"]["deleted"] == clean.tallies.deleted
        assert sum(status["posts"].values()) == storm.sent
    assert not unanswered
