"""Turns a selection into its posts. Whatever lists, counts, charts or exports posts comes here."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from storyline.arrays.ops import concatenate, distinct, find_sorted, intersection
from storyline.arrays.types import NO_IDS, Ids
from storyline.counts.features import FeatureKind
from storyline.counts.identities import NO_TIME
from storyline.messages.errors import QueryError
from storyline.messages.selection import Selection
from storyline.posts.platforms import HANDLE_SUFFIXES
from storyline.posts.text import fold_tag
from storyline.posts.times import parse_time
from storyline.snapshot.actions import UNKNOWN
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.text_search import (
    is_searchable,
    posts_with_feature,
    search_posts,
    terms,
)
from storyline.snapshot.view import Scope
from storyline.stories.direct import direct_posts, find_end
from storyline.stories.issue_ends import find_issue
from storyline.stories.request import find_stops, resolve_scope
from storyline.stories.shared_features import posts_behind
from storyline.topics.tokeniser import hash_words

_MOST_MEANINGS = 16  # words


def select_posts(snapshot: LoadedSnapshot, selection: Selection) -> Ids:
    """Returns the posts of a selection as rows of the snapshot's table, ascending and so in order of time.

    Raises `QueryError` for a name, author, topic or period that means nothing.
    """
    scope = resolve_scope(snapshot, selection)
    found = [find_end(snapshot, name).posts for name in selection.entities]
    if selection.text:
        found += _text_conditions(snapshot, selection.text)
    if selection.meaning:
        found.append(_near_in_meaning(snapshot, selection.meaning))
    if selection.authors:
        found.append(_written_by(snapshot, selection.authors))
    if selection.reposters:
        found.append(_reposted_by(snapshot, selection))
    if selection.copies_of:
        found.append(_copies(snapshot, selection.copies_of.removeprefix("post:")))
    if selection.hop:
        found.append(_hop_posts(snapshot, selection.hop, selection.evidence, scope))
    elif selection.evidence:
        raise QueryError("bad_request", "`evidence` is a piece of a hop: give `hop` too.")
    return snapshot.within(scope, reduce(intersection, sorted(found, key=len)) if found else None)


def repost_period(selection: Selection) -> tuple[int, int]:
    """Returns the times from which and until which reposts count. Undated ones do only without a period."""
    since, until = parse_time(selection.since), parse_time(selection.until)
    return NO_TIME + (until is not None) if since is None else since, -NO_TIME if until is None else until


def _text_conditions(snapshot: LoadedSnapshot, text: str) -> list[Ids]:
    """Returns the posts of each @handle in a text, and those that have all its other terms."""
    view = snapshot.whole.view
    handles = [term for term in terms(text) if term.startswith("@") and len(term) > 1]
    others = " ".join(term for term in terms(text) if term not in handles)
    if others and not is_searchable(others):
        raise QueryError("bad_request", "Posts are searched by words, numbers and links, and not by signs.")
    found = [_involving(snapshot, handle) for handle in handles]
    return [*found, search_posts(view.table, view.index, others)] if others else found


def _near_in_meaning(snapshot: LoadedSnapshot, text: str) -> Ids:
    """Returns the posts that have, for each word of a text, that word or one that means about the same."""
    view, words = snapshot.whole.view, distinct(hash_words([text])[1]).tolist()
    if not 0 < len(words) <= _MOST_MEANINGS:
        raise QueryError("bad_request", f"`meaning` takes from 1 to {_MOST_MEANINGS} words.")
    near = (find_sorted(view.table.word_hashes, snapshot.data.vectors.near_words(word))[0] for word in words)
    return reduce(intersection, (distinct(view.index.by_word.take(each).ids) for each in near))


def _involving(snapshot: LoadedSnapshot, handle: str) -> Ids:
    """Returns the posts that an account wrote or that mention it, and those of its entity if it has one."""
    view = snapshot.whole.view
    parts = [view.index.by_entity.row(entity) for entity in snapshot.entities_named(handle)]
    parts.append(posts_with_feature(view.table, view.index, FeatureKind.MENTION, fold_tag(handle)))
    posts = distinct(concatenate([*parts, _written_by(snapshot, [handle])], np.int32))
    return posts if len(posts) else view.index.by_entity.row(snapshot.find_entity(handle))


def _find_accounts(snapshot: LoadedSnapshot, texts: Sequence[str]) -> Ids:
    """Returns the accounts with some handles. An unknown one is tried on other sites, then as a name."""
    accounts, actions = snapshot.data.accounts, snapshot.data.actions

    def find(handles: Sequence[str]) -> Ids:
        return actions.find([accounts.find(fold_tag(handle.strip())).handle for handle in handles])

    found = [find(texts)]
    for text, account in zip(texts, found[0].tolist(), strict=True):
        if account != UNKNOWN:
            continue
        elsewhere = find([text.strip() + suffix for suffix in HANDLE_SUFFIXES.values()])
        found.append(elsewhere)
        if (elsewhere == UNKNOWN).all() and not text.startswith("@"):
            entity = snapshot.whole.entity(snapshot.find_entity(text))
            aliases = (f"@{entity.handle}" if entity.handle else entity.id, *entity.aliases)
            found.append(find([alias for alias in aliases if alias.startswith("@")]))
    known = np.concatenate(found)
    return known.compress(known != UNKNOWN)


def _written_by(snapshot: LoadedSnapshot, authors: Sequence[str]) -> Ids:
    written = np.isin(snapshot.data.actions.authors, _find_accounts(snapshot, authors))
    return np.flatnonzero(written).astype(np.int32)


def _reposted_by(snapshot: LoadedSnapshot, selection: Selection) -> Ids:
    actions, (start, stop) = snapshot.data.actions, repost_period(selection)
    reposts = np.flatnonzero(np.isin(actions.reposters.ids, _find_accounts(snapshot, selection.reposters)))
    times = actions.repost_times[reposts]
    return distinct(actions.reposters.row_indices_at(reposts[(times >= start) & (times < stop)]))


def _copies(snapshot: LoadedSnapshot, post_id: str) -> Ids:
    view = snapshot.whole.view
    if not (posts := snapshot.whole.posts_with(post_id)):
        raise QueryError("bad_request", f"No post has the id {post_id!r}.")
    return np.flatnonzero(np.isin(view.table.copy_groups, view.table.copy_groups[posts])).astype(np.int32)


def _hop_posts(snapshot: LoadedSnapshot, hop: tuple[str, str], evidence: str | None, scope: Scope) -> Ids:
    """Returns a hop's direct posts, which need no view, or else the posts of its evidence in the view."""
    if any(find_issue(snapshot, text) for text in hop):  # which has no evidence but its posts
        found = direct_posts(snapshot.whole, *(find_end(snapshot, text) for text in hop))
        return (
            found.all
            if evidence in (None, "all")
            else found.linked
            if evidence in ("tweet", "tweet:")
            else NO_IDS
        )
    (scope, (left, right)), direct = find_stops(snapshot, hop, scope), NO_IDS
    if evidence in (None, "all"):
        ends = (find_end(snapshot, text) for text in hop)
        direct = snapshot.within(scope, direct_posts(snapshot.whole, *ends).all)
    if evidence is None and len(direct):
        return direct
    reader = snapshot.views.get(scope)
    behind = reader.view.snapshot_rows(posts_behind(reader, left, right, evidence or "all"))
    return distinct(concatenate([direct, behind], np.int32))
