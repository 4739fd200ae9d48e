"""One suite for both brokers."""

import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from confluent_kafka import OFFSET_END, Producer, TopicPartition
from confluent_kafka.admin import AdminClient

from tests.memory import InMemoryPipeline
from tests.reference import random_posts
from tests.system import System, eventually, write_lines

CHAIN = [
    {"id": "1", "text": "Alice Brown met Robert Green about the harbour plan"},
    {"id": "2", "text": "Robert Green briefed Carla White on the harbour plan"},
]


def chain_of(reply):
    return [entity["name"] for entity in reply["stories"][0]["entities"]]


def test_posts_in_on_kafka_and_stories_out(system):
    with system.running() as service:
        eventually(service.is_ready)
        assert (
            service.http.post("/api/stories", json={"from": "a", "to": "b"}).json()["status"] == "not_ready"
        )
        for record in (CHAIN[0], b"{broken", None, CHAIN[0], CHAIN[1]):
            service.produce("tweets", record)
        service.await_snapshot(posts=2)

        request = {"id": "r1", "from": "Alice Brown", "to": "Carla White"}
        for key, value in ((b"good", request), (b"bad", b"not json"), (b"empty", None)):
            service.produce("story-requests", value, key=key, headers={"trace": b"t1"})
        codecs = ("gzip", "lz4", "snappy", "zstd")
        for codec in codecs:
            service.produce("story-requests", json.dumps(request).encode() + b" " * 999, codec, key=codec)
        messages = {message.key(): message for message in service.consume("story-replies", 7)}
        assert all(messages[codec.encode()].value() == messages[b"good"].value() for codec in codecs)
        replies = {key: json.loads(message.value()) for key, message in messages.items()}
        assert messages[b"good"].headers() == [("trace", b"t1")]
        assert replies[b"bad"]["status"] == replies[b"empty"]["status"] == "bad_request"
        assert chain_of(replies[b"good"]) == ["Alice Brown", "Robert Green", "Carla White"]
        assert service.http.post("/api/stories", json=request).json() == replies[b"good"]
        assert system.json("tell", "Alice Brown", "Carla White", "--id", "r1") == replies[b"good"]

        (dead,) = service.consume("tweets-rejected", 1)
        assert (dead.value(), dict(dead.headers())["code"]) == (b"{broken", b"malformed")
        assert system.json("rejected")["record"] == "{broken"

        assert "1 notices" in system.command("publish", "-", stdin='{"delete": "2"}\n').stderr
        service.await_snapshot(posts=1)
        assert system.json("tell", "Alice Brown", "Carla White", code=1)["status"] == "unknown_entity"
        tallies = {
            "stored": 1,
            "duplicate": 1,
            "notice": 2,
            "rejected": 1,
            "deleted": 1,
            "expired": 0,
            "filtered": 0,
            "reposts": 0,
            "private": 0,
            "unreadable_values": 0,
        }
        assert system.json("status")["posts"] == tallies

        scraped = service.http.get("/metrics").text
        for line in (
            "storyline_extract_records_total 6.0",
            'storyline_count_posts{outcome="stored"} 1.0',
            "storyline_serve_snapshot_entities 2.0",
            'storyline_serve_requests_total{interface="kafka",status="bad_request"} 2.0',
        ):
            assert line in scraped
        roles = [pid for pids in service.roles().values() for pid in pids]
        assert service.interrupt() == 0
    assert "Traceback" not in service.log.read_text()
    for pid in roles:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)
    assert chain_of(system.json("tell", "Alice Brown", "Robert Green")) == ["Alice Brown", "Robert Green"]


def test_a_run_that_is_killed_midway_and_run_again_counts_everything_once(system, tmp_path):
    posts = random_posts(np.random.default_rng(0), 30_000, 3000)
    for post in posts:  # far more than the embedded broker holds, and not to be compressed
        post["links"].append(
            f"https://example.org/{np.random.default_rng(int(post['id'][1:])).bytes(400).hex()}"
        )
    path = write_lines(tmp_path / "posts.jsonl", posts)
    with system.running(path) as service:
        eventually(lambda: service.status()["posts"]["stored"])
        os.killpg(service.process.pid, signal.SIGKILL)
    system.command("run", path, "--until-idle")
    status = system.json("status")
    assert (status["posts"]["stored"], status["snapshot"]["posts"]) == (30_000, 30_000)
    assert status["digest"] == f"{InMemoryPipeline(posts).digest:016x}"


