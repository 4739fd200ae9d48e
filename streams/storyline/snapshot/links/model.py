"""The link model: scores two subjects, and says how often random entities as active score as well."""

import math
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import on_all_cores
from storyline.arrays.ops import distinct, intersection
from storyline.arrays.types import Floats, Ids, Longs
from storyline.snapshot.coherence import count_pair_posts
from storyline.snapshot.links.profiles import Profiler, Profiles, Subject
from storyline.snapshot.links.signals import FLOORS, measure_signals
from storyline.snapshot.links.weights import WEIGHTS

SAMPLES = 400  # pairs for each two bands of activity
_BANDS = np.array([2, 4, 10, 25, 75, 250, 1000, 5000])  # the least posts of each band but the first
_SMALLEST_POOL, _LARGEST_POOL = 24, 160
_TAIL = 0.04  # the share of the best scores through which a tail is drawn
_LEAST_TAIL = 6
_SLIGHT = 0.02  # a share of an end's posts that changes its profile too little to make it again
_KNOWN, _LEAST_KNOWN = 1000, 50  # entities; posts
_PROFILES_KEPT = 2048
_COMPANY_WEIGHT = 1.5  # of the log of each end's recent company, beside the score
_FIRST = np.zeros(1, np.int64)


class Sample(NamedTuple):
    """What random pairs of entities from two bands of activity have in common."""

    low: int
    high: int
    shared: Longs  # how many posts each pair shares
    scores: Floats  # of pairs that share none, ascending


class Link(NamedTuple):
    """How two subjects are linked by the posts that they don't share."""

    chance: float  # the share of random pairs, as active and without a shared post, that score as well
    prospect: float | None  # ranks pairs by how likely a post is to name both later; None if one has


class Calibration(NamedTuple):
    """What a build works out ahead, so that no request about a well-known entity has to."""

    samples: list[Sample]
    known: Ids  # the entities with the most posts, ascending
    profiles: Profiles  # of `known`


