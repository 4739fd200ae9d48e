"""Answers requests from one snapshot. Kafka, HTTP and the command line all come here."""

from functools import cached_property, lru_cache, reduce
from itertools import islice

import numpy as np
from msgspec.structs import replace

from storyline.arrays.ops import intersection
from storyline.arrays.types import Ids
from storyline.counts.features import KINDS, FeatureKind
from storyline.entities.normalise import fold_name
from storyline.entities.types import whole_id
from storyline.exports.phrases import format_namesake_warning
from storyline.graph.paths.shortest import NO_LIMITS, ChainLimits
from storyline.messages.common import EntityInfo, SnapshotInfo
from storyline.messages.errors import QueryError, ViewNotCached
from storyline.messages.queries import (
    Activity,
    ActivityQuery,
    ClusterQuery,
    EntityList,
    EntityQuery,
    ExpandedTerms,
    Neighbourhood,
    PostPage,
    PostQuery,
    PrefixQuery,
    ProposalQuery,
    Proposals,
    SeedQuery,
    TopicList,
    TopicQuery,
)
from storyline.messages.stories import NOTABLE, Direct, Reply, Request
from storyline.queries.activity import count_activity
from storyline.queries.expansion import ranked_terms
from storyline.queries.neighbourhood import clusters_by_layer, nearest_neighbours, sense_hints
from storyline.queries.proposals import propose_stories
from storyline.queries.topic_report import topic_report
from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.focus import expand_matches
from storyline.snapshot.prefix_index import PrefixIndex
from storyline.snapshot.reader import ReadPost
from storyline.snapshot.snapshot import Snapshot, lookup_words
from storyline.snapshot.text_search import parse_phrase, posts_with_phrase, search_posts
from storyline.snapshot.topic_labels import topic_posts
from storyline.snapshot.view import Scope, match_seeds, period_range
from storyline.snapshot.view_cache import ViewCache
from storyline.stories.direct import find_direct_posts
from storyline.stories.doubts import find_doubtful, strip_hints
from storyline.stories.routes import ResolvedRequest, find_stories
from storyline.stories.shared_features import posts_behind

FEW_POSTS = 5
_SUGGESTIONS = 5


