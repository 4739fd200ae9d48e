"""Measures each cluster of keys: how much it is used, as what kind, and in what contexts."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import distinct
from storyline.arrays.ragged import Ragged, group_rows
from storyline.arrays.types import Floats, Hashes, Ids, Longs, Mask
from storyline.entities.classifier import Features
from storyline.entities.dictionary import Dictionary
from storyline.entities.documents import Witnesses
from storyline.entities.spotting.mentions import Mentions, known_titles
from storyline.entities.spotting.screening import Screening
from storyline.entities.spotting.usage import Usage
from storyline.posts.names import Role

_SAMPLE = 100  # witnesses of a cluster, from which its contexts are taken
_LONGEST = 60  # items of a post that count: a longer one is a list or an article
_PERIODS = 60
_UNPOSTED = 0.5  # witnesses' worth of a name that only a verified profile gives
_ALIKE = 0.5  # the likeness of contexts at which they no longer count against a pair
_NOISE = 0.02  # a cosine that means nothing


class Background(NamedTuple):
    """The corpus's mentions and contexts, which stay the same while clusters grow."""

    dictionary: Dictionary
    usage: Usage
    screening: Screening
    mentions: Mentions
    witnesses: Witnesses
    times: Longs
    words: "Channel"
    authors: "Channel"
    periods: "Channel"


class Channel:
    """One kind of context: the items of each post, and how rare each item is."""

    def __init__(self, items: Ragged, weights: Floats, size: int) -> None:
        counts = _count(items, weights, size)
        self.items, self.rarity = items, np.log1p(weights.sum() / (counts + 1))
        typical = counts * self.rarity
        self.typical = typical / (np.sqrt(np.sort(typical**2).sum()) or 1)


