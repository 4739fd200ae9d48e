"""The posts that a request asks about, with their graph and indexes: all of a snapshot, or a part."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from storyline.arrays.ops import common
from storyline.arrays.ragged import Rows
from storyline.arrays.types import Ids
from storyline.corpus.matrix import layout_of, weigh
from storyline.corpus.table import PostTable
from storyline.counts.cooccurrence import count
from storyline.counts.features import Kind
from storyline.counts.identities import NO_TIME
from storyline.graph.paths.epsilon import layers_of
from storyline.graph.similarity_graph import Network, network_of
from storyline.messages.errors import Refusal
from storyline.posts.limits import Refused
from storyline.posts.times import parse_time
from storyline.snapshot.focus import expansion_of, seeded_posts
from storyline.snapshot.null_model import Chance, Sample
from storyline.snapshot.post_index import PostIndex, index_of
from storyline.snapshot.snapshot import Snapshot, subjects_of, words_in
from storyline.snapshot.text_search import with_phrase
from storyline.snapshot.topic_labels import posts_on


class Scope(NamedTuple):
    """How a view differs from its snapshot."""

    posts: tuple[int, int] | None = None  # a range
    rejected: tuple[int, ...] = ()  # posts
    phrases: tuple[str, ...] = ()  # each becomes an entity, numbered after the snapshot's
    kinds: frozenset[Kind] | None = None
    focus: str | None = None  # seed words
    topic: int | None = None


WHOLE = Scope()


class View:
    def __init__(
        self,
        table: PostTable,
        index: PostIndex,
        name_words: Rows,
        weights: Sequence[float],
        *,
        network: Network | None = None,
        samples: Sequence[Sample] = (),
    ) -> None:
        self.table, self.index, self.weights = table, index, weights
        self.network = network or network_of(weigh(table, count(table.members, table.features), weights))
        self.layout = layout_of(table)
        self.subjects = subjects_of(table, index, name_words)
        self.chance = Chance(self.subjects, list(samples))
        self.layers = lru_cache(maxsize=3)(partial(layers_of, self.network))

    @cached_property
    def size(self) -> int:
        """In bytes."""
        return _size((self.table, self.index, self.network))

    def activity(self, entity: int) -> int:
        starts = self.index.by_entity.starts
        return int(starts[entity + 1] - starts[entity])


def view_of(snapshot: Snapshot, scope: Scope = WHOLE) -> View:
    """As a fresh run on just those posts would build it, given the same aliases."""
    table, index, name_words = snapshot.table, snapshot.post_index, snapshot.name_words
    kinds = scope.kinds or frozenset(Kind)
    weights = [weight * (kind in kinds) for kind, weight in zip(Kind, snapshot.weights, strict=True)]
    if scope._replace(kinds=None) == WHOLE:
        network = None if scope.kinds else snapshot.network
        return View(table, index, name_words, weights, network=network, samples=snapshot.samples)
    posts: Ids = np.arange(*(scope.posts or (0, len(table.slots))), dtype=np.int32)
    if scope.topic is not None:
        posts = common(posts, posts_on(snapshot.topics, scope.topic))
    if scope.focus:
        posts = common(posts, expansion_of(table, index, matches_of(table, index, scope.focus)).posts)
    for phrase in scope.phrases:
        words = words_in(table, [phrase])
        table = table.with_entity(with_phrase(table, index, words.ids))
        name_words = Rows.concatenate([name_words, words])
    table = table.take(posts[~np.isin(posts, scope.rejected)])
    return View(table, index_of(table), name_words, weights)


def matches_of(table: PostTable, index: PostIndex, seeds: str) -> Ids:
    matches = seeded_posts(table, index, seeds)
    if not len(matches):
        raise Refusal("bad_request", f"No post has all the words of {seeds!r}. Commas part alternatives.")
    return matches


def period_of(table: PostTable, since: str | None, until: str | None) -> tuple[int, int] | None:
    """The range of the dated posts from `since` up to, but without, `until`; None if that is all posts."""
    if since is None and until is None:
        return None
    try:
        start, stop = parse_time(since), parse_time(until)
    except Refused:
        raise Refusal(
            "bad_request", "Write `since` and `until` like 2015-04-30 or 2015-04-30T21:30Z."
        ) from None
    if start is not None and stop is not None and start >= stop:
        raise Refusal("bad_request", "`since` must be before `until`, which is not itself included.")
    first, last = table.times.searchsorted(
        [NO_TIME + 1 if start is None else start, -NO_TIME if stop is None else stop]
    )
    return None if last - first == len(table.times) else (int(first), int(last))


def _size(value: Any) -> int:
    if isinstance(value, tuple):
        return sum(map(_size, value))
    if not isinstance(value, np.ndarray):
        return 0
    return int(value.nbytes)
