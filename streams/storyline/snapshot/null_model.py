"""How often two random entities, about as active as a story's ends, have a story that scores as well."""

import math
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import on_all_cores
from storyline.arrays.ops import distinct
from storyline.arrays.types import NO_IDS, Floats, Ids, Longs
from storyline.snapshot.coherence import INCOHERENT, CoherenceIndex, count_shared_posts, find_bridges
from storyline.topics.cosine import word_cosine

SAMPLES = 199  # pairs for each two bands of activity
_BANDS = np.array([2, 4, 10, 25, 75, 250, 1000, 5000])  # the least posts of each band but the first
_SMALLEST_POOL = 24
_UNALIKE = 0.005


class Sample(NamedTuple):
    """The shared posts and best story scores of random pairs of entities from two bands of activity."""

    low: int
    high: int
    shared: Longs  # how many posts each pair shares
    scores: Floats  # of pairs that share none


class NullModel:
    """Estimates a story's chance, by comparing it with those of random pairs of similar activity.

    Each sample is drawn when first needed. The draws depend only on the posts, so nodes agree.
    """

    def __init__(self, coherence: CoherenceIndex, samples: list[Sample]) -> None:
        self._coherence = coherence
        self._samples = {(sample.low, sample.high): sample for sample in samples}
        self._pools: dict[int, Ids] = {}

    def of(self, chain: list[int], score: float) -> float:
        """Returns the share of random pairs whose story scores at least as well as this chain.

        One hop is measured by its posts, against all pairs; a longer chain, against pairs that need one.

        The share is raised by its standard error, so that a lucky sample doesn't make stories notable.
        """
        if score <= INCOHERENT / 2:
            return 1.0
        start, end = chain[0], chain[-1]
        sample = self._sample(*sorted((self._band(start), self._band(end))))
        if len(chain) == 2:
            as_good = sample.shared >= count_shared_posts(self._coherence, start, end)
        else:
            as_good = sample.scores >= score + self._kinship(start, end)
        count = int(np.count_nonzero(as_good)) + 1
        return min((count + math.sqrt(count)) / (len(as_good) + 1), 1.0)

    def calibrate(self) -> list[Sample]:
        """Draws every sample that a request can need."""
        bands = distinct(_BANDS.searchsorted(self._coherence.by_entity.lengths, "right")).tolist()
        cells = list(combinations_with_replacement(bands, 2))[::-1]
        on_all_cores(lambda a, b: [self._sample(*cell) for cell in cells[a:b]], len(cells), step=1)
        return [self._samples[cell] for cell in cells]

    def _kinship(self, start: int, end: int) -> float:
        """A story counts for more between ends that are written about in the same words."""
        coherence = self._coherence
        posts = (coherence.by_entity.row(entity) for entity in sorted((start, end)))
        return coherence.costs.kinship * math.log(
            word_cosine(coherence.words, coherence.salience, *posts) + _UNALIKE
        )

    def _best_score(self, start: int, end: int) -> float:
        score = float(find_bridges(self._coherence, start, end, NO_IDS, 3)[1].max(initial=-np.inf))
        return score + self._kinship(start, end) if score > INCOHERENT / 2 else -np.inf

    def _band(self, entity: int) -> int:
        return int(_BANDS.searchsorted(len(self._coherence.by_entity.row(entity)), "right"))

    def _sample(self, low: int, high: int) -> Sample:
        if (low, high) not in self._samples:
            left, right = self._pool(low), self._pool(high)
            cells = len(left) * len(right)
            drawn = np.random.default_rng([low, high]).choice(cells, min(cells, 3 * SAMPLES), replace=False)
            ends = zip(left[drawn // len(right)].tolist(), right[drawn % len(right)].tolist(), strict=True)
            pairs = list(dict.fromkeys((min(a, b), max(a, b)) for a, b in ends if a != b))
            shared = [count_shared_posts(self._coherence, *pair) for pair in pairs]
            apart = [pair for pair, posts in zip(pairs, shared, strict=True) if not posts][:SAMPLES]
            scores = np.array([self._best_score(*pair) for pair in apart])
            self._samples[low, high] = Sample(low, high, np.array(shared, np.int64), scores)
        return self._samples[low, high]

    def _pool(self, band: int) -> Ids:
        """The band's entities, widened to the nearest in activity if they are few."""
        if band not in self._pools:
            activity = self._coherence.by_entity.lengths
            pool = np.flatnonzero((_BANDS.searchsorted(activity, "right") == band) & (activity > 0))
            if len(pool) < _SMALLEST_POOL:
                active = np.flatnonzero(activity)
                middle = np.median(activity[pool]) if len(pool) else 1
                distances = np.abs(np.log(activity[active] / middle))
                pool = active[np.argsort(distances, kind="stable")[:_SMALLEST_POOL]]
            self._pools[band] = pool.astype(np.int32)
        return self._pools[band]
