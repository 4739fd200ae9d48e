import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from storyline.graph.similarity import full_rows, keep_strongest, similarity_terms
from storyline.graph.similarity_graph import build_graph
from tests.reference import best_min_edge, links_of, random_weights, similarity_by_walk


def cases(count):
    for seed in range(count):
        random = np.random.default_rng(seed)
        w = random_weights(random)
        sizes = {"keep": int(random.choice([1, 2, 4, 16])), "head": int(random.choice([1, 2, 5, 64]))}
        yield w, build_graph(sparse.csc_array(w), **sizes), sizes


def test_similarity_equals_the_papers_random_walk():
    for w, graph, _ in cases(150):
        found = np.zeros((len(w), len(w)))
        sources, targets, links = full_rows(graph.w, np.arange(len(w), dtype=np.int32), above=0.0)
        found[sources, targets] = links / graph.volumes[sources]
        np.testing.assert_allclose(found, similarity_by_walk(w), rtol=1e-9)
        assert (found == found.T).all()


def test_kept_links_are_exact_and_the_bound_covers_the_rest():
    for w, graph, sizes in cases(300):
        links, kept = links_of(w), keep_strongest(graph.w, **sizes)
        for entity, length in enumerate(kept.lengths):
            neighbours = kept.neighbours[entity, :length]
            np.testing.assert_allclose(kept.links[entity, :length], links[entity, neighbours], rtol=1e-12)
            assert np.delete(links[entity], neighbours).max(initial=0) <= kept.bounds[entity] * (1 + 1e-11)
        owners, ids = graph.kept.neighbours.owners, graph.kept.neighbours.ids
        assert len(set(zip(owners, ids, strict=True))) == len(ids)
        np.testing.assert_allclose(graph.kept.links, links[owners, ids], rtol=1e-12)


def test_the_forest_is_a_maximum_spanning_forest_of_the_full_graph():
    for w, graph, _ in cases(400):
        expected = np.sort(-minimum_spanning_tree(sparse.csr_array(-links_of(w))).data)
        np.testing.assert_allclose(graph.hierarchy.levels, expected, rtol=1e-10)


def test_clusters_are_the_components_of_the_links_above_epsilon():
    for w, graph, _ in cases(60):
        for epsilon in graph.hierarchy.thresholds(6):
            _, expected = connected_components(sparse.csr_array(links_of(w) > epsilon * (1 - 1e-10)))
            found = graph.hierarchy.clusters(epsilon * (1 - 1e-10))
            assert ((found[:, None] == found) == (expected[:, None] == expected)).all()


def test_groups_tighter_and_larger_than_the_kept_row_still_find_their_bridge():
    w = np.zeros((600, 4))
    w[:300, 0] = w[300:, 1] = 5000
    w[[17, 480], 2] = 1
    w[[250, 310], 3] = 2
    graph = build_graph(sparse.csc_array(w))
    assert graph.hierarchy.bottleneck(0, 599) == best_min_edge(links_of(w), 0, 599) == 1.0


def test_terms_add_up_to_the_link():
    w = np.array([[1.0, 2, 0, 3], [1, 4, 1, 0], [0, 2, 1, 0]])
    columns, values = similarity_terms(build_graph(sparse.csc_array(w)).w, 0, 1)
    assert dict(zip(columns.tolist(), values.tolist(), strict=True)) == {0: 1 / 2, 1: 8 / 8}


@pytest.mark.parametrize("shape", [(0, 0), (3, 0), (3, 2)])
def test_a_graph_without_links(shape):
    graph = build_graph(sparse.csc_array(np.zeros(shape)))
    assert len(graph.kept.links) == len(graph.hierarchy.levels) == 0
