"""Word vectors from a truncated SVD of positive pointwise mutual information (PPMI).

    n[a, b]    = Σ 1 / distance, over the times that b is within 10 words of a
    lift[a, b] = n[a, b] over what independent words would give
    trust[a]   = min(a's uses, 3000) ^ 0.2
    M[a, b]    = trust[a] · log(1 + lift / e) · trust[b], or 0 where lift ≤ 1

M is symmetric. With M ≈ U·Λ·Uᵀ, found by subspace iteration, a word's vector points along its row of
U·|Λ|^¼ and is as long as its trust. Time and memory follow the number of distinct pairs.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from storyline.arrays.jit import kernel, light_kernel, on_all_cores
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Ids, Longs, Singles

SIZE = 100
LEAST_USES = 5

_WINDOW = 10
_TRUSTED_USES, _TRUST_POWER = 3000, 0.2
_SCALING = 0.25  # the power of the singular values
_SPARE = 28  # directions that are carried along, so that the first hundred settle sooner
_ITERATIONS = 5
_NEGLIGIBLE = 1e-11  # of the largest squared singular value
_BLOCK = 2048  # rows

_Indices = NDArray[np.uint32]  # numba checks a signed index for being negative at each use


class _Text(NamedTuple):
    tokens: _Indices  # of all posts, with the number of words as a mark before and after each
    starts: Longs  # of each word's places
    places: _Indices  # in `tokens`
    totals: Floats  # of each row of n


class _Block(NamedTuple):
    """Some rows of M."""

    starts: Longs
    columns: _Indices
    values: Singles


def frequent_ids(posts: Ragged) -> Ids:
    """Returns the ids of the words that are used often enough to get a vector, ascending."""
    return np.flatnonzero(np.bincount(posts.ids) >= LEAST_USES).astype(np.int32)


def ppmi_vectors(posts: Ragged, words: Ids, *, seed: int) -> Singles:
    """Trains a vector for each of `words` by an SVD of PPMI. One that meets no other gets zeros."""
    size = len(words)
    text = _Text(*_laid_out(posts, _word_positions(posts, words), size))
    trust = (np.diff(text.starts).clip(max=_TRUSTED_USES) ** _TRUST_POWER).astype(np.float32)
    blocks = on_all_cores(lambda a, b: _Block(*_rows(text, trust, a, b)), size, step=_BLOCK)

    def times(dense: Singles) -> Singles:
        product = np.zeros_like(dense)
        on_all_cores(lambda a, b: _multiply(blocks[a // _BLOCK], dense, product[a:b]), size, step=_BLOCK)
        return product

    basis = np.random.default_rng(seed).random((size, SIZE + _SPARE), np.float32) - np.float32(0.5)
    for _ in range(_ITERATIONS):
        basis = _principal(times(basis), power=0)
    return np.asarray(unit_vectors(_principal(times(basis), power=_SCALING)[:, :SIZE]) * trust[:, None])


def group_vectors(groups: Ragged, posts: Ragged, words: Ids, vectors: Singles) -> Singles:
    """Returns a unit vector for each group of posts, from the vectors of the words that it favours.

    It is the direction of Σ uses · log(lift) · direction.
    """
    uses = count_uses(posts, words)
    held = _ones(groups, posts.height) @ uses
    shares = np.bincount(uses.indices) / max(uses.nnz, 1)
    expected = np.repeat(held.sum(axis=1), np.diff(held.indptr)) * shares[held.indices]
    held.data *= np.log(held.data / expected).clip(0)
    return unit_vectors(held @ unit_vectors(vectors))


def count_uses(posts: Ragged, words: Ids) -> "sparse.csr_array[np.float32]":
    """Returns the sparse matrix of posts by `words`, with each word's uses."""
    renamed = posts.renamed(_word_positions(posts, words))
    return _ones(renamed.keep(renamed.ids >= 0), len(words))


