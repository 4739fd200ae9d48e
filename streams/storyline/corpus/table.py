"""The table of live posts with their entities, in one order whatever order they came in."""

from enum import IntFlag
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.ops import offsets_from_lengths, run_starts
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Bytes, Floats, Hashes, Ids, Longs
from storyline.corpus.followers import Follows
from storyline.corpus.page_entities import PageEntities
from storyline.corpus.place_feature import PlaceFeatures
from storyline.places.inference.results import InferredPlaces


class Part(IntFlag):
    """Flags for how an entity appears in a post: named, mentioned, replied to, or as its author."""

    NAMED = 1
    MENTIONED = 2
    ADDRESSED = 4
    AUTHOR = 8


class Reposts(NamedTuple):
    """The reposts whose reposter and author are both entities. Sorted by post, then reposter."""

    posts: Ids
    reposters: Ids
    authors: Ids


class PostTable(NamedTuple):
    """The live posts in columns, with their entities, features and words.

    Rows are sorted by time and then key, so undated posts come first.
    """

    slots: Ids
    keys: Hashes
    times: Longs
    origins: Ids  # platforms and languages; see `pack_origin`
    author_hashes: Hashes  # who wrote it, entity or not; 0 if unknown
    copy_groups: Ids  # the earliest post that it is a copy of, or itself
    shares: Ids  # how many accounts reposted it
    topics: Longs  # their ids, negative for chatter. These alone depend on the order that posts came in
    members: Ragged  # entities, ascending
    parts: Bytes  # of `members.ids`
    features: Ragged
    words: Ragged
    reposts: Reposts
    follows: Follows
    pages: PageEntities
    place_features: PlaceFeatures
    feature_hashes: Hashes  # ascending
    word_hashes: Hashes  # ascending
    entity_count: int
    inferences: InferredPlaces | None = None  # None if inference is off

    def take(self, posts: Ids) -> "PostTable":
        """Returns a table of these posts, given ascending. Entities, features and words keep numbers."""
        starts, positions = self.members.locate(posts)
        reposts, pages, where = self.reposts, self.pages, self.place_features
        located, spots, sources = _among(posts, where.posts, where.spots, where.sources)
        tagged, tagged_cells = _among(posts, where.tagged, where.tagged_cells)
        return self._replace(
            slots=self.slots[posts],
            keys=self.keys[posts],
            times=self.times[posts],
            origins=self.origins[posts],
            author_hashes=self.author_hashes[posts],
            copy_groups=_regroup(self.copy_groups[posts], len(self.slots)),
            shares=self.shares[posts],
            topics=self.topics[posts],
            members=Ragged(starts, self.members.ids[positions]),
            parts=self.parts[positions],
            features=self.features.take(posts),
            words=self.words.take(posts),
            reposts=Reposts(*_among(posts, *reposts)),
            pages=PageEntities(*_among(posts, *pages)),
            place_features=where._replace(
                posts=located, spots=spots, sources=sources, tagged=tagged, tagged_cells=tagged_cells
            ),
        )

    def witness_weights(self, further_copy: float = 0.0) -> Floats:
        """Returns each post's equal share of its group, which weighs 1, and `further_copy` for each copy."""
        sizes = np.bincount(self.copy_groups)[self.copy_groups]
        shares: Floats = (1 + further_copy * (sizes - 1.0)) / sizes
        return shares

    def with_entity(self, posts: Ids) -> "PostTable":
        """Returns the table with a new entity, numbered last, that these posts name."""
        ends = self.members.starts[posts + 1]
        lengths = self.members.lengths
        lengths[posts] += 1
        return self._replace(
            members=Ragged(
                offsets_from_lengths(lengths), np.insert(self.members.ids, ends, self.entity_count)
            ),
            parts=np.insert(self.parts, ends, Part.NAMED),
            entity_count=self.entity_count + 1,
        )

    def with_joined(self, numbers: Ids) -> "PostTable":
        """With each entity counted as the one that `numbers` gives for it."""
        posts, (reposted, reposters, authors) = self.members.owners, self.reposts
        members, parts = group_members(posts, numbers[self.members.ids], self.parts, self.members.height)
        reposts = _distinct_rows(reposted, numbers[reposters], numbers[authors])
        follows = _distinct_rows(*(numbers[each] for each in self.follows))
        return self._replace(
            members=members,
            parts=parts,
            reposts=Reposts(*reposts.compress(reposts[1] != reposts[2], axis=1)),
            follows=Follows(*follows.compress(follows[0] != follows[1], axis=1)),
            pages=PageEntities(*_distinct_rows(*self.pages[:2], numbers[self.pages.entities])),
        )


def group_members(posts: Ids, entities: Ids, parts: Bytes, height: int) -> tuple[Ragged, Bytes]:
    """Returns each post's entities, once each, with every part that they play in it. -1 is no entity."""
    cells = np.sort((posts.astype(np.int64) << 32 | entities.astype(np.int64) << 4 | parts)[entities >= 0])
    first = np.flatnonzero(run_starts(cells >> 4))
    starts = offsets_from_lengths(np.bincount(cells[first] >> 32, minlength=height))
    members = Ragged(starts, ((cells[first] & 0xFFFFFFFF) >> 4).astype(np.int32))
    return members, np.bitwise_or.reduceat((cells & 15).astype(np.uint8), first)


def _distinct_rows(*columns: Ids) -> Ids:
    return np.ascontiguousarray(np.unique(np.array(columns), axis=1))


def _regroup(groups: Ids, size: int) -> Ids:
    """Replaces each label below `size` by the position where it first stands."""
    firsts = np.full(size, len(groups), np.int32)
    np.minimum.at(firsts, groups, np.arange(len(groups), dtype=np.int32))
    return firsts[groups]


def _among(posts: Ids, owners: Ids, *columns: NDArray[Any]) -> list[NDArray[Any]]:
    """The rows that these posts own, with the owners numbered as in `posts`."""
    kept = np.isin(owners, posts, kind="table")
    return [posts.searchsorted(owners[kept]).astype(np.int32), *(column[kept] for column in columns)]
