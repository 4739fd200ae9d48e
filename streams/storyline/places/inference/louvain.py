"""Communities by the Louvain method (Blondel et al. 2008), split again until they are small."""

import numpy as np
from scipy import sparse

from storyline.arrays.jit import kernel
from storyline.arrays.types import Floats, Ids

_SWEEPS = 10  # of one level; later ones move hardly any node
_SPLITS = 6


def find_communities(graph: "sparse.csr_array[np.float64]", *, largest: int) -> Ids:
    """Returns each node's Louvain community, splitting those with over `largest` nodes again.

    The graph is symmetric. A community that modularity can't split stays too large.

    Nodes are visited in their own order, so nothing is random.
    """
    parts = np.zeros(graph.shape[0], np.int32)
    edges = graph.tocoo()
    for split in range(_SPLITS):
        large = np.bincount(parts)[parts] > (largest if split else 0)
        inside = large[edges.row] & (parts[edges.row] == parts[edges.col])
        edges = sparse.coo_array((edges.data[inside], (edges.row[inside], edges.col[inside])), graph.shape)
        finer = np.where(large, louvain(edges.tocsr(), parts), -1 - parts)
        parts = np.unique(finer, return_inverse=True)[1].astype(np.int32)
    return parts


def louvain(graph: "sparse.csr_array[np.float64]", parts: Ids) -> Ids:
    """Runs the Louvain method on each part of a graph, and returns each node's community.

    No edge may join two parts.
    """
    totals = np.bincount(parts, graph.sum(axis=1))[parts].astype(np.float64)
    found = np.arange(len(parts), dtype=np.int32)
    while True:
        moved = _moved(graph.indptr, graph.indices, graph.data, graph.sum(axis=1), totals)
        kept, merged = np.unique(moved, return_inverse=True)
        if len(kept) == len(moved):
            return found
        edges, shape = graph.tocoo(), (len(kept), len(kept))
        graph = sparse.coo_array((edges.data, (merged[edges.row], merged[edges.col])), shape).tocsr()
        found, totals = merged[found].astype(np.int32), totals[kept]


@kernel
def _moved(starts: Ids, neighbours: Ids, weights: Floats, degrees: Floats, totals: Floats) -> Ids:
    """Moves each node to the neighbouring community with the greatest gain in modularity."""
    communities = np.arange(len(degrees), dtype=np.int32)
    volumes, pull = degrees.copy(), np.zeros(len(degrees))
    for _ in range(_SWEEPS):
        moves = 0
        for node in range(len(degrees)):
            own, share = communities[node], degrees[node] / totals[node]
            for at in range(starts[node], starts[node + 1]):
                pull[communities[neighbours[at]]] += weights[at] * (neighbours[at] != node)
            volumes[own] -= degrees[node]
            best, most = own, pull[own] - volumes[own] * share + 1e-9
            for at in range(starts[node], starts[node + 1]):
                other = communities[neighbours[at]]
                if pull[other] and pull[other] - volumes[other] * share > most:
                    best, most = other, pull[other] - volumes[other] * share
                pull[other] = 0
            volumes[best] += degrees[node]
            communities[node] = best
            moves += best != own
        if not moves:
            break
    return communities
