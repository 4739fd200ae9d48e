"""The `coherent` route: every hop rests on a post, and consecutive posts agree in subject and time."""

import math
from collections.abc import Iterator

import numpy as np

from storyline.graph.paths.shortest import ChainLimits, shortest_chain
from storyline.graph.similarity_graph import Adjacency
from storyline.snapshot.coherence import (
    INCOHERENT,
    CoherenceIndex,
    closest_partners,
    count_shared_posts,
    find_bridges,
    score_chain,
)

_LEADS = 12  # partners followed out of an entity
_LEAD_FAME = 0.4


def coherent_chains(
    coherence: CoherenceIndex, start: int, end: int, limits: ChainLimits
) -> Iterator[list[int]]:
    """Yields chains between two entities whose every hop has a post, best first.

    The direct hop comes first, then bridges by score, then the shortest chain of posts.
    """
    if not limits.indirect and count_shared_posts(coherence, start, end):
        yield [start, end]
    inner, scores = find_bridges(coherence, start, end, limits.avoid, limits.max_hops)
    for row in inner[np.argsort(-scores, kind="stable")].tolist():
        yield [start, *(entity for entity in row if entity >= 0), end]
    graph = Adjacency(coherence.pairs.partners, coherence.pairs.supports)  # type: ignore[arg-type]
    if chain := shortest_chain(graph, start, end, 0.0, limits._replace(indirect=True))[0]:
        yield chain


def outgoing_chains(coherence: CoherenceIndex, start: int, limits: ChainLimits) -> list[list[int]]:
    """Returns chains that lead out of one entity, best first.

    Coherent ones to entities that it shares no post with come before single hops to its partners.

    A lead is worth more if it goes somewhere known, so fame counts for less here, and for the far end.
    """
    lenient = coherence._replace(costs=coherence.costs._replace(fame=_LEAD_FAME))
    partners = closest_partners(lenient, start, start, limits.avoid)[0][:_LEADS].tolist()
    chains = [
        [start, partner, beyond]
        for partner in (partners if limits.max_hops > 1 else [])
        for beyond in closest_partners(lenient, partner, start, limits.avoid)[0].tolist()
        if not count_shared_posts(coherence, start, beyond)
    ]
    worth = [
        score_chain(coherence, np.array(chain, np.int32))[0] + _LEAD_FAME * _renown(coherence, chain[-1])
        for chain in chains
    ]
    best = [chains[at] for at in np.argsort(worth, kind="stable")[::-1] if worth[at] > INCOHERENT / 2]
    return best if limits.indirect else best + [[start, partner] for partner in partners]


def _renown(coherence: CoherenceIndex, entity: int) -> float:
    return math.log(len(coherence.by_entity.row(entity)))
