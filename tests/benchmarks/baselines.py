"""The paper's baselines, on the same kept graph as our routes and compiled like them."""

from itertools import pairwise

import numpy as np

from storyline.arrays import kernel


def connect_the_dots(graph, start, end, *, hops=5):
    """Shahaf and Guestrin's best MinEdge within `hops`. Returns the chain and the entities explored."""
    chain, explored = _connect_the_dots(
        graph.neighbours.starts, graph.neighbours.ids, graph.links, start, end, hops
    )
    return chain.tolist()[::-1], explored


def lome(graph, start, end, *, hops):
    """Local Optimal MinEdge: puts between two neighbours the entity that best joins both, weakest hop first.

    The paper gives it a length. Here it stops early once no insertion helps, which only raises its MinEdge.
    """
    arrays, chain, explored = (graph.neighbours.starts, graph.neighbours.ids, graph.links), [start, end], 0
    scratch = np.zeros(graph.neighbours.height)
    while True:
        splits = [_split(*arrays, *pair, np.array(chain), scratch) for pair in pairwise(chain)]
        explored += sum(split[3] for split in splits)
        helpful = [(link, at, middle) for at, (link, middle, width, _) in enumerate(splits) if width > link]
        if not helpful or len(chain) > hops:
            return chain if min(split[0] for split in splits) else [], explored
        _, at, middle = min(helpful)
        chain.insert(at + 1, middle)


@kernel
def _connect_the_dots(starts, ids, links, start, end, hops):
    size = len(starts) - 1
    widths, parents = np.zeros(size), np.full((hops, size), -1, np.int32)
    widths[start], frontier, explored = np.inf, np.full(1, start), 0
    for hop in range(hops):
        before = widths[frontier]
        for i, entity in enumerate(frontier):
            if before[i] > widths[end]:  # no other can improve the answer
                explored += 1
                for at in range(starts[entity], starts[entity + 1]):
                    width = min(before[i], links[at])
                    if width > widths[ids[at]]:
                        widths[ids[at]], parents[hop, ids[at]] = width, entity
        frontier = np.flatnonzero(parents[hop] >= 0)
    chain = [end]
    for hop in range(hops - 1, -1, -1):
        if parents[hop, chain[-1]] >= 0:
            chain.append(np.int64(parents[hop, chain[-1]]))
    return np.array(chain[: len(chain) if widths[end] else 0]), explored


@kernel
def _split(starts, ids, links, left, right, chain, scratch):
    """The link of two entities, their best go-between and its width, and the entities looked at."""
    own = ids[starts[left] : starts[left + 1]]
    scratch[own] = links[starts[left] : starts[left + 1]]
    link = scratch[right]
    scratch[chain] = 0
    middle, width = -1, 0.0
    for at in range(starts[right], starts[right + 1]):
        if min(scratch[ids[at]], links[at]) > width:
            middle, width = ids[at], min(scratch[ids[at]], links[at])
    scratch[own] = 0
    return link, middle, width, len(own) + starts[right + 1] - starts[right]
