"""How alike the words of two sets of posts are."""

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Ids, Singles

_POSTS = 64  # of each set, spread evenly
_WORDS = 32  # of each post
_SLOTS = 8192  # twice the words of both sets


@kernel
def word_cosine(words: Ragged, salience: Singles, left: Ids, right: Ids) -> float:
    """Returns the cosine similarity of the words in two sets of posts.

    The cosine of the roots of each set's summed unit vectors; the roots keep one word from ruling it.
    """
    table = np.zeros(_SLOTS, np.int16)  # a word's row, from 1
    known, sums = np.empty(_SLOTS // 2 + 1, np.int32), np.empty((_SLOTS // 2 + 1, 2))
    count = 0
    for side, posts in enumerate((left, right)):
        for post in posts[:: (len(posts) - 1) // _POSTS + 1 if len(posts) else 1]:
            start = words.starts[post]
            own = words.ids[start : min(words.starts[post + 1], start + _WORDS)]
            norm = 1e-9
            for word in own:
                norm += salience[word] ** 2
            for word in own:
                at = word % _SLOTS
                while table[at] and known[table[at]] != word:
                    at = (at + 1) % _SLOTS
                if not table[at]:
                    count += 1
                    table[at], known[count], sums[count, 0], sums[count, 1] = count, word, 0.0, 0.0
                sums[table[at], side] += salience[word] / np.sqrt(norm)
    both = left_total = right_total = 0.0
    for row in range(1, count + 1):
        both += np.sqrt(sums[row, 0] * sums[row, 1])
        left_total, right_total = left_total + sums[row, 0], right_total + sums[row, 1]
    return both / max((left_total * right_total) ** 0.5, 1e-9)
