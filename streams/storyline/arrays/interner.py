"""Numbers 64-bit hashes 0, 1, 2… in the order in which they first arrive."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.jit import kernel
from storyline.arrays.types import Hashes, Ids, Longs


def grow(array: NDArray[Any], size: int, fill: int = 0) -> NDArray[Any]:
    """Returns the array if it has room for `size` items, or else a padded copy that has."""
    if size <= len(array):
        return array
    larger = np.full(1 << (size - 1).bit_length(), fill, array.dtype)
    larger[: len(array)] = array
    return larger


class Interner:
    """Maps 64-bit hashes to dense ids. Open addressing takes 16 to 32 bytes a hash; a dict, over 100."""

    def __init__(self) -> None:
        self.size = 0
        self.hashes: Hashes = np.zeros(64, np.uint64)  # by number; valid below `size`
        self._table: Ids = np.full(128, -1, np.int32)

    def number(self, hashes: Hashes) -> Ids:
        """Returns the id of each hash, giving new ones the next free ids."""
        self.hashes = grow(self.hashes, self.size + len(hashes))
        if len(self._table) < 2 * len(self.hashes):
            self._table = np.full(2 * len(self.hashes), -1, np.int32)
            _number(self.hashes[: self.size], self._table, self.hashes, 0)
        numbers, self.size = _number(hashes, self._table, self.hashes, self.size)
        return numbers

    def find(self, hashes: Hashes) -> Ids:
        """Returns the id of each hash, or -1 for those that have none."""
        return _find(hashes, self._table, self.hashes)

    def add(self, hashes: Hashes) -> Longs:
        """Interns the hashes, and returns the index at which each new one first stands."""
        if not len(hashes):
            return np.empty(0, np.int64)
        known = self.size
        numbers, firsts = np.unique(self.number(hashes), return_index=True)
        return firsts[numbers >= known]

    def forget(self, numbers: Ids) -> None:
        """Retires these ids: their hashes get new ones if they come again."""
        self.hashes[numbers] = numbers

    def since(self, size: int) -> Hashes:
        """Returns the hashes that were added after the first `size`."""
        return self.hashes[size : self.size].copy()


@kernel
def _probe(value: np.uint64, table: Ids, known: Hashes) -> np.int64:
    mask = len(table) - 1
    at = np.int64((value * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & mask
    while table[at] >= 0 and known[table[at]] != value:
        at = (at + 1) & mask
    return at


@kernel
def _find(hashes: Hashes, table: Ids, known: Hashes) -> Ids:
    numbers = np.empty(len(hashes), np.int32)
    for i, value in enumerate(hashes):
        numbers[i] = table[_probe(value, table, known)]
    return numbers


@kernel
def _number(hashes: Hashes, table: Ids, known: Hashes, size: int) -> tuple[Ids, int]:
    numbers = np.empty(len(hashes), np.int32)
    for i, value in enumerate(hashes):
        at = _probe(value, table, known)
        if table[at] < 0:
            table[at], known[size] = size, value
            size += 1
        numbers[i] = table[at]
    return numbers, size
