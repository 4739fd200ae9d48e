"""Checks a story request, and looks up its names, posts and period in a snapshot."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from storyline.counts.features import KINDS, FeatureKind
from storyline.graph.paths.shortest import NO_LIMITS, ChainLimits
from storyline.messages.errors import QueryError
from storyline.messages.selection import Selection
from storyline.messages.stories import Request
from storyline.snapshot.issues import Stop, find_subject
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.text_search import parse_phrase, posts_spelling
from storyline.snapshot.view import Scope, period_range
from storyline.stories.issue_ends import find_issue
from storyline.stories.related import with_phrase
from storyline.stories.routes import ResolvedRequest


def resolve_request(snapshot: LoadedSnapshot, request: Request) -> tuple[Scope, ResolvedRequest]:
    """Returns the view that a request needs, and its stops and limits as numbers. Raises `QueryError`."""
    _check_route(request)
    texts = [request.start, *request.via, *([request.to] if request.to else [])]
    in_graph = bool(request.via) or request.route not in ("auto", "coherent")
    scope, stops = _find_chain_stops(snapshot, texts, resolve_scope(snapshot, request), in_graph=in_graph)
    reached, avoided = {*stops, *chain(*scope.joined)}, set[int]()
    for text in request.avoid:
        if text.startswith("post:") or _find_posts(snapshot, text):
            continue
        avoided.update(map(snapshot.find_entity, snapshot.split_joined(text)))
        if not reached.isdisjoint(avoided):
            raise QueryError("bad_request", f"A story can't both reach and avoid {text!r}.")
    limits = ChainLimits(
        request.max_hops or NO_LIMITS.max_hops, np.array(sorted(avoided), np.int32), request.indirect
    )
    return scope, ResolvedRequest(request, stops, limits)


def resolve_scope(snapshot: LoadedSnapshot, limits: Request | Selection) -> Scope:
    """Returns the limits that a request and a selection share: period, topic, focus, kinds, avoided posts."""
    rejected = {post for text in limits.avoid for post in _find_posts(snapshot, text)}
    period = period_range(snapshot.data.table, limits.since, limits.until)
    return Scope(period, tuple(sorted(rejected)), (), _kinds(limits), limits.focus, limits.topic)


def find_stops(snapshot: LoadedSnapshot, texts: Sequence[str], scope: Scope) -> tuple[Scope, list[int]]:
    """Returns the scope with the phrases and joins of some different stops, and their numbers in its view."""
    parts = [[_as_phrase(snapshot, part) for part in snapshot.split_joined(text)] for text in texts]
    phrases = tuple(sorted(set(filter(None, map(parse_phrase, chain(*parts))))))
    groups = []
    for names in parts:
        found = dict.fromkeys(_find_stop(snapshot, name, phrases) for name in names)
        groups.append(tuple(sorted(found, key=lambda stop: stop >= len(snapshot.entity_index))))
    stops = list(chain(*groups))
    if len(set(stops)) < len(stops):
        twice = next(stop for stop in stops if stops.count(stop) > 1)
        same = " and ".join(repr(text) for text, group in zip(texts, groups, strict=True) if twice in group)
        raise QueryError("bad_request", f"{same} are the same entity.")
    joined = tuple(sorted(group for group in groups if len(group) > 1))
    return scope._replace(phrases=phrases, joined=joined), [group[0] for group in groups]


def missing_post_ids(snapshot: LoadedSnapshot, request: Request) -> list[str]:
    """Returns the ids that a request avoids and no post has. A watch or a shared link outlives its posts."""
    asked = [text for text in request.avoid if text.startswith("post:")]
    return [text.removeprefix("post:") for text in asked if not _find_posts(snapshot, text)]


def _find_chain_stops(
    snapshot: LoadedSnapshot, texts: list[str], scope: Scope, *, in_graph: bool
) -> tuple[Scope, Sequence[Stop]]:
    """An issue needs no view, unless it must be `in_graph`, where its words stand for it as a phrase."""
    issues = [None if in_graph else find_issue(snapshot, text) for text in texts]
    if len(issues) == 2 and issues[0] and issues[0] == issues[1]:
        raise QueryError("bad_request", f"{texts[0]!r} and {texts[1]!r} are the same issue.")
    names = [text for text, issue in zip(texts, issues, strict=True) if not issue]
    scope, entities = find_stops(snapshot, names, scope)
    return scope, [issue or entities.pop(0) for issue in issues]


def _as_phrase(snapshot: LoadedSnapshot, text: str) -> str:
    issue = find_issue(snapshot, text)
    return f'"{issue.words}"' if issue else text


def _find_stop(snapshot: LoadedSnapshot, text: str, phrases: tuple[str, ...]) -> int:
    phrase = parse_phrase(text)
    if not phrase:
        try:
            return snapshot.find_entity(text)
        except QueryError as error:
            error.suggestions = with_phrase(snapshot, text, error.suggestions)
            raise
    if not len(posts_spelling(snapshot.whole.view.table, snapshot.whole.view.index, phrase)):
        raise QueryError("unknown_entity", f"No post has the phrase {text}.")
    return len(snapshot.entity_index) + phrases.index(phrase)


def _find_posts(snapshot: LoadedSnapshot, text: str) -> list[int]:
    """Finds the posts with an id, or an issue's. An entity of that name wins, unless it is `post:ID`."""
    if not text.startswith("post:") and snapshot.entities_named(text):
        return []
    posts = snapshot.whole.posts_with(text.removeprefix("post:"))
    issue = None if posts or text.startswith("post:") else find_issue(snapshot, text)
    return find_subject(snapshot.whole, issue).posts.tolist() if issue else posts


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


def _kinds(request: Request | Selection) -> frozenset[FeatureKind] | None:
    if unknown := set(request.kinds) - set(KINDS):
        raise QueryError("bad_request", f"Unknown kind {min(unknown)!r}; the kinds are {', '.join(KINDS)}.")
    kinds = frozenset(KINDS[kind] for kind in request.kinds)
    return kinds if 0 < len(kinds) < len(KINDS) else None
