"""Finds the words and entities whose vectors are nearest to those of a given word or entity."""

from collections.abc import Callable, Iterator
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct, field

from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Ids, Singles
from storyline.corpus.table import PostTable
from storyline.messages.common import EntityInfo, Outcome, Text
from storyline.messages.errors import QueryError
from storyline.queries.expansion import spell_word
from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.snapshot import lookup_words
from storyline.topics.embeddings import (
    LEAST_USES,
    SIZE,
    frequent_ids,
    group_vectors,
    ppmi_vectors,
    unit_vectors,
)
from storyline.topics.thesis.relegraph import relegraph_vectors

MODELS = ("ppmi", "relegraph")

_SUGGESTIONS = 5
_LEAST_SCORE = 0.15  # unrelated vectors of 100 dimensions reach 0.1
_DOUBT = 5  # posts; without it the rarest, whose vectors are the noisiest, would fill every list


class SimilarQuery(Struct, frozen=True):
    """Asks for the words and entities that are used like a word, phrase or name."""

    text: Text
    limit: Annotated[int, Meta(ge=1, le=1000)] = 10


class NearWord(Struct, frozen=True):
    """A word that is used like the one asked about, with its score and its number of posts."""

    text: str
    score: float
    posts: int


class NearEntity(Struct, frozen=True):
    """An entity that is written about like the one asked about, with its score."""

    entity: EntityInfo
    score: float


class Similar(Outcome, frozen=True, kw_only=True):
    """The answer to a `SimilarQuery`: the nearest words and the nearest entities."""

    entity: EntityInfo | None = None  # if the text was read as one
    words: list[NearWord] = field(default_factory=list)
    entities: list[NearEntity] = field(default_factory=list)


class Space(NamedTuple):
    """The vectors of some words or entities, with their numbers in ascending order."""

    ids: Ids
    values: Singles  # flat, as arrays are stored

    @property
    def vectors(self) -> Singles:
        """The vectors as a matrix, one row for each of `ids`."""
        return self.values.reshape(-1, SIZE)


class Vectors(NamedTuple):
    """A snapshot's trained word vectors and entity vectors, which share one space."""

    words: Space
    entities: Space


def train_vectors(table: PostTable, model: str) -> Vectors:
    """Trains word vectors on the posts, and places each entity where the words of its posts lie.

    Posts with the same words count once.
    """
    sums = np.concatenate([np.zeros(1, np.uint64), table.word_hashes[table.words.ids].cumsum()])
    originals = np.sort(np.unique(np.diff(sums[table.words.starts]), return_index=True)[1])
    posts, members = table.words.take(originals), table.members.take(originals)
    words, entities = frequent_ids(posts), frequent_ids(members)
    if model == "ppmi":
        vectors = ppmi_vectors(posts, words, seed=0)
    else:
        vectors = relegraph_vectors(posts, table.word_hashes, words, seed=0)
    groups = members.transposed(table.entity_count).take(entities)
    return Vectors(_space(words, vectors), _space(entities, group_vectors(groups, posts, words, vectors)))


def find_similar(
    reader: ViewReader, entity_index: EntityIndex, vectors: Vectors, query: SimilarQuery
) -> Similar:
    """Returns the words and entities nearest to a text. Raises `QueryError` if the text has no vector."""
    entity, words = _meaning(reader, entity_index, vectors, query.text)
    space, own = (vectors.entities, entity) if entity else (vectors.words, words)
    wanted, index = (
        unit_vectors(unit_vectors(space.vectors[space.ids.searchsorted(own)]).sum(axis=0)),
        reader.view.index,
    )
    return Similar(
        entity=reader.describe(entity[0]) if entity else None,
        words=[
            NearWord(spell_word(reader, word), score, len(index.by_word.row(word)))
            for word, score in _nearest(vectors.words, index.by_word, wanted, words, query.limit)
        ],
        entities=[
            NearEntity(reader.describe(other), score)
            for other, score in _nearest(vectors.entities, index.by_entity, wanted, entity, query.limit)
        ],
    )


def labelled_vectors(reader: ViewReader, vectors: Vectors) -> Iterator[tuple[str, Singles]]:
    """Yields every vector with its label, for export: words by spelling, then entities as `entity:ID`.

    Of each, those in the most posts come first.
    """
    index = reader.view.index

    def ranked(space: Space, posts: Ragged, label: Callable[[int], str]) -> Iterator[tuple[str, Singles]]:
        for row in np.argsort(-posts.lengths[space.ids], kind="stable"):
            yield label(int(space.ids[row])), space.vectors[row]

    yield from ranked(vectors.words, index.by_word, lambda word: spell_word(reader, word))
    yield from ranked(vectors.entities, index.by_entity, lambda each: f"entity:{reader.entity(each).id}")


def _space(ids: Ids, vectors: Singles) -> Space:
    placed = vectors.any(axis=1)
    return Space(ids[placed], vectors[placed].ravel())


def _nearest(
    space: Space, by: Ragged, wanted: Singles, own: list[int], limit: int
) -> list[tuple[int, float]]:
    """The score is the cosine times posts / (posts + 5)."""
    posts = by.lengths[space.ids]
    scores = (unit_vectors(space.vectors) @ wanted * posts / (posts + _DOUBT)).round(4) * ~np.isin(
        space.ids, own
    )
    best = np.argsort(-scores, kind="stable")[:limit]
    return [(int(space.ids[row]), float(scores[row])) for row in best if scores[row] >= _LEAST_SCORE]


def _meaning(
    reader: ViewReader, entity_index: EntityIndex, vectors: Vectors, text: str
) -> tuple[list[int], list[int]]:
    """The entity that the text names, if it is read as one, and its words. One word is first a word."""
    words = lookup_words(reader.view.table, [text]).ids.tolist()
    known = bool(words) and "@" not in text and bool(np.isin(words, vectors.words.ids).all())
    named = [] if known and len(words) == 1 else entity_index.named(text)
    placed = [entity for entity in named if entity in vectors.entities.ids]
    if len(placed) > 1:
        raise QueryError(
            "ambiguous_entity", f"{text!r} could be several entities.", tuple(map(reader.describe, placed))
        )
    if placed or (known and not named):
        return placed, words
    if named or (words and min(words) >= 0 and "@" not in text):
        raise QueryError(
            "bad_request",
            f"{text!r} is too rare to compare: that takes {LEAST_USES} uses in different texts.",
        )
    close = [
        entity for entity in entity_index.resembling(text, _SUGGESTIONS) if entity in vectors.entities.ids
    ]
    raise QueryError(
        "unknown_entity", f"No post has {text!r} as a word or a name.", tuple(map(reader.describe, close))
    )
