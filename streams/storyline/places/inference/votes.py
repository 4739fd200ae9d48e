"""Votes for cities: a sparse row for each voter, kept short so that no hub makes work for its fans."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from storyline.arrays.jit import kernel
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Ids, Longs

Matrix: TypeAlias = "sparse.csr_array[np.float64]"

_KEPT = 8


def indicator_matrix(rows: Ragged, width: int) -> Matrix:
    """Converts ragged rows of ids to a sparse matrix with a 1 for each id."""
    return sparse.csr_array((np.ones(len(rows.ids)), rows.ids, rows.starts), (rows.height, width))


def tally(rows: Ids, columns: Ids, shape: tuple[int, int]) -> Matrix:
    """Returns a sparse matrix that counts how often each pair of a row and a column occurs."""
    return sparse.coo_array((np.ones(len(rows)), (rows, columns)), shape).tocsr()


def scaled(votes: Matrix, factors: Floats) -> Matrix:
    """Multiplies each row of a sparse matrix by its factor."""
    data = votes.data * np.repeat(factors, np.diff(votes.indptr))
    return sparse.csr_array((data, votes.indices, votes.indptr), votes.shape)


def weighted(votes: Matrix, factors: Floats) -> Matrix:
    """Multiplies each column of a sparse matrix by its factor."""
    return sparse.csr_array((votes.data * factors[votes.indices], votes.indices, votes.indptr), votes.shape)


def shares(votes: Matrix, abstaining: float = 1e-12) -> Matrix:
    """Normalises each row of votes to sum to 1, or to less with some `abstaining`."""
    return scaled(votes, 1 / (votes.sum(axis=1) + abstaining))


def leaders(votes: Matrix, count: int) -> tuple[Ids, Floats]:
    """Returns each row's `count` cities with most votes, and those votes. Padded with -1.

    A tie goes to the lower number.
    """
    return _leaders(votes.indptr.astype(np.int64), votes.indices.astype(np.int32), votes.data, count)


def pruned(votes: Matrix) -> Matrix:
    """Keeps only the eight cities with most votes in each row."""
    cities, values = leaders(votes, _KEPT)
    kept = Ragged(np.arange(0, cities.size + 1, _KEPT), cities.ravel()).keep(cities.ravel() >= 0)
    return sparse.csr_array((values[cities >= 0], kept.ids, kept.starts), votes.shape)


def support(votes: Matrix, cities: Ids, points: Floats, reach_km: float) -> Floats:
    """Returns the votes for each row's `cities`, counting votes for other cities by their nearness."""
    starts, voted = votes.indptr.astype(np.int64), votes.indices.astype(np.int32)
    return _support(starts, voted, votes.data, cities, points, reach_km)


def density(counts: Floats, points: Floats, reach_km: float) -> Floats:
    """Returns the share of the counted accounts that are near each city, weighted by nearness."""
    everyone = sparse.csr_array(counts[None] / max(counts.sum(), 1))
    return np.ravel(support(everyone, np.arange(len(points), dtype=np.int32)[None], points, reach_km))


@kernel
def nearness(squared_km: Floats, reach_km: float) -> Floats:
    """Converts squared distances to weights: 1 at zero, 0.44 at the reach, 0.01 at four times that."""
    near: Floats = 1 / (1 + squared_km / (2 * reach_km**2)) ** 2
    return near


@kernel
def _support(
    starts: Longs, voted: Ids, votes: Floats, cities: Ids, points: Floats, reach_km: float
) -> Floats:
    found = np.zeros(cities.shape)
    for row in range(len(cities)):
        for column, city in enumerate(cities[row]):
            if city < 0:
                break
            x, y, z = points[city, 0], points[city, 1], points[city, 2]
            for at in range(starts[row], starts[row + 1]):
                other = voted[at]
                squared = (
                    (points[other, 0] - x) ** 2 + (points[other, 1] - y) ** 2 + (points[other, 2] - z) ** 2
                )
                found[row, column] += votes[at] * nearness(squared, reach_km)
    return found


@kernel
def _leaders(starts: Longs, voted: Ids, votes: Floats, count: int) -> tuple[Ids, Floats]:
    cities, values = np.full((len(starts) - 1, count), -1, np.int32), np.zeros((len(starts) - 1, count))
    for row in range(len(cities)):
        for at in range(starts[row], starts[row + 1]):
            city, value, place = voted[at], votes[at], min(count, at - starts[row])
            while place and (value, -city) > (values[row, place - 1], -cities[row, place - 1]):
                if place < count:
                    cities[row, place], values[row, place] = cities[row, place - 1], values[row, place - 1]
                place -= 1
            if place < count and value > 0:
                cities[row, place], values[row, place] = city, value
    return cities, values
