"""Finds a request's chains by each route, and makes stories of them."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import intersection
from storyline.arrays.types import NO_IDS, Ids
from storyline.counts.features import FeatureKind
from storyline.graph.paths.shortest import ChainLimits
from storyline.graph.similarity import similarity_terms
from storyline.messages.errors import QueryError
from storyline.messages.stories import NOTABLE, Request, Route, Story
from storyline.snapshot.coherence import INCOHERENT, count_shared_posts, score_chain
from storyline.snapshot.issues import Issue, Stop, describe_stop, find_subject
from storyline.snapshot.reader import ViewReader
from storyline.stories.chains import find_chains
from storyline.stories.evidence import explain_hop
from storyline.stories.leads import Lead, find_leads, find_partners
from storyline.stories.reasons import find_reasons
from storyline.stories.sentences import word_reason, word_summary

MAX_HOPS = 250
_LEADS = _REASONS = 3
_LEADS_SCORED = 32


class ResolvedRequest(NamedTuple):
    """A request with its names looked up. Without an end, `stops` is the start alone."""

    request: Request
    stops: Sequence[Stop]  # the start, each via, the end
    limits: ChainLimits


class Stories(NamedTuple):
    """The stories that answer a request, and what they say together about two ends."""

    stories: list[Story]
    chance: float | None = None
    summary: str | None = None  # true if no post has both ends
    prospect: float | None = None


class _Rated(NamedTuple):
    route: Route
    chain: Sequence[Stop]
    quotes: list[int]
    chance: float


def find_stories(reader: ViewReader, question: ResolvedRequest) -> Stories:
    """Finds a request's chains by its route, and returns them as stories with evidence and chance."""
    request = question.request
    by_posts = reader.view.weights[FeatureKind.TWEET] > 0
    in_graph = len(_entities(question.stops)) == len(question.stops)
    if not by_posts and (request.route == "coherent" or request.to is None or not in_graph):
        raise QueryError(
            "bad_request", "Coherent stories rest on shared posts, so they need the kind 'tweet'."
        )
    if request.to is None:
        leads = _different(_leads(reader, question), question.stops, by_posts=True)
        return Stories([_story(reader, each) for each in islice(leads, request.alternatives or _LEADS)])
    search = _Search(reader, question)
    if request.route == "auto":
        found = search.notable() if by_posts else []
        found += search.alternatives("strongest") if in_graph else []
    else:
        found = search.alternatives(request.route)
    notable = [each for each in found if each.chance <= NOTABLE and len(each.chain) > 2]
    told = [each.chain for each in notable if each.route == notable[0].route][:_REASONS]
    return Stories(
        [_story(reader, each) for each in found],
        search.overall_chance(found),
        word_summary(reader, told) if told else None,
        search.prospect(found),
    )


def tell_lead(reader: ViewReader, lead: Lead) -> Story | None:
    """Returns the story of a lead's best reason, with the lead's chance, if it has a reason."""
    rated = _rate_lead(reader, lead, NO_IDS)
    return rated and _story(reader, rated)


