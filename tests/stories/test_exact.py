"""Guarantee 1: no chain in the full graph has a higher MinEdge."""

from itertools import pairwise
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from storyline.graph.paths import strongest as strongest_route
from storyline.graph.paths.epsilon import build_layers, epsilon_chain
from storyline.graph.paths.shortest import NO_LIMITS, ChainLimits
from storyline.graph.paths.strongest import strongest_chain
from storyline.graph.similarity_graph import build_graph
from storyline.messages.errors import QueryError
from storyline.stories import chains
from tests.memory import InMemoryPipeline, ask, names, without_topics
from tests.reference import (
    best_min_edge,
    links_of,
    random_posts,
    random_weights,
    similarity_by_walk,
    weights_of,
)


def graphs(count):
    for seed in range(count):
        random = np.random.default_rng(seed)
        w = random_weights(random)
        graph = build_graph(
            sparse.csc_array(w), keep=int(random.choice([1, 2, 4, 16])), head=int(random.choice([1, 3, 64]))
        )
        yield random, links_of(w), graph


def min_edge(links, chain, start, end):
    if not chain:
        return 0
    assert (chain[0], chain[-1]) == (start, end)
    assert len(set(chain)) == len(chain)
    return min(links[pair] for pair in pairwise(chain))


def test_strongest_equals_brute_force_under_every_limit():
    found = set()
    for random, links, graph in graphs(300):
        for _ in range(12):
            start, end, *others = random.permutation(len(links)).tolist()
            avoid = others[: random.choice([0, 0, 1, 8])]
            max_hops, indirect = random.choice([None, 1, 2, 3, 4, 6]), bool(random.random() < 0.3)
            limits = ChainLimits(max_hops or NO_LIMITS.max_hops, np.array(avoid, np.int32), indirect)
            chain = strongest_chain(graph, start, end, limits)
            best = best_min_edge(links, start, end, max_hops=max_hops, avoid=avoid, indirect=indirect)
            assert min_edge(links, chain, start, end) == pytest.approx(best, rel=1e-10)
            assert len(chain) - 1 <= limits.max_hops
            assert not set(chain) & set(avoid)
            assert not (indirect and len(chain) == 2)
            found.add(len(chain))
    assert found >= {0, 2, 3, 4, 5, 6, 7}


def test_strongest_has_the_fewest_hops_among_kept_links():
    for random, links, graph in graphs(100):
        start, end = random.permutation(len(links))[:2].tolist()
        if chain := strongest_chain(graph, start, end):
            (starts, ids), kept = graph.kept
            strong = sparse.csr_array(
                (kept >= graph.hierarchy.bottleneck(start, end), ids, starts), links.shape
            )
            assert len(chain) - 1 == shortest_path(strong.toarray(), unweighted=True)[start, end]


def test_of_equal_chains_the_stronger_wins():
    w = np.zeros((5, 5))
    for column, (pair, weight) in enumerate({(0, 1): 2, (1, 2): 4, (2, 4): 4, (1, 3): 6, (3, 4): 6}.items()):
        w[pair, column] = weight
    graph = build_graph(sparse.csc_array(w))
    assert strongest_chain(graph, 0, 4) == strongest_chain(graph, 4, 0)[::-1] == [0, 1, 3, 4]


def test_epsilon_is_as_strong_as_its_layer_and_optimal_with_a_layer_for_each_level():
    for random, links, graph in graphs(80):
        start, end = random.permutation(len(links))[:2].tolist()
        best = best_min_edge(links, start, end)
        for count, tau in ((2, 1), (5, 2), (len(links) + 2, 3)):
            layers = build_layers(graph, count)
            found = min_edge(links, epsilon_chain(layers, start, end, tau=tau), start, end)
            assert (found > 0) == (best > 0)
            assert (
                layers.thresholds[layers.thresholds <= best * (1 - 1e-10)].max()
                <= found
                <= best * (1 + 1e-10)
            )
        assert found == pytest.approx(best)


@pytest.mark.parametrize("seed", range(6))
def test_replies_equal_brute_force_on_the_posts_asked_about(seed):
    random = np.random.default_rng(seed)
    posts = random_posts(random)
    loaded = InMemoryPipeline(posts).loaded()
    rejected = [post["id"] for post in posts[::7]]
    views = [
        ({}, weights_of(posts)),
        ({"kinds": ("tweet",)}, weights_of(posts, ["tweet"])),
        ({"kinds": ("hashtag", "mention")}, weights_of(posts, ["hashtag", "mention"])),
        ({"avoid": tuple(rejected)}, weights_of([post for post in posts if post["id"] not in rejected])),
        (
            {"since": "2020-01-10", "until": "2020-01-20"},
            weights_of([p for p in posts if p["time"][8] == "1"]),
        ),
    ]
    for fields, (entities, w) in views:
        similarity = similarity_by_walk(w)
        for _ in range(15):
            start, end = random.permutation(len(entities))[:2]
            max_hops = random.choice([None, 2, 3])
            reply = ask(
                loaded, entities[start], entities[end], route="strongest", max_hops=max_hops, **fields
            )
            best = best_min_edge(similarity, start, end, max_hops=max_hops)
            assert reply.status == ("ok" if best else "no_story")
            for story in reply.stories:
                assert story.min_edge == pytest.approx(best, rel=1e-9)
                chain = [entities.index(name) for name in names(story)]
                for hop, pair in zip(story.hops, pairwise(chain), strict=True):
                    assert hop.similarity == pytest.approx(similarity[pair], rel=1e-9)
                    shares = [each.share for each in hop.evidence]
                    assert shares == sorted(shares, reverse=True)
                    assert sum(shares) + hop.other_share == pytest.approx(1)


def told(loaded, start, end, **fields):
    reply = ask(loaded, start, end, alternatives=2, **fields)
    return msgspec.to_builtins((reply.direct, list(map(without_topics, reply.stories))))


@pytest.mark.parametrize("seed", range(4))
def test_a_view_tells_what_a_fresh_run_on_its_posts_does_in_any_order(seed):
    random = np.random.default_rng(seed)
    posts = random_posts(random, 300, 90)
    period = [post for post in posts if post["time"][8] == "1"]
    whole, fresh = InMemoryPipeline(posts).loaded(), InMemoryPipeline(period[::-2], period).loaded()
    entities, _ = weights_of(period)
    for route in ("auto", "coherent", "strongest", "epsilon"):
        for _ in range(10):
            start, end = (entities[i] for i in random.permutation(len(entities))[:2])
            viewed = told(whole, start, end, route=route, since="2020-01-10", until="2020-01-20")
            assert viewed == told(fresh, start, end, route=route)


def test_a_search_past_the_limit_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(strongest_route, "MAX_TERMS", 3)
    graph = build_graph(sparse.csc_array(np.eye(6) + np.eye(6, k=1)))
    with pytest.raises(QueryError, match="limit of 3 similarity terms") as refusal:
        chains._strongest(SimpleNamespace(graph=graph), 0, 5, ChainLimits(max_hops=4))
    assert refusal.value.status == "bad_request"
