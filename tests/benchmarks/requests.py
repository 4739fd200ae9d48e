"""Stories over the request topic of Apache Kafka: their rate against an echo, and their delay under load.

No pair is asked twice, so most of a story's evidence has never been read before.
"""

import asyncio
import gzip
import json
import multiprocessing
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count, islice

import numpy as np
from confluent_kafka import Consumer, Producer, TopicPartition

from storyline.kafka.connection import open_cluster
from storyline.kafka.topic_config import TopicNames
from storyline.settings import Settings
from storyline.stories.answer import FEW_POSTS
from tests.benchmarks.corpora import files_of, parser_for, print_table
from tests.benchmarks.machine import kafka_in, quietly, scratch_folder
from tests.system import PATIENCE_S, System, eventually

ROUNDS = 3
REQUESTS = {"echo": 12_000, "strongest": 6000, "auto": 2000}  # in a round
GAP_S = 0.01  # between requests whose delay is timed
IDLE_S = 12
ECHO = "echo."


def echo(brokers, folder):
    """It doesn't wait for the broker to take a reply, which is the usual way and the fastest."""
    import faust

    async def run():
        topics = TopicNames.prefixed(ECHO)
        app = faust.App(
            "echo",
            broker=f"kafka://{brokers}",
            datadir=folder,
            web_enabled=False,
            key_serializer="raw",
            value_serializer="raw",
            topic_allow_declare=False,
            topic_disable_leader=True,
            stream_recovery_delay=0,
        )
        replies = app.topic(topics.replies)

        @app.agent(app.topic(topics.requests))
        async def answer(stream):
            async for key, value in stream.items():
                await replies.send(key=key, value=value)

        await app.start()
        await asyncio.Event().wait()

    asyncio.run(run())


@contextmanager
def echoing(brokers, folder):
    with open_cluster(Settings(brokers=brokers, topic_prefix=ECHO)):  # which creates its topics
        agent = multiprocessing.get_context("spawn").Process(target=echo, args=(brokers, folder))
        agent.start()
    try:
        with closing(Asker(brokers, ECHO)) as asker:
            yield asker
    finally:
        agent.kill()


class Asker:
    def __init__(self, brokers, prefix=""):
        client = {"bootstrap.servers": brokers, "socket.nagle.disable": True, "log_level": 0}
        self._topics, self._keys = TopicNames.prefixed(prefix), (b"%d" % number for number in count())
        self._producer = Producer(client | {"linger.ms": 0})
        self._consumer = Consumer(client | {"group.id": "bench", "fetch.queue.backoff.ms": 10})
        self._consumer.assign([TopicPartition(self._topics.replies, 0, 0)])

    def close(self):
        self._producer.flush()
        self._consumer.close()

    def rate(self, requests):
        """Replies a second to requests that are all sent at once, and the replies."""
        started, replies = time.perf_counter(), {}
        for request in requests:
            self._producer.produce(self._topics.requests, request, next(self._keys))
        while len(replies) < len(requests):
            assert time.perf_counter() - started < PATIENCE_S, "replies are missing"
            wanted = min(len(requests) - len(replies), 1000)
            replies.update((each.key(), each.value()) for each in self._consumer.consume(wanted, 1))
        return len(requests) / (time.perf_counter() - started), list(replies.values())

    def delays(self, requests, done):
        """Milliseconds from when each was due to its reply. A late reply doesn't put off the next request."""
        waiting, delays, due = {}, [], time.perf_counter()
        while (asking := not done()) or waiting:
            if asking and time.perf_counter() >= due:
                waiting[key := next(self._keys)] = due
                self._producer.produce(self._topics.requests, next(requests), key)
                due += GAP_S
            elif reply := self._consumer.poll(max(due - time.perf_counter(), 0) if asking else 1):
                delays.append(1000 * (time.perf_counter() - waiting.pop(reply.key())))
                assert b'"snapshot":{' in reply.value(), reply.value()
        return delays


