"""The chain of fewest hops over links of some strength, by breadth-first search from both ends."""

import threading
from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import light_kernel
from storyline.arrays.types import NO_IDS, Floats, Ids, Longs
from storyline.graph.similarity_graph import NEARLY, Adjacency

_scratch = threading.local()


class ChainLimits(NamedTuple):
    """Constraints on a chain: its most hops, entities to avoid, and whether one hop is forbidden."""

    max_hops: int = 2**30
    avoid: Ids = NO_IDS  # never an end
    indirect: bool = False

    def avoiding(self, entities: list[int]) -> "ChainLimits":
        """Returns the same limits, with these entities avoided too."""
        return self._replace(avoid=np.array([*self.avoid, *entities], np.int32))


NO_LIMITS = ChainLimits()


def shortest_chain(
    graph: Adjacency, start: int, end: int, floor: float, limits: ChainLimits
) -> tuple[list[int], float]:
    """Returns the chain of fewest hops over links ≥ `floor` and its weakest link, or [] and 0.

    Of equally short chains, the one with the greater product of links wins.
    """
    (starts, ids), links = graph
    labels = getattr(_scratch, "labels", None)
    if labels is None or len(labels[1]) < len(starts):
        labels = _scratch.labels = np.zeros((4, len(starts)), np.int32), np.empty((len(starts), 2))
    max_hops, avoid, indirect = limits
    length, weakest = _search(starts, ids, links, start, end, floor, max_hops, avoid, indirect, *labels)
    return labels[0][0, :length].tolist(), weakest


@light_kernel
def _search(
    starts: Longs,
    ids: Ids,
    links: Floats,
    start: int,
    end: int,
    floor: float,
    max_hops: int,
    avoid: Ids,
    indirect: bool,
    labels: Ids,
    scores: Floats,
) -> tuple[int, float]:
    # Labels are numbered from 1 as entities are reached. An entity's mark is its label, negated on the
    # end's side. `scores` holds each label's product and weakest link. The result goes in `chain`.
    chain, marks, entities, parents = labels[0], labels[1], labels[2], labels[3]
    blocked = len(marks)
    for entity in avoid:
        marks[entity] = blocked
    marks[start], marks[end], entities[1], entities[2] = 1, -2, start, end
    parents[1] = parents[2] = 0
    scores[1, 0], scores[2, 0], scores[1, 1], scores[2, 1] = 1.0, 1.0, np.inf, np.inf
    side, first, last, cost = 1, 1, 2, _reach(starts, links, start, floor)
    other_first, other_last, other_cost = 2, 3, _reach(starts, links, end, floor)
    count, hops, near, far, best, weakest = 3, 0, 0, 0, -1.0, 0.0
    while near == 0 and hops < max_hops and first < last:
        if other_cost < cost:
            side, cost, other_cost = -side, other_cost, cost
            first, last, other_first, other_last = other_first, other_last, first, last
        level, cost, most = count, 0, 0.0
        for label in range(other_first, other_last):
            most = max(most, scores[label, 0])
        for label in range(first, last):
            for at in range(starts[entities[label]], starts[entities[label] + 1]):
                link, entity = links[at], ids[at]
                if link < floor * NEARLY or scores[label, 0] * link * most < best * NEARLY:
                    break
                if link < floor or marks[entity] == blocked:
                    continue
                mark, product = marks[entity] * side, scores[label, 0] * link
                if mark < 0:
                    if product * scores[-mark, 0] > best and not (indirect and label - mark == 3):
                        near, far, best = label, -mark, product * scores[-mark, 0]
                        weakest = min(link, scores[label, 1], scores[far, 1])
                elif near == 0 and (mark == 0 or (mark >= level and product > scores[mark, 0])):
                    if mark == 0:
                        mark, marks[entity], entities[count] = count, count * side, entity
                        count += 1
                        cost += _reach(starts, links, entity, floor)
                    parents[mark], scores[mark, 0], scores[mark, 1] = (
                        label,
                        product,
                        min(link, scores[label, 1]),
                    )
        first, last, hops = level, count, hops + 1
    length = hops + 1 if near else 0
    near, far = (near, far) if side > 0 else (far, near)
    split, label = 0, near
    while label:
        split, label = split + 1, parents[label]
    for at in range(split):
        chain[split - 1 - at], near = entities[near], parents[near]
    for at in range(split, length):
        chain[at], far = entities[far], parents[far]
    for label in range(1, count):
        marks[entities[label]] = 0
    for entity in avoid:
        marks[entity] = 0
    return length, weakest


@light_kernel
def _reach(starts: Longs, links: Floats, entity: int, floor: float) -> int:
    """About how many of an entity's links are as strong as `floor`, and no fewer."""
    count = int(starts[entity + 1] - starts[entity])
    while count > 64 and links[starts[entity] + count // 4] < floor:
        count //= 4
    return count
