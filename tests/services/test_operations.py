"""What an operator does, and what goes wrong for one."""

import json
import os
import re
import resource
import signal
import socket
import subprocess
import tarfile

import numpy as np
import pytest
from confluent_kafka import OFFSET_END, TopicPartition
from confluent_kafka.admin import AdminClient, ConfigResource, NewTopic

from deploy.kafka import local
from storyline.errors import StorylineError
from storyline.kafka.connection import open_cluster
from storyline.kafka.sender import Sender
from storyline.settings import Settings
from storyline.store.state import StateReader
from storyline_services.node.node import listen
from tests.memory import InMemoryPipeline
from tests.reference import random_posts
from tests.system import STORYLINE, System, eventually, files_holding, write_lines

POSTS = random_posts(np.random.default_rng(0), 300, 60)


def digest_of(records):
    return f"{InMemoryPipeline(records).digest:016x}"


def test_a_new_node_needs_the_whole_log_or_a_backup_and_the_tail(real, tmp_path):
    backups, admin = tmp_path / "backups", AdminClient({"bootstrap.servers": real.brokers})
    backups.mkdir()
    with real.running("--log-format", "json") as first:
        real.command("publish", write_lines(tmp_path / "early.jsonl", POSTS[:200]))
        assert "Saved 200 posts" in real.command("backup", backups).stderr
        assert "Another storyline is running" in real.command("restore", backups, code=1).stderr
        log = TopicPartition(f"{real.prefix}observations", 0, OFFSET_END)
        admin.delete_records([log])[log].result()
        real.command("publish", write_lines(tmp_path / "late.jsonl", POSTS[200:]))
        first.await_snapshot(posts=300)

        second = System(tmp_path / "second", real.brokers, real.prefix)
        assert "no longer reaches back to offset 0" in second.command("run", code=1).stderr
        assert "Restored 200 posts" in second.command("restore", backups).stderr
        with second.running() as service:
            ask = {"from": "Name3", "to": "Name30", "alternatives": 3}
            while (reply := service.http.post("/api/stories", json=ask).json())["status"] == "not_ready":
                assert "catching up" in reply["message"]
            assert service.is_ready()
            own = first.http.post("/api/stories", json=ask).json()
            assert reply["snapshot"]["posts"] == 300
            assert reply["stories"] and reply | {"snapshot": None} == own | {"snapshot": None}
            assert service.status()["digest"] == digest_of(POSTS)
        assert first.interrupt() == 0
    events = [json.loads(line) for line in first.log.read_text().splitlines()]
    assert any((each["role"], each.get("posts")) == ("build", 300) for each in events)

    (topic,) = admin.describe_configs([ConfigResource("topic", log.topic)]).values()
    assert topic.result()["retention.ms"].value == str(7 * 86_400_000)
    assert len(admin.list_topics().topics[f"{real.prefix}tweets"].partitions) == 12

    alone = System(tmp_path / "alone")
    alone.command("restore", backups, "--new-log")
    alone.command("publish", tmp_path / "late.jsonl")
    assert alone.json("status")["digest"] == digest_of(POSTS)


