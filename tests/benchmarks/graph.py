"""The similarity graph and its spanning forest, beside scipy's sparse product and minimum_spanning_tree.

Both start from the same W, of the first 450,000 tweets of tweets/ira. Each run has a process of its own, and
its memory is how far it raises that process's peak. Linux only.
"""

import multiprocessing
import re
import statistics
import time
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from storyline.corpus.matrix import build_matrix
from storyline.corpus.weights import parse_weights
from storyline.graph.similarity_graph import build_graph
from tests.benchmarks.corpora import BUILD, ira_batches, parser_for, print_table
from tests.memory import InMemoryPipeline

ROUNDS = 5


def storyline(weights):
    return build_graph(weights).hierarchy.levels


def peer(weights):
    rows = weights.tocsr()
    shares = sparse.csc_array(
        (
            weights.data / np.repeat(-weights.sum(axis=0), np.diff(weights.indptr)),
            weights.indices,
            weights.indptr,
        ),
        weights.shape,
    )
    links = rows @ shares.T  # negated; taking one triangle first costs more than it saves
    return np.sort(-minimum_spanning_tree(links, overwrite=True).data)


def kilobytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def measure(build, path):
    weights = sparse.load_npz(path)
    build(weights[:5000])  # loads code
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, started = kilobytes("VmRSS"), time.perf_counter()
    forest = build(weights)
    return time.perf_counter() - started, (kilobytes("VmHWM") - before) / 1024, forest


def main():
    memory = InMemoryPipeline()
    for batch in ira_batches(parser_for(__doc__).parse_args().data):
        memory.add(batch)
    _, table, counts, _ = memory.corpus()
    weights, path = build_matrix(table, counts, parse_weights("paper")), BUILD / "weights.npz"
    sparse.save_npz(path, weights, compressed=False)
    runs = {storyline: [], peer: []}
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for _ in range(ROUNDS):
            for build, results in runs.items():
                results.append(pool.apply(measure, (build, path)))
    np.testing.assert_allclose(runs[storyline][0][2], runs[peer][0][2], rtol=1e-9)
    ours, theirs = (
        [statistics.median(run[i] for run in results) for i in range(2)] for results in runs.values()
    )
    print(f"{weights.shape[0]:,} entities, {weights.nnz:,} entries of W; the forests are equal.\n")
    print_table(
        ["", "Storyline", "scipy", "Ratio"],
        [
            ["Seconds", f"{ours[0]:.3f}", f"{theirs[0]:.2f}", f"{theirs[0] / ours[0]:.1f}×"],
            ["MB", f"{ours[1]:.0f}", f"{theirs[1]:.0f}", f"{theirs[1] / ours[1]:.1f}×"],
        ],
    )


if __name__ == "__main__":
    main()
