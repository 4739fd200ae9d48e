"""The εCluster hierarchy (Storytelling, §V-B), at every ε at once.

Cutting single linkage at ε gives the paper's clusters, and the spanning forest holds all of single
linkage. Joining its edges strongest first, smaller tree under larger, makes a tree of depth log n in which
the links only weaken on the way up. An entity's cluster at ε is the last ancestor it reaches over links ≥ ε.
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel, light_kernel
from storyline.arrays.types import Floats, Ids
from storyline.graph.similarity import Edges


class Hierarchy(NamedTuple):
    """The single-linkage clustering of the entities at every threshold ε, as one shallow tree."""

    parents: Ids
    joins: Floats  # the link at which each entity came under its parent; 0 for a root
    levels: Floats  # the forest's links, ascending

    def clusters(self, epsilon: float, entities: Ids | None = None) -> Ids:
        """Returns a label for each entity's cluster at threshold ε; at 0, its connected component."""
        chosen = np.arange(len(self.parents), dtype=np.int32) if entities is None else entities
        return _clusters(self.parents, self.joins, chosen, epsilon)

    def bottleneck(self, left: int, right: int) -> float:
        """Returns the weakest link of the best chain between two entities, or 0 if none joins them.

        That is their best MinEdge, and the highest ε at which they share a cluster.
        """
        return _bottleneck(self.parents, self.joins, left, right)

    def bottlenecks(self, entity: int, others: Ids) -> Floats:
        """Returns the weakest link of the best chain from one entity to each of the others."""
        return _bottlenecks(self.parents, self.joins, entity, others)

    def strength(self, link: float) -> float:
        """Returns a link's percentile, from 0 to 1, among the links of the spanning forest."""
        return int(self.levels.searchsorted(link * (1 + 1e-9), "right")) / max(len(self.levels), 1)

    def thresholds(self, layers: int) -> Floats:
        """Returns each layer's ε, from lone entities (∞) to whole components (0), even in strength."""
        ranks = len(self.levels) * np.arange(layers - 2, 0, -1) // (layers - 1)
        inner = self.levels[ranks] if len(self.levels) else np.zeros(len(ranks))
        return np.concatenate([[np.inf], inner, [0.0]])


def build_hierarchy(forest: Edges, size: int) -> Hierarchy:
    """Builds the cluster hierarchy of `size` entities from their spanning forest's edges."""
    return Hierarchy(*_link_up(forest, size), levels=forest.links[::-1].copy())


@kernel
def _link_up(forest: Edges, size: int) -> tuple[Ids, Floats]:
    parents, joins, sizes = np.empty(size, np.int32), np.zeros(size), np.ones(size, np.int32)
    for entity in range(size):
        parents[entity] = entity
    for edge, link in enumerate(forest.links):
        upper = _cluster(parents, joins, forest.sources[edge], 0.0)
        lower = _cluster(parents, joins, forest.targets[edge], 0.0)
        if sizes[upper] < sizes[lower]:
            upper, lower = lower, upper
        parents[lower], joins[lower] = upper, link
        sizes[upper] += sizes[lower]
    return parents, joins


@kernel
def _cluster(parents: Ids, joins: Floats, entity: int, epsilon: float) -> int:
    while joins[entity] > 0 and joins[entity] >= epsilon:
        entity = parents[entity]
    return entity


@kernel
def _clusters(parents: Ids, joins: Floats, entities: Ids, epsilon: float) -> Ids:
    labels = np.empty(len(entities), np.int32)
    for i, entity in enumerate(entities):
        labels[i] = _cluster(parents, joins, entity, epsilon)
    return labels


@light_kernel
def _bottleneck(parents: Ids, joins: Floats, left: int, right: int) -> float:
    link = np.inf
    while left != right and link > 0:
        if joins[left] < joins[right]:
            left, right = right, left
        link, left = joins[left], parents[left]
    return link


@kernel
def _bottlenecks(parents: Ids, joins: Floats, entity: int, others: Ids) -> Floats:
    links = np.empty(len(others))
    for i, other in enumerate(others):
        links[i] = _bottleneck(parents, joins, entity, other)
    return links
