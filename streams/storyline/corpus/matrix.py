"""Builds W, the weighted matrix of entities by features, from the table of posts (§IV-A)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from storyline.arrays.ops import concatenate, distinct, offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Ids, Mask
from storyline.corpus.table import PostTable
from storyline.counts.cooccurrence import Counts
from storyline.counts.features import FeatureKind, feature_kinds


class ColumnLayout(NamedTuple):
    """Where each block of W's columns starts. Before them stands a column for each post."""

    features: int
    reposts: int  # a column for each row of `table.reposts`
    followers: int  # for each entity up to the last that follows another
    spots: int


def column_layout(table: PostTable) -> ColumnLayout:
    sizes = (len(table.slots), len(table.feature_hashes), len(table.reposts.posts), _followers(table))
    return ColumnLayout(*np.cumsum(sizes).tolist())


def build_matrix(
    table: PostTable, counts: Counts, weights: Sequence[float]
) -> "sparse.csc_array[np.float64]":
    """W: each count of an entity with a feature, times the weight of the feature's kind (§IV-A).

    Follows and pages count only for entities that these posts have, as if there had been no other posts.
    """
    alpha, lengths = np.array(weights), table.members.lengths
    present = np.zeros(table.entity_count, np.bool_)
    present[table.members.ids] = present[table.reposts.reposters] = True
    said, times_said = _said(table, counts, present)
    pairs = np.sort(np.column_stack([table.reposts.reposters, table.reposts.authors])).ravel()
    spots, times_there = _spots(table)
    blocks = [
        (table.members.keep(np.repeat(lengths > 1, lengths)), alpha[FeatureKind.TWEET]),
        (said, times_said * np.repeat(alpha[feature_kinds(table.feature_hashes)], said.lengths)),
        (Ragged(np.arange(0, len(pairs) + 1, 2), pairs), alpha[FeatureKind.REPOST]),
        (_followed(table, present), alpha[FeatureKind.FOLLOWER]),
        (spots, times_there * alpha[FeatureKind.PLACE]),
    ]
    columns = Ragged.concatenate([block for block, _ in blocks])
    values = concatenate((np.broadcast_to(value, len(block.ids)) for block, value in blocks), np.float64)
    matrix = sparse.csc_array(
        (values, columns.ids, columns.starts.astype(np.int32)), shape=(table.entity_count, columns.height)
    )
    matrix.eliminate_zeros()
    return matrix


def _said(table: PostTable, counts: Counts, present: Mask) -> tuple[Ragged, Floats]:
    """A page counts as one more post that has its link and its names, however many posts share it."""
    pages = table.pages
    named = distinct((pages.entities.astype(np.int64) << 32 | pages.features)[present[pages.entities]])
    if len(named):
        more = (named >> 32, named, np.ones(len(named)))
        counts = Counts(
            *(np.append(old, new.astype(np.int32)) for old, new in zip(counts, more, strict=True))
        )
    return _summed(
        counts.names, counts.features, counts.counts, (table.entity_count, len(table.feature_hashes))
    )


def _followers(table: PostTable) -> int:
    return int(table.follows.followers[-1]) + 1 if len(table.follows.followers) else 0


def _followed(table: PostTable, present: Mask) -> Ragged:
    followers, followed = table.follows
    kept = present[followers] & present[followed]
    return Ragged(
        offsets_from_lengths(np.bincount(followers[kept], minlength=_followers(table))), followed[kept]
    )


def _spots(table: PostTable) -> tuple[Ragged, Floats]:
    where = table.place_features
    members = table.members.take(where.posts)
    rows, shape = members.owners, (table.entity_count, len(where.spot_cells))
    return _summed(members.ids, where.spots[rows], where.weights[rows], shape)


def _summed(
    entities: Ids, columns: Ids, values: Ids | Floats, shape: tuple[int, int]
) -> tuple[Ragged, Floats]:
    matrix = sparse.coo_array((values, (entities, columns)), shape).tocsc()
    return Ragged(matrix.indptr.astype(np.int64), matrix.indices), matrix.data
