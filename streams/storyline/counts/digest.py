"""The digest by which nodes compare their counts: Σ hash(name) · hash(feature) · count, modulo 2⁶⁴.

A post is a feature of its names and of its reposters, under the hash of its id.
"""

import numpy as np

from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes
from storyline.counts.cooccurrence import Counts


def digest_counts(counts: Counts, name_hashes: Hashes, feature_hashes: Hashes) -> int:
    """Returns the part of the checksum that name-by-feature counts make."""
    return dot(name_hashes[counts.names] * counts.counts.astype(np.uint64), feature_hashes[counts.features])


def digest_posts(labels: Hashes, names: Ragged, name_hashes: Hashes) -> int:
    """Returns the part of the checksum that posts make, as features of their names."""
    return dot(name_hashes[names.ids], labels[names.owners])


def dot(left: Hashes, right: Hashes) -> int:
    """Returns the dot product of two arrays of hashes, modulo 2⁶⁴."""
    return int((left * right).sum())
