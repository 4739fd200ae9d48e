"""Divides one name's posts into senses, and says how strong the evidence for that is.

Each post is joined to those most like it. Colours spread along those links, and a cut runs where they meet.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from storyline.arrays.types import Longs, Singles
from storyline.entities.senses.embeddings import Sparse

LEAST_POSTS = 20  # that differ, for a name to be tried without examples
_MOST_SENSES = 6  # without examples
_NEIGHBOURS = 0.07  # as a share of the posts
_FEWEST_NEIGHBOURS = 3
_CUTS = 5
_SWEEPS = 5
_LEANING = 0.3  # towards the larger sense
_LEANING_ON_EXAMPLES = 0.5  # which keep a small one from being swallowed
_SPREAD = 0.9
_SPREADS = 20

# From a logistic regression of planted namesakes against single entities; see docs/internals/senses.md.
_BIAS, _BY_LEAK, _BY_FEWNESS, _BY_OVERLAP, _BY_COMPANY = -9.0, -19.2, -29.9, -2.4, -3.6


class ContextSimilarities(NamedTuple):
    """The pairwise similarities of one name's posts, by their terms and by their embeddings."""

    overlaps: Singles  # the cosine of their terms
    colour_cosines: Singles  # the cosine of their colours
    company: "Sparse[np.float32]"  # the other entities in each post
    chance: float  # the overlap of any two posts

    def take(self, posts: Longs) -> "ContextSimilarities":
        """Returns the similarities among only these posts."""
        return ContextSimilarities(
            self.overlaps[posts][:, posts],
            self.colour_cosines[posts][:, posts],
            self.company[posts],
            self.chance,
        )


class SenseClustering(NamedTuple):
    """The sense of each of a name's posts, and the strength of the evidence for splitting it."""

    senses: Longs  # of each post
    evidence: float  # for the first cut; 0 is enough, and each unit more is a factor e in the odds


def cluster_senses(similarities: ContextSimilarities, *, bar: float, seed: int) -> SenseClustering:
    """Clusters a name's posts into senses by repeated bisection.

    It makes the best cut in two, however weak. If its evidence reaches `bar`, so may cuts of the parts.
    """
    senses, evidence = _bisect(similarities, seed)
    pending, count = [0, 1] if evidence >= bar else [], 2
    while pending and count < _MOST_SENSES:
        posts = np.flatnonzero(senses == (sense := pending.pop(0)))
        if (finer := _bisect(similarities.take(posts), seed)).evidence >= bar:
            senses[posts[finer.senses == 1]] = count
            pending += [sense, count]
            count += 1
    return SenseClustering(senses, evidence)


def cluster_by_examples(similarities: ContextSimilarities, examples: Longs) -> Longs:
    """Returns the sense of each of a name's posts, by spreading the labels of example posts.

    `examples` has the senses of the first posts, from 0 up. A lone sense is parted from the rest.
    """
    links, count = _links(similarities), int(examples.max()) + 1
    reached = _spread(links, examples, count)
    if count > 1:
        start = (reached / reached.mean(axis=0)).argmax(axis=1)
        return _settled(links, start, examples, count, _LEANING_ON_EXAMPLES)
    ranks = np.argsort(np.argsort(-reached[:, 0], kind="stable")) / len(links)
    starts = [(ranks > share).astype(np.int64) for share in (0.05, 0.15, 0.3, 0.5, 0.7, 0.9)]
    return min(_cuts(links, starts, examples), key=lambda cut: cut[0], default=(0, starts[0] * 0))[1]


def _bisect(similarities: ContextSimilarities, seed: int) -> SenseClustering:
    whole = SenseClustering(np.zeros(len(similarities.colour_cosines), np.int64), -np.inf)
    if len(similarities.colour_cosines) < LEAST_POSTS:
        return whole
    links = _links(similarities)
    cuts = _cuts(links, (_slowest_colours(links, seed).T > 0).astype(np.int64), np.empty(0, np.int64))
    partings = (SenseClustering(senses, _evidence(similarities, senses, leak)) for leak, senses in cuts)
    return max(partings, key=lambda parting: parting.evidence, default=whole)


