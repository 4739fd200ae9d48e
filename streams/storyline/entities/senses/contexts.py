"""What surrounds a name in each of its posts, and how alike two such contexts are."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs, Mask, Singles
from storyline.entities.senses.embeddings import Sparse, TermEmbeddings
from storyline.topics.embeddings import unit_vectors

_SAME_TERMS = 0.5  # a cosine
_SAME_WORDING = 0.42  # the same, over pairs of adjacent terms
_FEWEST_PAIRS = 4  # so that sharing the name alone is not sharing the wording


class Contexts(NamedTuple):
    """What surrounds a name in each of its posts, as a sparse vector of terms and a dense embedding.

    Rows have length 1, or 0 if nothing is known of them.
    """

    terms: Hashes  # ascending; the columns of `said`
    said: "Sparse[np.float32]"
    colours: Singles

    def take(self, rows: Longs | Ids) -> "Contexts":
        """Returns the contexts in these rows."""
        return Contexts(self.terms, self.said[rows], self.colours[rows])

    def overlaps(self) -> Singles:
        """Returns the matrix of cosines between every two posts' terms."""
        return _overlaps(self.said.indptr, self.said.indices, self.said.data, len(self.terms))


def build_contexts(posts: Ragged, hashes: Hashes, own: Hashes, embeddings: TermEmbeddings) -> Contexts:
    """Builds the context vectors of a name's posts from the terms around it.

    `posts` holds each post's terms in order, as positions in `hashes`.

    The name's `own` terms are left out, and a term counts up to twice as much for standing near them.
    """
    used, inverse = np.unique(posts.ids, return_inverse=True)
    terms, ranks = np.unique(hashes[used], return_inverse=True)
    columns = ranks[inverse].astype(np.int32)
    weights, colours = embeddings.describe(terms)
    values = weights[columns] * _nearness(posts.starts, np.isin(terms, own)[columns])
    said = _summed(Ragged(posts.starts, columns), values.astype(np.float32), len(terms))
    said.eliminate_zeros()
    owners = np.repeat(np.arange(posts.height), np.diff(said.indptr))
    said.data /= np.sqrt(np.bincount(owners, said.data**2))[owners].astype(np.float32)
    return Contexts(terms, said, unit_vectors(said @ colours))


def drop_copies(posts: Ragged, overlaps: Singles, kept: int) -> Longs:
    """Returns the indices of the first `kept` posts, and of others that copy none before them.

    A post that says nothing is left out too.

    A copy has much the same telling terms or, whatever tags are stuck on it, the same wording.
    """
    follows = np.ones(len(posts.ids) + 1, np.bool_)
    follows[posts.starts] = False
    seconds = np.flatnonzero(follows)
    pairs, columns = np.unique(
        posts.ids[seconds - 1].astype(np.int64) << 32 | posts.ids[seconds], return_inverse=True
    )
    counts = (posts.lengths - 1).clip(0)
    values = np.repeat(1 / np.sqrt(counts.clip(_FEWEST_PAIRS)), counts).astype(np.float32)
    worded = _summed(Ragged(offsets_from_lengths(counts), columns.astype(np.int32)), values, len(pairs))
    return _originals(overlaps, _overlaps(worded.indptr, worded.indices, worded.data, len(pairs)), kept)


def _summed(rows: Ragged, values: Singles, width: int) -> "Sparse[np.float32]":
    """With each column once a row, or a post that repeats itself would cost the square of its repeats."""
    matrix: Sparse[np.float32] = Sparse(
        (values, rows.ids, rows.starts.astype(np.int32)), (rows.height, width)
    )
    matrix.sum_duplicates()
    return matrix


@kernel
def _originals(overlaps: Singles, wording: Singles, kept: int) -> Longs:
    copied = np.zeros(len(overlaps), np.bool_)
    chosen = np.zeros(len(overlaps), np.bool_)
    for post in range(len(overlaps)):
        if post < kept or (overlaps[post, post] > 0 and not copied[post]):
            chosen[post] = True
            copied |= (overlaps[post] > _SAME_TERMS) | (wording[post] > _SAME_WORDING)
    return np.flatnonzero(chosen)


@kernel
def _nearness(starts: Longs, own: Mask) -> Singles:
    """1 + 1 / the distance to the name, and 0 for the name itself."""
    distances = np.full(len(own), np.inf, np.float32)
    for post in range(len(starts) - 1):
        before, after = -np.inf, np.inf
        for step in range(starts[post + 1] - starts[post]):
            left, right = starts[post] + step, starts[post + 1] - 1 - step
            before, after = left if own[left] else before, right if own[right] else after
            distances[left] = min(distances[left], left - before)
            distances[right] = min(distances[right], after - right)
    return np.where(own, 0, 1 + 1 / distances).astype(np.float32)


@kernel
def _overlaps(starts: Ids, terms: Ids, values: Singles, width: int) -> Singles:
    # Each term's uses so far are a linked list, so no transpose is needed.
    size = len(starts) - 1
    overlaps = np.zeros((size, size), np.float32)
    last, earlier, owners = np.full(width, -1, np.int32), np.empty_like(terms), np.empty_like(terms)
    for post in range(size):
        for at in range(starts[post], starts[post + 1]):
            owners[at], earlier[at] = post, last[terms[at]]
            use = last[terms[at]] = at
            while use >= 0:
                overlaps[post, owners[use]] += values[at] * values[use]
                use = earlier[use]
        overlaps[:post, post] = overlaps[post, :post]
    return overlaps
