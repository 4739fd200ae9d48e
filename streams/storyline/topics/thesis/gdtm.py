"""GDTM (thesis §3.2.3): topics as sets of edges, found in one pass and in any number.

Each edge of the graph has a weight and at most one owner. Topics score what they own of a post's clique:

    the leader has over 5%     it wins the post and grows
    else over half is free     the post opens a topic
    else                       the post goes to the leader, and changes nothing

A winner adds the clique's weight to the edges that it owns or takes. It takes a free edge that is above its
mean weight or that it touches at both ends, and a rival's edge if that raises the mean of both.
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel, light_kernel
from storyline.arrays.types import Floats, Hashes, Ids, Longs, Mask, Singles
from storyline.topics.thesis.cliques import Cliques, post_cliques
from storyline.topics.thesis.random_indexing import DIMENSIONS, build_context_vectors, number_words

_WINNING = 0.05
_OPENING = 0.5


class _Graph(NamedTuple):
    weights: Singles  # [low, high]
    owners: Ids
    masses: Floats  # the sum of each topic's weights
    sizes: Longs  # each topic's edges


def gdtm(starts: Longs, words: Hashes, *, seed: int) -> Ids:
    """Runs the GDTM topic model in one pass. Returns each post's topic, numbered as they open, or -1."""
    posts, hashes = number_words(starts, words)
    return partition(post_cliques(posts, build_context_vectors(posts, hashes, seed=seed), online=True))[0]


def partition(cliques: Cliques) -> tuple[Ids, Ids]:
    """Assigns cliques to topics in order. Returns each clique's topic, and each edge's last topic."""
    shape, most = (DIMENSIONS, DIMENSIONS), cliques.nodes.height
    graph = _Graph(
        np.zeros(shape, np.float32), np.full(shape, -1, np.int32), np.zeros(most), np.zeros(most, np.int64)
    )
    return _partition(cliques, graph), graph.owners


@kernel
def _partition(cliques: Cliques, graph: _Graph) -> Ids:
    starts, opened = cliques.nodes.starts, 0
    topics = np.full(len(starts) - 1, -1, np.int32)
    scores, touched = np.zeros(len(topics) + 1), np.zeros(len(graph.owners), np.bool_)
    for post in range(len(topics)):
        nodes = cliques.nodes.ids[starts[post] : starts[post + 1]]
        weights = cliques.weights[starts[post] : starts[post + 1]]
        if len(nodes):
            topics[post], share, free = _leader(nodes, weights, graph.owners, scores, touched)
            if share > _WINNING:
                _grow(graph, topics[post], nodes, weights, touched)
            elif free > _OPENING:
                topics[post], opened = opened, opened + 1
                _grow(graph, topics[post], nodes, weights, touched)
    return topics


@light_kernel
def _leader(
    nodes: Ids, weights: Singles, owners: Ids, scores: Floats, touched: Mask
) -> tuple[int, float, float]:
    """The leader, its share and the free share. Marks the nodes that it touches."""
    leader, best, total = -1, 0.0, 0.0
    for i in range(len(nodes)):
        touched[i] = False
        for j in range(i + 1, len(nodes)):
            owner, weight = owners[nodes[i], nodes[j]], weights[i] * weights[j]
            scores[owner] += weight
            total += weight
            if owner >= 0 and scores[owner] > best:
                leader, best = owner, scores[owner]
    free = scores[-1]  # the score of owner -1
    for i in range(len(nodes)):
        for j in range(i + 1, len(nodes)):
            owner = owners[nodes[i], nodes[j]]
            scores[owner] = 0
            if owner == leader:
                touched[i] = touched[j] = True
    return leader, best / total, free / total


@light_kernel
def _grow(graph: _Graph, topic: int, nodes: Ids, weights: Singles, touched: Mask) -> None:
    mean = graph.masses[topic] / max(graph.sizes[topic], 1)  # 0 for a new topic, so it takes every free edge
    for i in range(len(nodes)):
        for j in range(i + 1, len(nodes)):
            edge = nodes[i], nodes[j]
            owner, old = graph.owners[edge], graph.weights[edge]
            new = old + weights[i] * weights[j]
            if owner < 0:
                graph.weights[edge] = new
                wins = new > mean or (touched[i] and touched[j])
            else:
                wins = owner == topic or (new > mean and old * graph.sizes[owner] < graph.masses[owner])
            if wins:
                if owner >= 0:
                    graph.masses[owner] -= old
                    graph.sizes[owner] -= 1
                graph.weights[edge], graph.owners[edge] = new, topic
                graph.masses[topic] += new
                graph.sizes[topic] += 1
