"""How often two random entities, about as active as a story's ends, have a story that scores as well."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from storyline.arrays import NO_IDS, Floats, Ids, Longs, distinct, on_all_cores
from storyline.stories.coherence import Subjects, bridges, shared_posts

SAMPLES = 199  # pairs for each two bands of activity
WORTHLESS = -6.0  # a score this low is no better than having no story
_BANDS = np.array([2, 4, 10, 25, 75, 250, 1000, 5000])  # the least number of posts in each band but the first
_SMALLEST_POOL = 24


class Sample(NamedTuple):
    """Random pairs from two bands."""

    low: int
    high: int
    indirect: bool  # whether pairs that share posts were scored too
    shared: Longs
    scores: Floats


class Chance:
    """Draws each sample when first needed. The draws depend only on the posts, so nodes agree."""

    def __init__(self, subjects: Subjects, samples: list[Sample]) -> None:
        self._subjects = subjects
        self._samples = {sample[:3]: sample for sample in samples}
        self._pools: dict[int, Ids] = {}

    def of(self, chain: list[int], score: float, *, indirect: bool) -> float:
        """A shared post beats any chain, unless it is forbidden; more shared posts beat fewer."""
        shared = shared_posts(self._subjects, *chain) if len(chain) == 2 else 0
        if not shared and score <= WORTHLESS:
            return 1.0
        low, high = sorted(self._band(end) for end in (chain[0], chain[-1]))
        sample = self._sample(low, high, indirect)
        if shared:
            as_good = sample.shared >= shared
        else:
            as_good = (sample.scores >= score) | (not indirect and sample.shared > 0)
        return (int(np.count_nonzero(as_good)) + 1) / (len(as_good) + 1)

    def calibrate(self) -> list[Sample]:
        """Draws every sample that a request for two entities with a direct hop allowed can need."""
        bands = distinct(_BANDS.searchsorted(np.diff(self._subjects.activity), "right")).tolist()
        cells = list(combinations_with_replacement(bands, 2))[::-1]
        on_all_cores(lambda a, b: [self._sample(*cell, False) for cell in cells[a:b]], len(cells), step=1)
        return [self._samples[low, high, False] for low, high in cells]

    def _band(self, entity: int) -> int:
        activity = self._subjects.activity
        return int(_BANDS.searchsorted(activity[entity + 1] - activity[entity], "right"))

    def _sample(self, low: int, high: int, indirect: bool) -> Sample:
        if (low, high, indirect) not in self._samples:
            left, right = self._pool(low), self._pool(high)
            cells = len(left) * len(right)
            drawn = np.random.default_rng([low, high]).choice(cells, min(cells, 2 * SAMPLES), replace=False)
            ends = zip(left[drawn // len(right)].tolist(), right[drawn % len(right)].tolist(), strict=True)
            pairs = list(dict.fromkeys((min(a, b), max(a, b)) for a, b in ends if a != b))[:SAMPLES]
            shared = np.array([shared_posts(self._subjects, *pair) for pair in pairs], np.int64)
            scores = np.full(len(pairs), -np.inf)
            for i in np.flatnonzero((shared == 0) | indirect):
                scores[i] = bridges(self._subjects, *pairs[i], NO_IDS, 3)[1].max(initial=-np.inf)
            self._samples[low, high, indirect] = Sample(low, high, indirect, shared, scores)
        return self._samples[low, high, indirect]

    def _pool(self, band: int) -> Ids:
        """The band's entities, widened to the nearest in activity if they are few."""
        if band not in self._pools:
            activity = np.diff(self._subjects.activity)
            pool = np.flatnonzero((_BANDS.searchsorted(activity, "right") == band) & (activity > 0))
            if len(pool) < _SMALLEST_POOL:
                active = np.flatnonzero(activity)
                middle = np.median(activity[pool]) if len(pool) else 1
                distances = np.abs(np.log(activity[active] / middle))
                pool = active[np.argsort(distances, kind="stable")[:_SMALLEST_POOL]]
            self._pools[band] = pool.astype(np.int32)
        return self._pools[band]
