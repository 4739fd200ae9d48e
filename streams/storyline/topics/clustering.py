"""Clusters one batch of posts around the topics that are known, and around each other.

A cluster's vector has count^¾ times the weight of each word. A bag goes to the cluster that scores best,
or opens one if none scores enough:

    score = (bag · cluster - what they would share by chance) / (|bag| |cluster|)

That correction keeps a large, vague cluster from attracting every post through its function words. For a
post, small clusters score less, and those of the posts just before and after it score more, because a
subject comes in bursts. Two steps take turns:

    ┌─▶ each post leaves its cluster and joins the best ─▶ each cluster joins the best larger one ─┐
    └──────────────────────────────────────────────────────────────────────────────────────────────┘

A word lists only the 8 clusters that use it most, so a post costs the same however many there are.
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel, light_kernel
from storyline.arrays.types import Floats, Ids, Longs, Singles
from storyline.topics.bags import Bags
from storyline.topics.vocabulary import Vocabulary

LEAST_POSTS = 3

_ROUNDS = 2
_LISTED = 8
_JOIN = 0.125
_MERGE = 0.13
_ADOPT = 0.05  # in the last sweep, which opens no cluster
_YOUTH = 2.0  # the size at which a cluster scores half
_NEARBY = 12  # posts on either side
_NEARBY_GAIN = 0.45  # for each of those that is in the cluster


class _Index(NamedTuple):
    """The arrays by cluster end in `_LISTED` spare places, for the negative numbers that stand for none."""

    weights: Singles  # by word
    usual: Singles  # a word's value in an average post
    clusters: Ids  # by word and slot
    counts: Singles
    values: Singles
    squares: Floats  # of each cluster's length
    sizes: Floats
    dots: Singles  # scratch, and zero between uses
    met: Ids  # scratch
    nearby: Ids  # how many of the posts around this one a cluster has


def cluster(topics: Bags, posts: Bags, vocabulary: Vocabulary, weights: Singles) -> tuple[Ids, int]:
    """Clusters a batch of posts together with the known topics.

    Returns the cluster of each topic and then of each post, or -1, and a bound on the clusters' numbers.

    A topic's cluster has the topic's own number, unless it joined a larger topic.
    """
    used = np.zeros(len(weights), np.bool_)
    used[posts.words.ids] = True
    known, absent = len(topics.sizes), ~used[topics.words.ids]
    squares = _damp_all(topics.counts) ** 2 * weights[topics.words.ids] * absent
    unlisted = np.bincount(topics.words.owners, squares, known)
    # With only the batch's own words, the index stays in the processor's cache.
    topics, posts = topics.keep(~absent).narrowed(used), posts.narrowed(used)
    weights, usual = weights[used], _damp_all(vocabulary.shares[used])

    bags, sums, count = topics.followed_by(posts), topics, known
    labels = np.append(np.arange(known), np.full(len(posts.sizes), -1)).astype(np.int32)
    for done in range(_ROUNDS + 1):
        if done:
            sums = bags.summed(labels, count, len(weights))
        index = _empty_index(weights, usual, count + len(posts.sizes) + _LISTED)
        index.squares[:known] = unlisted
        order = np.lexsort((-sums.sizes, np.arange(len(sums.sizes)) >= known))  # so topics keep their ids
        labels = _merge(index, sums, order[sums.sizes[order] > 0])[labels]
        count = _sweep(index, posts, labels[known:], count, done == _ROUNDS)
    return labels, count


def _empty_index(weights: Singles, usual: Singles, room: int) -> _Index:
    clusters = np.tile(np.arange(-_LISTED, 0, dtype=np.int32), (len(weights), 1))
    counts, values = np.zeros((2, *clusters.shape), np.float32)
    squares, sizes = np.zeros((2, room))
    met, nearby = np.zeros((2, room), np.int32)
    dots = np.zeros(room, np.float32)
    return _Index(weights, usual, clusters, counts, values, squares, sizes, dots, met, nearby)


@kernel
def _merge(index: _Index, sums: Bags, order: Longs) -> Ids:
    """Fills the index. Gives the cluster that each of `sums` is now part of, and then a -1."""
    merged = np.full(len(sums.sizes) + 1, -1, np.int32)
    for bag in order:
        best = _best(index, sums, bag, _MERGE, index.squares[bag], 0.0, 0.0)
        merged[bag] = best if best >= 0 else bag
        _count(index, sums, bag, merged[bag], 1.0)
    return merged


@light_kernel
def _sweep(index: _Index, posts: Bags, labels: Ids, count: int, last: bool) -> int:
    """Relabels the posts in place, and gives the new bound on the clusters' numbers."""
    threshold, least = (_ADOPT, LEAST_POSTS - 1.0) if last else (_JOIN, 0.0)
    for label in labels[:_NEARBY]:
        index.nearby[label] += 1
    for post in range(len(labels)):
        if post + _NEARBY < len(labels):
            index.nearby[labels[post + _NEARBY]] += 1
        index.nearby[labels[post]] -= 1
        if labels[post] >= 0:
            _count(index, posts, post, labels[post], -1.0)
        best = _best(index, posts, post, threshold, 0.0, _YOUTH, least)
        if best < 0 and (not last or posts.sizes[post] >= LEAST_POSTS):
            best, count = count, count + 1
        if best >= 0:
            _count(index, posts, post, best, 1.0)
        labels[post] = best
        index.nearby[best] += 1
        if post >= _NEARBY:
            index.nearby[labels[post - _NEARBY]] -= 1
    return count