class SnapshotQueries:
    """Safe to share between threads. Each method raises `QueryError` in place of an answer."""

    def __init__(self, snapshot: Snapshot, info: SnapshotInfo, read: ReadPost, *, view_bytes: int) -> None:
        self.info, self._snapshot = info, snapshot
        self._entity_index = EntityIndex(snapshot.listing)
        self._named = lru_cache(maxsize=4096)(self._entity_index.named)
        self._views = ViewCache(
            snapshot, self._entity_index, lru_cache(maxsize=4096)(read), budget_bytes=view_bytes
        )
        self._whole = self._views.whole

    def is_quick(self, request: Request) -> bool:
        """Whether the answer needs no view, no search of the full graph and no suggestions."""
        plain = request == Request(request.start, request.to, request.id, request.route)
        ends = (request.start, request.to)
        known = all(text and not parse_phrase(text) and len(self._named(text)) == 1 for text in ends)
        return plain and known and request.route != "epsilon"

    def tell(self, request: Request, *, patient: bool = True) -> Reply:
        """Unless `patient`, raises `ViewNotCached` in place of waiting for a view."""
        scope, question = self._understand(request)
        if not patient and not self._views.ready(scope):
            raise ViewNotCached
        reader = self._views.get(scope)
        ends = question.stops[:1] if request.to is None else [question.stops[0], question.stops[-1]]
        described = [reader.describe(end) for end in ends]
        direct = Direct() if request.to is None else find_direct_posts(reader, *ends)
        stories = find_stories(reader, question)
        doubtful = find_doubtful(stories)
        names = " and ".join(end.name for end in described)
        nothing = f"No chain joins {names}" if request.to else f"No story leads out of {names}"
        limited = scope != Scope() or request.max_hops or request.avoid or request.via or request.indirect
        return Reply(
            id=request.id,
            status="ok" if stories else "no_story",
            message=None if stories else f"{nothing}{' within these limits' if limited else ''}.",
            snapshot=self.info,
            notable=direct.count > 0 or any(story.chance <= NOTABLE for story in stories),
            ends=described,
            warnings=[_few_posts(end, scope) for end in described if end.posts < FEW_POSTS]
            + [
                f"{format_namesake_warning(each)} Check that both its hops mean the same one."
                for each in doubtful
            ]
            + self._gone_posts(request),
            direct=direct,
            stories=list(map(strip_hints, stories)),
            doubtful=doubtful,
        )

    def entities(self, query: EntityQuery) -> EntityList:
        found = self._entity_index.containing(query.text, query.limit)
        found = found or self._entity_index.resembling(query.text, query.limit)
        return EntityList(snapshot=self.info, entities=[self._whole.describe(entity) for entity in found])

    def suggestions(self, query: PrefixQuery) -> EntityList:
        found = self._prefixes.starting(query.text, query.limit)
        return EntityList(snapshot=self.info, entities=[self._whole.describe(entity) for entity in found])

    def proposals(self, query: ProposalQuery) -> Proposals:
        return Proposals(snapshot=self.info, stories=self._whole.memoised(propose_stories)[: query.limit])

    def activity(self, query: ActivityQuery) -> Activity:
        view, entities = self._whole.view, [self._find(name) for name in query.entities]
        period = period_range(view.table, query.since, query.until)
        among = None if query.topic is None else topic_posts(self._snapshot.topics, query.topic)
        return replace(count_activity(view, entities, period, query.bins, among), snapshot=self.info)

    def topics(self, query: TopicQuery) -> TopicList:
        entities = (query.entity,) if query.entity else ()
        posts = self._matching(
            PostQuery(entities=entities, since=query.since, until=query.until, topic=query.topic)
        )
        found = topic_report(self._whole, self._views.topics, self._snapshot.topics, posts, query)
        return replace(found, snapshot=self.info)

    def posts(self, query: PostQuery) -> PostPage:
        """Newest first. A hop's posts are those of the whole snapshot's hop that fall in the period."""
        posts = self._matching(query)
        page = posts[::-1][query.offset : query.offset + query.limit].tolist()
        return PostPage(
            snapshot=self.info, count=len(posts), posts=[self._whole.quote(post) for post in page]
        )

    def expansion(self, query: SeedQuery) -> ExpandedTerms:
        table, index = self._whole.view.table, self._whole.view.index
        matches = match_seeds(table, index, query.seeds)
        expansion = expand_matches(table, index, matches)
        terms = list(islice(ranked_terms(self._whole, expansion), query.limit))
        return ExpandedTerms(
            snapshot=self.info, matching=len(matches), related=len(expansion.posts), terms=terms
        )

    def surroundings(self, query: ClusterQuery) -> Neighbourhood:
        entity = self._find(query.entity)
        return Neighbourhood(
            snapshot=self.info,
            entity=self._whole.describe(entity),
            aliases=self._whole.entity(entity).aliases,
            neighbours=nearest_neighbours(self._whole, entity, query.limit),
            clusters=clusters_by_layer(self._whole, entity, query.layers, query.limit),
            senses=[self._whole.describe(each) for each in self._senses_beside(entity)],
            hints=sense_hints(self._whole, entity),
        )

    def centred(self, name: str | None) -> tuple[Snapshot, int | None]:
        """The snapshot, and the number of this entity in it."""
        return self._snapshot, self._find(name) if name else None

    @cached_property
    def _prefixes(self) -> PrefixIndex:
        return PrefixIndex(self._snapshot.listing)

    @cached_property
    def _hidden(self) -> dict[str, str]:
        return {fold_name(name): name for name in self._snapshot.hidden}

    def _senses_beside(self, number: int) -> list[int]:
        entity = self._whole.entity(number)
        return self._named(whole_id(entity.id)) if entity.is_sense else []

    def _matching(self, query: PostQuery) -> Ids:
        table, index = self._whole.view.table, self._whole.view.index
        words = (query.text or "").split()
        accounts = [word for word in words if word.startswith("@")]
        found = [index.by_entity.row(self._find(name)) for name in (*query.entities, *accounts)]
        if len(words) > len(accounts):
            if not len(lookup_words(table, [query.text or ""]).ids):
                raise QueryError(
                    "bad_request", "Posts are searched by words and numbers, and not by signs or links."
                )
            found.append(search_posts(table, index, query.text or ""))
        if query.topic is not None:
            found.append(topic_posts(self._snapshot.topics, query.topic))
        if query.hop:
            found.append(posts_behind(self._whole, self._find(query.hop[0]), self._find(query.hop[1])))
        posts: Ids = reduce(intersection, found) if found else np.arange(len(table.slots), dtype=np.int32)
        if period := period_range(table, query.since, query.until):
            posts = posts[slice(*posts.searchsorted(period))]
        return posts

    def _understand(self, request: Request) -> tuple[Scope, ResolvedRequest]:
        _check_route(request)
        texts = [request.start, *request.via, *([request.to] if request.to else [])]
        phrases = tuple(sorted({phrase for text in texts if (phrase := parse_phrase(text))}))
        stops = [self._find_stop(text, phrases) for text in texts]
        if len(set(stops)) < len(stops):
            twice = next(stop for stop in stops if stops.count(stop) > 1)
            same = " and ".join(repr(text) for text, stop in zip(texts, stops, strict=True) if stop == twice)
            raise QueryError("bad_request", f"{same} are the same entity.")
        rejected, avoided = set(), set()
        for text in request.avoid:
            if posts := self._find_posts(text):
                rejected.update(posts)
            elif text.startswith("post:"):
                continue
            elif (entity := self._find(text)) in stops:
                raise QueryError("bad_request", f"A story can't both reach and avoid {text!r}.")
            else:
                avoided.add(entity)
        period = period_range(self._whole.view.table, request.since, request.until)
        limits = ChainLimits(
            request.max_hops or NO_LIMITS.max_hops, np.array(sorted(avoided), np.int32), request.indirect
        )
        scope = Scope(period, tuple(sorted(rejected)), phrases, _kinds(request), request.focus, request.topic)
        return scope, ResolvedRequest(request, stops, limits)

    def _find_stop(self, text: str, phrases: tuple[str, ...]) -> int:
        phrase = parse_phrase(text)
        if not phrase:
            return self._find(text)
        view = self._whole.view
        if not len(posts_with_phrase(view.table, view.index, lookup_words(view.table, [phrase]).ids)):
            raise QueryError("unknown_entity", f"No post has the phrase {text}.")
        return len(self._entity_index) + phrases.index(phrase)

    def _find(self, text: str) -> int:
        found = list(self._named(text))
        if len(found) == 1:
            return found[0]
        if not found and (hidden := self._hidden.get(fold_name(text))):
            raise QueryError(
                "unknown_entity", f"{hidden} is hidden. `storyline show` brings it back.", about=text
            )
        found = found or self._entity_index.containing(text, _SUGGESTIONS, whole_words=True)
        if len(found) > 1:
            raise QueryError(
                "ambiguous_entity",
                f"{text!r} could be several entities.",
                tuple(map(self._whole.describe, found)),
                text,
            )
        found += self._entity_index.resembling(text, _SUGGESTIONS) + self._entity_index.containing(
            text, _SUGGESTIONS
        )
        suggestions = tuple(map(self._whole.describe, list(dict.fromkeys(found))[:_SUGGESTIONS]))
        raise QueryError("unknown_entity", f"No entity is called {text!r}.", suggestions, text)

    def _find_posts(self, text: str) -> list[int]:
        """A name wins over a post's id, unless the id is written `post:ID`."""
        if not text.startswith("post:") and self._entity_index.named(text):
            return []
        return self._whole.posts_with(text.removeprefix("post:"))

    def _gone_posts(self, request: Request) -> list[str]:
        """A watch or a shared link outlives the posts that it rejects."""
        gone = [text for text in request.avoid if text.startswith("post:") and not self._find_posts(text)]
        return [
            f"No post has the id {text.removeprefix('post:')!r}, so there is none to avoid." for text in gone
        ]


