"""Static word vectors that come from outside the corpus, and so know synonyms from the first post on."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import find_sorted
from storyline.arrays.types import Bytes, Hashes, Mask, Singles

DIMENSIONS = 128
LEVELS = 127  # a coordinate of 1
_NEAR = 0.7  # the cosine of "lawsuit" and "litigation" is above it, and of "lawsuit" and "damages" below


class WordVectors(NamedTuple):
    """A unit vector for each word that has one, in a signed byte a dimension."""

    hashes: Hashes = np.empty(0, np.uint64)  # ascending
    packed: Bytes = np.empty(0, np.uint8)

    def lookup(self, words: Hashes) -> tuple[Singles, Mask]:
        """Returns the vectors of those of some words that have one, and which those are."""
        rows, known = find_sorted(self.hashes, words)
        levels = self.packed.view(np.int8).reshape(-1, DIMENSIONS)[rows]
        return np.divide(levels, LEVELS, dtype=np.float32), known

    def near_words(self, word: int) -> Hashes:
        """Returns the hashes of the words that mean about the same as one, itself first."""
        own = np.array([word], np.uint64)
        vectors, known = self.lookup(own)
        if not known[0]:
            return own
        cosines = self.lookup(self.hashes)[0] @ vectors[0]
        return np.concatenate([own, self.hashes[(cosines >= _NEAR) & (self.hashes != own)]])


NO_VECTORS = WordVectors()
