"""Random indexing, cliques, GDTM and DeGPar against slow and obvious versions."""

from collections import Counter, defaultdict
from functools import partial
from itertools import combinations

import numpy as np
import pytest

from storyline.errors import StorylineError
from storyline.topics.thesis.cliques import covered_shares, post_cliques
from storyline.topics.thesis.degpar import colour, degpar
from storyline.topics.thesis.gdtm import gdtm, partition
from storyline.topics.thesis.random_indexing import (
    DIMENSIONS,
    build_context_vectors,
    number_words,
    random_indexes,
)
from storyline.topics.tokeniser import hash_words

MODELS = [gdtm, partial(degpar, k=8)]  # room to spare: a colour may hold twice its share


def planted(count, words=12, noise=True):
    """Post `i` is on subject `i % 4`. Noise is a stop word and two words of no subject."""
    random = np.random.default_rng(0)
    return [
        " ".join(
            [f"s{post % 4}w{word}" for word in random.integers(words, size=6)]
            + ["the", *(f"any{word}" for word in random.zipf(1.3, 2) % 150)] * noise
        )
        for post in range(count)
    ]


def indexed(texts):
    posts, hashes = number_words(*hash_words(texts))
    return posts, hashes, build_context_vectors(posts, hashes, seed=1)


def listed(cliques):
    weights = np.split(cliques.weights, cliques.nodes.starts[1:-1])
    return [dict(zip(cliques.nodes.row(row).tolist(), each, strict=True)) for row, each in enumerate(weights)]


def edges_of(clique):
    return {(a, b): clique[a] * clique[b] for a, b in combinations(clique, 2)}


class SlowContexts:
    def __init__(self, hashes):
        self.indexes = np.zeros((len(hashes), DIMENSIONS), np.float32)
        for word, places in enumerate(random_indexes(hashes, seed=1)):
            np.add.at(self.indexes[word], places, [1, -1] * 4)
        self.vectors, self.seen, self.uses = np.zeros_like(self.indexes), set(), Counter()

    def read(self, words):
        self.uses.update(words)
        for a, b in nearby(words):
            if (a, b) not in self.seen:
                self.seen.add((a, b))
                self.vectors[a] += np.roll(self.indexes[b], 1)
                self.vectors[b] += np.roll(self.indexes[a], -1)

    def vector(self, words):
        damping = {word: np.exp(-60 * self.uses[word] / (self.uses.total() + 1000)) for word in words}
        damped = {word: self.vectors[word] * each for word, each in damping.items() if each >= 0.1}
        pairs = [(a, b) for a, b in nearby(words) if a != b and a in damped and b in damped]
        enough = sum(word in damped for word in words) >= 3
        return sum((damped[a] * damped[b] for a, b in pairs if enough), np.zeros(DIMENSIONS))


def nearby(words):
    return [(words[i], words[j]) for i, j in combinations(range(len(words)), 2) if j - i <= 2]


def assert_is_clique_of(clique, vector):
    """Equal coordinates may stand in for each other."""
    values, kept = np.sort(vector[vector > 1e-6])[::-1], []
    for value in values[:20]:
        if len(kept) < 2 or (sum(kept) < 0.3 * values.sum() and value >= 0.1 * values[0]):
            kept.append(value)
    kept = kept if len(kept) > 1 else []
    assert list(clique) == sorted(clique)
    assert sorted(vector[list(clique)], reverse=True) == pytest.approx(kept, rel=1e-4)
    assert list(clique.values()) == pytest.approx(vector[list(clique)] / sum(kept), rel=1e-4)


@pytest.mark.parametrize("online", [True, False])
def test_cliques_are_the_largest_coordinates_of_the_products_of_contexts(online):
    posts, hashes, contexts = indexed([*planted(300, words=25), "", "two words"])
    rows, slow = [posts.row(post).tolist() for post in range(posts.height)], SlowContexts(hashes)
    assert contexts.terms.lengths.min() < 64 < contexts.terms.lengths.max()
    for words in [] if online else rows:
        slow.read(words)
    for words, clique in zip(rows, listed(post_cliques(posts, contexts, online=online)), strict=True):
        slow.read(words if online else [])
        assert_is_clique_of(clique, slow.vector(words))


