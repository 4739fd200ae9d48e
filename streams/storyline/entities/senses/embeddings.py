"""Colour diffusion over one co-occurrence graph, which serves every name at once (thesis paper I).

The thesis gives each node a colour and lets the strongest take over. Here a node keeps a blend of 64, so
that two posts can be seen to be alike though they share no word.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from storyline.arrays.ops import find_sorted
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Singles
from storyline.topics.embeddings import unit_vectors

COLOURS = 64
_ROUNDS = 5
_TERMS = 30_000
_LEAST_USES = 3
_COMMON = 0.02  # a term in this share of the posts says next to nothing
_COMMON_USES = 200  # but a subject can fill that share of a small corpus
_RAREST = 6.0
_LEAST_WEIGHT = 0.05  # of a common term, as a share of its rarity
_EDGES = 5_000_000  # past this, pairs that met only once are left out
_WEAKEST_EDGE = 0.3

Sparse = sparse.csr_array


class TermEmbeddings(NamedTuple):
    """A weight and a dense vector, its *colours*, for each common word or entity.

    Any other term is as rare as can be, and has a vector of zeros.
    """

    terms: Hashes = np.empty(0, np.uint64)  # ascending
    weights: Singles = np.empty(0, np.float32)
    colours: Singles = np.empty(0, np.float32)  # `COLOURS` a term
    chance: float = 0.0  # about the cosine of two random posts' terms

    def describe(self, terms: Hashes) -> tuple[Singles, Singles]:
        """Returns the weight and the embedding of each of these terms."""
        rows, known = find_sorted(self.terms, terms)
        weights = np.full(len(terms), self.weights.max() if len(self.weights) else 1, np.float32)
        colours = np.zeros((len(terms), COLOURS), np.float32)
        weights[known], colours[known] = self.weights[rows], self.colours.reshape(-1, COLOURS)[rows]
        return weights, colours


def fit_term_embeddings(posts: Ragged, hashes: Hashes, *, seed: int) -> TermEmbeddings:
    """Learns the terms' weights and embeddings from how they occur together in posts.

    `posts` holds each post's terms, as positions in `hashes`. It costs Σ (a post's terms)².
    """
    cells = np.ones(len(posts.ids), np.float32), posts.ids.copy(), posts.starts.astype(np.int32)
    used: Sparse[np.float32] = Sparse(cells, shape=(posts.height, len(hashes)))
    used.sum_duplicates()
    used.data[:] = 1
    uses = np.bincount(used.indices, minlength=len(hashes))
    terms = np.lexsort((hashes, -uses))[: min(_TERMS, np.count_nonzero(uses >= _LEAST_USES))]
    terms = terms[np.argsort(hashes[terms])]
    uses = uses[terms]
    rarity = np.log((posts.height + 1) / uses)
    weights = np.maximum(rarity + np.log(_COMMON), rarity * _LEAST_WEIGHT).clip(max=_RAREST)
    telling = uses < max(_COMMON * posts.height, _COMMON_USES)
    colours = np.zeros((len(terms), COLOURS), np.float32)
    if telling.any():
        blends = unit_vectors(_diffused(_cooccurrence_graph(used[:, terms[telling]]), seed))
        colours[telling] = blends - np.average(blends, axis=0, weights=uses[telling])
    shares = uses / (posts.height + 1)
    chance = ((shares * weights) ** 2).sum() / ((shares * weights**2).sum() or 1)
    return TermEmbeddings(hashes[terms], weights.astype(np.float32), colours.ravel(), float(chance))


def _cooccurrence_graph(used: "Sparse[np.float32]") -> "Sparse[np.float32]":
    """Joins terms that meet more often than by chance, by their mutual information, less for few meetings."""
    graph: Sparse[np.float32] = used.T.tocsr() @ used
    nodes = np.arange(graph.shape[0], dtype=np.int32)
    graph.data[graph.indices == np.repeat(nodes, np.diff(graph.indptr))] = 0
    degrees = graph @ np.ones(len(nodes), np.float32)
    if graph.nnz > _EDGES:
        graph.data[graph.data == 1] = 0
    graph.eliminate_zeros()
    expected = np.repeat(degrees, np.diff(graph.indptr)) * degrees[graph.indices] / degrees.sum()
    graph.data = np.log(graph.data / expected) * graph.data / (graph.data + 2)
    graph.data[graph.data < _WEAKEST_EDGE] = 0
    graph.eliminate_zeros()
    return graph


def _diffused(graph: "Sparse[np.float32]", seed: int) -> Singles:
    """Each node starts with a random blend, and each round takes the sum of its neighbours'.

    Left at that, one colour would flood the graph. So each round ends by making the colours orthogonal,
    and they settle on the graph's densest parts: this is subspace iteration.
    """
    blends = np.random.default_rng(seed).standard_normal((graph.shape[0], COLOURS), np.float32)
    for _ in range(_ROUNDS):
        blends = graph @ blends
        power, axes = np.linalg.eigh((blends.T @ blends).astype(np.float64))
        power[power <= power[-1] * 1e-5] = 0  # a small graph has fewer colours
        blends = blends @ (axes * np.divide(1, np.sqrt(power), where=power > 0, out=power * 0)).astype("f4")
    blends *= (power**0.25).astype(np.float32)
    return blends