def test_a_damaged_backup_is_refused_and_a_good_one_overwrites_nothing(embedded, tmp_path):
    assert "holds no posts" in embedded.command("backup", "none.tar", code=1).stderr
    embedded.command("publish", write_lines(tmp_path / "posts.jsonl", [*POSTS, b"{broken"]))
    embedded.command("backup", "good.tar")
    assert "exists" in embedded.command("backup", "good.tar", code=1).stderr
    assert "holds a store already" in embedded.command("restore", "good.tar", code=1).stderr

    good, other = (tmp_path / "good.tar").read_bytes(), System(tmp_path / "other")
    with tarfile.open(tmp_path / "good.tar") as archive:
        at = max(archive, key=lambda member: member.size).offset_data + 9
    for damaged in (good[: len(good) // 2], good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :], b"text"):
        (tmp_path / "bad.tar").write_bytes(damaged)
        assert "not a whole Storyline backup" in other.command("restore", tmp_path / "bad.tar", code=1).stderr
    other.command("restore", tmp_path / "good.tar")
    assert other.json("status") | {"snapshot": 0} == embedded.json("status") | {"snapshot": 0}
    assert other.json("rejected")["record"] == "{broken"
    assert other.json("entities")["entities"] == embedded.json("entities")["entities"]


def test_a_deleted_post_leaves_the_disk_of_a_running_node(embedded):
    secret = {"id": "s", "text": "qzjxkvbwpf", "names": ["Wqzjx Kvbpf", "Ann"]}

    def holding():
        return files_holding(embedded.data, b"qzjxkvbwpf", b"Wqzjx Kvbpf")

    with embedded.running() as service:
        service.http.post("/api/posts", content="\n".join(map(json.dumps, [secret, *POSTS[:5]])))
        service.await_snapshot(posts=6)
        assert holding()
        for record in ({"delete": "s"}, secret):
            service.http.post("/api/posts", json=record)
            service.await_snapshot(posts=5)
            eventually(lambda: not holding())
        assert service.interrupt() == 0
    (snapshot,) = (embedded.data / "snapshots").iterdir()
    (segment,) = StateReader(snapshot / "posts").segments()
    assert len(segment.slots) == 5


def test_a_window_is_kept_by_later_commands(embedded, tmp_path):
    days = [
        {"id": f"d{day}", "time": f"2015-04-{day:02}T12:00Z", "names": ["A", "B"]} for day in range(1, 31)
    ]
    stray = {"id": "x", "time": "2099-01-01T00:00Z", "names": ["A", "B"]}
    assert "like 30d" in embedded.command("run", "--window", "month", code=1).stderr
    assert "months or minutes" in embedded.command("run", "--window", "1m", code=1).stderr
    embedded.command("publish", write_lines(tmp_path / "a.jsonl", [stray, *days[:20]]), "--window", "1w")
    assert "10 expired" in embedded.command("publish", write_lines(tmp_path / "b.jsonl", days[20:])).stderr
    status = embedded.json("status")
    assert (status["posts"]["expired"], status["snapshot"]["posts"]) == (20, 11)
    assert status["digest"] == digest_of([stray, *days[20:]])


def test_a_disk_that_refuses_writes_stops_the_node_and_damages_nothing(embedded, tmp_path):
    posts = random_posts(np.random.default_rng(1), 20_000, 2000)
    path = write_lines(tmp_path / "posts.jsonl", posts)
    with embedded.running() as service:
        service.http.post("/api/posts", json=posts[0])
        resource.prlimit(service.roles()["count"][0], resource.RLIMIT_FSIZE, (300_000, 300_000))
        subprocess.run([STORYLINE, "publish", path, "--data", embedded.data], capture_output=True)
        assert service.await_exit() == 1
    assert "File too large" in service.log.read_text() and "Traceback" not in service.log.read_text()
    embedded.command("publish", path)
    assert embedded.json("status")["digest"] == digest_of(posts)


def test_an_unreachable_broker_is_named(tmp_path):
    brokers = f"127.0.0.1:{local.free_port()}"
    said = System(tmp_path, brokers).command("run", code=1).stderr
    assert f"Can't use Kafka at {brokers}" in said and "Connection refused" in said


def test_a_role_that_keeps_dying_stops_the_node(embedded):
    with embedded.running("--extractors", "1") as service:
        killed = set()

        def kill():
            if pids := service.roles():
                for pid in set(pids["build"]) - killed:
                    os.kill(pid, signal.SIGKILL)
                    killed.add(pid)
            return service.process.poll()

        eventually(kill)
    assert "It has died 10 times without progress" in service.log.read_text()
    pauses = re.findall(r"started again in ([\d.]+) s", service.log.read_text())
    assert pauses == ["0.1", "0.2", "0.4", "0.8", "1.6", "3.2", "6.4", "10"]


def test_after_the_log_is_lost_a_backup_and_the_tweets_topic_give_everything(real, tmp_path):
    admin, log = AdminClient({"bootstrap.servers": real.brokers}), f"{real.prefix}observations"
    with real.running("--extractors", "1") as service:
        real.command("publish", write_lines(tmp_path / "early.jsonl", POSTS[:200]))
        real.command("backup", "early.tar")
        real.command("publish", write_lines(tmp_path / "late.jsonl", POSTS[200:]))
        assert service.interrupt() == 0
    admin.delete_topics([log])[log].result()
    eventually(lambda: log not in admin.list_topics().topics)
    assert "another Kafka's log" in real.command("run", "--until-idle", code=1).stderr
    fresh = System(tmp_path / "fresh", real.brokers, real.prefix)
    fresh.command("restore", tmp_path / "early.tar", "--new-log")
    with fresh.running("--extractors", "1") as service:
        service.await_snapshot(posts=300)
        assert (service.status()["digest"], service.status()["posts"]["duplicate"]) == (digest_of(POSTS), 0)
        tweets = f"{real.prefix}tweets"
        admin.delete_topics([tweets])[tweets].result()
        eventually(lambda: tweets not in admin.list_topics().topics)
        admin.create_topics([NewTopic(tweets, 12)])[tweets].result()
        assert service.await_exit() == 1
    assert "deleted and made again" in service.log.read_text()


def test_a_sender_works_again_after_a_delivery_has_failed(real):
    settings = Settings(brokers=real.brokers, topic_prefix=real.prefix)
    with open_cluster(settings) as cluster:
        topic, admin = f"{real.prefix}small", cluster.admin()
        admin.create_topics([NewTopic(topic, 1, config={"max.message.bytes": "1000"})])[topic].result()
        sender = Sender(
            cluster.producer(),
            topic,
            partitions=1,
            window_bytes=None,
            counted=lambda _: -1,
            tick=lambda: None,
        )
        with pytest.raises(StorylineError, match="too large"):
            sender.send(os.urandom(5000))
            sender.await_delivered()
        sender.send(b"small")
        sender.await_delivered()


def test_answers_are_sent_without_waiting_for_acknowledgements():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