def dispersion(reader: ViewReader, chain: Sequence[Stop]) -> float | None:
    """Returns how few of a chain's non-adjacent entities are strongly linked, from 0 to 1 (§III-A).

    The paper's θ is the median link of the spanning forest. One hop has no dispersion.
    """
    size, levels = len(chain), reader.view.graph.hierarchy.levels
    if size < 3 or not len(levels):
        return None
    apart = sum(
        1 / (size + i - j)
        for i, j in combinations(range(size), 2)
        if j - i > 1 and reader.memoised(link_weight, chain[i], chain[j]) < levels[len(levels) // 2]
    )
    return max(1 - apart / (size - 2), 0.0)


def link_weight(reader: ViewReader, left: Stop, right: Stop) -> float:
    """Computes the exact weight of the edge between two entities from W. An issue has no edges."""
    if isinstance(left, Issue) or isinstance(right, Issue):
        return 0.0
    return float(similarity_terms(reader.view.graph.w, left, right)[1].sum())


class _Search:
    """The search for the chains between two ends. It asks the link model once, and only if it must."""

    def __init__(self, reader: ViewReader, question: ResolvedRequest) -> None:
        self._reader, self._question = reader, question
        self._ends = find_subject(reader, question.stops[0]), find_subject(reader, question.stops[-1])
        self._link = cache(lambda: reader.view.links.rate(*self._ends))

    def alternatives(self, route: Route) -> list[_Rated]:
        """Returns a route's best chains, however likely by chance."""
        found = itertools.chain(self._direct(), self._reasons()) if route == "coherent" else ()
        return self._best(itertools.chain(found, self._searched(route)), 1, by_posts=route == "coherent")

    def notable(self) -> list[_Rated]:
        """Returns the direct hop, or else the reasons for a notable link, or else its notable chains."""
        direct, wanted = list(self._direct()), self._question.request.alternatives
        if (direct and (wanted or 1) == 1) or self._chance() > NOTABLE:
            return direct
        found = self._best(itertools.chain(direct, self._reasons()), _REASONS, by_posts=True)
        if not found[len(direct) :]:
            found = self._best(itertools.chain(direct, self._searched("coherent")), 1, by_posts=True)
        return [each for each in found if each.chance <= NOTABLE or len(each.chain) == 2]

    def overall_chance(self, found: list[_Rated]) -> float:
        """Returns the least chance of some chains. A link that no chain shows is never notable."""
        least = min((each.chance for each in found), default=1.0)
        return self._chance() if least >= 1 and self._chance() > NOTABLE else least

    def prospect(self, found: list[_Rated]) -> float | None:
        """Returns the ends' prospect of being named together, unless they have been."""
        direct = any(each.route == "coherent" and len(each.chain) == 2 for each in found)
        if direct or len(intersection(self._ends[0].posts, self._ends[1].posts)):
            return None
        return self._link().prospect

    def _chance(self) -> float:
        return self._link().chance

    def _best(self, found: Iterable[_Rated], usual: int, *, by_posts: bool) -> list[_Rated]:
        different = _different(found, self._question.stops, by_posts=by_posts)
        return list(islice(different, self._question.request.alternatives or usual))

    def _direct(self) -> Iterator[_Rated]:
        _, stops, limits = self._question
        if len(stops) > 2 or limits.indirect:
            return
        if len(entities := _entities(stops)) == 2:
            if count_shared_posts(self._reader.view.coherence, *entities):
                yield self._rate("coherent", entities)
        elif shared := len(intersection(self._ends[0].posts, self._ends[1].posts)):
            yield _Rated("coherent", stops, [-1], self._reader.view.links.direct_chance(*self._ends, shared))

    def _reasons(self) -> Iterator[_Rated]:
        _, stops, limits = self._question
        if len(stops) == 2 and limits.max_hops > 1:
            for bridge, quotes in find_reasons(self._reader, *self._ends, limits.avoid):
                yield _Rated("coherent", [stops[0], bridge, stops[1]], list(quotes), self._chance())

    def _searched(self, route: Route) -> Iterator[_Rated]:
        """Yields the chains of entities that a route's search of the graph finds."""
        request, stops, limits = self._question
        if len(entities := _entities(stops)) == len(stops):
            for found in find_chains(self._reader.view, request, route, entities, limits):
                yield self._rate(route, found)

    def _rate(self, route: Route, entities: list[int]) -> _Rated:
        """A chain has the chance of its ends, unless a hop has no post or its posts don't agree."""
        view = self._reader.view
        if len(entities) - 1 > MAX_HOPS:
            raise QueryError(
                "bad_request",
                f"The story has {len(entities) - 1:,} hops, past the limit of {MAX_HOPS}. Set max_hops.",
            )
        score, quotes = score_chain(view.coherence, np.array(entities, np.int32))
        if score <= INCOHERENT / 2:
            chance = 1.0
        elif len(entities) == 2:
            chance = view.links.direct_chance(*self._ends, count_shared_posts(view.coherence, *entities))
        else:
            chance = self._chance()
        return _Rated(route, entities, quotes.tolist(), chance)


def _leads(reader: ViewReader, question: ResolvedRequest) -> Iterator[_Rated]:
    """Yields chains out of the start: to the entities that no post links it to, and then to its partners."""
    request, (start, *_), limits = question
    for lead in (
        find_leads(reader, [start], limits.avoid, scored=_LEADS_SCORED) if limits.max_hops > 1 else ()
    ):
        if rated := _rate_lead(reader, lead, limits.avoid):
            yield rated
    for partner in () if limits.indirect else find_partners(reader, start, limits.avoid):
        yield from _Search(reader, ResolvedRequest(request, [start, partner], limits)).notable()[:1]


def _rate_lead(reader: ViewReader, lead: Lead, avoid: Ids) -> _Rated | None:
    ends = find_subject(reader, lead.start), find_subject(reader, lead.end)
    for bridge, quotes in find_reasons(reader, *ends, avoid):
        return _Rated("coherent", [lead.start, bridge, lead.end], list(quotes), lead.chance)
    return None


def _different(found: Iterable[_Rated], stops: Sequence[Stop], *, by_posts: bool) -> Iterator[_Rated]:
    """Passes over a chain that reuses an entity, or for `coherent` a post, of one before it."""
    used: set[Stop] = set()
    posts: set[int] = set()
    for each in found:
        if used.isdisjoint(each.chain) and (posts.isdisjoint(each.quotes) or len(stops) > 2):
            used |= set(each.chain) - set(stops)
            posts |= set(each.quotes if by_posts else ()) - {-1}
            yield each


def _entities(stops: Sequence[Stop]) -> list[int]:
    return [stop for stop in stops if not isinstance(stop, Issue)]


def _story(reader: ViewReader, rated: _Rated) -> Story:
    route, stops, quotes, chance = rated
    leading = quotes if len(quotes) > 1 else [-1]
    hops = [explain_hop(reader, stops, leading, number) for number in range(len(quotes))]
    similarities = [hop.similarity for hop in hops]
    return Story(
        route=route,
        chance=chance,
        min_edge=min(similarities),
        avg_edge=sum(similarities) / len(hops),
        dispersion=dispersion(reader, stops),
        entities=[describe_stop(reader, stop) for stop in stops],
        hops=hops,
        reason=word_reason(reader, stops) if route == "coherent" and len(hops) > 1 else None,
    )
