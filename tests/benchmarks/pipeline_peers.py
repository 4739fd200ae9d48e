"""What Storyline's pipeline is timed against. Both take JSON records, and leave their start-up out."""

import asyncio
import json
import multiprocessing
import re
import time
from collections import Counter
from contextlib import ExitStack
from functools import lru_cache

import networkx as nx
import numpy as np
import pycrfsuite
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic
from scipy import sparse

from training import corpora

TOKEN = re.compile(r"https?://\S+|[@#]?\w+|\S")
FEATURE = re.compile(r"https?://\S+|[@#]\w+")
NAMED = ("PER", "PERSON", "ORG")
BATCH = 500
PATIENCE_S = 600


@lru_cache(maxsize=200_000)
def traits_of(word):
    """As the token itself, as the one before and the one after, and two before and two after."""
    lower = word.lower()
    shape = re.sub(r"(.)\1+", r"\1", "".join(map(shape_of, word)))
    traits = [f"w={lower}", f"s={shape}", f"p={lower[:3]}", f"e={lower[-3:]}"]
    own = [*traits, "bias", f"W={word}", f"p2={lower[:2]}", f"e2={lower[-2:]}", f"e4={lower[-4:]}"]
    near = [[f"{at}{trait}" for trait in traits] for at in (-1, 1)]
    return own, *near, *([f"{at}{trait}" for trait in traits[:2]] for at in (-2, 2))


def shape_of(letter):
    return "X" if letter.isupper() else "x" if letter.islower() else "9" if letter.isdigit() else letter


def windows_of(words):
    traits = [traits_of(word) for word in ("", "", *words, "", "")]
    return [
        traits[at + 2][0] + traits[at + 1][1] + traits[at + 3][2] + traits[at][3] + traits[at + 4][4]
        for at in range(len(words))
    ]


def tags_of(tokens, spans):
    def tag(token):
        for start, end, kind in spans:
            if start <= token.start() < end:
                return f"{'B' if start == token.start() else 'I'}{kind}"
        return "O"

    return [tag(token) for token in tokens]


def trained_tagger(data, path):
    """An averaged perceptron. It is trained once, and kept at `path`."""
    if not path.exists():
        trainer = pycrfsuite.Trainer("ap", {"max_iterations": 15}, verbose=False)
        for examples in corpora.labelled(data, "train").values():
            for text, spans in examples:
                tokens = list(TOKEN.finditer(text))
                trainer.append(windows_of([token[0] for token in tokens]), tags_of(tokens, spans))
        trainer.train(str(draft := path.with_suffix(".draft")))
        draft.replace(path)
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    return tagger


def bare_loop(records, tagger):
    """Seconds to parse and tag the records, keeping nothing."""
    started = time.perf_counter()
    for record in records:
        tagger.tag(windows_of(TOKEN.findall(json.loads(record).get("text", ""))))
    return time.perf_counter() - started


def cells_of(key, tweet, document):
    """The tweet's (entity, feature) pairs. As in the paper, it is a feature itself if it has two entities."""
    features = {each if "/" in each else each.lower() for each in FEATURE.findall(tweet.get("text", ""))}
    entities = {name.text.lower() for name in document.ents if name.label_ in NAMED}
    entities.update(each for each in features if each.startswith("@"))
    if len(entities) > 1:
        features.add(key)
    return [f"{entity}\t{feature}" for entity in entities for feature in features]


