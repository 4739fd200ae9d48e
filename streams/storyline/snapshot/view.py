"""The posts that a request asks about, with their graph and indexes: all of a snapshot, or a part."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from storyline.arrays.ops import intersect_positions, intersection
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Ids
from storyline.corpus.matrix import build_matrix, column_layout
from storyline.corpus.table import PostTable
from storyline.corpus.weights import COPY
from storyline.counts.cooccurrence import count_cooccurrences
from storyline.counts.features import FeatureKind
from storyline.counts.identities import NO_TIME
from storyline.graph.paths.epsilon import build_layers
from storyline.graph.similarity_graph import SimilarityGraph, build_graph
from storyline.messages.errors import QueryError
from storyline.posts.limits import InvalidRecord
from storyline.posts.times import parse_time
from storyline.snapshot.focus import expand_matches, seeded_posts
from storyline.snapshot.links.model import Calibration, LinkModel
from storyline.snapshot.links.profiles import Profiler
from storyline.snapshot.post_index import PostIndex, build_post_index
from storyline.snapshot.snapshot import Snapshot, build_coherence_index, lookup_words
from storyline.snapshot.text_search import posts_with_phrase
from storyline.snapshot.topic_labels import topic_posts
from storyline.topics.word_vectors import WordVectors


class Scope(NamedTuple):
    """The filter that defines a view: a period, focus, topic, kinds of feature, or posts left out."""

    posts: tuple[int, int] | None = None  # a range
    rejected: tuple[int, ...] = ()  # posts
    phrases: tuple[str, ...] = ()  # each becomes an entity, numbered after the snapshot's
    kinds: frozenset[FeatureKind] | None = None
    focus: str | None = None  # seed words
    topic: int | None = None
    joined: tuple[tuple[int, ...], ...] = ()  # entities and phrases; each group counts as its first


WHOLE = Scope()


class View:
    """A set of posts with its own similarity graph, indexes and model of chance."""

    def __init__(
        self,
        table: PostTable,
        index: PostIndex,
        name_words: Ragged,
        weights: Sequence[float],
        vectors: WordVectors,
        *,
        graph: SimilarityGraph | None = None,
        calibration: Calibration | None = None,
        rows: Ids | None = None,
    ) -> None:
        self._rows = rows  # of its posts in the snapshot's table, unless it has them all
        self.table, self.index, self.weights = table, index, weights
        self.graph = graph or build_graph(
            build_matrix(table, count_cooccurrences(table.members, table.features), weights)
        )
        self.layout = column_layout(table)
        self.coherence = build_coherence_index(table, index, name_words)
        self.links = LinkModel(Profiler(table, index, name_words, vectors), calibration)
        self.layers = lru_cache(maxsize=3)(partial(build_layers, self.graph))

    @cached_property
    def size(self) -> int:
        """The memory that the view's arrays take, in bytes."""
        return _size((self.table, self.index, self.graph))

    def snapshot_rows(self, posts: Ids) -> Ids:
        """Returns the numbers that some of the view's posts have in the snapshot."""
        return posts if self._rows is None else self._rows[posts]

    def own_rows(self, posts: Ids) -> Ids:
        """Returns the view's numbers for those of some of the snapshot's posts that it holds."""
        return posts if self._rows is None else intersect_positions(self._rows, posts)[0].astype(np.int32)

    def activity(self, entity: int) -> int:
        """Returns the number of the view's posts that have an entity."""
        starts = self.index.by_entity.starts
        return int(starts[entity + 1] - starts[entity])


def build_view(snapshot: Snapshot, scope: Scope = WHOLE) -> View:
    """Builds the graph and indexes of the posts in a scope, as a fresh run with the same aliases would."""
    table, index, name_words = snapshot.table, snapshot.post_index, snapshot.name_words
    kinds = scope.kinds or frozenset(FeatureKind)
    weights = [weight * (kind in kinds or kind == COPY) for kind, weight in enumerate(snapshot.weights)]
    if scope._replace(kinds=None) == WHOLE:
        graph = None if scope.kinds else snapshot.graph
        return View(
            table, index, name_words, weights, snapshot.vectors, graph=graph, calibration=snapshot.calibration
        )
    posts = limit_posts(snapshot, scope, None, partial(focused_posts, snapshot))
    for phrase in scope.phrases:
        words = lookup_words(table, [phrase])
        table = table.with_entity(posts_with_phrase(table, index, words.ids))
        name_words = Ragged.concatenate([name_words, words])
    table = table.take(posts)
    if scope.joined:
        numbers = np.arange(table.entity_count, dtype=np.int32)
        for group in scope.joined:
            numbers[list(group)] = group[0]
        table, width = table.with_joined(numbers), len(table.word_hashes)
        name_words = name_words.transposed(width).renamed(numbers).transposed(len(numbers))
    return View(table, build_post_index(table), name_words, weights, snapshot.vectors, rows=posts)


def limit_posts(snapshot: Snapshot, scope: Scope, posts: Ids | None, focused: Callable[[str], Ids]) -> Ids:
    """Returns those of some ascending posts, or of all, that a scope keeps. `focused` expands a focus."""
    period = scope.posts or (0, len(snapshot.table.slots))
    kept: Ids = (
        np.arange(*period, dtype=np.int32) if posts is None else posts[slice(*posts.searchsorted(period))]
    )
    if scope.topic is not None:
        kept = intersection(kept, topic_posts(snapshot.topics, scope.topic))
    if scope.focus:
        kept = intersection(kept, focused(scope.focus))
    return kept[~np.isin(kept, scope.rejected)] if scope.rejected else kept


def focused_posts(snapshot: Snapshot, seeds: str) -> Ids:
    """Returns the posts on the subject that some seed words grow into."""
    table, index = snapshot.table, snapshot.post_index
    return expand_matches(table, index, match_seeds(table, index, seeds)).posts


def match_seeds(table: PostTable, index: PostIndex, seeds: str) -> Ids:
    """Returns the posts that match a focus's seed words, or raises `QueryError` if none does."""
    matches = seeded_posts(table, index, seeds)
    if not len(matches):
        raise QueryError("bad_request", f"No post has all the words of {seeds!r}. Commas part alternatives.")
    return matches


def period_range(table: PostTable, since: str | None, until: str | None) -> tuple[int, int] | None:
    """Returns the range of rows dated from `since` to before `until`, or None if that is all posts."""
    if since is None and until is None:
        return None
    try:
        start, stop = parse_time(since), parse_time(until)
    except InvalidRecord:
        raise QueryError(
            "bad_request", "Write `since` and `until` like 2015-04-30 or 2015-04-30T21:30Z."
        ) from None
    if start is not None and stop is not None and start >= stop:
        raise QueryError("bad_request", "`since` must be before `until`, which is not itself included.")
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
