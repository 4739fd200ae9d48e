"""The count role, written for Quix Streams and for a Faust Table as their users would write it.

Each drops duplicates, keeps the best copy of each post, and counts posts by name and feature, in RocksDB.
A message holds a list of posts, already parsed and hashed, so that neither pays for Kafka by the post.
"""

import asyncio
import time
from collections import Counter

import msgspec
from confluent_kafka.admin import AdminClient

decode = msgspec.msgpack.decode


def rows_of(batch):
    """A batch of the log as plain lists: key, version, body, names and features."""
    posts = batch.posts
    names, features = (
        [f"{each:x}" for each in coded.hashes.tolist()] for coded in (posts.names, posts.features)
    )
    return [
        [
            f"{posts.identities.keys[row]:x}",
            [int(posts.ranks[row]), int(posts.contents[row])],
            body,
            [names[i] for i in posts.names.rows.row(row)],
            [features[i] for i in posts.features.rows.row(row)],
            names[posts.reposters[row]] if posts.reposters[row] >= 0 else None,
        ]
        for row, body in enumerate(posts.bodies)
    ]


class Counting:
    """Sums a message's counts before it touches the store, and keeps the totals that are compared."""

    def __init__(self):
        self.messages = self.posts = self.total = 0
        self.started = None

    def add(self, rows, get, put):
        self.started = self.started or time.perf_counter()
        deltas = Counter()
        for key, version, body, names, features, reposter in rows:
            if reposter:
                put(f"r{key}:{reposter}", 1)
            old = get(f"p{key}")
            if old is not None and old[0] >= version:
                continue
            if old is not None:
                deltas.subtract([f"c{name}:{feature}" for name in old[2] for feature in old[3]])
            self.posts += old is None
            put(f"p{key}", [version, body, names, features])
            deltas.update([f"c{name}:{feature}" for name in names for feature in features])
        for cell, delta in deltas.items():
            if delta:
                put(cell, (get(cell) or 0) + delta)
                self.total += delta
        self.messages += 1

    def result(self):
        return time.perf_counter() - self.started, self.posts, self.total


def quix(brokers, topic, messages, folder):
    from quixstreams import Application
    from quixstreams.state.rocksdb import RocksDBOptions

    app = Application(
        brokers,
        consumer_group=f"{topic}-quix",
        auto_offset_reset="earliest",
        state_dir=folder,
        use_changelog_topics=False,  # faster, and the count role has none either
        rocksdb_options=RocksDBOptions(dumps=msgspec.msgpack.encode, loads=decode),
        loglevel="ERROR",
    )
    counting = Counting()

    def add(value, state):
        counting.add(decode(value), state.get, state.set)
        if counting.messages == messages:
            app.stop()

    app.dataframe(app.topic(topic, value_deserializer="bytes")).update(add, stateful=True)
    app.run()  # returns after its last checkpoint
    return counting.result()


def faust_table(brokers, topic, messages, folder):
    import faust
    from confluent_kafka.cimpl import NewTopic
    from faust.serializers import codecs

    class MessagePack(codecs.Codec):
        _dumps, _loads = staticmethod(msgspec.msgpack.encode), staticmethod(decode)

    async def run():
        codecs.register("msgpack", MessagePack())
        app = faust.App(
            f"{topic}-faust",
            broker=f"kafka://{brokers}",
            store="rocksdb://",
            datadir=folder,
            web_enabled=False,
            topic_partitions=1,
            topic_allow_declare=False,
            topic_disable_leader=True,
            producer_linger=0.05,
            producer_max_batch_size=500_000,
            broker_max_poll_records=1,
            stream_processing_timeout=3600,
        )
        table = app.Table("state", options={"driver": "rocksdict"})
        table.key_serializer = table.value_serializer = "msgpack"  # as for Quix; JSON can't hold bytes
        admin = AdminClient({"bootstrap.servers": brokers})
        admin.create_topics([NewTopic(changelog := f"{topic}-faust-state-changelog", 1)])[changelog].result()
        counting, done = Counting(), asyncio.Event()

        @app.agent(app.topic(topic, key_serializer="raw", value_serializer="raw"))
        async def add(stream):
            async for value in stream:
                counting.add(decode(value), table.get, table.__setitem__)
                await app.producer.flush()  # a table's writes reach RocksDB once its changelog has them
                if counting.messages == messages:
                    done.set()

        await app.start()
        await done.wait()
        result = counting.result()
        await app.stop()
        return result

    return asyncio.run(run())
