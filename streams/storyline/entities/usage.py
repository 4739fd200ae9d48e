"""How a corpus uses each key: how often, as what, and in whose company."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from storyline.posts.names import Role

Indices = NDArray[np.int32]

_CROWD = 30  # a post with more names than this is a list, and says little about any of them


class Usage:
    """Statistics of occurrences, given as parallel arrays in order of post. Authors are no one's company.

    `keys` is sorted, and every figure is a count or is summed in key order, so none depends on the order
    of the posts. An account's key is its `@handle`.
    """

    def __init__(
        self,
        keys: Sequence[str],
        index: dict[str, int],
        post: Indices,
        key: Indices,
        role: NDArray[np.uint8],
        corrected: list[int],
    ) -> None:
        self.keys, self.index = keys, index
        self.post, self.key, self.role = post, key, role
        self._corrected = corrected
        by_role = np.bincount(key.astype(np.int64) * len(Role) + role, minlength=len(keys) * len(Role))
        self.by_role = by_role.reshape(len(keys), len(Role))
        self.count = self.by_role[:, : Role.AUTHOR].sum(axis=1)
        people, organisations = self.by_role[:, Role.PERSON], self.by_role[:, Role.ORGANISATION]
        self.person = (people > 0) & (people >= organisations)
        self.organisation = organisations > people
        self.given = self.by_role[:, Role.GIVEN] > 0
        self.fixed = self.given.copy()  # by a user's word, so that no rule joins it to another key
        self.fixed[corrected] = True

    def fixing(self, keys: list[int]) -> "Usage":
        """With these keys fixed too."""
        if not keys:
            return self
        return Usage(self.keys, self.index, self.post, self.key, self.role, self._corrected + keys)

    def merged(self, into: Indices) -> "Usage":
        """The same occurrences, with each key counted as `into[key]`."""
        return self.reread(into[self.key])

    def reread(self, meant: Indices) -> "Usage":
        """With each occurrence counted as the key that it means, or left out for -1."""
        known = meant >= 0
        return Usage(self.keys, self.index, self.post[known], meant[known], self.role[known], self._corrected)

    @cached_property
    def posts(self) -> sparse.csr_array:
        """Posts × keys, 1 where the post names or mentions the key."""
        said = self.role < Role.AUTHOR
        sizes = np.bincount(self.post[said], minlength=int(self.post.max(initial=0)) + 1)
        indptr = np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
        ones = np.ones(indptr[-1], np.int32)
        matrix = sparse.csr_array((ones, self.key[said], indptr), shape=(len(sizes), len(self.keys)))
        matrix.sum_duplicates()
        matrix.data[:] = 1
        return matrix

    @cached_property
    def company(self) -> sparse.csr_array:
        """Keys × keys: the number of posts that hold both. The diagonal is empty."""
        sizes = np.diff(self.posts.indptr)
        posts = self.posts[np.flatnonzero((sizes > 1) & (sizes <= _CROWD))]
        company = sparse.csr_array(posts.T.tocsr() @ posts)
        company.data[company.indices == np.repeat(np.arange(len(self.keys)), np.diff(company.indptr))] = 0
        company.eliminate_zeros()
        return sparse.csr_array(company.T.tocsr())  # symmetric, so this only sorts its rows

    def together(self, first: Indices, second: Indices) -> NDArray[np.int32]:
        """The number of posts that hold both keys of each pair."""
        return look_up(self.company, first, second)

    def likeness(self, first: Indices, second: Indices) -> NDArray[np.float64]:
        """The cosine between the company of each pair's keys. NaN if either has none but the other.

        A companion weighs `√(posts shared) · log(1 + all uses / its own)`: knowing a celebrity proves little.
        """
        smaller = np.diff(self.company.indptr)[first] <= np.diff(self.company.indptr)[second]
        first, second = np.where(smaller, first, second), np.where(smaller, second, first)
        rows = self.company[first]
        pair, companion = (
            np.repeat(np.arange(len(first)), np.diff(rows.indptr)),
            rows.indices.astype(np.int32),
        )
        both = np.sqrt(rows.data * self.together(second[pair], companion).astype(np.float64))
        product = np.bincount(pair, both * self._rarity[companion], len(first))
        mutual = self.together(first, second)
        lengths = [self._lengths[a] - mutual * self._rarity[b] for a, b in ((first, second), (second, first))]
        scale = np.where(np.minimum(*lengths) > 1e-6, lengths[0] * lengths[1], np.nan)
        return np.asarray(product / np.sqrt(scale))

    @cached_property
    def _rarity(self) -> NDArray[np.float64]:
        return np.asarray(np.log1p(self.count.sum() / np.maximum(self.count, 1)) ** 2)

    @cached_property
    def _lengths(self) -> NDArray[np.float64]:
        return np.asarray(self.company @ self._rarity)


def look_up(matrix: sparse.csr_array, rows: Indices, columns: Indices) -> NDArray[np.int32]:
    """`matrix[rows, columns]`, by bisecting all its sorted rows at once. SciPy may scan a row instead."""
    low, end = matrix.indptr[rows].astype(np.int64), matrix.indptr[rows + 1]
    high = end.astype(np.int64)
    open_ = np.flatnonzero(low < high)
    while len(open_):
        middle = (low[open_] + high[open_]) // 2
        below = matrix.indices[middle] < columns[open_]
        low[open_[below]], high[open_[~below]] = middle[below] + 1, middle[~below]
        open_ = open_[low[open_] < high[open_]]
    values = np.zeros(len(rows), np.int32)
    found = np.flatnonzero(low < end)
    found = found[matrix.indices[low[found]] == columns[found]]
    values[found] = matrix.data[low[found]]
    return values


def roots(into: Indices) -> Indices:
    """Where following `into` from each key ends."""
    while not np.array_equal(into, further := into[into]):
        into = further
    return into


def columns(pairs: Sequence[tuple[int, int]]) -> tuple[Indices, Indices]:
    first, second = np.array(pairs, np.int32).reshape(-1, 2).T
    return first, second
