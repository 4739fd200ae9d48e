"""Messages that are too large, stray or gone, on Apache Kafka."""

import json
import os
import signal
import time
from pathlib import Path

from confluent_kafka import OFFSET_END, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource

from tests.system import System, eventually, write_lines
from tests.traffic import (
    AMBIGUOUS_DATE,
    KAFKA_DEFAULT_BYTES,
    Traffic,
    await_tallies,
    create_topics,
    produce,
    read_all,
)

FORMAT_1_BATCH = Path(__file__).parents[1] / "store" / "formats" / "1-batch.msgpack"


def as_messages(records):
    return [(json.dumps(record).encode(), None) for record in records]


def drop_all(system, topic):
    admin = AdminClient({"bootstrap.servers": system.brokers})
    partition = TopicPartition(system.prefix + topic, 0, OFFSET_END)
    admin.delete_records([partition])[partition].result()


def set_limit(system, topic, limit):
    admin = AdminClient({"bootstrap.servers": system.brokers})
    entry = ConfigEntry("max.message.bytes", str(limit), incremental_operation=AlterConfigOpType.SET)
    resource = ConfigResource("topic", system.prefix + topic, incremental_configs=[entry])
    admin.incremental_alter_configs([resource])[resource].result()
    eventually(lambda: admin.describe_configs([resource])[resource].result()[entry.name].value == entry.value)


def test_a_list_of_bad_posts_is_dead_lettered_once(real):
    posts = [{"id": f"p{n}", "text": "Fog in the harbour " * 20, "time": AMBIGUOUS_DATE} for n in range(1000)]
    message = json.dumps(posts).encode()
    with real.running("--extractors", "1") as service:
        eventually(service.is_ready)
        roles = service.roles()
        produce(real, "tweets", [(message, None)])
        await_tallies(service, {"rejected": 1000})
        assert service.http.post("/api/posts", content=message).json()["rejected"] == 1000
        assert service.roles() == roles
        service.consume("tweets-rejected", 2)
    dead = read_all(real, "tweets-rejected")
    assert [(each.value(), dict(each.headers())["rejections"]) for each in dead] == [(message, b"1000")] * 2


def test_a_backlog_fits_topics_with_kafkas_default_limit(real):
    create_topics(real, KAFKA_DEFAULT_BYTES)
    traffic = Traffic(0)
    produce(real, "tweets", as_messages(traffic.post(850) for _ in range(2500)))
    real.command("run", "--until-idle", "--extractors", "1")
    assert real.json("status")["posts"]["stored"] == 2500


def test_small_topics_and_limits_that_are_lowered_lose_nothing(real, tmp_path):
    create_topics(real, 100_000)
    traffic = Traffic(0)
    posts = [traffic.post(850) for _ in range(300)]
    too_long = {"text": " ".join(os.urandom(3).hex() for _ in range(14_000))}
    with real.running("--extractors", "1") as service:
        real.command("publish", write_lines(tmp_path / "posts.jsonl", [*posts[:150], posts[150:], too_long]))
        await_tallies(service, {"stored": 300, "rejected": 1})

        for topic in ("observations", "tweets-rejected"):
            set_limit(real, topic, 20_000)
        junk, long_post = b"\xff" + os.urandom(90_000), {"text": too_long["text"][:80_000]}
        mixed = [*(traffic.post(850) for _ in range(5)), long_post, traffic.post()]
        produce(real, "tweets", [(junk, None), *as_messages([mixed, [traffic.post(850) for _ in range(80)]])])
        await_tallies(service, {"stored": 386, "rejected": 3})
        assert service.interrupt() == 0
    assert "started again" not in service.log.read_text()
    copies = {}
    for each in read_all(real, "tweets-rejected"):
        headers = dict(each.headers())
        copies.setdefault(headers["origin"], {})[int(headers.get("start", 0))] = each.value()
    joined = [b"".join(pieces[start] for start in sorted(pieces)) for pieces in copies.values()]
    assert junk in joined and json.dumps(mixed).encode() in joined


