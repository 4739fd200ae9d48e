"""The words that a stream has used lately, and how often."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.types import Hashes, Ids, Mask, Singles

MOST_WORDS = 50_000
_LEAST_USES = 0.05
_PRIOR_POSTS = 5.0
_PRIOR_USES = 0.6


class Vocabulary(NamedTuple):
    """The topic model's recent words, with counts of their posts that fade over time."""

    hashes: Hashes = np.empty(0, np.uint64)  # ascending
    uses: Singles = np.empty(0, np.float32)  # posts with each word
    posts: float = 0.0

    @property
    def shares(self) -> Singles:
        """The share of recent posts that have each word."""
        return self.uses / np.float32(self.posts + _PRIOR_POSTS)

    @property
    def weights(self) -> Singles:
        """Each word's squared inverse document frequency, less if hardly seen. Their mean use is 1."""
        uses = self.uses.astype(np.float64)
        squares = (np.log((self.posts + _PRIOR_POSTS) / (uses + 0.5)) * uses / (uses + _PRIOR_USES)) ** 2
        weights: Singles = (squares * (uses.sum() / ((squares * uses).sum() or 1))).astype(np.float32)
        return weights

    def extended(self, words: Hashes) -> tuple["Vocabulary", Ids, Ids]:
        """Adds words with a count of 0. Also returns each old word's new id, and each given word's."""
        given, inverse = np.unique(words, return_inverse=True)
        places = self.hashes.searchsorted(given)
        new = places == self.hashes.searchsorted(given, "right")
        ids = (places + np.cumsum(new) - new).astype(np.int32)
        old = np.ones(len(self.hashes) + np.count_nonzero(new), np.bool_)
        old[ids[new]] = False
        hashes, uses = np.empty(len(old), np.uint64), np.zeros(len(old), np.float32)
        hashes[ids], hashes[old], uses[old] = given, self.hashes, self.uses
        return Vocabulary(hashes, uses, self.posts), np.flatnonzero(old).astype(np.int32), ids[inverse]

    def counting(self, words: Ids, times: Singles, posts: float) -> "Vocabulary":
        """Returns the vocabulary with these uses of words, and this many posts, added to its counts."""
        uses = self.uses + np.bincount(words, times, len(self.uses)).astype(np.float32)
        return Vocabulary(self.hashes, uses, self.posts + posts)

    def faded(self, share: float) -> tuple["Vocabulary", Mask]:
        """Scales every count by `share`, and drops the least used words. Also returns which stay."""
        surplus = len(self.uses) - MOST_WORDS
        cut = np.sort(self.uses)[surplus - 1] if surplus > 0 else 0
        kept = self.uses > max(cut, _LEAST_USES)
        return Vocabulary(self.hashes[kept], self.uses[kept] * np.float32(share), self.posts * share), kept
