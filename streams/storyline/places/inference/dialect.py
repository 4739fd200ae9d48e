"""Regional speech: a ridge regression from all of an account's words to the regions of those who geotag."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.spatial.distance import cdist

from storyline.arrays.types import Floats, Ids
from storyline.places.inference.votes import Matrix, scaled, tally, weighted

_REGIONS, _APART_KM = 64, 80
_RIDGE = 1.0
_STEPS = 25


class Dialect(NamedTuple):
    """The regions that accounts' words point to, as predicted by a ridge regression."""

    leanings: Matrix  # how much likelier than usual each account is to be in the region around a city
    usual: Floats  # each such region's share of the accounts, by city


def word_vectors(words: Matrix) -> Matrix:
    """Converts accounts' word counts to unit TF-IDF vectors, without words that only one uses."""
    users, speakers = (
        np.bincount(words.indices, minlength=words.shape[1]),
        np.count_nonzero(np.diff(words.indptr)),
    )
    vectors = weighted(words.sqrt(), np.log((speakers + 1) / (users + 1)) * (users > 1))
    vectors.eliminate_zeros()
    return scaled(vectors, 1 / np.sqrt(vectors.power(2).sum(axis=1) + 1e-12))


def fit_dialect(vectors: Matrix, seeds: Matrix, accounts: Ids, points: Floats) -> Dialect:
    """Fits a ridge regression from words to regions on geotagging accounts, and applies it.

    Solves (XXᵀ + λI)·A = Y − mean by conjugate gradients, each step linear in the seeds' words.
    """
    seeded = np.flatnonzero(seeds.sum(axis=1))
    if not len(seeded):
        return Dialect(sparse.csr_array((len(accounts), len(points))), np.zeros(len(points)))
    centres, regions = _regions(seeds.sum(axis=0), points)
    targets = (seeds[seeded] @ regions).toarray()
    means, used = targets.mean(axis=0), np.unique(vectors[seeded].indices)
    known = vectors[seeded][:, used]

    def times(flat: Floats) -> Floats:
        product: Floats = np.asarray(known @ (known.T @ flat.reshape(targets.shape))).ravel()
        return product + _RIDGE * flat

    system = LinearOperator((targets.size, targets.size), times, dtype=np.float64)
    duals, _ = cg(system, (targets - means).ravel(), rtol=0.02, maxiter=_STEPS)
    leanings = vectors[accounts][:, used] @ (known.T @ duals.reshape(targets.shape))
    to_cities = tally(np.arange(len(centres), dtype=np.int32), centres, (len(centres), len(points)))
    return Dialect(sparse.csr_array(leanings) @ to_cities, means @ to_cities)


def _regions(counts: Floats, points: Floats) -> tuple[Ids, Matrix]:
    """The largest cities that lie apart, and for each city the nearest of them, if it is near."""
    free, centres = counts.copy(), list[int]()
    while free.any() and len(centres) < _REGIONS:
        centres.append(int(free.argmax()))
        free[np.linalg.norm(points - points[centres[-1]], axis=1) <= _APART_KM] = 0
    distances = cdist(points, points[centres])
    near = np.flatnonzero(distances.min(axis=1) <= 2 * _APART_KM).astype(np.int32)
    return np.array(centres, np.int32), tally(
        near, distances[near].argmin(axis=1).astype(np.int32), distances.shape
    )