def slow_gdtm(cliques):
    weights, owners, owned, topics = defaultdict(np.float32), {}, [], []

    def mean(topic):
        return sum(float(weights[edge]) for edge in owned[topic]) / max(len(owned[topic]), 1)

    for edges in map(edges_of, cliques):
        scores, leader = Counter(), -1
        for edge, weight in edges.items():
            scores[owners.get(edge)] += float(weight)
            if edge in owners and scores[owners[edge]] > scores[leader]:
                leader = owners[edge]
        if scores[leader] <= 0.05 * scores.total():
            if scores[None] <= 0.5 * scores.total():
                topics.append(leader)
                continue
            leader = len(owned)
            owned.append(set())
        topics.append(leader)
        touched, bar = {end for edge in owned[leader] & set(edges) for end in edge}, mean(leader)
        for edge, weight in edges.items():
            owner, new = owners.get(edge), weights[edge] + weight
            if owner is None:
                weights[edge], takes = new, new > bar or touched >= set(edge)
            else:
                takes = owner == leader or (new > bar and weights[edge] < mean(owner))
            if takes:
                owned[leader if owner is None else owner].discard(edge)
                owned[leader].add(edge)
                weights[edge], owners[edge] = new, leader
    return topics, owners


def test_gdtm_follows_its_rules():
    posts, _, contexts = indexed(planted(200))
    cliques = post_cliques(posts, contexts, online=True)
    cliques.weights[:] *= np.random.default_rng(0).uniform(0.9, 1.1, len(cliques.weights))  # no ties
    topics, owners = partition(cliques)
    expected, slow_owners = slow_gdtm(listed(cliques))
    assert topics.tolist() == expected
    assert {tuple(edge): owners[*edge] for edge in np.argwhere(owners >= 0).tolist()} == slow_owners


def test_gdtm_never_looks_ahead():
    texts = planted(400)
    assert gdtm(*hash_words(texts[:150]), seed=3).tolist() == gdtm(*hash_words(texts), seed=3)[:150].tolist()


def test_degpar_ends_balanced_with_no_gaining_move_left():
    posts, _, contexts = indexed(planted(150))
    cliques, graph, k = post_cliques(posts, contexts, online=False), Counter(), 5
    owners, held = colour(cliques, k), np.zeros((DIMENSIONS, k))
    for clique, shares in zip(
        listed(cliques), covered_shares(cliques, owners, k, 0, posts.height), strict=True
    ):
        edges = edges_of(clique)
        graph.update(edges)
        assert shares == pytest.approx(
            [sum(edges[e] for e in edges if owners[e] == c) for c in range(k)], 1e-4
        )
    assert np.count_nonzero(owners >= 0) == len(graph)
    for edge, weight in graph.items():
        held[list(edge), owners[edge]] += weight
    loads, even = held.sum(axis=0) / 2, graph.total() / k
    assert even * 0.499 < loads.min() <= loads.max() < even * 2.001
    for edge, weight in graph.items():
        old = owners[edge]
        for new in set(held[list(edge)].argmax(axis=1)) - {old}:
            gain = sum((held[x, new] - held[x, old] + weight) / held[x].sum() for x in edge)
            assert gain < 1e-5 or loads[old] - weight < even * 0.501 or loads[new] + weight > even * 1.999


@pytest.mark.parametrize("model", MODELS)
def test_planted_subjects_are_found_alike_each_time(model):
    words = hash_words(planted(800, words=30, noise=False))
    topics = model(*words, seed=0)
    members = [np.flatnonzero(topics == topic) % 4 for topic in set(topics.tolist()) - {-1}]
    assert sum(np.bincount(each).max() for each in members) > 0.8 * len(topics)
    assert np.sort(np.bincount(topics + 1))[-8:].sum() > 0.7 * len(topics)
    assert topics.tolist() == model(*words, seed=0).tolist() != model(*words, seed=1).tolist()


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("texts", "assigned"),
    [([], []), (["", "!"], [0, 0]), (["a a a a"], [0]), (["one two", "red green blue black"], [0, 1])],
)
def test_tiny_inputs(model, texts, assigned):
    topics = model(*hash_words(texts), seed=0)
    assert topics.dtype == np.int32
    assert (topics >= 0).tolist() == assigned


@pytest.mark.parametrize("k", [0, 2001])
def test_degpar_refuses_a_k_that_its_graph_cannot_hold(k):
    with pytest.raises(StorylineError, match="from 1 to 2,000"):
        degpar(*hash_words(["a b c"]), k=k, seed=0)
