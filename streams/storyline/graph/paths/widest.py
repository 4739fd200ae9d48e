"""The chain with the best weakest link within a number of hops: the paper's findOptimalChain.

    width[h][v] = max over u of min(width[h-1][u], link[u,v])

runs from both ends, and only through entities whose width beats the best chain so far. A chain is replaced
only by a wider one, so the result is the shortest of the widest and visits no entity twice.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import run_starts
from storyline.arrays.types import Floats, Ids, Longs
from storyline.graph.paths.shortest import ChainLimits
from storyline.graph.similarity import Edges
from storyline.graph.similarity_graph import NEARLY, Adjacency

_FIRST_BITE = 20_000


class Links(NamedTuple):
    """A graph given by functions: the edges of some entities above a floor, and their cost to find."""

    size: int
    edges: Callable[[Ids, float], Edges]
    costs: Callable[[Ids, float], Longs]


class _Side:
    def __init__(self, entity: int, size: int, ceiling: float) -> None:
        self.widths = np.zeros(size)
        self.widths[entity] = ceiling
        self.frontier: Ids = np.array([entity], np.int32)
        self._levels: list[tuple[Ids, Ids]] = []  # the entities that each level widened, and from where

    def widen(self, found: list[Edges]) -> None:
        sources, targets, widths = Edges.concatenate(found)
        np.maximum.at(self.widths, targets, widths)
        best = np.flatnonzero(widths == self.widths[targets])
        best = best[np.argsort(targets[best], kind="stable")]
        best = best[run_starts(targets[best])]
        self.frontier = targets[best]
        self._levels.append((self.frontier, sources[best]))

    def back_from(self, entity: int) -> list[int]:
        chain = [entity]
        for entities, sources in reversed(self._levels):
            at = entities.searchsorted(chain[-1])
            if at < len(entities) and entities[at] == chain[-1]:
                chain.append(int(sources[at]))
        return chain


def widest_chain(
    graph: Links, start: int, end: int, limits: ChainLimits, *, floor: float, ceiling: float
) -> list[int]:
    """Returns the chain with the strongest weakest link within the limits, if that is above `floor`.

    No chain may be wider than `ceiling`.
    """
    sides = _Side(start, graph.size, ceiling), _Side(end, graph.size, ceiling)
    allowed = np.ones(graph.size, np.bool_)
    allowed[limits.avoid] = False
    chain: list[int] = []
    for hop in range(1, limits.max_hops + 1):
        frontiers = [side.frontier[side.widths[side.frontier] > floor] for side in sides]
        if not all(map(len, frontiers)):
            break
        backward = int(graph.costs(frontiers[1], floor).sum() < graph.costs(frontiers[0], floor).sum())
        near, far, frontier = sides[backward], sides[1 - backward], frontiers[backward]
        frontier = frontier[np.argsort(-near.widths[frontier], kind="stable")]
        found = []
        for bite in _bites(frontier, graph.costs(frontier, floor)):
            sources, targets, links = graph.edges(bite[near.widths[bite] > floor], floor)
            widths = np.minimum(near.widths[sources], links)
            useful = (widths > near.widths[targets]) & allowed[targets]
            if limits.indirect:
                useful &= ~((sources == start) & (targets == end) | (sources == end) & (targets == start))
            sources, targets, widths = sources[useful], targets[useful], widths[useful]
            whole = np.minimum(widths, far.widths[targets])
            if len(whole) and whole[at := whole.argmax()] > floor:
                floor = float(whole[at])
                chain = near.back_from(int(sources[at]))[::-1] + far.back_from(int(targets[at]))
                chain = chain[::-1] if backward else chain
            if hop < limits.max_hops:
                wider = widths > floor
                found.append(Edges(sources[wider], targets[wider], widths[wider]))
        if found:
            near.widen(found)
    return chain


def adjacency_links(graph: Adjacency) -> Links:
    """Wraps stored adjacency lists as `Links`, for `widest_chain` to search."""
    starts = graph.neighbours.starts
    return Links(
        size=graph.neighbours.height,
        edges=lambda entities, floor: Edges(*_links_above(graph, entities, floor)),
        costs=lambda entities, _: starts[entities + 1] - starts[entities],
    )


def _bites(entities: Ids, costs: Longs) -> Iterator[Ids]:
    """Pieces of growing cost, so that a chain found early spares the work on narrower entities."""
    spent, at = np.cumsum(costs), 0
    while at < len(entities):
        stop = int(spent.searchsorted(spent[at] + min(spent[at] + _FIRST_BITE, 100 * _FIRST_BITE), "right"))
        yield entities[at:stop]
        at = stop


@kernel
def _links_above(graph: Adjacency, entities: Ids, floor: float) -> tuple[Ids, Ids, Floats]:
    starts, room = graph.neighbours.starts, 0
    for entity in entities:
        room += starts[entity + 1] - starts[entity]
    sources, targets, links = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    count = 0
    for entity in entities:
        for at in range(starts[entity], starts[entity + 1]):
            if graph.links[at] < floor * NEARLY:
                break
            sources[count], targets[count], links[count] = entity, graph.neighbours.ids[at], graph.links[at]
            count += graph.links[at] > floor
    return sources[:count], targets[:count], links[:count]
