"""Checks a story request, and looks up its names, posts and period in a snapshot."""

import numpy as np

from storyline.counts.features import KINDS, FeatureKind
from storyline.graph.paths.shortest import NO_LIMITS, ChainLimits
from storyline.messages.errors import QueryError
from storyline.messages.stories import Request
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.snapshot import lookup_words
from storyline.snapshot.text_search import parse_phrase, posts_with_phrase
from storyline.snapshot.view import Scope, period_range
from storyline.stories.routes import ResolvedRequest


def resolve_request(snapshot: LoadedSnapshot, request: Request) -> tuple[Scope, ResolvedRequest]:
    """Returns the view that a request needs, and its stops and limits as numbers. Raises `QueryError`."""
    _check_route(request)
    texts = [request.start, *request.via, *([request.to] if request.to else [])]
    phrases = tuple(sorted({phrase for text in texts if (phrase := parse_phrase(text))}))
    stops = [_find_stop(snapshot, text, phrases) for text in texts]
    if len(set(stops)) < len(stops):
        twice = next(stop for stop in stops if stops.count(stop) > 1)
        same = " and ".join(repr(text) for text, stop in zip(texts, stops, strict=True) if stop == twice)
        raise QueryError("bad_request", f"{same} are the same entity.")
    rejected, avoided = set(), set()
    for text in request.avoid:
        if posts := _find_posts(snapshot, text):
            rejected.update(posts)
        elif text.startswith("post:"):
            continue
        elif (entity := snapshot.find_entity(text)) in stops:
            raise QueryError("bad_request", f"A story can't both reach and avoid {text!r}.")
        else:
            avoided.add(entity)
    period = period_range(snapshot.data.table, request.since, request.until)
    limits = ChainLimits(
        request.max_hops or NO_LIMITS.max_hops, np.array(sorted(avoided), np.int32), request.indirect
    )
    scope = Scope(period, tuple(sorted(rejected)), phrases, _kinds(request), request.focus, request.topic)
    return scope, ResolvedRequest(request, stops, limits)


def missing_post_ids(snapshot: LoadedSnapshot, request: Request) -> list[str]:
    """Returns the ids that a request avoids and no post has. A watch or a shared link outlives its posts."""
    asked = [text for text in request.avoid if text.startswith("post:")]
    return [text.removeprefix("post:") for text in asked if not _find_posts(snapshot, text)]


def _find_stop(snapshot: LoadedSnapshot, text: str, phrases: tuple[str, ...]) -> int:
    phrase = parse_phrase(text)
    if not phrase:
        return snapshot.find_entity(text)
    view = snapshot.whole.view
    if not len(posts_with_phrase(view.table, view.index, lookup_words(view.table, [phrase]).ids)):
        raise QueryError("unknown_entity", f"No post has the phrase {text}.")
    return len(snapshot.entity_index) + phrases.index(phrase)


def _find_posts(snapshot: LoadedSnapshot, text: str) -> list[int]:
    """Finds the posts with an id. An entity of that name wins, unless the id is written `post:ID`."""
    if not text.startswith("post:") and snapshot.entities_named(text):
        return []
    return snapshot.whole.posts_with(text.removeprefix("post:"))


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
