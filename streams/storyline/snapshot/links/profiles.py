"""Sums up the posts of an entity or issue as a profile, which the link model compares with another's.

A profile is a sparse vector in each channel, and the mean meaning of its words. In a channel, the product of
two profiles is either a cosine, or a lift: Σ p(term | A) · p(term | B) / p(term), which is 1 by chance.
Copies count once, an author's many posts count by their root, and the subject's own names are left out.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from storyline.arrays.jit import kernel
from storyline.arrays.ops import concatenate, distinct, lookup_sorted, offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Bytes, Floats, Ids, Longs, Singles
from storyline.corpus.table import Part, PostTable
from storyline.snapshot.post_index import CROWD, PostIndex
from storyline.topics.word_vectors import WordVectors

CHANNEL_SHIFT = 56  # a key is its channel, and then its term
_WORDED_POSTS = 256  # read for their words
_POSTS = 1024  # read for their entities
_WORDS = 64  # of a post
_PERIODS, _LEAST_PERIOD = 128, 20  # posts
_CLOSEST = 24
_HALF_LIFE = 0.25  # of a post's part in recent company, as a share of all posts
_TERM_BITS = 40
_NAMING = int(Part.NAMED | Part.MENTIONED)


class Channel(IntEnum):
    """What the terms of one part of a profile are."""

    WORDS = 0  # a cosine
    TIMELY_WORDS = 1  # a lift, of a word in one period
    COMPANIONS = 2  # a cosine
    COMPANIONS_LIFT = 3
    AUTHORS = 4  # a lift


class Subject(NamedTuple):
    """An entity or an issue, as its posts and the words of its names."""

    posts: Ids
    name_words: Ids
    entity: int = -1


class Profiles(NamedTuple):
    """The profiles of some subjects, a row each."""

    starts: Longs
    keys: Longs  # ascending in each row
    values: Singles
    closest: Ragged  # the companions that are most a subject's own, ascending
    closeness: Singles  # of `closest.ids`: the share of the subject's company, over the companion's degree
    meanings: Singles  # unit vectors or zeros, end to end
    ordinary: Floats  # how like the whole corpus's the words are, and then the companions


class _Entries(NamedTuple):
    """One channel of all the profiles, sorted by owner and term."""

    owners: Longs
    terms: Longs
    values: Floats

    def normalised(self) -> "_Entries":
        """Returns the entries with each owner's as a unit vector."""
        return self._replace(
            values=self.values / np.sqrt(np.bincount(self.owners, self.values**2))[self.owners]
        )