@light_kernel
def _best(
    index: _Index, bags: Bags, bag: int, threshold: float, square: float, youth: float, least: float
) -> int:
    """Of the clusters with at least `least` posts, the one that scores highest over `threshold`, or -1.

    `square` is what words outside the index add to the square of the bag's length.
    """
    met, by_chance = np.uint64(0), 0.0
    for at in range(bags.words.starts[bag], bags.words.starts[bag + 1]):
        word, value = np.uint64(bags.words.ids[at]), _damp(bags.counts[at])
        weighted = value * index.weights[word]
        square += value * weighted
        by_chance += weighted * index.usual[word]
        for slot in range(_LISTED):
            other, term = index.clusters[word, slot], weighted * index.values[word, slot]
            index.met[met] = other
            met += np.uint64((index.dots[other] == 0) & (term > 0))
            index.dots[other] += term
    best, highest = -1, threshold * np.sqrt(square)
    for other in index.met[:met]:
        dot, size, gain = index.dots[other], index.sizes[other], 1 + _NEARBY_GAIN * index.nearby[other]
        index.dots[other] = 0
        if (dot * gain) ** 2 > highest**2 * index.squares[other] and size >= least:  # else it can't win
            score = (
                (dot - by_chance * _damp(size)) / np.sqrt(index.squares[other]) * gain * size / (size + youth)
            )
            if score > highest:
                best, highest = other, score
    return best


@light_kernel
def _count(index: _Index, bags: Bags, bag: int, target: int, sign: float) -> None:
    """Adds a bag to a cluster, or takes it out. A word that doesn't list it gives up its lightest slot."""
    index.sizes[target] += sign * bags.sizes[bag]
    for at in range(bags.words.starts[bag], bags.words.starts[bag + 1]):
        word, slot, lowest = np.uint64(bags.words.ids[at]), 0, np.float32(np.inf)
        for each in range(_LISTED):
            rank = np.float32(-1) if index.clusters[word, each] == target else index.counts[word, each]
            slot, lowest = each if rank < lowest else slot, min(rank, lowest)
        if lowest < 0 or sign > 0:
            count = (lowest < 0) * index.counts[word, slot] + sign * bags.counts[at]
            count = max(count, 0.0)
            value = _damp(count)
            index.squares[index.clusters[word, slot]] -= index.values[word, slot] ** 2 * index.weights[word]
            index.squares[target] += value**2 * index.weights[word]
            index.clusters[word, slot] = target
            index.counts[word, slot], index.values[word, slot] = count, value


@light_kernel
def _damp(count: float) -> float:
    """count^¾, by roots, which every processor rounds alike."""
    root = np.sqrt(np.float32(count))
    damped: float = root * np.sqrt(root)
    return damped


@kernel
def _damp_all(counts: Singles) -> Singles:
    damped = np.empty_like(counts)
    for at in range(len(counts)):
        damped[at] = _damp(counts[at])
    return damped
