from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

from storyline.graph.similarity_graph import build_graph
from tests.benchmarks.baselines import connect_the_dots, lome, rows_of
from tests.reference import best_min_edge, links_of, random_weights


def test_the_papers_baselines_are_not_handicapped():
    for seed in range(60):
        random = np.random.default_rng(seed)
        w = random_weights(random)
        links, graph = links_of(w), build_graph(sparse.csc_array(w), keep=len(w)).kept
        start, end = random.permutation(len(w))[:2].tolist()
        dots, local = (
            min((links[pair] for pair in pairwise(chain)), default=0)
            for chain, _ in (
                connect_the_dots(graph, start, end),
                lome(rows_of(graph), len(w), start, end, hops=12),
            )
        )
        assert dots == pytest.approx(best_min_edge(links, start, end, max_hops=5))
        assert local >= best_min_edge(links, start, end, max_hops=2) * (1 - 1e-9)
