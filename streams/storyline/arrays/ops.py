"""Small array operations: offsets, unique values, and search and intersection of sorted arrays."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.jit import kernel
from storyline.arrays.types import Hashes, Ids, Longs, Mask


def offsets_from_lengths(lengths: NDArray[Any] | Sequence[int]) -> Longs:
    """Returns 0 and the running totals of `lengths`: the row starts of a CSR matrix."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def concatenate(parts: Iterable[NDArray[Any]], dtype: type[np.generic]) -> NDArray[Any]:
    """Joins any number of arrays; with none, returns an empty one of `dtype`."""
    return np.concatenate([np.empty(0, dtype), *parts])


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """Returns the sorted unique values. On large integer arrays, many times faster than `np.unique`."""
    ordered = np.sort(values)
    return np.asarray(ordered[run_starts(ordered)])


def run_starts(values: NDArray[Any]) -> Mask:
    """Returns a mask that is True where a value differs from the one before it."""
    first = np.ones(len(values), np.bool_)
    first[1:] = values[1:] != values[:-1]
    return first


def find_sorted(ascending: Hashes, wanted: Hashes) -> tuple[Ids, Mask]:
    """Searches an ascending array. Returns the positions of the values found, and a mask of which were."""
    places = ascending.searchsorted(wanted).astype(np.int32)
    there = places < len(ascending)
    there[there] = ascending[places[there]] == wanted[there]
    return places[there], there


def lookup_sorted(wanted: Hashes, keys: Hashes, values: Ids | None = None) -> Ids:
    """Returns the value of each wanted key among ascending `keys`, by default its position, or -1."""
    places, there = find_sorted(keys, wanted)
    found = np.full(len(wanted), -1, np.int32)
    found[there] = places if values is None else values[places]
    return found


@kernel
def intersect_positions(left: Ids, right: Ids) -> tuple[Longs, Longs]:
    """Returns the positions of the ids that two ascending arrays share.

    It gallops, in O(short × log(long / short)).
    """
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


def intersection(left: Ids, right: Ids) -> Ids:
    """Returns the ids that two ascending arrays share."""
    return left.take(intersect_positions(left, right)[0])
