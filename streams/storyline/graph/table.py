"""The live posts with their entities, in one order whatever order they came in, and the W that they make."""

from collections.abc import Sequence
from enum import IntFlag
from typing import NamedTuple

import numpy as np
from scipy import sparse

from storyline.arrays import Bytes, Hashes, Ids, Longs, Rows, starts_of
from storyline.graph.counts import Counts
from storyline.graph.features import KIND_BITS, Kind


class Part(IntFlag):
    """The parts that an entity plays in a post."""

    NAMED = 1
    MENTIONED = 2
    ADDRESSED = 4
    AUTHOR = 8


class Reposts(NamedTuple):
    """Where both accounts are entities. Sorted by post, then reposter."""

    posts: Ids
    reposters: Ids
    authors: Ids


class PostTable(NamedTuple):
    """A row a post, by time and then key. Undated posts come first."""

    slots: Ids
    keys: Hashes
    times: Longs
    voices: Hashes  # who wrote it, entity or not; 0 if unknown
    shares: Ids  # how many accounts reposted it
    members: Rows  # entities, ascending
    parts: Bytes  # of `members.ids`
    features: Rows
    words: Rows
    reposts: Reposts
    feature_hashes: Hashes  # ascending
    word_hashes: Hashes  # ascending
    entity_count: int

    def take(self, posts: Ids) -> "PostTable":
        """Only these posts, given ascending. Entities, features and words keep their numbers."""
        starts, positions = self.members.locate(posts)
        kept = np.isin(self.reposts.posts, posts, kind="table")
        return self._replace(
            slots=self.slots[posts],
            keys=self.keys[posts],
            times=self.times[posts],
            voices=self.voices[posts],
            shares=self.shares[posts],
            members=Rows(starts, self.members.ids[positions]),
            parts=self.parts[positions],
            features=self.features.take(posts),
            words=self.words.take(posts),
            reposts=Reposts(
                posts.searchsorted(self.reposts.posts[kept]).astype(np.int32),
                self.reposts.reposters[kept],
                self.reposts.authors[kept],
            ),
        )

    def with_entity(self, posts: Ids) -> "PostTable":
        """With one more entity, named in these posts."""
        ends = self.members.starts[posts + 1]
        lengths = self.members.lengths
        lengths[posts] += 1
        return self._replace(
            members=Rows(starts_of(lengths), np.insert(self.members.ids, ends, self.entity_count)),
            parts=np.insert(self.parts, ends, Part.NAMED),
            entity_count=self.entity_count + 1,
        )


def weigh(table: PostTable, counts: Counts, weights: Sequence[float]) -> "sparse.csc_array[np.float64]":
    """W: each count of an entity with a feature, times the weight of the feature's kind (§IV-A).

    The columns are the table's posts, then its features, then its reposts.
    """
    alpha = np.array(weights)
    lengths = table.members.lengths
    tweets = table.members.keep(np.repeat(lengths > 1, lengths))
    shape = (table.entity_count, len(table.feature_hashes))
    said = sparse.coo_array((counts.counts, (counts.names, counts.features)), shape).tocsc()
    said_weights = np.repeat(alpha[table.feature_hashes % 2**KIND_BITS], np.diff(said.indptr))
    pairs = np.sort(np.column_stack([table.reposts.reposters, table.reposts.authors])).ravel()
    columns = Rows.concatenate(
        [
            tweets,
            Rows(said.indptr.astype(np.int64), said.indices),
            Rows(np.arange(0, len(pairs) + 1, 2), pairs),
        ]
    )
    values = np.concatenate(
        [
            np.full(len(tweets.ids), alpha[Kind.TWEET]),
            said.data * said_weights,
            np.full(len(pairs), alpha[Kind.REPOST]),
        ]
    )
    matrix = sparse.csc_array(
        (values, columns.ids, columns.starts.astype(np.int32)), shape=(table.entity_count, columns.height)
    )
    matrix.eliminate_zeros()
    return matrix
