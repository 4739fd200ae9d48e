"""The paper's baselines, on the same kept graph as our routes and compiled like them."""

from itertools import pairwise

import numpy as np

from storyline.arrays.jit import kernel


def connect_the_dots(graph, start, end, *, hops=5):
    """Shahaf and Guestrin's best MinEdge within `hops`. Returns the chain and the entities explored."""
    chain, explored = _connect_the_dots(
        graph.neighbours.starts, graph.neighbours.ids, graph.links, start, end, hops
    )
    return chain.tolist()[::-1], explored


def lome(row_of, size, start, end, *, hops):
    """Local Optimal MinEdge: puts between two neighbours the entity that best joins both, weakest hop first.

    The paper gives it a length. Here it stops early once no insertion helps, which only raises its MinEdge.
    `row_of` gives an entity's neighbours and links.
    """
    chain, explored, scratch = [start, end], 0, np.zeros(size)
    while True:
        splits = [_split(*row_of(a), *row_of(b), b, np.array(chain), scratch) for a, b in pairwise(chain)]
        explored += sum(split[3] for split in splits)
        helpful = [(link, at, middle) for at, (link, middle, width, _) in enumerate(splits) if width > link]
        if not helpful or len(chain) > hops:
            return chain if min(split[0] for split in splits) else [], explored
        _, at, middle = min(helpful)
        chain.insert(at + 1, middle)


def rows_of(graph):
    def row_of(entity):
        span = slice(*graph.neighbours.starts[entity : entity + 2])
        return graph.neighbours.ids[span], graph.links[span]

    return row_of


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
def _split(ids, links, other_ids, other_links, other, chain, scratch):
    """The link of two entities, their best go-between and its width, and the entities looked at."""
    scratch[ids] = links
    link = scratch[other]
    scratch[chain] = 0
    middle, width = -1, 0.0
    for at, entity in enumerate(other_ids):
        if min(scratch[entity], other_links[at]) > width:
            middle, width = entity, min(scratch[entity], other_links[at])
    scratch[ids] = 0
    return link, middle, width, len(ids) + len(other_ids)
