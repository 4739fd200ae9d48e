"""A hash table from 64-bit hashes to any number of values each."""

import numpy as np

from storyline.arrays.interner import grow
from storyline.arrays.jit import kernel
from storyline.arrays.types import Hashes, Ids, Longs


class Multimap:
    """An append-only hash multimap. Entries are chained through arrays, and take 24 to 48 bytes each."""

    def __init__(self) -> None:
        self._size = 0
        self._keys: Hashes = np.zeros(64, np.uint64)
        self._values: Longs = np.zeros(64, np.int64)
        self._heads: Ids = np.full(64, -1, np.int32)  # the last entry of each bucket
        self._links: Ids = np.zeros(64, np.int32)  # the entry before each in its bucket

    def add(self, keys: Hashes, values: Longs | Ids) -> None:
        """Adds an entry for each key and its value."""
        first, stop = self._size, self._size + len(keys)
        self._keys, self._values = grow(self._keys, stop), grow(self._values, stop)
        self._keys[first:stop], self._values[first:stop], self._size = keys, values, stop
        if stop > len(self._heads):
            self._heads, self._links = (np.full(len(self._keys), -1, np.int32) for _ in range(2))
            first = 0
        _link(self._keys, self._heads, self._links, first, stop)

    def find(self, keys: Hashes) -> tuple[Longs, Longs]:
        """Returns, for each match, the index of its key in `keys` and its value."""
        asked, entries = _find(keys, self._keys, self._heads, self._links)
        return asked, self._values[entries]


@kernel
def _bucket(key: np.uint64, buckets: int) -> np.int64:
    return np.int64((key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & (buckets - 1)


@kernel
def _link(keys: Hashes, heads: Ids, links: Ids, first: int, stop: int) -> None:
    for entry in range(first, stop):
        bucket = _bucket(keys[entry], len(heads))
        links[entry], heads[bucket] = heads[bucket], entry


@kernel
def _find(wanted: Hashes, keys: Hashes, heads: Ids, links: Ids) -> tuple[Longs, Longs]:
    asked, entries = [], []
    for i, key in enumerate(wanted):
        entry = heads[_bucket(key, len(heads))]
        while entry >= 0:
            if keys[entry] == key:
                asked.append(i)
                entries.append(entry)
            entry = links[entry]
    return np.array(asked, np.int64), np.array(entries, np.int64)
