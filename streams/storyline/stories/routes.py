"""Finds a request's chains by each route, and makes stories of them."""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice, pairwise
from typing import NamedTuple

import numpy as np

from storyline.counts.features import FeatureKind
from storyline.graph.paths.epsilon import epsilon_chain
from storyline.graph.paths.shortest import ChainLimits
from storyline.graph.paths.strongest import SearchTooLarge, strongest_chain
from storyline.graph.similarity import similarity_terms
from storyline.messages.errors import QueryError
from storyline.messages.stories import NOTABLE, Request, Route, Story
from storyline.snapshot.coherence import score_chain
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.view import View
from storyline.stories.coherent import coherent_chains, outgoing_chains
from storyline.stories.evidence import explain_hop

MAX_HOPS = 250
_LEADS = 3


class ResolvedRequest(NamedTuple):
    """A request with its names looked up. Without an end, `stops` is the start alone."""

    request: Request
    stops: list[int]  # the start, each via, the end
    limits: ChainLimits


class _Rated(NamedTuple):
    route: Route
    chain: list[int]
    quotes: list[int]
    chance: float


def find_stories(reader: ViewReader, question: ResolvedRequest) -> list[Story]:
    """Finds a request's chains by its route, and returns them as stories with evidence and chance."""
    view, request = reader.view, question.request
    by_posts = view.weights[FeatureKind.TWEET] > 0
    if not by_posts and (request.route == "coherent" or request.to is None):
        raise QueryError(
            "bad_request", "Coherent stories rest on shared posts, so they need the kind 'tweet'."
        )
    if request.to is None:
        found = _leads(view, question)
    elif request.route == "auto":
        found = _alternatives(view, question, "coherent") if by_posts else []
        found = [each for each in found if each.chance <= NOTABLE or len(each.chain) == 2]
        found += _alternatives(view, question, "strongest")
    else:
        found = _alternatives(view, question, request.route)
    return [_story(reader, each) for each in found]


def dispersion(reader: ViewReader, chain: list[int]) -> float | None:
    """Returns how few of a chain's non-adjacent entities are strongly linked, from 0 to 1 (§III-A).

    The paper's θ is the median link of the spanning forest. One hop has no dispersion.
    """
    size, levels = len(chain), reader.view.graph.hierarchy.levels
    if size < 3:
        return None
    apart = sum(
        1 / (size + i - j)
        for i, j in combinations(range(size), 2)
        if j - i > 1 and reader.memoised(link_weight, chain[i], chain[j]) < levels[len(levels) // 2]
    )
    return max(1 - apart / (size - 2), 0.0)


def link_weight(reader: ViewReader, left: int, right: int) -> float:
    """Computes the exact weight of the edge between two entities from W."""
    return float(similarity_terms(reader.view.graph.w, left, right)[1].sum())


def _alternatives(view: View, question: ResolvedRequest, route: Route) -> list[_Rated]:
    rated = (_rate(view, route, chain) for chain in _chains(view, question, route))
    different = _different(rated, question.stops, by_posts=route == "coherent")
    return list(islice(different, question.request.alternatives or 1))


def _chains(view: View, question: ResolvedRequest, route: Route) -> Iterator[list[int]]:
    """Best first. Each search keeps clear of the entities that the chains before it went through."""
    limits = question.limits
    if route == "coherent" and len(question.stops) == 2:
        yield from coherent_chains(view.coherence, question.stops[0], question.stops[1], limits)
        return
    while chain := _through_stops(view, question._replace(limits=limits), route):
        yield chain
        inner = [entity for entity in chain if entity not in question.stops]
        if route == "epsilon" or (not inner and len(chain) > 2):
            return
        limits = limits.avoiding(inner)._replace(indirect=limits.indirect or not inner)


def _through_stops(view: View, question: ResolvedRequest, route: Route) -> list[int]:
    """Leg by leg, each clear of the others, and leaving a hop for each leg to come."""
    request, stops, limits = question
    chain = stops[:1]
    for leg, (start, end) in enumerate(pairwise(stops)):
        ahead = stops[leg + 2 :]
        if len(stops) > 2:
            hops = question.limits.max_hops - (len(chain) - 1) - len(ahead)
            limits = ChainLimits(hops, question.limits.avoid).avoiding(chain[:-1] + ahead)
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


def _leads(view: View, question: ResolvedRequest) -> list[_Rated]:
    chains = outgoing_chains(view.coherence, question.stops[0], question.limits)
    rated = (_rate(view, "coherent", chain) for chain in chains)
    return list(
        islice(_different(rated, question.stops, by_posts=True), question.request.alternatives or _LEADS)
    )


def _different(found: Iterable[_Rated], stops: list[int], *, by_posts: bool) -> Iterator[_Rated]:
    """Passes over a chain that reuses an entity, or for `coherent` a post, of one before it."""
    entities: set[int] = set()
    posts: set[int] = set()
    for each in found:
        if entities.isdisjoint(each.chain) and (posts.isdisjoint(each.quotes) or len(stops) > 2):
            entities |= set(each.chain) - set(stops)
            posts |= set(each.quotes if by_posts else ())
            yield each


def _rate(view: View, route: Route, chain: list[int]) -> _Rated:
    if len(chain) - 1 > MAX_HOPS:
        raise QueryError(
            "bad_request",
            f"The story has {len(chain) - 1:,} hops, past the limit of {MAX_HOPS}. Set max_hops.",
        )
    score, quotes = score_chain(view.coherence, np.array(chain, np.int32))
    return _Rated(route, chain, quotes.tolist(), view.chance.of(chain, score))


def _story(reader: ViewReader, rated: _Rated) -> Story:
    route, chain, quotes, chance = rated
    leading = quotes if len(quotes) > 1 else [-1]
    hops = [explain_hop(reader, chain, leading, number) for number in range(len(quotes))]
    similarities = [hop.similarity for hop in hops]
    return Story(
        route=route,
        chance=chance,
        min_edge=min(similarities),
        avg_edge=sum(similarities) / len(hops),
        dispersion=dispersion(reader, chain),
        entities=[reader.describe(entity) for entity in chain],
        hops=hops,
    )
