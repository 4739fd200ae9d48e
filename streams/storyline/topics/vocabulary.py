"""The words that a stream has used lately, and how often."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.types import Hashes, Ids, Mask, Singles

MOST_WORDS = 50_000
_LEAST_USES = 0.05
_PRIOR_POSTS = 5.0
_PRIOR_USES = 0.6


class Vocabulary(NamedTuple):
    """Counts fade, so they are not whole."""

    hashes: Hashes = np.empty(0, np.uint64)  # ascending
    uses: Singles = np.empty(0, np.float32)  # posts with each word
    posts: float = 0.0

    @property
    def shares(self) -> Singles:
        return self.uses / np.float32(self.posts + _PRIOR_POSTS)

    @property
    def weights(self) -> Singles:
        """Squared inverse document frequencies, less for words hardly seen, with a mean of 1 over uses."""
        uses = self.uses.astype(np.float64)
        squares = (np.log((self.posts + _PRIOR_POSTS) / (uses + 0.5)) * uses / (uses + _PRIOR_USES)) ** 2
        weights: Singles = (squares * (uses.sum() / ((squares * uses).sum() or 1))).astype(np.float32)
        return weights

    def extended(self, words: Hashes) -> tuple["Vocabulary", Ids, Ids]:
        """With these words too, as yet unused. Also the new id of each old word, and the id of each given."""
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
        uses = self.uses + np.bincount(words, times, len(self.uses)).astype(np.float32)
        return Vocabulary(self.hashes, uses, self.posts + posts)

    def faded(self, share: float) -> tuple["Vocabulary", Mask]:
        """With that share of every count, and without the least used words. Also which words stay."""
        surplus = len(self.uses) - MOST_WORDS
        cut = np.sort(self.uses)[surplus - 1] if surplus > 0 else 0
        kept = self.uses > max(cut, _LEAST_USES)
        return Vocabulary(self.hashes[kept], self.uses[kept] * np.float32(share), self.posts * share), kept