class Profiler:
    """Makes profiles from one table of posts."""

    def __init__(self, table: PostTable, index: PostIndex, name_words: Ragged, vectors: WordVectors) -> None:
        self.table, self.index, self.name_words, self.vectors = table, index, name_words, vectors

    def subject(self, entity: int) -> Subject:
        """Returns an entity's posts and names."""
        return Subject(self.index.by_entity.row(entity), self.name_words.row(entity), entity)

    def witnesses(self, posts: Ids, most: int) -> Ids:
        """Returns at most `most` of some ascending posts, spread evenly, no two of them copies."""
        posts = _spread(posts, 2 * most)
        return _spread(posts[np.sort(np.unique(self.table.copy_groups[posts], return_index=True)[1])], most)

    def company(self, subject: Subject) -> float:
        """Estimates how often a subject has lately been named with an entity. Copies count once."""
        table = self.table
        return 0.5 + _sum_company(
            table.members, table.parts, table.copy_groups, subject.posts, subject.entity
        )

    def profile(self, subjects: Sequence[Subject]) -> Profiles:
        """Returns the subjects' profiles."""
        size, posts = len(subjects), [self.witnesses(each.posts, _POSTS) for each in subjects]
        worded = _stack([_spread(each, _WORDED_POSTS) for each in posts])
        authors, voices = self._authors(worded)
        words, timely, meanings = self._words(worded, voices, _stack([each.name_words for each in subjects]))
        entities = np.array([each.entity for each in subjects], np.int64)
        companions, lifts = self._companions(_stack(posts), entities)
        channels = (words, timely, companions, lifts, authors)
        owners = np.concatenate([each.owners for each in channels])
        order = owners.argsort(kind="stable")
        keys = [each.terms | channel << CHANNEL_SHIFT for channel, each in enumerate(channels)]
        usual_words = np.sqrt(self.index.salience[words.terms] * self._uses(self.index.by_word, words.terms))
        usual_companions = self._uses(self.index.by_entity, companions.terms) ** 0.45
        ordinary = [
            np.bincount(words.owners, words.values * usual_words, size),
            np.bincount(companions.owners, companions.values * usual_companions, size),
        ]
        return Profiles(
            offsets_from_lengths(np.bincount(owners, minlength=size)),
            np.concatenate(keys)[order],
            np.concatenate([each.values for each in channels], dtype=np.float32)[order],
            *self._closest(lifts, size),
            meanings.ravel(),
            np.column_stack(ordinary).astype(np.float64).ravel(),
        )

    def _words(self, worded: Ragged, voices: Floats, names: Ragged) -> tuple[_Entries, _Entries, Singles]:
        size, by_word = len(self.table.slots), self.index.by_word
        words = self.table.words.take(worded.ids)
        posts = words.owners
        early = np.arange(len(posts)) - words.starts[posts] < _WORDS
        rows, terms = _unpack(distinct(_pack(posts, words.ids)[early]))
        cells, inverse = np.unique(_pack(worded.owners[rows], terms), return_inverse=True)
        said = (
            lookup_sorted(cells.view(np.uint64), np.sort(_pack(names.owners, names.ids)).view(np.uint64)) < 0
        )
        rows, inverse = rows[said[inverse]], (said.cumsum() - 1)[inverse[said[inverse]]]
        owners, terms = _unpack(cells[said])
        lengths, uses = np.bincount(rows)[rows], self._uses(by_word, terms)
        sums = np.bincount(inverse, voices[rows] / np.sqrt(lengths)).astype(np.float64)
        values = sums**0.75 * np.sqrt(self.index.salience[terms] + 1e-9) * uses**-0.25
        periods = worded.ids.astype(np.int64) * min(max(size // _LEAST_PERIOD, 1), _PERIODS) // max(size, 1)
        entries, when, shares = _sum(inverse, periods[rows], 1 / lengths)
        lifts = shares * (np.sqrt(size / uses) / worded.lengths[owners])[entries]
        return (
            _Entries(owners, terms, values).normalised(),
            _Entries(owners[entries], terms[entries] * _PERIODS + when, lifts),
            self._meanings(owners, terms, sums, worded.height),
        )

    def _meanings(self, owners: Longs, words: Longs, sums: Floats, size: int) -> Singles:
        """Returns the direction of each profile's words from the middle of the corpus's."""
        rows, vectors = self._centred_vectors
        has = rows[words] >= 0
        weights = (sums[has] * self._rarity(words[has])).astype(np.float32)
        starts = offsets_from_lengths(np.bincount(owners[has], minlength=size))
        summed = sparse.csr_array((weights, rows[words[has]], starts), (size, len(vectors))) @ vectors
        meanings: Singles = summed / np.linalg.norm(summed, axis=1, keepdims=True).clip(1e-9)
        return meanings

    def _companions(self, posts: Ragged, entities: Longs) -> tuple[_Entries, _Entries]:
        starts, positions = self.table.members.locate(posts.ids)
        members, parts = Ragged(starts, self.table.members.ids[positions]), self.table.parts[positions]
        owners, crowds = posts.owners[members.owners].astype(np.int64), members.lengths[members.owners]
        merits = np.minimum(3 / crowds, 1) * np.where(parts & (Part.NAMED | Part.MENTIONED), 1, 0.5)
        own = members.ids == entities[owners]
        own_merits = np.ones(members.height)
        own_merits[members.owners[own & (parts & (Part.NAMED | Part.MENTIONED) == 0)]] = 0.5
        kept = ~own & (crowds <= CROWD)
        owners, terms, sums = _sum(
            owners[kept], members.ids[kept], (merits * own_merits[members.owners])[kept]
        )
        shares = sums / np.bincount(owners, sums)[owners]
        units = sums**0.75 * self._uses(self.index.by_entity, terms) ** -0.3
        lifts = shares / np.sqrt(self._degree_shares[terms])
        return _Entries(owners, terms, units).normalised(), _Entries(owners, terms, lifts)

    def _closest(self, companions: _Entries, size: int) -> tuple[Ragged, Singles]:
        closeness = companions.values / np.sqrt(self._degree_shares[companions.terms] * self._company)
        starts = offsets_from_lengths(np.bincount(companions.owners, minlength=size))
        order = np.lexsort((-companions.values, companions.owners))
        kept = np.zeros(len(order), np.bool_)
        kept[order] = np.arange(len(order)) - starts[companions.owners] < _CLOSEST
        return Ragged(starts, companions.terms.astype(np.int32)).keep(kept), closeness[kept].astype(
            np.float32
        )

    def _authors(self, worded: Ragged) -> tuple[_Entries, Floats]:
        """Returns the authors' channel, and each post's weight, which falls as its author repeats."""
        hashes = self.table.author_hashes[worded.ids]
        cells = _pack(worded.owners, hashes >> np.uint64(64 - _TERM_BITS))
        cells, inverse, counts = np.unique(cells, return_inverse=True, return_counts=True)
        owners, terms = _unpack(cells)
        authors, written = self._written
        total, known = written[authors.searchsorted(terms)], terms > 0
        lifts = counts / worded.lengths[owners] * np.sqrt(len(self.table.slots) / total)
        entries = _Entries(owners[known], terms[known], lifts[known])
        return entries, np.where(known, counts**-0.5, 1)[inverse]

    def _rarity(self, words: NDArray[Any]) -> Floats:
        rarity: Floats = np.log((len(self.table.slots) + 1) / self._uses(self.index.by_word, words)) - 2
        return rarity.clip(0.1)

    @staticmethod
    def _uses(posts: Ragged, terms: NDArray[Any]) -> Floats:
        """Returns how many posts have each term, and a few more, so that one use is no great rarity."""
        uses: Floats = posts.starts[terms + 1] - posts.starts[terms] + 3.0
        return uses

    @cached_property
    def _centred_vectors(self) -> tuple[Ids, Singles]:
        """Each word's row, or -1, and the rows: vectors less the mean of the corpus's."""
        vectors, known = self.vectors.lookup(self.table.word_hashes)
        words = np.flatnonzero(known)
        weights = self.index.by_word.lengths[words] * self._rarity(words)
        vectors -= (weights / (weights.sum() or 1)).astype(np.float32) @ vectors
        return np.where(known, known.cumsum() - 1, -1).astype(np.int32), vectors

    @cached_property
    def _company(self) -> float:
        return max(float(self.index.pairs.supports.sum(dtype=np.float64)), 1)

    @cached_property
    def _degree_shares(self) -> Floats:
        """Each entity's share of all the company that entities keep."""
        pairs = self.index.pairs
        degrees = np.bincount(pairs.partners.owners, pairs.supports, pairs.partners.height) + 0.5
        shares: Floats = degrees / self._company
        return shares

    @cached_property
    def _written(self) -> tuple[Longs, Longs]:
        """The authors' terms, ascending, and how many posts each wrote."""
        terms = (self.table.author_hashes >> np.uint64(64 - _TERM_BITS)).astype(np.int64)
        return np.unique(terms, return_counts=True)


@kernel
def _sum_company(members: Ragged, parts: Bytes, copy_groups: Ids, posts: Ids, entity: int) -> float:
    """Sums the others that posts name, each by its age, from a sample. An unnamed `entity` has no company."""
    total, read = 0.0, min(len(posts), _POSTS)
    for i in range(read):
        post, others, unnamed = posts[i * len(posts) // read], 0, False
        for at in range(members.starts[post], members.starts[post + 1]):
            if members.ids[at] == entity:
                unnamed = parts[at] & _NAMING == 0
            elif parts[at] & _NAMING:
                others += 1
        if others and not unnamed and copy_groups[post] == post:
            total += min(others, CROWD - 1) * 0.5 ** ((1 - post / len(copy_groups)) / _HALF_LIFE)
    return total * len(posts) / max(read, 1)


def _spread(posts: Ids, most: int) -> Ids:
    return posts if len(posts) <= most else posts[np.arange(most) * len(posts) // most]


def _stack(rows: Sequence[Ids]) -> Ragged:
    return Ragged(offsets_from_lengths([len(row) for row in rows]), concatenate(rows, np.int32))


def _pack(owners: NDArray[Any], terms: NDArray[Any]) -> Longs:
    cells: Longs = owners.astype(np.int64) << _TERM_BITS | terms.astype(np.int64)
    return cells


def _unpack(cells: Longs) -> tuple[Longs, Longs]:
    return cells >> _TERM_BITS, cells & (1 << _TERM_BITS) - 1


def _sum(owners: NDArray[Any], terms: NDArray[Any], values: NDArray[Any]) -> tuple[Longs, Longs, Floats]:
    """Returns the distinct owners and terms, sorted, and the sum of the values of each."""
    cells, inverse = np.unique(_pack(owners, terms), return_inverse=True)
    return *_unpack(cells), np.bincount(inverse, values).astype(np.float64)
