"""The `epsilon` route: the paper's εCluster hierarchy of K layers, and its Algorithm 2 (Storytelling, §V).

layer 3   ( A ··········· B )        In a layer, findOptimalChain joins the clusters of the layer below
layer 2   (A ··· x)━(y ··· B)        in at most τ hops, each the strongest link between two of them.
layer 1   A━m━x     y━━━━━━B         Inside each, the same is done from its entrance to its exit.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import distinct, run_starts
from storyline.arrays.types import Floats, Ids, Longs
from storyline.graph.hierarchy import Hierarchy
from storyline.graph.paths.shortest import NO_LIMITS, ChainLimits, shortest_chain
from storyline.graph.paths.widest import adjacency_links, widest_chain
from storyline.graph.similarity import Edges
from storyline.graph.similarity_graph import Adjacency, SimilarityGraph, build_adjacency


class Layer(NamedTuple):
    """One εCluster layer: a graph over the clusters of the layer below, by their strongest links."""

    clusters: Ids  # their labels, ascending
    graph: Adjacency
    pairs: Longs  # lower << 32 | higher, ascending
    crossings: Edges  # for each pair, from its entity in the lower to that in the higher


class Layers(NamedTuple):
    """The εCluster hierarchy cut into K layers, which the `epsilon` route searches."""

    hierarchy: Hierarchy
    thresholds: Floats
    layers: list[Layer]  # layers[k] lies between thresholds k and k + 1


def build_layers(graph: SimilarityGraph, count: int) -> Layers:
    """Cuts the hierarchy into `count` layers over the kept links (the paper's Algorithm 1)."""
    thresholds = graph.hierarchy.thresholds(count)
    owners, (_, neighbours), links = graph.kept.neighbours.owners, *graph.kept
    once = np.flatnonzero(owners < neighbours)
    once = once[np.argsort(-links[once], kind="stable")]
    edges = Edges(owners[once], neighbours[once], links[once])
    cuts = np.searchsorted(-edges.links, -thresholds, "right")
    bands = (edges.take(slice(*span)) for span in pairwise(cuts))
    layers = [_layer(graph.hierarchy, band, above) for band, above in zip(bands, thresholds, strict=False)]
    return Layers(graph.hierarchy, thresholds, layers)


def epsilon_chain(layers: Layers, start: int, end: int, *, tau: int) -> list[int]:
    """Finds a chain between two entities down through the layers (the paper's Algorithm 2).

    Where no chain of τ hops crosses a cluster, the shortest one does.
    """
    if not layers.hierarchy.bottleneck(start, end):
        return []
    chain, ahead = [start], [end]
    while ahead:
        if chain[-1] == ahead[-1]:
            ahead.pop()
            if ahead:
                chain.append(ahead.pop())
            continue
        for leaving, entering in reversed(_cross(layers, chain[-1], ahead[-1], tau)):
            ahead += [entering, leaving]
    return chain


def _cross(layers: Layers, start: int, end: int, tau: int) -> list[tuple[int, int]]:
    """The links that join two entities' clusters, in the lowest layer where they meet."""
    ceiling = layers.hierarchy.bottleneck(start, end)
    below = int((layers.thresholds > ceiling).sum()) - 1
    layer = layers.layers[below]
    labels = layers.hierarchy.clusters(layers.thresholds[below], np.array([start, end], np.int32))
    first, last = layer.clusters.searchsorted(labels).tolist()
    limits = ChainLimits(max_hops=tau)
    chain, _ = shortest_chain(layer.graph, first, last, ceiling, limits)
    chain = chain or widest_chain(
        adjacency_links(layer.graph), first, last, limits, floor=0.0, ceiling=ceiling
    )
    chain = chain or shortest_chain(layer.graph, first, last, 0.0, NO_LIMITS)[0]
    crossings = []
    for here, there in pairwise(chain):
        at = layer.pairs.searchsorted(min(here, there) << 32 | max(here, there))
        ends = int(layer.crossings.sources[at]), int(layer.crossings.targets[at])
        crossings.append(ends if here < there else ends[::-1])
    return crossings


def _layer(hierarchy: Hierarchy, band: Edges, above: float) -> Layer:
    left, right = hierarchy.clusters(above, band.sources), hierarchy.clusters(above, band.targets)
    apart = np.flatnonzero(left != right)
    clusters = distinct(np.concatenate([left[apart], right[apart]]))
    here, there = clusters.searchsorted(left[apart]), clusters.searchsorted(right[apart])
    pairs = np.minimum(here, there) << 32 | np.maximum(here, there)
    order = np.argsort(pairs, kind="stable")
    order = order[run_starts(pairs[order])]
    sources, targets, links = band.take(apart[order])
    forward = (here < there)[order]
    pairs = pairs[order]
    return Layer(
        clusters=clusters,
        graph=build_adjacency(
            Edges((pairs >> 32).astype(np.int32), pairs.astype(np.int32), links), len(clusters)
        ),
        pairs=pairs,
        crossings=Edges(np.where(forward, sources, targets), np.where(forward, targets, sources), links),
    )