def test_snapshots_swap_while_requests_run(system):
    def ask():
        seen = []
        while not seen or seen[-1] < 5:
            reply = service.http.post("/api/stories", json={"from": "A", "to": "B"}).json()
            assert reply["direct"]["count"] == reply["snapshot"]["posts"]
            seen.append(reply["snapshot"]["posts"])
        return seen

    with ThreadPoolExecutor(1) as thread, system.running("--build-interval", "0") as service:
        for number in range(1, 6):
            tallies = service.http.post("/api/posts", json={"id": str(number), "names": ["A", "B"]}).json()
            assert tallies["stored"] == 1
            service.await_snapshot(posts=number)
            if number == 1:
                asking = thread.submit(ask)
        assert asking.result() == sorted(asking.result())
        assert len(list((system.data / "snapshots").iterdir())) <= 3


def test_acknowledged_posts_survive_a_crash(system, tmp_path):
    with system.running() as service:
        system.command("publish", write_lines(tmp_path / "posts.jsonl", CHAIN))
        assert "Another storyline is running" in system.command("run", code=1).stderr
        os.killpg(service.process.pid, signal.SIGKILL)
    system.command("run", "--until-idle")
    assert len(chain_of(system.json("tell", "Alice Brown", "Carla White"))) == 3


def test_roles_apart_and_a_second_node_agree(real, tmp_path):
    assert (
        "1 read and sent" in real.command("publish", write_lines(tmp_path / "posts.jsonl", CHAIN[:1])).stderr
    )
    producer = Producer({"bootstrap.servers": real.brokers, "transactional.id": real.prefix})
    producer.init_transactions()
    producer.begin_transaction()  # which leaves a last offset that holds no message
    producer.produce(f"{real.prefix}tweets", json.dumps(CHAIN[1]))
    producer.commit_transaction()
    assert "Nothing answers requests" in real.command("tell", "a", "b", code=1).stderr
    real.command("run", "--until-idle")
    second = System(tmp_path / "second", real.brokers, real.prefix)
    second.command("run", "--until-idle", "--roles", "count,build")
    assert (
        second.json("status")["digest"]
        == real.json("status")["digest"]
        == f"{InMemoryPipeline(CHAIN).digest:016x}"
    )
    elsewhere = System(tmp_path, real.brokers, f"other-{real.prefix}")
    assert "another Kafka's log" in elsewhere.command("run", "--until-idle", code=1).stderr


def test_posts_that_expire_unread_are_reported_once(real, tmp_path):
    real.command("publish", write_lines(tmp_path / "posts.jsonl", CHAIN))
    admin = AdminClient({"bootstrap.servers": real.brokers})
    for deleted in admin.delete_records(
        [TopicPartition(f"{real.prefix}tweets", n, OFFSET_END) for n in range(12)]
    ).values():
        deleted.result()
    for _ in range(2):
        real.command("run", "--until-idle")
        assert real.json("rejected")["reason"] == "offsets 0 to 0 expired on Kafka before they were read"


def test_the_readmes_kcat_lines_against_the_demo(embedded):
    if not shutil.which("kcat"):
        pytest.skip("needs kcat")
    with embedded.running("--data", embedded.data, command="demo") as service:
        eventually(lambda: "Ctrl-C stops it" in service.log.read_text())
        assert "Helena Marsh → Victor Alden → Corvane Holdings" in service.log.read_text()

        demo_posts = service.status()["posts"]["stored"]
        latin_header = "-H", b"caf\xe9=1"

        def kcat(*arguments, stdin=None):
            line = ["kcat", "-b", service.brokers, *arguments]
            return subprocess.run(line, input=stdin, capture_output=True, text=True, check=True).stdout

        kcat(
            "-P",
            *latin_header,
            "-t",
            "tweets",
            stdin='{"id": "k1", "text": "Nora Quinn is suing Victor Alden over the tunnel bids"}',
        )
        service.await_snapshot(posts=demo_posts + 1)
        kcat("-P", *latin_header, "-t", "tweets", stdin='{"limit": {"track": 1}}\n' * 200)
        eventually(lambda: service.status()["posts"]["notice"] == 200)
        kcat(
            "-P", *latin_header, "-t", "story-requests", stdin='{"from": "Nora Quinn", "to": "Helena Marsh"}'
        )
        reply = json.loads(kcat("-C", "-t", "story-replies", "-c", "1"))
        assert reply["stories"][0]["hops"][0]["quote"]["id"] == "k1"
        assert service.interrupt() == 0


def test_real_tweets(system, shared_data):
    system.command("run", *(shared_data / "tweets" / "uk2015").glob("*.gz"), "--until-idle")
    tallies = system.json("status")["posts"]
    assert tallies["stored"] + tallies["reposts"] == 19_988  # the distinct ids of its 20,000 tweets
    assert (tallies["duplicate"], tallies["rejected"]) == (12, 0)
    direct = system.json("tell", "Ed Miliband", "Nigel Farage")["direct"]
    assert direct["count"] >= 5
    assert all(name in direct["posts"][0]["text"].lower() for name in ("miliband", "farage"))
