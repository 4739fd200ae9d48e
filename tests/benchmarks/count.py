"""The count role beside Quix Streams and a Faust Table, on real Kafka and 450,000 tweets of tweets/ira.

Each is timed from its first message until all is stored, and must end with the same posts and counts.
"""

import multiprocessing
import threading
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from deploy.kafka import local
from storyline.arrays.serialisation import pack
from storyline.kafka.connection import open_cluster
from storyline.processors.build_mode import BuildMode
from storyline.processors.count import count
from storyline.processors.count_processor import CountProcessor
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline.store.state import StateStore
from tests.benchmarks.corpora import ira_batches, parser_for, print_table
from tests.benchmarks.count_peers import faust_table, quix, rows_of
from tests.memory import batch_of


def storyline(cluster, messages, scratch):
    with closing(CountProcessor(DataDir(scratch / "warm"), "log")) as warm:  # loads the compiled kernels
        warm.add(batch_of([{"id": "1", "names": ["A", "B"], "hashtags": ["c"]}]), 0, 0)
    folder, stop = DataDir(scratch), threading.Event()
    started = time.perf_counter()  # so this one also pays for opening its store and connecting
    role = threading.Thread(
        target=count, args=(Settings(data=str(scratch)), cluster, stop, lambda: BuildMode.HOLD)
    )
    role.start()
    while folder.progress().offset < messages - 1 and role.is_alive():
        time.sleep(0.02)
    seconds = time.perf_counter() - started
    stop.set()
    role.join()
    with closing(StateStore(folder.state)) as state:
        return (
            seconds,
            state.progress().posts.stored,
            sum(int(each.counts.counts.sum()) for each in state.segments()),
        )


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--tweets", type=int, default=450_000)
    arguments, port = parser.parse_args(), local.free_port()
    brokers, results = f"127.0.0.1:{port}", {}
    with (
        TemporaryDirectory() as name,
        local.broker(Path(name) / "kafka", port),
        open_cluster(Settings(brokers=brokers)) as cluster,
    ):
        scratch, producer, messages = Path(name), cluster.producer(), 0
        for batch in ira_batches(arguments.data, arguments.tweets):
            producer.produce(cluster.topics.observations, pack(batch))
            producer.produce(
                cluster.topics.rejected, msgspec.msgpack.encode(rows_of(batch)), b"all"
            )  # any spare topic
            producer.flush()
            messages += 1
        (scratch / "storyline" / "warm").mkdir(parents=True)
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            results["Storyline"] = pool.apply(storyline, (cluster, messages, scratch / "storyline"))
            for title, peer in (("Quix Streams", quix), ("Faust Table", faust_table)):
                results[title] = pool.apply(
                    peer, (brokers, cluster.topics.rejected, messages, scratch / peer.__name__)
                )
    ours, *stored = results["Storyline"]
    assert all(list(result[1:]) == stored for result in results.values()), results
    print(f"Each stored {stored[0]:,} posts, and counts that sum to {stored[1]:,}.\n")
    rows = [
        [title, f"{arguments.tweets / each[0]:,.0f}", f"{each[0] / ours:.1f}×"]
        for title, each in results.items()
    ]
    print_table(["", "Tweets a second", "Time"], rows)


if __name__ == "__main__":
    main()