async def count_tweets(brokers, topic, expected, model, folder, pipe):
    """One Faust worker. Its tables are in memory, which is quicker than RocksDB, and in their changelogs."""
    import faust
    import spacy

    recogniser = spacy.load(model, enable=["ner"])
    recogniser("Ada Lovelace warms it up.")
    app = faust.App(
        topic,
        broker=f"kafka://{brokers}",
        datadir=folder / topic,
        web_enabled=False,
        topic_partitions=1,
        topic_allow_declare=False,
        topic_disable_leader=True,
        producer_linger=0.05,
        producer_max_batch_size=500_000,
        consumer_max_fetch_size=16_000_000,
        stream_recovery_delay=0,
    )
    texts, counts = app.Table("texts"), app.Table("counts", default=int)
    seen, done = Counter(), asyncio.Event()

    @app.agent(app.topic(topic, value_serializer="json"))
    async def count(stream):
        tweets = []
        async for arrived in stream:
            tweets.append(arrived)
            if len(tweets) < min(BATCH, expected - seen["tweets"]):
                continue
            started = time.perf_counter()
            documents = list(recogniser.pipe((each.get("text", "") for each in tweets), batch_size=BATCH))
            seen["tagging_s"] += time.perf_counter() - started
            cells = Counter()
            for number, (tweet, document) in enumerate(zip(tweets, documents, strict=True), seen["tweets"]):
                key = tweet.get("id_str") or f"{topic}-{number}"
                texts[key] = document.text
                cells.update(cells_of(key, tweet, document))
            for cell, more in cells.items():
                counts[cell] += more
            seen["tweets"] += len(tweets)
            tweets.clear()
            if seen["tweets"] >= expected:
                done.set()

    await app.start()
    while app.rebalancing or not app.consumer.assignment():
        await asyncio.sleep(0.05)
    pipe.send("ready")
    await done.wait()
    await app.producer.flush()
    pipe.send((dict(counts), seen["tagging_s"]))
    await app.stop()


def work(*arguments):
    asyncio.run(count_tweets(*arguments))


def forest_of(counts):
    """The paper's similarity, and its maximum spanning forest, which holds every `strongest` story."""
    entities, features = {}, {}
    cells = [cell.rpartition("\t") for cell in counts]
    rows = [entities.setdefault(entity, len(entities)) for entity, _, _ in cells]
    columns = [features.setdefault(feature, len(features)) for _, _, feature in cells]
    w = sparse.csr_array((np.fromiter(counts.values(), float), (rows, columns)))
    similarity = sparse.triu(w @ sparse.diags_array(1 / w.sum(axis=0) / w.sum()) @ w.T, 1)
    return nx.maximum_spanning_tree(nx.from_scipy_sparse_array(similarity))


def received(pipe):
    assert pipe.poll(PATIENCE_S), "a Faust worker has stalled"
    return pipe.recv()


def assembled_stack(records, brokers, prefix, folder, *, model, workers):
    """Seconds from the first record sent to the forest, and how many of them a worker spent in spaCy.

    Each worker counts a topic of its own, so that nothing is repartitioned.
    """
    topics, spawn = [f"{prefix}-{each}" for each in range(workers)], multiprocessing.get_context("spawn")
    changelogs = [f"{topic}-{table}-changelog" for topic in topics for table in ("texts", "counts")]
    admin = AdminClient({"bootstrap.servers": brokers})
    for created in admin.create_topics([NewTopic(topic, 1) for topic in topics + changelogs]).values():
        created.result()
    producer = Producer({"bootstrap.servers": brokers, "compression.type": "lz4"})
    with ExitStack() as running:
        pipes = []
        for rank, topic in enumerate(topics):
            ours, theirs = spawn.Pipe()
            share = len(records[rank::workers])
            worker = spawn.Process(target=work, args=(brokers, topic, share, model, folder, theirs))
            worker.start()
            running.callback(worker.kill)
            theirs.close()
            pipes.append(ours)
            producer.list_topics(topic)
        assert all(received(pipe) == "ready" for pipe in pipes)
        time.sleep(2)  # for their first fetches to be waiting at the broker
        started = time.perf_counter()
        for number, record in enumerate(records):
            producer.produce(topics[number % workers], record)
        producer.flush()
        counts, tagging_s = Counter(), 0
        for own, seconds in map(received, pipes):
            counts.update(own)
            tagging_s += seconds / workers
        assert forest_of(counts).number_of_edges()
        return time.perf_counter() - started, tagging_s
