"""The `coherent` route: every hop rests on a post, and consecutive posts agree in subject and time."""

import math
from collections.abc import Iterator

import numpy as np

from storyline.graph.paths.shortest import Limits, shortest
from storyline.graph.similarity_graph import Adjacency
from storyline.snapshot.coherence import INCOHERENT, Subjects, bridges, closest, rate, shared_posts

_LEADS = 12  # partners followed out of an entity
_LEAD_FAME = 0.4


def coherent(subjects: Subjects, start: int, end: int, limits: Limits) -> Iterator[list[int]]:
    """Chains, best first: the direct hop, then bridges by score, then the shortest chain of posts."""
    if not limits.indirect and shared_posts(subjects, start, end):
        yield [start, end]
    inner, scores = bridges(subjects, start, end, limits.avoid, limits.max_hops)
    for row in inner[np.argsort(-scores, kind="stable")].tolist():
        yield [start, *(entity for entity in row if entity >= 0), end]
    graph = Adjacency(subjects.pairs.partners, subjects.pairs.supports)  # type: ignore[arg-type]
    if chain := shortest(graph, start, end, 0.0, limits._replace(indirect=True))[0]:
        yield chain


def leads(subjects: Subjects, start: int, limits: Limits) -> list[list[int]]:
    """Chains out of an entity, best first: coherent ones to those it shares no post with, then its partners.

    A lead is worth more if it goes somewhere known, so fame counts for less here, and for the far end.
    """
    lenient = subjects._replace(costs=subjects.costs._replace(fame=_LEAD_FAME))
    partners = closest(lenient, start, start, limits.avoid)[0][:_LEADS].tolist()
    chains = [
        [start, partner, beyond]
        for partner in (partners if limits.max_hops > 1 else [])
        for beyond in closest(lenient, partner, start, limits.avoid)[0].tolist()
        if not shared_posts(subjects, start, beyond)
    ]
    worth = [
        rate(subjects, np.array(chain, np.int32))[0] + _LEAD_FAME * _renown(subjects, chain[-1])
        for chain in chains
    ]
    best = [chains[at] for at in np.argsort(worth, kind="stable")[::-1] if worth[at] > INCOHERENT / 2]
    return best if limits.indirect else best + [[start, partner] for partner in partners]


def _renown(subjects: Subjects, entity: int) -> float:
    return math.log(len(subjects.by_entity.row(entity)))
