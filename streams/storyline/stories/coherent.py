"""The `coherent` route: every hop rests on a post, and consecutive posts agree in subject and time."""

from collections.abc import Iterator

import numpy as np

from storyline.graph.network import Adjacency
from storyline.stories.coherence import Subjects, bridges, closest, rate, shared_posts
from storyline.stories.shortest import Limits, shortest

_LEADS = 12  # partners followed out of an entity, and out of each of them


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
    """Chains out of an entity, best first: to those that it shares no post with, then to its partners."""
    partners = closest(subjects, start, start, limits.avoid)[0][:_LEADS].tolist()
    chains = [
        [start, partner, beyond]
        for partner in (partners if limits.max_hops > 1 else [])
        for beyond in closest(subjects, partner, start, limits.avoid)[0][:_LEADS].tolist()
        if not shared_posts(subjects, start, beyond)
    ]
    chains.sort(key=lambda chain: -rate(subjects, np.array(chain, np.int32))[0])
    return chains if limits.indirect else chains + [[start, partner] for partner in partners]
