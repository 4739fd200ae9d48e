"""Loads the shipped English word vectors. training/word_vectors.py writes them; NOTICE credits them."""

from functools import cache
from pathlib import Path

import numpy as np

from storyline.topics.word_vectors import WordVectors

WORD_VECTORS = Path(__file__).with_name("word_vectors.npz")


@cache
def load_word_vectors() -> WordVectors:
    """Reads the vectors, once in a process."""
    with np.load(WORD_VECTORS) as arrays:
        return WordVectors(arrays["hashes"], arrays["vectors"].view(np.uint8).ravel())
