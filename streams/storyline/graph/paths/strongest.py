"""The `strongest` route: no chain in the full similarity graph has a higher MinEdge (the paper's Def. 3)."""

import math

import numpy as np

from storyline.arrays.types import Ids, Longs
from storyline.graph.paths.shortest import NO_LIMITS, ChainLimits, shortest_chain
from storyline.graph.paths.widest import Links, adjacency_links, widest_chain
from storyline.graph.similarity import Edges, full_rows
from storyline.graph.similarity_graph import SimilarityGraph

MAX_TERMS = 500_000_000
_BISECTIONS = 8


class SearchTooLarge(Exception):
    """An exact search would have to add up more than `MAX_TERMS` terms."""


def strongest_chain(
    graph: SimilarityGraph, start: int, end: int, limits: ChainLimits = NO_LIMITS
) -> list[int]:
    """Returns the chain between two entities whose weakest link is strongest, or [].

    Raises `SearchTooLarge` for a search of over `MAX_TERMS` terms.

    The hierarchy gives the best MinEdge there can be, and without limits the kept links always reach it.
    If limits stand in the way, the kept links give a good chain quickly, and a search of the full graph
    then has only to beat that.
    """
    ceiling = graph.hierarchy.bottleneck(start, end)
    if not ceiling:
        return []
    chain, _ = shortest_chain(graph.kept, start, end, ceiling, limits)
    if chain:
        return chain
    chain, floor = shortest_chain(graph.kept, start, end, 0.0, limits)
    too_high = ceiling
    for _ in range(_BISECTIONS if chain else 0):
        middle = math.sqrt(floor * too_high)
        better, weakest = shortest_chain(graph.kept, start, end, middle, limits)
        if weakest > floor:
            chain, floor = better, weakest
        else:
            too_high = middle
    return widest_chain(all_links(graph), start, end, limits, floor=floor, ceiling=ceiling) or chain


def all_links(graph: SimilarityGraph) -> Links:
    """Returns the full similarity graph as `Links`, recomputing rows from W on demand.

    A row is recomputed only if what it dropped could be above the floor.
    """
    kept, terms = adjacency_links(graph.kept), 0

    def edges(entities: Ids, floor: float) -> Edges:
        nonlocal terms
        terms += int(costs(entities, floor).sum())
        if terms > MAX_TERMS:
            raise SearchTooLarge(
                f"An exact answer would pass the limit of {MAX_TERMS:,} similarity terms a search."
            )
        cut = graph.bounds[entities] > floor
        if not cut.any():
            return kept.edges(entities, floor)
        return Edges.concatenate(
            [kept.edges(entities[~cut], floor), full_rows(graph.w, entities[cut], above=floor)]
        )

    def costs(entities: Ids, floor: float) -> Longs:
        return np.where(graph.bounds[entities] > floor, graph.costs[entities], kept.costs(entities, floor))

    return Links(kept.size, edges, costs)
