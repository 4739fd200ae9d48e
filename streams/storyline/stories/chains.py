"""Searches a view for chains of entities, by each route and through each stop."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from storyline.graph.paths.epsilon import epsilon_chain
from storyline.graph.paths.shortest import ChainLimits, shortest_chain
from storyline.graph.paths.strongest import SearchTooLarge, strongest_chain
from storyline.graph.similarity_graph import Adjacency
from storyline.messages.errors import QueryError
from storyline.messages.stories import Request, Route
from storyline.snapshot.coherence import CoherenceIndex, count_shared_posts, find_bridges
from storyline.snapshot.view import View


def find_chains(
    view: View, request: Request, route: Route, stops: list[int], limits: ChainLimits
) -> Iterator[list[int]]:
    """Yields chains, best first, each clear of the inner entities of those before it.

    Between two stops, `coherent` leaves out the direct hop, which needs no search.
    """
    if route == "coherent" and len(stops) == 2:
        yield from coherent_chains(view.coherence, stops[0], stops[1], limits._replace(indirect=True))
        return
    while chain := _through_stops(view, request, route, stops, limits):
        yield chain
        inner = [entity for entity in chain if entity not in stops]
        if route == "epsilon" or (not inner and len(chain) > 2):
            return
        limits = limits.avoiding(inner)._replace(indirect=limits.indirect or not inner)


def _through_stops(
    view: View, request: Request, route: Route, stops: list[int], whole: ChainLimits
) -> list[int]:
    """Leg by leg, each clear of the others, and leaving a hop for each leg to come."""
    chain, limits = stops[:1], whole
    for leg, (start, end) in enumerate(pairwise(stops)):
        ahead = stops[leg + 2 :]
        if len(stops) > 2:
            hops = whole.max_hops - (len(chain) - 1) - len(ahead)
            limits = ChainLimits(hops, whole.avoid).avoiding(chain[:-1] + ahead)
        if route == "strongest":
            found = _strongest(view, start, end, limits)
        elif route == "coherent":
            found = next(coherent_chains(view.coherence, start, end, limits), [])
        else:
            found = epsilon_chain(view.layers(request.layers), start, end, tau=request.tau)
        if not found:
            return []
        chain += found[1:]
    return chain


def _strongest(view: View, start: int, end: int, limits: ChainLimits) -> list[int]:
    try:
        return strongest_chain(view.graph, start, end, limits)
    except SearchTooLarge as error:
        advice = "Change max_hops, avoid less, or ask about a shorter period."
        raise QueryError("bad_request", f"{error} {advice}") from None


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
