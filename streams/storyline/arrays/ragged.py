"""A ragged array of ids: a CSR matrix without values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.jit import kernel
from storyline.arrays.ops import concatenate, offsets_from_lengths
from storyline.arrays.types import Ids, Longs, Mask


class Ragged(NamedTuple):
    """Rows of ids of any length: row `i` is `ids[starts[i]:starts[i + 1]]`."""

    starts: Longs
    ids: Ids

    @classmethod
    def concatenate(cls, parts: Sequence["Ragged"]) -> "Ragged":
        """Stacks the rows of several ragged arrays."""
        lengths = concatenate((part.lengths for part in parts), np.int64)
        return cls(offsets_from_lengths(lengths), concatenate((part.ids for part in parts), np.int32))

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self.starts) - 1

    @property
    def lengths(self) -> Longs:
        """The length of each row."""
        return np.diff(self.starts)

    @property
    def owners(self) -> Ids:
        """The row index of each item of `ids`."""
        return np.repeat(np.arange(self.height, dtype=np.int32), self.lengths)

    def row_indices_at(self, positions: Longs) -> Ids:
        """Returns the row index of each of these positions in `ids`."""
        return (self.starts.searchsorted(positions, "right") - 1).astype(np.int32)

    def row(self, index: int) -> Ids:
        """Returns the ids in one row."""
        return self.ids[self.starts[index] : self.starts[index + 1]]

    def take(self, rows: NDArray[Any]) -> "Ragged":
        """Returns a ragged array of these rows."""
        starts, positions = self.locate(rows)
        return Ragged(starts, self.ids[positions])

    def locate(self, rows: NDArray[Any]) -> tuple[Longs, Longs]:
        """Returns the starts that these rows would have on their own, and the positions of their ids."""
        return _locate(self.starts, rows.astype(np.int64, copy=False))

    def keep(self, wanted: Mask) -> "Ragged":
        """Returns the same rows with only the ids that a mask over `ids` selects."""
        return Ragged(offsets_from_lengths(wanted)[self.starts], self.ids[wanted])

    def renamed(self, new_ids: Ids) -> "Ragged":
        """Returns the same rows with each id `i` replaced by `new_ids[i]`."""
        return Ragged(self.starts, new_ids[self.ids])

    def transposed(self, width: int) -> "Ragged":
        """Returns, for each id below `width`, the rows that hold it, ascending and without repeats."""
        return Ragged(*_transpose(self.starts, self.ids, width))


def group_by_label(labels: Ids, count: int) -> Ragged:
    """Returns, for each label below `count`, the ascending positions that have it: a counting sort."""
    return Ragged(np.arange(len(labels) + 1), labels).transposed(count)


def group_rows(rows: Ids, ids: Ids, height: int) -> Ragged:
    """Builds a ragged array from ids and the row of each, which must be in order of row."""
    return Ragged(offsets_from_lengths(np.bincount(rows, minlength=height)), ids)


@kernel
def _locate(starts: Longs, rows: Longs) -> tuple[Longs, Longs]:
    taken = np.zeros(len(rows) + 1, np.int64)
    for i, row in enumerate(rows):
        taken[i + 1] = taken[i] + starts[row + 1] - starts[row]
    positions = np.empty(taken[-1], np.int64)
    for i, row in enumerate(rows):
        for k in range(taken[i + 1] - taken[i]):
            positions[taken[i] + k] = starts[row] + k
    return taken, positions


@kernel
def _transpose(starts: Longs, ids: Ids, width: int) -> tuple[Longs, Ids]:
    ends = np.zeros(width + 2, np.int64)
    last = np.full(width, -1, np.int32)
    for row in range(len(starts) - 1):
        for column in ids[starts[row] : starts[row + 1]]:
            ends[column + 2] += last[column] != row
            last[column] = row
    for column in range(width):
        ends[column + 2] += ends[column + 1]
    rows = np.empty(ends[-1], np.int32)
    last[:] = -1
    for row in range(len(starts) - 1):
        for column in ids[starts[row] : starts[row + 1]]:
            if last[column] != row:
                last[column] = row
                rows[ends[column + 1]] = row
                ends[column + 1] += 1
    return ends[:-1], rows
