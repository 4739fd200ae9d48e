"""Counts how many posts have both a name and a feature. Ingest, re-resolving and views all use it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import concatenate, run_starts
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Ids, Longs


class Counts(NamedTuple):
    """A sparse matrix of post counts, names (or entities) by features. Entries of one cell add up."""

    names: Ids
    features: Ids
    counts: Ids

    @classmethod
    def concatenate(cls, parts: Sequence["Counts"]) -> "Counts":
        """Joins several matrices' entries, without summing them."""
        return cls(*(concatenate((part[i] for part in parts), np.int32) for i in range(3)))

    def negated(self) -> "Counts":
        """Returns the counts with their signs flipped."""
        return self._replace(counts=-self.counts)

    def renamed(self, new_names: Ids) -> "Counts":
        """Maps each name to its new number, and drops those that become -1."""
        names = new_names[self.names]
        kept = names >= 0
        return Counts(names[kept], self.features[kept], self.counts[kept])


def count_cooccurrences(names: Ragged, features: Ragged) -> Counts:
    """Counts the posts that have each name with each feature. Sorted by name, then feature."""
    cells = np.sort(_cells(names, features))
    first = np.flatnonzero(run_starts(cells))
    return _counts(cells[first], np.diff(first, append=len(cells)))


def sum_counts(parts: Sequence[Counts]) -> Counts:
    """Adds up count matrices. The sum is sorted by name and then feature, and has no empty cells."""
    names, features, counts = Counts.concatenate(parts)
    cells = names.astype(np.int64) << 32 | features
    order = np.argsort(cells)
    cells = cells[order]
    first = np.flatnonzero(run_starts(cells))
    sums = np.add.reduceat(counts[order], first)
    return _counts(cells[first][sums != 0], sums[sums != 0])


def _counts(cells: Longs, counts: Longs) -> Counts:
    return Counts((cells >> 32).astype(np.int32), cells.astype(np.int32), counts.astype(np.int32))


@kernel
def _cells(names: Ragged, features: Ragged) -> Longs:
    size = 0
    for post in range(len(names.starts) - 1):
        size += (names.starts[post + 1] - names.starts[post]) * (
            features.starts[post + 1] - features.starts[post]
        )
    cells = np.empty(size, np.int64)
    at = 0
    for post in range(len(names.starts) - 1):
        for name in names.ids[names.starts[post] : names.starts[post + 1]]:
            for feature in features.ids[features.starts[post] : features.starts[post + 1]]:
                cells[at] = np.int64(name) << 32 | feature
                at += 1
    return cells
