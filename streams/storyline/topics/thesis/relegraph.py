"""ReLeGraph (thesis §3.3): a word's vector is its distribution over DeGPar's topics.

Each use of a word adds the shares that the topics own of that post's clique. The vector is the root of the
word's distribution less the root of all posts', so that topics that are everywhere count for nothing.
"""

import numpy as np

from storyline.arrays.jit import on_all_cores
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Singles
from storyline.topics.embeddings import SIZE, count_uses, unit_vectors
from storyline.topics.thesis.cliques import covered_shares, post_cliques
from storyline.topics.thesis.degpar import colour
from storyline.topics.thesis.random_indexing import build_context_vectors

_POSTS_AT_ONCE = 65_536


def relegraph_vectors(posts: Ragged, hashes: Hashes, words: Ids, *, seed: int) -> Singles:
    """Trains ReLeGraph's unit vector for each of `words`; zeros if none of its posts has a clique."""
    cliques = post_cliques(posts, build_context_vectors(posts, hashes, seed=seed), online=True)
    owners, uses = colour(cliques, SIZE), count_uses(posts, words)

    def summed(start: int, stop: int) -> Singles:
        shares = _shares(covered_shares(cliques, owners, SIZE, start, stop))
        return np.vstack([uses[start:stop].T @ shares, shares.sum(axis=0)])

    roots = np.sqrt(_shares(np.sum(on_all_cores(summed, posts.height, step=_POSTS_AT_ONCE), axis=0)))
    return unit_vectors((roots[:-1] - roots[-1]) * roots[:-1].any(axis=1, keepdims=True))


def _shares(weights: Singles) -> Singles:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True).clip(1e-9))
