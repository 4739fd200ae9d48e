"""A maximum spanning forest of the full similarity graph, proven from the kept rows.

Borůvka's method: every tree takes its strongest outward link. A tree may trust its kept rows when that
link is at least every bound in it. Otherwise the rows with a higher bound are recomputed:

    a ━━ b ━━ c ┄┄ d      the tree a–b–c keeps only the weak link c–d, but a's bound is above it:
    ╰╌╌╌╌╌╌╌╌╌╌╌╌╌ e      a's full row shows the stronger a–e, which its tight group had crowded out

The largest tree never has to choose, since the others come to it. That spares the costly rows of hubs.
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel, light_kernel
from storyline.arrays.types import Floats, Ids, Longs
from storyline.graph.similarity import Bipartite, Edges, KeptLinks, strongest_outward


class _Growth(NamedTuple):
    trees: Ids  # a union-find, flat between rounds
    sizes: Ids
    cursors: Ids  # the first kept link that may still lead outward
    bounds: Floats
    found_targets: Ids  # by recomputing the row
    found_links: Floats
    edges: Edges


def spanning_forest(w: Bipartite, kept: KeptLinks, costs: Longs) -> Edges:
    """Returns the edges of the full similarity graph's maximum spanning forest, strongest first."""
    size = len(kept.bounds)
    edges = Edges(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size))
    growth = _Growth(
        trees=np.arange(size, dtype=np.int32),
        sizes=np.ones(size, np.int32),
        cursors=np.zeros(size, np.int32),
        bounds=kept.bounds.copy(),
        found_targets=np.full(size, -1, np.int32),
        found_links=np.zeros(size),
        edges=edges,
    )
    count, doubtful = _join_proven(kept, growth, 0)
    while len(doubtful):
        _recompute(w, doubtful, costs, growth)
        count, doubtful = _join_proven(kept, growth, count)
    return edges.take(np.argsort(-edges.links[:count], kind="stable"))


def _recompute(w: Bipartite, entities: Ids, costs: Longs, growth: _Growth) -> None:
    # A crowd that shares a giant feature would cost its size squared, unless it is first left out of W.
    trees = growth.trees[entities]
    crowds = np.flatnonzero(np.bincount(trees, costs[entities]) > 8 * len(w.entity_weights))
    for tree in [*crowds, None]:
        rows = entities[~np.isin(trees, crowds) if tree is None else trees == tree]
        targets, links = strongest_outward(
            w if tree is None else w.without(growth.trees == tree), rows, growth.trees
        )
        growth.found_targets[rows] = targets
        growth.found_links[rows] = growth.bounds[rows] = links


@kernel
def _join_proven(kept: KeptLinks, growth: _Growth, count: int) -> tuple[int, Ids]:
    """Joins trees while any can prove its choice. Returns the edge count, and the rows in the way."""
    trees, size = growth.trees, len(growth.trees)
    sources, targets = np.empty(size, np.int32), np.empty(size, np.int32)
    links, bounds = np.empty(size), np.empty(size)
    before, largest = -1, 0
    while count > before:
        before = count
        for i in range(size):
            trees[i] = _root(trees, i)
            links[i] = bounds[i] = 0.0
            if growth.sizes[i] > growth.sizes[largest]:
                largest = i
        for i in range(size):
            tree = trees[i]
            if tree == largest:
                continue
            at = growth.cursors[i]
            while at < kept.lengths[i] and trees[kept.neighbours[i, at]] == tree:
                at += 1
            growth.cursors[i] = at
            if at < kept.lengths[i] and kept.links[i, at] > links[tree]:
                sources[tree], targets[tree], links[tree] = i, kept.neighbours[i, at], kept.links[i, at]
            if growth.found_links[i] > links[tree] and trees[growth.found_targets[i]] != tree:
                sources[tree], targets[tree], links[tree] = i, growth.found_targets[i], growth.found_links[i]
            bounds[tree] = max(bounds[tree], growth.bounds[i])
        for tree in range(size):
            if (
                links[tree] > 0
                and links[tree] >= bounds[tree]
                and _join(growth, sources[tree], targets[tree])
            ):
                growth.edges.sources[count], growth.edges.targets[count] = sources[tree], targets[tree]
                growth.edges.links[count] = links[tree]
                count += 1
    blocking = 0
    for i in range(size):
        sources[blocking] = i
        blocking += trees[i] != largest and growth.bounds[i] > links[trees[i]]
    return count, sources[:blocking]


@light_kernel
def _root(trees: Ids, node: int) -> int:
    while trees[node] != node:
        node = trees[node]
    return node


@light_kernel
def _join(growth: _Growth, left: int, right: int) -> bool:
    left, right = _root(growth.trees, left), _root(growth.trees, right)
    if left == right:
        return False
    if growth.sizes[left] < growth.sizes[right]:
        left, right = right, left
    growth.trees[right] = left
    growth.sizes[left] += growth.sizes[right]
    return True
