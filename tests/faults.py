"""Feeds and questions a system while breaking it, in an order that a seed sets."""

import json
import os
import resource
import shutil
import signal
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from functools import partial

import httpx
import numpy as np
import psutil
from confluent_kafka import Consumer, Producer, TopicPartition

from deploy.kafka import local
from tests.memory import InMemoryPipeline
from tests.reference import random_posts
from tests.system import PATIENCE_S, System, eventually, files_holding
from tests.traffic import TOPICS, Traffic

ROLES = ("extract", "count", "build", "serve")
EMBEDDED_FAULTS = (*ROLES, "resend", "huge", "foreign", "stray", "deletion", "file limit")
KAFKA_FAULTS = (*EMBEDDED_FAULTS, "rebalance", "stall", "node", "broker", "damage")
_POSTS_PER_FAULT = 400
_REQUESTS_PER_FAULT = 10
_SESSION_S = 7  # a consumer that is silent this long loses its partitions
_SECRET = "qzjxkvbwpf"  # in the text and a name of posts that are deleted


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
        self._traffic = Traffic(seed)
        self._most_bytes = 1_500_000 if real else 850_000  # over Kafka's default limit; within a line's
        self._sent, self._asked = [], set()
        self._sizes = {}  # how many tallies a record makes, where that may not be one
        self._strays = 0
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
                "message.max.bytes": 4_000_000,
                "batch.size": 100_000,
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
        self._flush()
        statuses = self._settled()
        for name in self._node_names():
            self._await_purge(name)
        return statuses, InMemoryPipeline(list(dict.fromkeys(self._sent))), self._unanswered(brokers)

    def _flush(self):
        assert self._producer.flush(PATIENCE_S) == 0, f"Waited {PATIENCE_S} s for Kafka to take the input"

    def _node_names(self):
        return [name for name in ("first", "second") if name in self._parts]

    def _system(self, name):
        return System(self._folder / name, self._port and f"127.0.0.1:{self._port}")

    def _nodes(self):
        return [self._parts[name][1] for name in self._node_names()]

    def _start(self, name):
        stack = ExitStack()
        if name == "broker":
            started = local.broker(self._folder / name, self._port)
        else:
            roles = {"second": "count,build,serve", "spare": "extract"}.get(name, ",".join(ROLES))
            extractors = "1" if name == "spare" else "2"
            started = self._system(name).running("--roles", roles, "--extractors", extractors)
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
            eventually(lambda: self._acknowledged(records), "posts to be acknowledged")

    def _acknowledged(self, records):
        with suppress(httpx.TransportError):
            return self._nodes()[0].http.post("/api/posts", content=b"\n".join(records)).is_success

    def _break(self, kind):
        if kind in ROLES:
            self._signal(kind, signal.SIGKILL)
        elif kind == "resend":
            start = self._random.integers(len(self._sent))
            self._send(self._sent[start : start + 1000])
        elif kind == "huge":
            self._send([self._make(each) for each in ("long list", "long post")])
        elif kind == "foreign":
            self._send([self._make(each) for each in ("junk", "junk", "list")])
            for topic in TOPICS[2:]:
                self._send_junk(topic)
        elif kind == "stray":
            self._send_junk("observations")
            self._strays += 1
        elif kind == "deletion":
            self._delete()
        elif kind == "file limit":
            self._limit_open_files()
        elif kind == "damage":
            self._damage_and_restore()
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

    def _make(self, kind):
        before = self._traffic.expected.total()
        record = self._traffic.record(self._most_bytes, kind)
        self._sizes[record] = self._traffic.expected.total() - before
        return record

    def _send_junk(self, topic):
        self._producer.produce(topic, self._traffic.junk(400_000), self._traffic.key(), 0)
        self._flush()

    def _delete(self):
        """Deletes a post and an account, and kills count, which may be rewriting the store by then."""
        key = f"gone{self.faults['deletion']}"
        post = {"text": f"{_SECRET} {key}", "names": [_SECRET.title(), "Name0"]}
        records = [post | {"id": key, "author": "ann"}, post | {"id": f"{key}b", "author": key}]
        for part in (records, [{"delete": key}, {"delete_account": key}]):
            self._send([json.dumps(each).encode() for each in part])
            time.sleep(self._random.exponential(0.5))
        self._signal("count", signal.SIGKILL)

    def _limit_open_files(self):
        """Gives a node macOS's limit until it is next started, and has count open its store under that."""
        node = self._nodes()[self._random.integers(len(self._nodes()))]
        parent = psutil.Process(node.process.pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(ProcessLookupError):
                resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (256, 256))
        self._signal("count", signal.SIGKILL, [node])

    def _damage_and_restore(self):
        """A node must refuse its damaged store. It is then replaced from a backup of the other."""
        name, other = self._random.permutation(self._node_names()).tolist()
        system, backup = self._system(name), self._folder / "backup.tar"
        stack, node = self._parts.pop(name)
        with stack:
            assert node.interrupt() == 0
        tables = list(system.data.glob("state/*.sst"))  # a blob file has runs of zeros anyway
        if tables and self._random.random() < 0.7:
            with max(tables, key=lambda path: path.stat().st_size).open("r+b") as file:
                file.seek(file.seek(0, os.SEEK_END) // 2)
                file.write(bytes(4096))
        else:
            (system.data / "state" / "CURRENT").unlink()
        assert "is damaged" in system.command("run", code=1, timeout=PATIENCE_S).stderr
        shutil.rmtree(system.data)
        self._system(other).command("backup", backup)
        system.command("restore", backup)
        backup.unlink()
        self._start(name)

    def _await_purge(self, name):
        def holding():
            return files_holding(self._system(name).data, _SECRET[1:].encode())

        eventually(lambda: not holding(), "deleted posts to leave the disk", seen=holding)

    def _signal(self, role, number, nodes=None):
        nodes = nodes or [node for node in self._nodes() if role in node.roles()]
        node = nodes[self._random.integers(len(nodes))]
        rank = self._random.integers(len(node.roles()[role]))
        pid = node.roles()[role][rank]
        os.kill(pid, number)
        if number == signal.SIGKILL:
            eventually(lambda: node.roles()[role][rank] != pid, f"{role} to be started again")
        return pid

    def _settled(self):
        def status(node):
            found = node.is_ready() and node.status()
            return found and found["current"] and sum(found["posts"].values()) >= self.sent and found

        what = f"a current snapshot and {self.sent} records in the tallies"
        return [eventually(partial(status, node), what, seen=node.status) for node in self._nodes()]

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
        """How many records the tallies must add up to."""
        return sum(self._sizes.get(record, 1) for record in self._sent) + self._strays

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
