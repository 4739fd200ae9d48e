"""Builds W, the weighted matrix of entities by features, from the table of posts (§IV-A)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from storyline.arrays.ops import concatenate, distinct, offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Mask
from storyline.corpus.table import PostTable
from storyline.corpus.weights import COPY
from storyline.counts.cooccurrence import Counts
from storyline.counts.features import FeatureKind, feature_kinds


class ColumnLayout(NamedTuple):
    """Where each block of W's columns starts. Before them stands a column for each post."""

    features: int
    reposts: int  # a column for each row of `table.reposts`
    followers: int  # for each entity up to the last that follows another
    spots: int


def column_layout(table: PostTable) -> ColumnLayout:
    """Returns where W's columns of features, reposts, followers and places start for this table."""
    sizes = (len(table.slots), len(table.feature_hashes), len(table.reposts.posts), _followers(table))
    return ColumnLayout(*np.cumsum(sizes).tolist())


def build_matrix(
    table: PostTable, counts: Counts, weights: Sequence[float]
) -> "sparse.csc_array[np.float64]":
    """W: each count of an entity with a feature, times the weight of the feature's kind (§IV-A).

    Copies of a post share the weight of one, so they make the links that it would make alone.
    Follows and pages count only for entities that these posts have, as if there had been no other posts.
    """
    alpha, lengths = np.array(weights), table.members.lengths
    present = np.zeros(table.entity_count, np.bool_)
    present[table.members.ids] = present[table.reposts.reposters] = True
    shares = table.witness_weights(weights[COPY])
    said, times_said = _said(table, counts, present, shares)
    pairs = np.sort(np.column_stack([table.reposts.reposters, table.reposts.authors])).ravel()
    spots, times_there = _spots(table, shares)
    together = table.members.keep(np.repeat(lengths > 1, lengths))
    blocks = [
        (together, np.repeat(alpha[FeatureKind.TWEET] * shares, together.lengths)),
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


def _said(table: PostTable, counts: Counts, present: Mask, shares: Floats) -> tuple[Ragged, Floats]:
    """A page counts as one more post that has its link and its names, however many posts share it."""
    pages = table.pages
    named = distinct((pages.entities.astype(np.int64) << 32 | pages.features)[present[pages.entities]])
    if len(named):
        more = (named >> 32, named, np.ones(len(named)))
        counts = Counts(
            *(np.append(old, new.astype(np.int32)) for old, new in zip(counts, more, strict=True))
        )
    shape = (table.entity_count, len(table.feature_hashes))
    matrix = sparse.coo_array(
        (counts.counts.astype(np.float64), (counts.names, counts.features)), shape
    ).tocsc()
    copies = np.flatnonzero(shares != 1)
    members, features = table.members.take(copies), table.features.take(copies)
    owners = _as_matrix(members, np.ones(len(members.ids)), shape[0]).T
    counted = owners @ _as_matrix(features, np.ones(len(features.ids)), shape[1])
    shared = owners @ _as_matrix(features, shares[copies][features.owners], shape[1])
    return _columns(sparse.csc_array(matrix - counted + shared))


def _as_matrix(rows: Ragged, values: Floats, width: int) -> "sparse.csr_array[np.float64]":
    return sparse.csr_array((values, rows.ids, rows.starts.astype(np.int32)), shape=(rows.height, width))


def _followers(table: PostTable) -> int:
    return int(table.follows.followers[-1]) + 1 if len(table.follows.followers) else 0


def _followed(table: PostTable, present: Mask) -> Ragged:
    followers, followed = table.follows
    kept = present[followers] & present[followed]
    return Ragged(
        offsets_from_lengths(np.bincount(followers[kept], minlength=_followers(table))), followed[kept]
    )


def _spots(table: PostTable, shares: Floats) -> tuple[Ragged, Floats]:
    where = table.place_features
    members = table.members.take(where.posts)
    rows, shape = members.owners, (table.entity_count, len(where.spot_cells))
    values = (where.weights * shares[where.posts])[rows]
    return _columns(sparse.coo_array((values, (members.ids, where.spots[rows])), shape).tocsc())


def _columns(matrix: "sparse.csc_array[np.float64]") -> tuple[Ragged, Floats]:
    matrix.sort_indices()
    return Ragged(matrix.indptr.astype(np.int64), matrix.indices), matrix.data
