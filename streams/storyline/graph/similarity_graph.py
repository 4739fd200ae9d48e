"""The similarity graph as it is held: the kept links both ways, the hierarchy, and W for all the rest."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from storyline.arrays.jit import kernel, light_kernel
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Hashes, Ids, Longs
from storyline.graph.forest import spanning_forest
from storyline.graph.hierarchy import Hierarchy, build_hierarchy
from storyline.graph.similarity import (
    HEAD,
    KEEP,
    Bipartite,
    Edges,
    KeptLinks,
    build_bipartite,
    keep_strongest,
    row_costs,
)

NEARLY = 1 - 1e-6


class Adjacency(NamedTuple):
    """An undirected weighted graph as adjacency lists, each with its strongest link first.

    Rows descend only to float32's precision: scan until a link is below `NEARLY` × yours.
    """

    neighbours: Ragged
    links: Floats


class SimilarityGraph(NamedTuple):
    """The graph of entities: each one's strongest links, the hierarchy, and W to compute the rest."""

    w: Bipartite
    kept: Adjacency  # holds the whole forest
    bounds: Floats  # no link missing from an entity's kept row is above its bound
    costs: Longs  # of recomputing each row
    hierarchy: Hierarchy
    volumes: Floats  # of each entity's component: the paper's similarity is link / volume


def build_graph(
    weights: "sparse.csc_array[np.float64]", *, keep: int = KEEP, head: int = HEAD
) -> SimilarityGraph:
    """Builds the similarity graph and its hierarchy from a matrix of entities × features.

    `keep` and `head` change the speed of builds and searches, never a result.
    """
    w = build_bipartite(weights, head=head)
    size = len(w.masses)
    kept, costs = keep_strongest(w, keep=keep, head=head), row_costs(w)
    forest = spanning_forest(w, kept, costs)
    hierarchy = build_hierarchy(forest, size)
    components = hierarchy.clusters(0.0)
    return SimilarityGraph(
        w=w,
        kept=build_adjacency(Edges(*_each_once(kept, forest)), size),
        bounds=kept.bounds,
        costs=costs,
        hierarchy=hierarchy,
        volumes=np.bincount(components, w.masses, size).astype(np.float64)[components],
    )


def build_adjacency(edges: Edges, size: int) -> Adjacency:
    """Converts undirected edges to adjacency lists, each with its strongest link first."""
    # One sort of 64-bit keys is several times faster than an argsort, and its order of ties is fixed.
    keys = (~edges.links.astype(np.float32).view(np.uint32)).astype(np.uint64) << np.uint64(32)
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    starts, neighbours, links = _both_ways(edges, keys, size)
    return Adjacency(Ragged(starts, neighbours), links)


@light_kernel
def _holds(kept: KeptLinks, entity: int, other: int) -> bool:
    held = False
    for at in range(kept.lengths[entity]):
        held |= kept.neighbours[entity, at] == other
    return held


@kernel
def _each_once(kept: KeptLinks, forest: Edges) -> tuple[Ids, Ids, Floats]:
    room = kept.links.size + len(forest.links)
    sources, targets, links = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    count = 0
    for i in range(len(kept.lengths)):
        for at in range(kept.lengths[i]):
            j = kept.neighbours[i, at]
            sources[count], targets[count], links[count] = i, j, kept.links[i, at]
            count += i < j or not _holds(kept, j, i)
    for edge, link in enumerate(forest.links):
        i, j = forest.sources[edge], forest.targets[edge]
        if not (_holds(kept, i, j) or _holds(kept, j, i)):
            sources[count], targets[count], links[count] = i, j, link
            count += 1
    return sources[:count], targets[:count], links[:count]


@kernel
def _both_ways(edges: Edges, keys: Hashes, size: int) -> tuple[Longs, Ids, Floats]:
    ends = np.zeros(size + 2, np.int64)
    for edge in range(len(keys)):
        ends[edges.sources[edge] + 2] += 1
        ends[edges.targets[edge] + 2] += 1
    for entity in range(size):
        ends[entity + 2] += ends[entity + 1]
    neighbours, links = np.empty(ends[-1], np.int32), np.empty(ends[-1])
    for key in keys:
        edge = key & np.uint64(0xFFFFFFFF)
        i, j = edges.sources[edge], edges.targets[edge]
        neighbours[ends[i + 1]], neighbours[ends[j + 1]] = j, i
        links[ends[i + 1]] = links[ends[j + 1]] = edges.links[edge]
        ends[i + 1] += 1
        ends[j + 1] += 1
    return ends[:-1], neighbours, links