def test_a_message_counts_once_though_extract_is_killed_between_its_batches(real):
    create_topics(real, 32_000_000, ["tweets"])
    create_topics(real, 20_000, ["observations"])
    traffic = Traffic(0)
    message = [traffic.item() for _ in range(12_000)]
    with real.running("--extractors", "1") as service:
        eventually(service.is_ready)
        produce(real, "tweets", as_messages([message]))
        eventually(lambda: read_all(real, "observations"))
        os.killpg(service.process.pid, signal.SIGKILL)
    set_limit(real, "observations", 200_000)  # so that the second try cuts it elsewhere
    with real.running("--roles", "count,build,serve") as service:
        eventually(service.is_ready)
        assert 0 < sum(service.status()["posts"].values()) < len(message)
        with real.running("--roles", "extract", "--extractors", "1"):
            await_tallies(service, traffic.expected)


def test_strays_on_the_log_are_tallied_and_older_batches_counted(real, tmp_path):
    create_topics(real, KAFKA_DEFAULT_BYTES)
    old = FORMAT_1_BATCH.read_bytes()
    produce(real, "observations", [(each, None) for each in (b"hello", None, old[:-9], old, old)])
    producer = Producer({"bootstrap.servers": real.brokers, "transactional.id": real.prefix})
    producer.init_transactions()
    producer.begin_transaction()  # which leaves a last offset that holds no message
    producer.produce(f"{real.prefix}observations", b'{"text": "Fog"}')
    producer.commit_transaction()
    real.command("run", "--until-idle", "--extractors", "1")
    tallies = real.json("status")["posts"]
    assert (tallies["stored"], tallies["duplicate"], tallies["notice"], tallies["rejected"]) == (2, 0, 1, 5)
    assert "hello" in real.command("rejected", "--json").stdout
    assert real.json("tell", "Alice Brown", "Carla White")["stories"]


def test_a_newer_versions_message_is_a_refusal(real):
    from storyline.counts.batch import empty_batch
    from storyline.kafka.envelope import VERSION, Envelope, encode_envelope

    create_topics(real, KAFKA_DEFAULT_BYTES)
    produce(real, "observations", [(encode_envelope(Envelope(empty_batch(), []), VERSION + 1), None)])
    assert "from a newer Storyline" in real.command("run", "--roles", "count,build", code=1).stderr


def test_posts_that_expire_while_their_partition_is_held_are_reported(real):
    create_topics(real, KAFKA_DEFAULT_BYTES)
    traffic = Traffic(0)
    with real.running("--extractors", "1") as service:
        produce(real, "tweets", as_messages([traffic.post()]))
        await_tallies(service, {"stored": 1})
        (extractor,) = service.roles()["extract"]
        os.kill(extractor, signal.SIGSTOP)
        time.sleep(0.5)  # for the broker to answer its last fetch
        produce(real, "tweets", as_messages([traffic.post(), traffic.post()]))
        drop_all(real, "tweets")
        os.kill(extractor, signal.SIGCONT)
        produce(real, "tweets", as_messages([traffic.post()]))
        eventually(lambda: service.status()["posts"]["stored"] == 2)
        assert service.status()["posts"]["rejected"] == 1
    assert real.json("rejected")["reason"] == "offsets 1 to 2 expired on Kafka before they were read"


def test_a_new_node_starts_from_a_log_that_covers_its_window(real, tmp_path):
    traffic, few = Traffic(0), ("--until-idle", "--extractors", "1")
    old = write_lines(tmp_path / "old.jsonl", [traffic.post()])
    real.command("run", old, *few)
    drop_all(real, "observations")
    produce(real, "tweets", as_messages([traffic.post(), traffic.post()]))  # not the first one's partition
    new = System(tmp_path / "new", real.brokers, real.prefix)
    new.command("run", *few, "--window", "1d")
    assert new.json("status")["posts"]["stored"] == 2
    assert "offsets 0 to 0 expired on Kafka before this node started" in new.json("rejected")["reason"]
    wide = System(tmp_path / "wide", real.brokers, real.prefix)
    assert "no longer reaches back" in wide.command("run", *few, "--window", "30d", code=1).stderr


def test_compression_is_a_setting(real, tmp_path, tmp_path_factory):
    for codec in ("none", "zstd"):
        posts = write_lines(tmp_path / "posts.jsonl", [{"text": f"{codec} " * 500}])
        real.command("publish", posts, "--compression", codec)
    segments = tmp_path_factory.getbasetemp().glob(f"kafka*/topics/{real.prefix}tweets-[0-9]*/*.log")
    on_disk = b"".join(path.read_bytes() for path in segments)
    assert (b"none " * 499 in on_disk, b"zstd " * 499 in on_disk) == (True, False)
