"""The array types that every step shares, and how kernels over them are compiled and run."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from storyline.compiling import compiled

Ids = NDArray[np.int32]
Longs = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]

P = ParamSpec("P")
T = TypeVar("T")

NO_IDS: Ids = np.empty(0, np.int32)


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compiles a function once, to run without the GIL.

    numba's cache doesn't notice a change in another file, so a kernel calls only kernels of its own.
    """
    return compiled(function)


def light_kernel(function: Callable[P, T]) -> Callable[P, T]:
    """A kernel that allocates nothing, and so needn't count references to each array that it is passed."""
    return compiled(function, allocates=False)


def on_all_cores(work: Callable[[int, int], T], count: int, *, step: int) -> list[T]:
    """Calls `work(start, stop)` over `range(count)` in pieces, and returns the results in order."""
    if count <= step:
        return [work(0, count)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda start: work(start, min(start + step, count)), range(0, count, step)))


def starts_of(lengths: NDArray[Any] | Sequence[int]) -> Longs:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def joined(parts: Iterable[NDArray[Any]], dtype: type[np.generic]) -> NDArray[Any]:
    return np.concatenate([np.empty(0, dtype), *parts])


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """`np.unique` by sorting, which is many times faster than its hashing on large integer arrays."""
    ordered = np.sort(values)
    return np.asarray(ordered[run_starts(ordered)])


def run_starts(values: NDArray[Any]) -> Mask:
    """True where a value differs from the one before it."""
    first = np.ones(len(values), np.bool_)
    first[1:] = values[1:] != values[:-1]
    return first


def find(ascending: Hashes, wanted: Hashes) -> tuple[Ids, Mask]:
    """Where those of `wanted` stand that are there, and which they are."""
    places = ascending.searchsorted(wanted).astype(np.int32)
    there = places < len(ascending)
    there[there] = ascending[places[there]] == wanted[there]
    return places[there], there


def looked_up(wanted: Hashes, keys: Hashes, values: Ids | None = None) -> Ids:
    """The value of each wanted key among ascending `keys`, by default its place there, or -1."""
    places, there = find(keys, wanted)
    found = np.full(len(wanted), -1, np.int32)
    found[there] = places if values is None else values[places]
    return found


class Rows(NamedTuple):
    """Rows of ids of any length: row `i` is `ids[starts[i]:starts[i + 1]]`."""

    starts: Longs
    ids: Ids

    @classmethod
    def concatenate(cls, parts: Sequence["Rows"]) -> "Rows":
        lengths = joined((part.lengths for part in parts), np.int64)
        return cls(starts_of(lengths), joined((part.ids for part in parts), np.int32))

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Longs:
        return np.diff(self.starts)

    @property
    def owners(self) -> Ids:
        """The row of each id."""
        return np.repeat(np.arange(self.height, dtype=np.int32), self.lengths)

    def owners_at(self, positions: Longs) -> Ids:
        """`owners[positions]`, without making all the others."""
        return (self.starts.searchsorted(positions, "right") - 1).astype(np.int32)

    def row(self, index: int) -> Ids:
        return self.ids[self.starts[index] : self.starts[index + 1]]

    def take(self, rows: NDArray[Any]) -> "Rows":
        starts, positions = self.locate(rows)
        return Rows(starts, self.ids[positions])

    def locate(self, rows: NDArray[Any]) -> tuple[Longs, Longs]:
        """The starts that these rows would have on their own, and where their ids stand now."""
        return _locate(self.starts, rows.astype(np.int64, copy=False))

    def keep(self, wanted: Mask) -> "Rows":
        return Rows(starts_of(wanted)[self.starts], self.ids[wanted])

    def renamed(self, new_ids: Ids) -> "Rows":
        return Rows(self.starts, new_ids[self.ids])

    def transposed(self, width: int) -> "Rows":
        """For each id below `width`, the rows that hold it, ascending and without repeats."""
        return Rows(*_transpose(self.starts, self.ids, width))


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


@kernel
def intersect(left: Ids, right: Ids) -> tuple[Longs, Longs]:
    """Where two ascending arrays hold equal ids, by galloping: O(short × log(long / short))."""
    swapped = len(left) > len(right)
    short, long = (right, left) if swapped else (left, right)
    in_short, in_long = np.empty(len(short), np.int64), np.empty(len(short), np.int64)
    found = at = 0
    for i, wanted in enumerate(short):
        step = 1
        while at + step <= len(long) and long[at + step - 1] < wanted:
            at += step
            step *= 2
        while step > 1:
            step //= 2
            if at + step <= len(long) and long[at + step - 1] < wanted:
                at += step
        if at < len(long) and long[at] == wanted:
            in_short[found], in_long[found] = i, at
            found += 1
    return (in_long[:found], in_short[:found]) if swapped else (in_short[:found], in_long[:found])


def common(left: Ids, right: Ids) -> Ids:
    return left.take(intersect(left, right)[0])
