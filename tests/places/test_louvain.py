import networkx as nx
import numpy as np
import pytest

from storyline.places.inference.louvain import find_communities, louvain


def groups(labels):
    return [set(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels)]


def matrix(graph):
    return nx.to_scipy_sparse_array(graph, sorted(graph), dtype=float)


@pytest.mark.parametrize("seed", range(4))
def test_modularity_is_as_good_as_that_of_networkx(seed):
    graph = nx.planted_partition_graph(8, 25, 0.25, 0.02, seed=seed)
    ours = nx.community.modularity(graph, groups(louvain(matrix(graph), np.zeros(200, np.int32))))
    assert ours >= nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=seed)) - 0.02


def test_large_communities_are_split_again():
    ring = matrix(nx.ring_of_cliques(60, 4))  # modularity alone merges neighbouring cliques
    assert len(groups(find_communities(ring, largest=100))) < 60
    assert sorted(groups(find_communities(ring, largest=4)), key=min) == [
        set(range(at, at + 4)) for at in range(0, 240, 4)
    ]


def test_a_clique_stays_whole_and_a_loner_alone():
    graph = nx.complete_graph(9)
    graph.add_node(9)
    assert sorted(groups(find_communities(matrix(graph), largest=3)), key=min) == [set(range(9)), {9}]
