"""Posts as small weighted cliques, on a graph with a node for each dimension (thesis §3.2).

    damping(a) = exp(-60 · a's share of all words), or 0 below 0.1
    vector     = Σ damping(a) · context(a) ⊙ damping(b) · context(b), over words at most two apart

A coordinate is large where nearby words have had the same neighbours. The largest coordinates are the
clique's nodes, scaled to sum to 1, and an edge weighs the product of its ends.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.jit import kernel, light_kernel
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Ids, Longs, Singles
from storyline.topics.thesis.random_indexing import DIMENSIONS, WINDOW, ContextVectors

_Sums = NDArray[np.int16]

_DAMPING, _LEAST_DAMPING = 60.0, 0.1
_PRIOR_WORDS = 1000  # added to the total, so that the first words are not all taken for stop words
_LEAST_WORDS = 3
_MASS = 0.3  # of a vector, after which no more nodes are taken
_FLOOR = 0.1  # of the largest coordinate
_MOST_NODES = 20
_KEPT_FROM = 64  # terms; a shorter context is summed anew at each use, which saves its 4 kB


class Cliques(NamedTuple):
    """A small weighted clique for each post: its nodes and their weights."""

    nodes: Ragged  # ascending
    weights: Singles  # of `nodes.ids`


def post_cliques(posts: Ragged, contexts: ContextVectors, *, online: bool) -> Cliques:
    """Builds each post's clique from its words' context vectors. A post of few words has none.

    With `online`, a post's clique rests only on it and the posts before it.
    """
    starts, nodes, weights = _post_cliques(posts, contexts, online, DIMENSIONS, WINDOW)
    return Cliques(Ragged(starts, nodes), weights)


@kernel
def covered_shares(cliques: Cliques, owners: Ids, topics: int, start: int, stop: int) -> Singles:
    """Returns how much of each clique's edge weight each topic owns, for a range of cliques.

    `owners[low, high]` is an edge's topic, or -1.
    """
    shares, nodes = np.zeros((stop - start, topics), np.float32), cliques.nodes
    for row in range(start, stop):
        for i in range(nodes.starts[row], nodes.starts[row + 1]):
            for j in range(i + 1, nodes.starts[row + 1]):
                owner = owners[nodes.ids[i], nodes.ids[j]]
                if owner >= 0:
                    shares[row - start, owner] += cliques.weights[i] * cliques.weights[j]
    return shares


@kernel
def _post_cliques(
    posts: Ragged, contexts: ContextVectors, online: bool, dimensions: int, window: int
) -> tuple[Longs, Ids, Singles]:
    terms, count = contexts.terms, len(posts.starts) - 1
    size, read = len(terms.starts) - 1, terms.starts[:-1].copy()
    is_kept = np.diff(terms.starts) >= _KEPT_FROM
    rows = np.cumsum(is_kept) + window  # the first rows take turns at holding the other words' sums
    sums = np.zeros((is_kept.sum() + window + 1, dimensions), np.int16)
    uses = np.zeros(size, np.int64)
    if not online:
        _count(posts.ids, uses)
    starts, room = np.zeros(count + 1, np.int64), count * _MOST_NODES
    nodes, weights = np.empty(room, np.int32), np.empty(room, np.float32)
    vector = np.empty(dimensions, np.float32)
    recent, dampings = np.empty(window + 1, np.int64), np.empty(window + 1, np.float32)
    for post in range(count):
        words = posts.ids[posts.starts[post] : posts.starts[post + 1]]
        if online:
            _count(words, uses)
        total = _PRIOR_WORDS + posts.starts[post + 1 if online else count]
        vector[:], content = 0, 0
        for at, word in enumerate(words):
            turn = at % (window + 1)
            dampings[turn] = np.exp(-_DAMPING * uses[word] / total)
            if dampings[turn] < _LEAST_DAMPING:
                continue
            content += 1
            recent[turn] = rows[word] if is_kept[word] else turn
            if not is_kept[word]:
                sums[turn], read[word] = 0, terms.starts[word]
            read[word] = _add_terms(contexts, word, read[word], post if online else count, sums[recent[turn]])
            for before in range(max(at - window, 0), at):
                other = before % (window + 1)
                if dampings[other] >= _LEAST_DAMPING and words[before] != word:
                    _add_product(
                        vector, sums[recent[turn]], sums[recent[other]], dampings[turn] * dampings[other]
                    )
        first = starts[post]
        starts[post + 1] = first + (content >= _LEAST_WORDS) * _strongest(
            vector, nodes[first:], weights[first:]
        )
    return starts, nodes[: starts[-1]], weights[: starts[-1]]


@light_kernel
def _count(words: Ids, uses: Longs) -> None:
    for word in words:
        uses[word] += 1


@light_kernel
def _add_terms(contexts: ContextVectors, word: int, at: int, post: int, context: _Sums) -> int:
    """Adds a word's terms from `at` on that had come by this post, and returns where they end."""
    while at < contexts.terms.starts[word + 1] and contexts.since[at] <= post:
        for turn, place in enumerate(contexts.places[contexts.terms.ids[at]]):
            context[place] += 1 - 2 * (turn & 1)
        at += 1
    return at


@light_kernel
def _add_product(vector: Singles, left: _Sums, right: _Sums, factor: np.float32) -> None:
    for at in range(len(vector)):
        vector[at] += factor * np.float32(left[at]) * np.float32(right[at])


@light_kernel
def _strongest(vector: Singles, nodes: Ids, weights: Singles) -> int:
    """Writes a vector's clique, and returns its size: 0, or at least 2."""
    mass, size, bar = 0.0, 0, np.float32(0)
    for node in range(len(vector)):
        value = vector[node]
        mass += max(float(value), 0.0)
        if value > bar:
            size = min(size + 1, _MOST_NODES)
            at = size - 1
            while at and weights[at - 1] < value:
                nodes[at], weights[at] = nodes[at - 1], weights[at - 1]
                at -= 1
            nodes[at], weights[at] = node, value
            bar = weights[size - 1] if size == _MOST_NODES else bar
    taken, held = 0, 0.0
    while taken < size and (taken < 2 or (held < _MASS * mass and weights[taken] >= _FLOOR * weights[0])):
        held += weights[taken]
        taken += 1
    for end in range(taken):
        node, value, at = nodes[end], weights[end] / held, end
        while at and nodes[at - 1] > node:
            nodes[at], weights[at] = nodes[at - 1], weights[at - 1]
            at -= 1
        nodes[at], weights[at] = node, value
    return taken if taken > 1 else 0