def find_periods(times: Longs) -> Longs:
    """Returns boundaries that cut the dated posts into runs of equal size, over hours or years."""
    dated = np.sort(times[times >= 0])
    return np.unique(dated[np.arange(_PERIODS) * len(dated) // _PERIODS]) if len(dated) else dated


class Evidence:
    """The counts and contexts of one clustering. Arrays hold a cluster's figures at its root key."""

    def __init__(self, background: Background, roots: Ids, dropped: Mask | None = None) -> None:
        """A `dropped` cluster is still a companion, but has no name that others may join."""
        self.background, self.roots = background, roots
        self.dictionary, self.usage = background.dictionary, background.usage
        self.keys, size = self.dictionary.keys, len(roots)
        mentions, weights = background.mentions, background.witnesses.weights
        said = mentions.roles != Role.AUTHOR
        self.said = group_rows(mentions.posts[said], roots[mentions.keys[said]], len(weights))
        self.posts = self.said.transposed(size)
        self._written = group_rows(
            mentions.posts[~said], roots[mentions.keys[~said]], len(weights)
        ).transposed(size)
        self._samples, self.counts = _sample(self.posts, background.witnesses.of_post)
        own = (
            np.bincount(mentions.keys[said], weights[mentions.posts[said]], size)
            * 1.0
            * self.dictionary.names
        )
        self.in_posts: Mask = own > 0
        own[self.dictionary.verified_names & background.screening.valid & ~self.in_posts] = _UNPOSTED
        if dropped is not None:
            own[dropped[roots]] = 0
        self._own, self._total = own, np.maximum(np.bincount(roots, own, size), 1e-9)
        self.person = np.where(self._total > 1e-9, self._lean(), 0.5)
        traded = np.bincount(
            roots, np.bincount(mentions.keys, minlength=size) * self.dictionary.tickers, size
        )
        self.person[traded > self._total] = 0
        self.named: Mask = np.bincount(roots, own, size) > 0
        self.counts[self.named & (self.counts == 0)] = _UNPOSTED
        self.uses = own  # of each name itself, and not of its cluster

    def mean(self, values: Floats) -> Floats:
        """Averages a figure of names over each cluster, by use."""
        return np.bincount(self.roots, self._own * values, len(self.roots)) / self._total

    def _lean(self) -> Floats:
        """Estimates the probability that each cluster is a person. Its longer names tell most."""
        weights = self._own * np.where(self.dictionary.sizes > 1, 4, 1)
        total = np.bincount(self.roots, weights, len(weights))
        return np.bincount(self.roots, weights * self.background.screening.person, len(weights)) / (
            total + 1e-9
        )

    @cached_property
    def spellings(self) -> list[tuple[int, str, int]]:
        """Lists each name in use: its key, the key's text and its cluster's root."""
        used = np.flatnonzero(self._own > 0)
        texts = [self.keys[key] for key in used.tolist()]
        return list(zip(used.tolist(), texts, self.roots[used].tolist(), strict=True))

    @property
    def minor(self) -> Mask:
        """The names that their cluster seldom goes by, which propose no further candidates."""
        return self.uses < 0.05 * self.counts[self.roots]

    def together(self, first: Ids, second: Ids) -> Floats:
        """Counts the witnesses that have both clusters of each pair."""
        return _together(self.posts, self.posts, self.background.witnesses.of_post, first, second)

    def wrote_about(self, accounts: Ids, subjects: Ids) -> Floats:
        """Counts the witnesses in which each account is the author and names its subject."""
        return _together(self._written, self.posts, self.background.witnesses.of_post, accounts, subjects)

    def compare(self, sources: Ids, targets: Ids) -> Features:
        """Compares each pair's contexts: as cosines, and as the log of their lift over chance."""
        background = self.background
        nodes, pairs = np.unique(np.append(sources, targets), return_inverse=True)
        first, second = pairs[: len(sources)], pairs[len(sources) :]
        written = _sample(self._written.take(nodes), background.witnesses.of_post)[0]
        # An account that is seldom mentioned is better known by what it writes.
        rows = np.arange(len(nodes)) + len(nodes) * (written.lengths > 4 * self._samples.lengths[nodes])
        samples = Ragged.concatenate([self._samples.take(nodes), written]).take(rows)
        order = np.argsort(second, kind="stable")
        channels = {"companions": self._companions, "words": background.words}
        channels |= {"authors": background.authors, "time": background.periods}
        features: Features = {}
        for name, channel in channels.items():
            own = nodes if channel is self._companions else np.full(len(nodes), -1, nodes.dtype)
            vectors, values, typical = _vectors(samples, channel.items, channel.rarity, channel.typical, own)
            cosines = _cosines(Ragged(*vectors), values, first, second, order, len(channel.rarity))
            features[f"like_{name}"] = np.sqrt(cosines)
            features[f"lift_{name}"] = np.log(
                (cosines + _NOISE) / (typical[first] * typical[second] + _NOISE)
            )
        fewer = np.minimum(self.counts[sources], self.counts[targets])
        features["together"] = np.sqrt(self.together(sources, targets) / (fewer + 1))
        features["witnesses"] = np.log1p(fewer.clip(max=_SAMPLE))
        # Contexts that differ tell more, the more of them there are on both sides.
        shared = np.sqrt(features["like_words"] ** 2 + features["like_companions"] ** 2)
        sampled = np.minimum(samples.lengths[first], samples.lengths[second])
        features["unlike"] = np.log1p(sampled) * (1 - shared / _ALIKE).clip(0)
        return features

    def clash(self, sources: Ids, targets: Ids) -> Floats:
        """Estimates the probability that one of each pair is a person and the other is not."""
        ours, theirs = self.person[sources], self.person[targets]
        return np.asarray(ours * (1 - theirs) + theirs * (1 - ours))

    def compare_titles(self, titles: Hashes, targets: Ids) -> tuple[Mask, Mask]:
        """Tells whether posts put each title before its cluster's full names, or only other titles."""
        given, titled = self._titles
        fits = np.isin(titles + targets.astype(np.uint64), given)
        return fits, np.isin(titles, known_titles()) & ~fits & titled[targets]

    @cached_property
    def _titles(self) -> tuple[Hashes, Mask]:
        mentions, sizes = self.background.mentions, self.dictionary.sizes
        roots = self.roots[mentions.keys]
        kept = np.flatnonzero((mentions.titles != 0) & ((sizes[mentions.keys] > 1) | (sizes[roots] == 1)))
        titles, roots = mentions.titles[kept], roots[kept]
        titled = np.bincount(roots[np.isin(titles, known_titles())], minlength=len(sizes)) > 0
        return distinct(titles + roots.astype(np.uint64)), titled

    @cached_property
    def _companions(self) -> Channel:
        return Channel(self.said, self.background.witnesses.weights, len(self.roots))


@kernel
def _count(items: Ragged, weights: Floats, size: int) -> Floats:
    counts = np.zeros(size)
    for post in range(len(weights)):
        for at in range(items.starts[post], items.starts[post + 1]):
            counts[items.ids[at]] += weights[post]
    return counts


def _sample(posts: Ragged, witnesses: Ids) -> tuple[Ragged, Floats]:
    """Returns one post of each of a cluster's first witnesses, and how many it has in all."""
    first = np.ones(len(posts.ids) + 1, np.bool_)
    first[1:-1] = np.diff(witnesses[posts.ids]) != 0
    first[posts.starts] = True
    distinct = posts.keep(first[:-1])
    ranks = np.arange(len(distinct.ids)) - np.repeat(distinct.starts[:-1], distinct.lengths)
    return distinct.keep(ranks < _SAMPLE), distinct.lengths.astype(np.float64)


@kernel
def _vectors(
    samples: Ragged, items: Ragged, rarity: Floats, typical: Floats, own: Ids
) -> tuple[tuple[Longs, Ids], Floats, Floats]:
    """Unit vectors of `√count · rarity`, each without its `own` item, and their cosines with `typical`."""
    room = 0
    for post in samples.ids:
        room += min(items.starts[post + 1] - items.starts[post], _LONGEST)
    starts, ids, values = np.zeros(len(own) + 1, np.int64), np.empty(room, np.int32), np.empty(room)
    counts, usual, end = np.zeros(len(rarity), np.int32), np.zeros(len(own)), 0
    for node in range(len(own)):
        for post in samples.ids[samples.starts[node] : samples.starts[node + 1]]:
            for at in range(items.starts[post], min(items.starts[post + 1], items.starts[post] + _LONGEST)):
                item = items.ids[at]
                if item != own[node]:
                    if counts[item] == 0:
                        ids[end] = item
                        end += 1
                    counts[item] += 1
        square = 0.0
        for at in range(starts[node], end):
            values[at] = np.sqrt(counts[ids[at]]) * rarity[ids[at]]
            square, counts[ids[at]] = square + values[at] ** 2, 0
        for at in range(starts[node], end):
            values[at] /= np.sqrt(square)
            usual[node] += values[at] * typical[ids[at]]
        starts[node + 1] = end
    return (starts, ids[:end]), values[:end], usual


@kernel
def _cosines(vectors: Ragged, values: Floats, first: Longs, second: Longs, order: Longs, size: int) -> Floats:
    dense, cosines, spread = np.zeros(size), np.zeros(len(first)), -1
    starts, ids = vectors.starts, vectors.ids
    for pair in order:
        if second[pair] != spread:
            for at in range(starts[max(spread, 0)], starts[spread + 1]):
                dense[ids[at]] = 0
            spread = second[pair]
            for at in range(starts[spread], starts[spread + 1]):
                dense[ids[at]] = values[at]
        for at in range(starts[first[pair]], starts[first[pair] + 1]):
            cosines[pair] += values[at] * dense[ids[at]]
    return cosines


@kernel
def _together(posts: Ragged, others: Ragged, witnesses: Ids, first: Ids, second: Ids) -> Floats:
    shared = np.zeros(len(first))
    for pair in range(len(first)):
        few = posts.ids[posts.starts[first[pair]] : posts.starts[first[pair] + 1]]
        many = others.ids[others.starts[second[pair]] : others.starts[second[pair] + 1]]
        if len(few) > len(many):
            few, many = many, few
        last = -1
        for post in few:
            at = np.searchsorted(many, post)
            if at < len(many) and many[at] == post and witnesses[post] != last:
                shared[pair], last = shared[pair] + 1, witnesses[post]
    return shared
