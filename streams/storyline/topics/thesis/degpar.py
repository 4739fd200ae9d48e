"""DeGPar (thesis §3.2.1): k topics as a node-cut partition of the sum of all the posts' cliques.

Edges are coloured so that each node's weight gathers in few colours. With W_x(c) for node x's weight in
colour c, moving edge e from o to c gains

    Σ over its ends x of (W_x(c) - W_x(o) + w_e) / W_x

Each sweep offers every edge, heaviest first, to the dominant colours of its ends. Colours start equal, and
must stay between half and twice that weight, so a full colour pays for one edge by giving up others.
"""

import numpy as np

from storyline.arrays.jit import kernel, on_all_cores
from storyline.arrays.types import Floats, Hashes, Ids, Longs, Singles
from storyline.errors import StorylineError
from storyline.topics.thesis.cliques import Cliques, covered_shares, post_cliques
from storyline.topics.thesis.random_indexing import DIMENSIONS, build_context_vectors, number_words

_SLACK = 2.0
_MOST_SWEEPS = 100
_LEAST_GAIN = 1e-9


def degpar(starts: Longs, words: Hashes, *, k: int, seed: int) -> Ids:
    """Runs the DeGPar topic model. Returns each post's topic, below `k`, or -1 if it has no clique."""
    if not 1 <= k <= DIMENSIONS:
        raise StorylineError(f"DeGPar finds from 1 to {DIMENSIONS:,} topics, not {k:,}.")
    posts, hashes = number_words(starts, words)
    cliques = post_cliques(posts, build_context_vectors(posts, hashes, seed=seed), online=False)
    owners = colour(cliques, k)
    leaders = on_all_cores(
        lambda a, b: covered_shares(cliques, owners, k, a, b).argmax(1), posts.height, step=4096
    )
    return np.where(cliques.nodes.lengths > 0, np.concatenate(leaders), -1).astype(np.int32)


def colour(cliques: Cliques, k: int) -> Ids:
    """Partitions the edges of the summed cliques into `k` topics, which the thesis calls colours.

    Returns each edge's topic at `[low, high]`, and -1 where there is no edge.
    """
    graph = _summed(cliques, DIMENSIONS)
    low, high = np.nonzero(graph)
    order = np.argsort(-graph[low, high], kind="stable")
    low, high = low[order], high[order]
    owners = np.full(graph.shape, -1, np.int32)
    owners[low, high] = _colours(low, high, graph[low, high].astype(np.float64), DIMENSIONS, k)
    return owners


@kernel
def _summed(cliques: Cliques, size: int) -> Singles:
    graph, nodes = np.zeros((size, size), np.float32), cliques.nodes
    for post in range(len(nodes.starts) - 1):
        for i in range(nodes.starts[post], nodes.starts[post + 1]):
            for j in range(i + 1, nodes.starts[post + 1]):
                graph[nodes.ids[i], nodes.ids[j]] += cliques.weights[i] * cliques.weights[j]
    return graph


@kernel
def _colours(low: Longs, high: Longs, weights: Floats, size: int, k: int) -> Ids:
    colours = (np.arange(len(weights)) % k).astype(np.int32)  # dealt out like cards
    held, loads = np.zeros((size, k)), np.zeros(k)
    for edge, weight in enumerate(weights):
        held[low[edge], colours[edge]] += weight
        held[high[edge], colours[edge]] += weight
        loads[colours[edge]] += weight
    totals, even = held.sum(axis=1), loads.mean()
    for _ in range(_MOST_SWEEPS):
        dominant, moved = np.argmax(held, axis=1), False
        for edge, weight in enumerate(weights):
            x, y, old = low[edge], high[edge], colours[edge]
            if loads[old] - weight < even / _SLACK:
                continue
            new, best = old, _LEAST_GAIN
            for offer in (dominant[x], dominant[y]):
                if offer != old and loads[offer] + weight <= even * _SLACK:
                    gain = (held[x, offer] - held[x, old] + weight) / totals[x]
                    gain += (held[y, offer] - held[y, old] + weight) / totals[y]
                    if gain > best:
                        new, best = offer, gain
            if new != old:
                colours[edge], moved = new, True
                for side, change in ((np.int64(old), -weight), (np.int64(new), weight)):
                    held[x, side] += change
                    held[y, side] += change
                    loads[side] += change
        if not moved:
            break
    return colours
