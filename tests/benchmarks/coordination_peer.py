"""Runs coordination-network-toolkit on a pickle of messages, and replaces it with the times and the pairs."""

import os
import pickle
import sqlite3
import sys
import time
from multiprocessing import active_children
from pathlib import Path

from coordination_network_toolkit.compute_networks import compute_co_similar_tweet, compute_co_tweet_network
from coordination_network_toolkit.preprocess import preprocess_data
from coordination_network_toolkit.similarity import MinDocSizeSimilarity

WINDOW_S, CORES = 60, 2


def timed(run, database, **options):
    """Wall seconds, and CPU seconds with those of the workers, which count only once they have ended."""
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    run(database, WINDOW_S, n_threads=CORES, **options)
    wall = time.perf_counter() - wall
    for worker in active_children():
        worker.join(5)
    return wall, sum(os.times()[:4]) - cpu


def main(path):
    database = str(path.with_suffix(".db"))
    preprocess_data(database, pickle.loads(path.read_bytes()))
    similarity = MinDocSizeSimilarity(1)  # its default divides by zero for two posts of handles alone
    times = {
        "The peer: co-tweet": timed(compute_co_tweet_network, database),
        "The peer: co-similar-tweet": timed(
            compute_co_similar_tweet, database, similarity_function=similarity
        ),
    }
    rows = sqlite3.connect(database).execute("select * from co_tweet_network where user_1 != user_2")
    path.write_bytes(pickle.dumps((times, {(left, right): weight for left, right, weight in rows})))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