def _evidence(similarities: ContextSimilarities, senses: Longs, leak: float) -> float:
    """It is strong if few links cross the cut, both sides are large, and they share few terms or entities."""
    sides = _memberships(senses, 2)
    sizes = sides.sum(axis=0)
    shares = sides / sizes
    overlap = max(shares[:, 0] @ similarities.overlaps @ shares[:, 1] - similarities.chance, 0)
    company = (similarities.company.T @ shares).min(axis=1).sum()
    return float(
        _BIAS
        + _BY_LEAK * leak
        + _BY_FEWNESS / np.sqrt(sizes.min() + 1)
        + _BY_OVERLAP * np.log(overlap + 1e-3)
        + _BY_COMPANY * np.sqrt(company)
    )


def _links(similarities: ContextSimilarities) -> Singles:
    """Symmetric. A link that both ends chose counts twice."""
    links: Singles = np.maximum(similarities.colour_cosines, 0) ** 2 + 2 * similarities.overlaps
    np.fill_diagonal(links, 0)
    rank = max(len(links) - max(_FEWEST_NEIGHBOURS, int(_NEIGHBOURS * len(links))), 0)
    links *= links >= np.partition(links, rank, axis=1)[:, rank, None]
    return links + links.T


def _slowest_colours(links: Singles, seed: int) -> Singles:
    """The patterns of colour that diffusion is slowest to even out: the modularity matrix's eigenvectors."""
    degrees = links.sum(axis=1)
    scale = 1 / np.sqrt(degrees + degrees.mean() / 10 + np.float32(1e-6))  # so that no stray few stand out
    step = (links - np.outer(degrees, degrees / (degrees.sum() + np.float32(1e-6)))) * scale[:, None] * scale
    colours = np.random.default_rng(seed).standard_normal((len(links), 2 * _CUTS), np.float32)
    for _ in range(3):
        colours = np.linalg.qr(step @ (step @ (step @ (step @ colours))))[0]
    patterns: Singles = colours @ np.linalg.eigh(colours.T @ step @ colours)[1]
    return patterns[:, -_CUTS:]


def _spread(links: Singles, examples: Longs, count: int) -> Singles:
    """How much of each sense's colour reaches each post."""
    sources = np.zeros((len(links), count), np.float32)
    sources[np.arange(len(examples)), examples] = 1
    degrees, reached = links.sum(axis=1, keepdims=True) + np.float32(1e-6), sources
    for _ in range(_SPREADS):
        reached = sources + np.float32(_SPREAD) * (links @ reached) / degrees
    return reached


def _cuts(links: Singles, starts: Iterable[Longs], examples: Longs) -> Iterator[tuple[float, Longs]]:
    """Each start as it settles, with its leak: the share of each side's links that cross, summed."""
    for start in starts:
        senses = _settled(links, start, examples, 2, _LEANING)
        sides = _memberships(senses, 2)
        between = sides.T @ links @ sides
        if between.diagonal().all():
            yield float((between[0, 1] / between.sum(axis=1)).sum()), senses


def _settled(links: Singles, senses: Longs, examples: Longs, count: int, leaning: float) -> Longs:
    """Each post but the examples takes the colour that dominates around it, for its size and density."""
    senses[: len(examples)] = examples
    for _ in range(_SWEEPS):
        sides = _memberships(senses, count)
        around, sizes = links @ sides, sides.sum(axis=0) + 1e-6
        moved = (around * sizes**leaning / np.sqrt((around * sides).sum(axis=0) + 1e-6)).argmax(axis=1)
        moved[: len(examples)] = examples
        if np.array_equal(moved, senses):
            break
        senses = moved
    return senses


def _memberships(senses: Longs, count: int) -> Singles:
    return np.eye(count, dtype=np.float32)[senses]
