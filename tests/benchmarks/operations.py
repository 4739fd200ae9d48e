"""All of tweets/ira through both brokers: losses, extractors, freshness, replicas and failover."""

import json
import os
import signal
import time
from contextlib import closing

import httpx
import numpy as np
from confluent_kafka import Consumer, Producer, TopicPartition

from deploy.kafka import local
from storyline.settings import Settings
from storyline.sources.files import ReadOptions, read_file
from tests.benchmarks.corpora import files_of, parser_for, print_table, random_pairs
from tests.benchmarks.machine import disk_of, kafka_in, memory_of, metric_of, quietly, scratch_folder
from tests.system import System, eventually

TRIALS = 5


def losses(files, scratch):
    clean, killed = System(scratch / "clean"), System(scratch / "killed")
    clean.command("run", *files, "--until-idle")
    with killed.running(*files) as service:
        eventually(lambda: service.status()["posts"]["stored"] > 400_000)
        os.killpg(service.process.pid, signal.SIGKILL)
    midway = killed.json("status")["posts"]["stored"]
    killed.command("run", *files, "--until-idle")
    first, second = clean.json("status"), killed.json("status")
    records = sum(1 for path in files for _ in read_file(path, options=ReadOptions()))
    return [
        ("Records in the files, and in the tallies", f"{records:,} and {sum(first['posts'].values()):,}"),
        ("Embedded: posts and digest", f"{first['posts']['stored']:,}, {first['digest']}"),
        (f"Killed at {midway:,} and run again", f"{second['posts']['stored']:,}, {second['digest']}"),
    ]


def extraction_rate(files, scratch, brokers, extractors):
    """Between the 100,000th record and the 400,000th, from a topic that is already full."""
    system, port = System(scratch / "extract", brokers, f"x{extractors}."), local.free_port()
    system.command("publish", *files)

    def passing(records):
        def extracted():
            try:
                scraped = httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text
            except httpx.TransportError:
                return None
            done = metric_of(scraped, "storyline_extract_records_total")
            return (done, time.perf_counter()) if done >= records else time.sleep(0.3)

        return eventually(extracted)

    with system.running("--roles", "extract", "--extractors", str(extractors), "--port", str(port)):
        (first, started), (last, ended) = passing(100_000), passing(400_000)
    return (last - first) / (ended - started)


def freshness(service, trial):
    """Seconds until each of two posts is in a reply. The second comes just as the first's build starts."""
    sent, shown = {}, {}
    for number, pause_s in enumerate((0.3, 0)):
        names = [f"Fresh {trial} {number} {end}" for end in "AB"]
        sent[tuple(names)] = time.perf_counter()
        service.http.post("/api/posts", json={"id": f"fresh-{trial}-{number}", "names": names})
        time.sleep(pause_s)
    for start, end in sent:
        ask = {"from": start, "to": end}
        while service.http.post("/api/stories", json=ask).json()["status"] != "ok":
            time.sleep(0.2)
        shown[start, end] = time.perf_counter() - sent[start, end]
    time.sleep(1)
    return list(shown.values())


def disagreements(first, second, count):
    entities = [each["id"] for each in first.http.get("/api/entities?limit=20000").json()["entities"]]
    differing = 0
    for start, end in random_pairs(np.random.default_rng(0), entities, count):
        one, other = (
            node.http.post("/api/stories", json={"from": start, "to": end}).json() | {"snapshot": None}
            for node in (first, second)
        )
        differing += one != other
    return differing


def failover(victim, brokers):
    """Seconds from the kill until a request on every partition is answered."""
    producer, partitions = Producer({"bootstrap.servers": brokers}), range(Settings().partitions)
    with closing(Consumer({"bootstrap.servers": brokers, "group.id": "bench"})) as consumer:
        consumer.assign([TopicPartition("story-replies", 0, 0)])

        def ask_all(tag):
            waiting = {f"{tag}{each}".encode(): each for each in partitions}
            for key, partition in waiting.items():
                producer.produce(
                    "story-requests", b'{"from": "Trump", "to": "CNN"}', key, partition=partition
                )
            producer.flush()
            while waiting:
                if message := consumer.poll(0.1):
                    waiting.pop(message.key(), None)

        ask_all("before")
        os.killpg(victim.process.pid, signal.SIGKILL)
        killed = time.perf_counter()
        ask_all("after")
        return time.perf_counter() - killed


def nodes(files, scratch, brokers):
    system, replica = System(scratch / "first", brokers), System(scratch / "second", brokers)
    with system.running("--log-format", "json", *files) as first:
        eventually(lambda: "Running" in first.log.read_text() and first.status()["current"])
        time.sleep(6)
        waits = np.array([freshness(first, trial) for trial in range(TRIALS)])
        events = [json.loads(line) for line in first.log.read_text().splitlines() if line.startswith("{")]
        build_s = np.median([each["seconds"] for each in events if "snapshot" in each][-2 * TRIALS :])
        allowed_s = 2 * build_s + Settings().build_interval
        time.sleep(6)
        memory, disk, status = memory_of(first.process.pid), disk_of(system.data), first.status()
        started = time.perf_counter()
        with replica.running("--roles", "count,build,serve") as second:
            eventually(second.is_ready)
            ready_s, differing = time.perf_counter() - started, disagreements(first, second, 500)
            time.sleep(5)  # for the two to share out the requests
            failover_s = failover(first, brokers)
    return [
        ("Kafka: posts and entities", f"{status['posts']['stored']:,} and {status['entities']:,}"),
        ("Memory of all roles, and disk", f"{memory / 1e9:.1f} GB and {disk / 1e9:.2f} GB"),
        ("A build; two builds and the interval", f"{build_s:.1f} s; {allowed_s:.1f} s"),
        (
            "A post is in a reply, on an idle node",
            f"{np.median(waits[:, 0]):.1f} s, at worst {waits[:, 0].max():.1f}",
        ),
        (
            "When it has just missed a build",
            f"{np.median(waits[:, 1]):.1f} s, at worst {waits[:, 1].max():.1f}",
        ),
        ("A new node is ready, from the log", f"{ready_s:.0f} s"),
        ("Replies that differ between two nodes", f"{differing} of 500"),
        ("All requests answered after a node is killed", f"{failover_s:.1f} s"),
    ]


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--parts", nargs="+", default=["losses", "extractors", "nodes"])
    arguments = parser.parse_args()
    files, rows = files_of(arguments.data.resolve(), "ira"), []
    with quietly(), scratch_folder() as scratch:
        if "losses" in arguments.parts:
            rows += losses(files, scratch)
        with kafka_in(scratch) as brokers:
            if "extractors" in arguments.parts:
                one, two = (extraction_rate(files, scratch, brokers, count) for count in (1, 2))
                rows.append(
                    (
                        "Records a second, one extractor and two",
                        f"{one:,.0f} and {two:,.0f}: {two / one:.2f}×",
                    )
                )
            if "nodes" in arguments.parts:
                rows += nodes(files, scratch, brokers)
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