class LinkModel:
    """Scores pairs of subjects, and turns a score into a chance by comparing it with those of random pairs.

    Each sample is drawn when first needed. The draws depend only on the posts, so nodes agree.
    """

    def __init__(
        self, profiler: Profiler, ahead: Calibration | None = None, weights: dict[str, float] = WEIGHTS
    ) -> None:
        self.profiler, self._weights = profiler, np.array([weights[name] for name in FLOORS])
        self._samples = {(sample.low, sample.high): sample for sample in ahead.samples} if ahead else {}
        self._known = (
            {entity: (ahead.profiles, np.array([row])) for row, entity in enumerate(ahead.known.tolist())}
            if ahead
            else {}
        )
        self._pools: dict[int, tuple[Ids, Profiles]] = {}
        self._entity_profile = lru_cache(_PROFILES_KEPT)(
            lambda each: profiler.profile([profiler.subject(each)])
        )
        self._entity_company = lru_cache(_PROFILES_KEPT)(
            lambda each: profiler.company(profiler.subject(each))
        )

    def rate(self, start: Subject, end: Subject) -> Link:
        """Returns a link's chance, which discounts how active its ends are, and its prospect.

        If the two share many of their posts, those are left out, so this is what the rest show.
        """
        shared = intersection(start.posts, end.posts)
        if entangled := len(shared) > _SLIGHT * min(len(start.posts), len(end.posts)):
            start, end = (each._replace(posts=np.setdiff1d(each.posts, shared)) for each in (start, end))
        if not (len(start.posts) and len(end.posts)):
            return Link(1.0, None)
        left, right = (
            self._known.get(each.entity) or (self._entity_profile(each.entity), _FIRST)
            if each.entity >= 0 and not entangled
            else (self.profiler.profile([each]), _FIRST)
            for each in sorted((start, end), key=lambda each: each.entity)
        )
        score = float(self._score(*left, *right)[0])
        chance = _tail_share(self._sample_like(len(start.posts), len(end.posts)).scores, score)
        if len(shared):
            return Link(chance, None)
        company = self._recent_company(start) * self._recent_company(end)
        return Link(chance, round(score + _COMPANY_WEIGHT * math.log(company), 2))

    def chances(self, start: Subject, ends: list[Subject]) -> list[float]:
        """Returns the `chance` of one subject with each of many others, with which it shares no post."""
        profiles, rows = self.profiler.profile([start, *ends]), np.arange(1, len(ends) + 1)
        scores = self._score(profiles, np.zeros_like(rows), profiles, rows).tolist()
        return [
            _tail_share(self._sample_like(len(start.posts), len(end.posts)).scores, score)
            for end, score in zip(ends, scores, strict=True)
        ]

    def direct_chance(self, start: Subject, end: Subject, shared_posts: int) -> float:
        """Returns the share of random pairs that have as many posts in common."""
        shared = self._sample_like(len(start.posts), len(end.posts)).shared
        return _cautious_share(int(np.count_nonzero(shared >= shared_posts)), len(shared))

    def calibrate(self) -> Calibration:
        """Draws every sample that a request about entities can need, and profiles the best known."""
        activity = self.profiler.index.by_entity.lengths
        bands = distinct(_BANDS.searchsorted(activity[activity > 0], "right")).tolist()
        cells = list(combinations_with_replacement(bands, 2))[::-1]
        on_all_cores(lambda a, b: [self._pool(band) for band in bands[a:b]], len(bands), step=1)
        on_all_cores(lambda a, b: [self._sample(*cell) for cell in cells[a:b]], len(cells), step=1)
        best = np.argsort(-activity, kind="stable")[:_KNOWN]
        known = np.sort(best[activity[best] >= _LEAST_KNOWN]).astype(np.int32)
        profiles = self.profiler.profile(list(map(self.profiler.subject, known.tolist())))
        return Calibration([self._samples[cell] for cell in cells], known, profiles)

    def _recent_company(self, subject: Subject) -> float:
        return self._entity_company(subject.entity) if subject.entity >= 0 else self.profiler.company(subject)

    def _score(self, left: Profiles, lefts: Longs, right: Profiles, rights: Longs) -> Floats:
        signals = measure_signals(self.profiler.index.pairs, left, lefts, right, rights)
        scores: Floats = (signals @ self._weights).round(4)  # the order of a sum must break no tie
        return scores

    def _sample_like(self, *activities: int) -> Sample:
        return self._sample(*sorted(_BANDS.searchsorted(activities, "right").tolist()))

    def _sample(self, low: int, high: int) -> Sample:
        if (low, high) not in self._samples:
            (left, left_profiles), (right, right_profiles) = self._pool(low), self._pool(high)
            cells = len(left) * len(right)
            drawn = np.random.default_rng([low, high]).choice(cells, min(cells, 2 * SAMPLES), replace=False)
            rows = np.column_stack(np.divmod(drawn, max(len(right), 1)))
            ends = np.sort(np.column_stack([left[rows[:, 0]], right[rows[:, 1]]]).astype(np.int64))
            first = np.sort(np.unique(ends[:, 0] << 32 | ends[:, 1], return_index=True)[1])
            first = first[ends[first, 0] != ends[first, 1]]
            shared = count_pair_posts(self.profiler.index.pairs, ends[first])
            lefts, rights = rows[first[shared == 0][:SAMPLES]].T.copy()
            scores = np.sort(self._score(left_profiles, lefts, right_profiles, rights))
            self._samples[low, high] = Sample(low, high, shared, scores)
        return self._samples[low, high]

    def _pool(self, band: int) -> tuple[Ids, Profiles]:
        """Returns some of a band's entities, or the nearest in activity if it has few, and their profiles."""
        if band not in self._pools:
            activity = self.profiler.index.by_entity.lengths
            pool = np.flatnonzero((_BANDS.searchsorted(activity, "right") == band) & (activity > 0))
            if len(pool) < _SMALLEST_POOL:
                active = np.flatnonzero(activity)
                middle = np.median(activity[pool]) if len(pool) else _BANDS[max(band - 1, 0)]
                distances = np.abs(np.log(activity[active] / middle))
                pool = active[np.argsort(distances, kind="stable")[:_SMALLEST_POOL]]
            drawn = np.random.default_rng(band).permutation(pool)[:_LARGEST_POOL].astype(np.int32)
            self._pools[band] = drawn, self.profiler.profile(list(map(self.profiler.subject, drawn.tolist())))
        return self._pools[band]


def _tail_share(scores: Floats, score: float) -> float:
    """Returns the share of ascending scores that reach one. Among the best few, it falls exponentially."""
    tail, as_good = int(_TAIL * len(scores)), len(scores) - int(scores.searchsorted(score))
    if tail < _LEAST_TAIL or as_good > tail or score <= scores[-tail - 1]:
        return _cautious_share(as_good, len(scores))
    base = float(scores[-tail - 1])
    spread = max(float(scores[-tail:].mean()) - base, 0.1)
    return _cautious_share(tail, len(scores)) * math.exp(max((base - score) / spread, -30))


def _cautious_share(count: int, total: int) -> float:
    """Returns a share raised by its standard error, so that a lucky sample makes few pairs notable."""
    return min((count + 1 + math.sqrt(count + 1)) / (total + 1), 1.0)
