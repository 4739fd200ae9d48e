"""How much each word, or entity, says about what a post is about."""

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Hashes, Singles

_PERIODS = 256
_LEAST_POSTS = 20  # a period
_COMMON = 0.05  # a word in this share of the posts says next to nothing
_FULL_BURST = 2.5
_STEADY = 0.2  # the weight of a word that is used evenly, beside one that comes in bursts


def compute_salience(by_word: Ragged, author_hashes: Hashes) -> Singles:
    """Returns each word's salience: its rarity times its burstiness, with a mean square of 1.

    "knows" and "tarmac" are about as rare, but only one belongs to an event. Burstiness is the log of how
    much likelier two uses of a word are to fall in one period than two random posts are. A word that
    one account keeps to itself is a signature, and loses by it. `author_hashes` has each post's author or
    0, and the posts must be numbered in order of time.
    """
    posts, uses = len(author_hashes), by_word.lengths.astype(np.float64)
    periods = min(max(posts // _LEAST_POSTS, 1), _PERIODS)
    together = (_pairs_in_one_period(by_word, posts, periods) * periods + 16) / (uses * (uses - 1) + 4)
    bursts = np.log(together).clip(0, _FULL_BURST) / _FULL_BURST
    rarity = np.log((posts + 1) / (uses + 0.5))
    weights = np.maximum(rarity + np.log(_COMMON), rarity / 20) * (_STEADY + (1 - _STEADY) * bursts)
    weights *= 1 - _repeats_by_author(by_word, author_hashes) / (uses + 2)
    mean_square = (weights**2 * uses)[uses > 0].sum() / max(uses.sum(), 1)
    salience: Singles = (weights / np.sqrt(mean_square or 1)).astype(np.float32)
    return salience


@kernel
def _pairs_in_one_period(by_word: Ragged, posts: int, periods: int) -> Floats:
    pairs = np.zeros(len(by_word.starts) - 1)
    for word in range(len(pairs)):
        run = period_end = 0
        for post in by_word.ids[by_word.starts[word] : by_word.starts[word + 1]]:
            if post >= period_end:
                run, period_end = 0, -(-(post * periods // posts + 1) * posts // periods)
            pairs[word] += 2 * run
            run += 1
    return pairs


@kernel
def _repeats_by_author(by_word: Ragged, author_hashes: Hashes) -> Floats:
    """How many uses of each word are by the author of one of the two before."""
    repeats = np.zeros(len(by_word.starts) - 1)
    for word in range(len(repeats)):
        last = before = np.uint64(0)
        for post in by_word.ids[by_word.starts[word] : by_word.starts[word + 1]]:
            repeats[word] += author_hashes[post] != 0 and (
                author_hashes[post] == last or author_hashes[post] == before
            )
            last, before = author_hashes[post], last
    return repeats
