"""Dynamic Query Expansion (Storytelling, §III-B): from the posts that match a seed to all on its subject.

Terms and posts weigh each other in turn, until the related posts stop changing:

    weight(term) = log odds that another post with the term is related, over those of any post
    score(post)  = Σ weight(its terms) / √(its terms) + time · log(how much the seed is used around then)

A post never vouches for its own terms, and the periods come from the seed alone. Both keep a flood from
drifting to all floods.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Ids, Mask

_ROUNDS = 6
_PRIOR_POSTS = 4.0  # of ordinary odds, added to each term's
_TIME = 2.0
_THRESHOLD = 5.0
_RARITY = 0.5  # the rarer the seed, the more a post must show
_NARROWEST_WINDOW = 50  # posts on either side
_QUIET = 0.02  # the least use of the seed that any period is taken to have


class Expansion(NamedTuple):
    """The result of query expansion: the related posts, and each term's weight and uses."""

    posts: Ids
    weights: Floats  # of each term
    uses: Floats  # how many of `posts` have each term


def expand(by_term: Ragged, matches: Ids, size: int) -> Expansion:
    """Grows the posts that match a seed into all those on its subject, and weighs their terms.

    `by_term` lists each term's posts, which are numbered below `size` in order of time.
    """
    holders = sparse.csr_array(
        (np.ones(len(by_term.ids)), by_term.ids, by_term.starts), (by_term.height, size)
    )
    totals = by_term.lengths.astype(np.float64)
    shared = totals > 1
    by_post: sparse.csc_array[np.float64] = holders.T
    scale = 1 / np.sqrt(np.maximum(by_post @ shared.astype(np.float64), 1))
    seeded = np.zeros(size, np.bool_)
    seeded[matches] = True
    related, weights = seeded, np.zeros(by_term.height)
    if 0 < len(matches) < size:
        needed = _THRESHOLD - _RARITY * np.log(len(matches) / size) - _TIME * _timeliness(seeded)
        for _ in range(_ROUNDS):
            uses, share = holders @ related.astype(np.float64), float(related.mean())
            weights = _log_odds(np.minimum(uses, totals - 1), totals - 1, share) * shared
            without_own = _log_odds(np.maximum(uses - 1, 0), totals - 1, share) * shared
            scores = (
                np.where(related, np.asarray(by_post @ without_own), np.asarray(by_post @ weights)) * scale
            )
            related, before = seeded | (scores > needed), related
            if related.all() or np.array_equal(related, before):
                break
    return Expansion(np.flatnonzero(related).astype(np.int32), weights, holders @ related.astype(np.float64))


def _log_odds(related: Floats, others: Floats, share: float) -> Floats:
    related, others = related.clip(0), others.clip(0)
    odds = (related + _PRIOR_POSTS * share) / (others - related + _PRIOR_POSTS * (1 - share))
    return np.log(odds * (1 - share) / share)


def _timeliness(seeded: Mask) -> Floats:
    """Returns the log of how much the seed is used around each post, against its usual rate.

    The window is counted in posts, so that it suits one evening as well as years.
    """
    size, running = len(seeded), np.concatenate([[0], np.cumsum(seeded)])
    window, posts = max(_NARROWEST_WINDOW, size // running[-1] // 2), np.arange(size)
    first, last = np.maximum(posts - window, 0), np.minimum(posts + window + 1, size)
    around: Floats = (running[last] - running[first]) / (last - first)
    return np.log(around / float(seeded.mean()) + _QUIET)