def unit_vectors(vectors: Singles) -> Singles:
    """Scales each vector to length 1. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...j,...j->...", vectors, vectors))[..., None]
    return np.asarray(vectors / (lengths + np.float32(1e-9)), np.float32)


def _word_positions(posts: Ragged, words: Ids) -> Ids:
    """Where each of the posts' words stands in `words`, or -1."""
    places = np.full(posts.ids.max(initial=0) + 1, -1, np.int32)
    places[words] = np.arange(len(words))
    return places


def _ones(rows: Ragged, width: int) -> "sparse.csr_array[np.float32]":
    return sparse.csr_array((np.ones(len(rows.ids), np.float32), rows.ids, rows.starts), (rows.height, width))


@kernel
def _laid_out(posts: Ragged, numbers: Ids, size: int) -> tuple[_Indices, Longs, _Indices, Floats]:
    tokens = np.full(len(posts.ids) + len(posts.starts), size, np.uint32)
    ends, totals, reach = np.zeros(size + 3, np.int64), np.zeros(size), np.zeros(_WINDOW + 1)
    for distance in range(1, _WINDOW + 1):
        reach[distance] = reach[distance - 1] + 1 / distance
    end = 0
    for post in range(len(posts.starts) - 1):
        first = end = end + 1
        for at in range(posts.starts[post], posts.starts[post + 1]):
            if numbers[posts.ids[at]] >= 0:
                tokens[end] = numbers[posts.ids[at]]
                end += 1
        for at in range(first, end):
            ends[tokens[at] + 2] += 1
            totals[tokens[at]] += reach[min(at - first, _WINDOW)] + reach[min(end - 1 - at, _WINDOW)]
    for word in range(size):
        ends[word + 2] += ends[word + 1]
    places = np.empty(end, np.uint32)  # the marks' come last
    for at in range(end):
        places[ends[tokens[at] + 1]] = at
        ends[tokens[at] + 1] += 1
    return tokens, ends[: size + 1], places, totals


@kernel
def _rows(text: _Text, trust: Singles, start: int, stop: int) -> tuple[Longs, _Indices, Singles]:
    size, total, totals = len(trust), text.totals.sum(), text.totals
    room = np.minimum(np.diff(text.starts[start : stop + 1]) * 2 * _WINDOW, size).sum()
    starts = np.zeros(stop - start + 1, np.int64)
    columns, values = np.empty(room, np.uint32), np.empty(room, np.float32)
    row, met, end = np.zeros(size, np.float32), np.empty(size + 1, np.uint32), 0
    for word in range(start, stop):
        count = _count(text.tokens, text.places[text.starts[word] : text.starts[word + 1]], row, met)
        for other in met[:count]:
            lift, row[other] = row[other] * total / (totals[word] * totals[other]), 0
            if lift > 1:
                columns[end], values[end] = other, trust[word] * np.log(1 + lift / np.e) * trust[other]
                end += 1
        starts[word - start + 1] = end
    return starts, columns[:end], values[:end]


@light_kernel
def _count(tokens: _Indices, places: _Indices, row: Singles, met: _Indices) -> int:
    """Fills a row of n, lists its columns in `met`, and returns their number."""
    count = 0
    for at in places:
        for side in (-1, 1):
            for distance in range(1, _WINDOW + 1):
                other = tokens[np.uint32(at + side * distance)]
                if other == len(row):
                    break
                met[np.uint32(count)] = other
                count += row[other] == 0
                row[other] += np.float32(1 / distance)
    return count


@light_kernel
def _multiply(block: _Block, dense: Singles, product: Singles) -> None:
    for row in range(len(product)):
        sums = product[row]
        for at in range(block.starts[row], block.starts[row + 1]):
            value, other = block.values[at], dense[block.columns[at]]
            for column in range(SIZE + _SPARE):
                sums[column] += value * other[column]


def _principal(tall: Singles, *, power: float) -> Singles:
    """U·Σ^power of a tall matrix, largest first, from its small Gram matrix. Past its rank, zeros."""
    precise = tall.astype(np.float64)
    squares, turn = np.linalg.eigh(precise.T @ precise)
    real = squares > _NEGLIGIBLE * squares[-1]
    scaled = turn * real * np.where(real, squares, 1) ** ((power - 1) / 2)
    return np.asarray(tall @ scaled[:, ::-1].astype(np.float32))