def _few_posts(end: EntityInfo, scope: Scope) -> str:
    posts = {0: "no posts", 1: "only 1 post"}.get(end.posts, f"only {end.posts} posts")
    some = scope.posts or scope.rejected or scope.focus or scope.topic is not None
    return f"{end.name} is in {posts}{' of those asked about' if some else ''}."


def _check_route(request: Request) -> None:
    if request.route == "epsilon" and (request.max_hops or request.via or request.avoid or request.indirect):
        raise QueryError(
            "bad_request",
            "The epsilon route takes `layers` and `tau`, and no max_hops, via, avoid or indirect.",
        )
    if request.to is None and (request.via or request.route not in ("auto", "coherent")):
        raise QueryError("bad_request", "Without `to` the route is coherent, and there can be no `via`.")
    if request.max_hops and request.max_hops <= len(request.via):
        raise QueryError(
            "bad_request", f"Going via {len(request.via)} takes more than max_hops {request.max_hops}."
        )


def _kinds(request: Request) -> frozenset[FeatureKind] | None:
    if unknown := set(request.kinds) - set(KINDS):
        raise QueryError("bad_request", f"Unknown kind {min(unknown)!r}; the kinds are {', '.join(KINDS)}.")
    kinds = frozenset(KINDS[kind] for kind in request.kinds)
    return kinds if 0 < len(kinds) < len(KINDS) else None