def requests_of(entities, route, random):
    while True:
        for start, end in random.integers(len(entities), size=(1000, 2)).tolist():
            if start != end:
                yield json.dumps({"from": entities[start], "to": entities[end], "route": route}).encode()


def told(replies):
    """The share of replies that have a story. Each hop must come with its evidence."""
    replies = [json.loads(reply) for reply in replies]
    assert {reply["status"] for reply in replies} <= {"ok", "no_story"}
    hops = [hop for reply in replies for story in reply.get("stories", ()) for hop in story["hops"]]
    assert all(hop["evidence"] for hop in hops)
    return np.mean([reply["status"] == "ok" for reply in replies])


def rates(asker, echoer, requests):
    """The kinds take turns, so that a busy moment slows them all. The first round is short, and warms up."""
    measured, replies = {kind: [] for kind in REQUESTS}, {}
    for turn in range(1 + ROUNDS):
        for kind, size in REQUESTS.items():
            some = list(islice(requests[kind], size if turn else size // 4))
            rate, replies[kind] = (echoer if kind == "echo" else asker).rate(some)
            measured[kind].append(rate)
    medians = {kind: np.median(each[1:]) for kind, each in measured.items()}
    return [
        (
            "A Faust agent that only echoes" if kind == "echo" else f"`{kind}`",
            f"{medians[kind]:,.0f}",
            f"{np.mean([len(reply) for reply in replies[kind]]):,.0f}",
            "" if kind == "echo" else f"{told(replies[kind]):.0%}",
            f"{medians[kind] / medians['echo']:.2f}",
        )
        for kind in REQUESTS
    ]


def later_copy(path, folder):
    """Half a minute later, which makes new posts of all but the retweets."""
    copy = folder / path.name
    rows = re.sub(rb"( \d\d:\d\d):00,", rb"\1:30,", gzip.decompress(path.read_bytes()))
    copy.write_bytes(gzip.compress(rows, 1))
    return copy


def delays(asker, requests, system, service, files):
    def ingest():
        system.command("publish", *files)
        eventually(lambda: service.status()["current"] or time.sleep(0.5))

    end = time.perf_counter() + IDLE_S
    idle, before = asker.delays(requests, lambda: time.perf_counter() > end), service.status()["snapshot"]
    with ThreadPoolExecutor() as pool:
        ingesting = pool.submit(ingest)
        busy = asker.delays(requests, ingesting.done)
        ingesting.result()
    after = service.status()["snapshot"]
    work = f"{after['posts'] - before['posts']:,} new posts and {after['id'] - before['id']} builds"
    return [
        (
            name,
            f"{len(delays):,}",
            *(f"{each:.1f}" for each in np.percentile(delays, [50, 99, 100])),
            f"{np.percentile(delays, 99) / np.percentile(idle, 99):.1f}×",
        )
        for name, delays in (("Idle", idle), (f"During an ingest: {work}", busy))
    ]


def main():
    files = files_of(parser_for(__doc__).parse_args().data.resolve(), "ira")
    with quietly(), scratch_folder() as scratch, kafka_in(scratch) as brokers:
        system, copies = System(scratch / "node", brokers), [later_copy(path, scratch) for path in files]
        system.command("run", *files, "--until-idle")
        with system.running() as service, closing(Asker(brokers)) as asker:
            eventually(service.is_ready)
            listed = service.http.get("/api/entities?limit=1000000").json()["entities"]
            entities = [each["id"] for each in listed if each["posts"] >= FEW_POSTS]
            random = np.random.default_rng(0)
            requests = {route: requests_of(entities, route, random) for route in REQUESTS}
            with echoing(brokers, scratch / "echo") as echoer:
                rate_rows = rates(asker, echoer, requests)
            delay_rows = delays(asker, requests["strongest"], system, service, copies)
    print_table(
        ["ira", "Replies a second", "Bytes in a reply", "With a story", "Against the echo"],
        rate_rows,
    )
    print_table(
        ["`strongest`", "Requests", "Median, ms", "p99, ms", "Worst, ms", "p99 against idle"],
        delay_rows,
    )


if __name__ == "__main__":
    main()
