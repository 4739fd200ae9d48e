"""Random indexing (thesis §2.5): each word has a sparse random index, and sums those of its neighbours.

    context(a) = Σ index(b) shifted by +1, over the distinct words b seen just after a
               + Σ index(b) shifted by -1, over those seen just before it

A pair counts once however often it occurs. The terms of each sum are kept in order of arrival, so a context
can be had as it stood at any post, and memory follows the number of pairs.
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays.interner import Interner
from storyline.arrays.jit import kernel
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs

DIMENSIONS = 2000
NON_ZEROS = 8
WINDOW = 2


class ContextVectors(NamedTuple):
    """Each word's random-indexing context, as a list of its neighbours' sparse indexes.

    Term `2 * b + side` is word b's index, shifted for a neighbour before (0) or after (1).
    """

    terms: Ragged  # of each word
    since: Ids  # the post that brought each of `terms.ids`
    places: Ids  # terms × NON_ZEROS; they hold +1 and -1 in turn


def number_words(starts: Longs, words: Hashes) -> tuple[Ragged, Hashes]:
    """Converts the result of `hash_words` to rows of word ids, and each id's hash, ascending."""
    numbering = Interner()
    posts = Ragged(starts, numbering.number(words))
    hashes, ranks = np.unique(numbering.since(0), return_inverse=True)
    return posts.renamed(ranks.astype(np.int32)), hashes


def build_context_vectors(posts: Ragged, hashes: Hashes, *, seed: int) -> ContextVectors:
    """Builds each word's context from its neighbours. An index depends on hash and seed alone."""
    shifted = random_indexes(hashes, seed=seed)[:, None, :] + np.array([[-1], [1]], np.int32)
    places = (shifted % DIMENSIONS).reshape(-1, NON_ZEROS)
    starts, terms, since = _first_meetings(posts, len(hashes))
    return ContextVectors(Ragged(starts, terms), since, places)


def random_indexes(hashes: Hashes, *, seed: int) -> Ids:
    """Returns the non-zero positions of each word's random index, by multiply-shift hashing."""
    factors = np.random.default_rng(seed).integers(2**64, size=NON_ZEROS, dtype=np.uint64) | np.uint64(1)
    mixed = (hashes ^ (hashes >> np.uint64(32)))[:, None] * factors
    return np.asarray((mixed >> np.uint64(32)) % np.uint64(DIMENSIONS), np.int32)


@kernel
def _first_meetings(posts: Ragged, size: int) -> tuple[Longs, Ids, Ids]:
    ends = np.zeros(size + 2, np.int64)
    for word in posts.ids:
        ends[word + 2] += 2 * WINDOW
    for word in range(size):
        ends[word + 2] += ends[word + 1]
    terms, since = np.full(ends[-1], -1, np.int32), np.empty(ends[-1], np.int32)
    for post in range(len(posts.starts) - 1):
        start, stop = posts.starts[post], posts.starts[post + 1]
        for at in range(start, stop):
            to = ends[posts.ids[at] + 1]
            ends[posts.ids[at] + 1] += 2 * WINDOW
            for near in range(max(at - WINDOW, start), min(at + WINDOW + 1, stop)):
                if near != at:
                    terms[to], since[to] = 2 * posts.ids[near] + (near > at), post
                    to += 1
    starts, met_by = np.zeros(size + 1, np.int64), np.full(2 * size, -1, np.int32)
    count = 0
    for word in range(size):
        for at in range(ends[word], ends[word + 1]):
            if terms[at] >= 0 and met_by[terms[at]] != word:
                met_by[terms[at]] = word
                terms[count], since[count] = terms[at], since[at]
                count += 1
        starts[word + 1] = count
    return starts, terms[:count].copy(), since[:count].copy()
