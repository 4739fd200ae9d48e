"""The paper's evaluation, rerun: Table I, and Figures 5 and 6 as docs/images/paper-*.png."""

import time
import timeit
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from storyline.corpus.weights import parse_weights
from storyline.counts.features import FeatureKind
from storyline.graph.paths import epsilon as epsilon_route
from storyline.graph.paths.epsilon import build_layers, epsilon_chain
from storyline.graph.paths.shortest import ChainLimits
from storyline.graph.paths.strongest import strongest_chain
from storyline.graph.similarity import Edges, full_rows
from storyline.graph.similarity_graph import build_adjacency
from storyline.snapshot.reader import ViewReader
from storyline.snapshot.view import Scope, build_view
from storyline.stories.routes import dispersion, link_weight
from tests.benchmarks.baselines import connect_the_dots, lome, rows_of
from tests.benchmarks.corpora import parser_for, print_table, random_pairs, snapshot_of

IMAGES = Path(__file__).parents[2] / "docs" / "images"
TAU = 5
EXPLORED_PAIRS = 1000
LONGEST = 12  # the paper's longest stories


def methods_of(network):
    """Each gives a chain and the nodes that it explored."""

    def clustered(count):
        layers = build_layers(network, count)
        return lambda start, end: (epsilon_chain(layers, start, end, tau=TAU), 0)

    @lru_cache(maxsize=500)
    def full_row(entity):
        return full_rows(network.w, np.array([entity], np.int32), above=0.0)[1:]

    size = len(network.bounds)
    return {
        "CTD": lambda start, end: connect_the_dots(network.kept, start, end),
        "LOME": lambda start, end: lome(rows_of(network.kept), size, start, end, hops=LONGEST),
        **{f"EC{count}": clustered(count) for count in (20, 50, 100)},
        "`strongest`": lambda start, end: (strongest_chain(network, start, end), 0),
        # What the baselines would find with all of S. These two are left out of the plots.
        "CTD, full graph": lambda start, end: (strongest_chain(network, start, end, ChainLimits(5)), 0),
        "LOME, full graph": lambda start, end: lome(full_row, size, start, end, hops=LONGEST),
    }


def explored_by_layers(method, pair):
    """The nodes of every cluster that an εCluster story is searched in: a bound on those explored."""
    with patch.object(epsilon_route, "shortest_chain", wraps=epsilon_route.shortest_chain) as searches:
        method(*pair)
    sizes = {}
    for graph, start, *_ in (call.args for call in searches.call_args_list):
        matrix = sparse.csr_array(
            (graph.links, graph.neighbours.ids, graph.neighbours.starts), (graph.neighbours.height,) * 2
        )
        sizes[id(graph), start] = len(breadth_first_order(matrix, start, return_predecessors=False))
    return sum(sizes.values())


def evaluate(view, pairs):
    """Table I's rows; and seconds and nodes explored, by method and length of story."""
    network, reader = view.graph, ViewReader(view, None, None)
    best = np.array([network.hierarchy.bottleneck(*pair) for pair in pairs])
    rows, seconds, nodes = [], defaultdict(lambda: defaultdict(list)), defaultdict(lambda: defaultdict(list))
    for title, method in methods_of(network).items():
        method(*pairs[0])
        scores = []
        for number, pair in enumerate(pairs):
            started = time.perf_counter()
            chain, explored = method(*pair)
            seconds[title][len(chain)].append(time.perf_counter() - started)
            if title.startswith("EC") and number < EXPLORED_PAIRS:
                explored = explored_by_layers(method, pair)
            if explored:
                nodes[title][len(chain)].append(explored)
            if chain:
                links = [reader.memoised(link_weight, *hop) for hop in pairwise(chain)]
                strengths = [network.hierarchy.strength(link) for link in links]
                spread = dispersion(reader, chain)
                optimal = min(links) >= best[number] * (1 - 1e-9)
                scores.append(
                    (
                        min(strengths),
                        np.mean(strengths),
                        np.nan if spread is None else spread,
                        optimal,
                        len(links),
                    )
                )
        least, mean, spread, optimal, hops = np.nanmean(scores, axis=0)
        median = np.median(np.concatenate(list(seconds[title].values())))
        quality = [f"{value:.3f}" for value in (least, mean, spread)]
        rows.append(
            [
                title,
                f"{len(scores) / len(pairs):.0%}",
                *quality,
                f"{optimal:.0%}",
                f"{hops:.1f}",
                f"{median * 1e6:,.0f}",
            ]
        )
    return rows, seconds, nodes


def hierarchy_seconds(network, layers, share=1.0):
    """Algorithm 1 on a random share of the kept links."""
    edges = Edges(network.kept.neighbours.owners, network.kept.neighbours.ids, network.kept.links)
    edges = edges.take(
        (edges.sources < edges.targets) & (np.random.default_rng(0).random(len(edges.links)) < share)
    )
    part = network._replace(kept=build_adjacency(edges, len(network.bounds)))
    return len(edges.links), min(timeit.repeat(lambda: build_layers(part, layers), number=1, repeat=3))


def plot_hierarchy(axes, corpus, network):
    counts = [2, *range(10, 101, 10)]
    axes[0].plot(counts, [hierarchy_seconds(network, count)[1] for count in counts], "o-")
    axes[0].set(title=corpus, xlabel="layers", ylabel="seconds", ylim=0)
    for count in (10, 50, 100):
        points = [hierarchy_seconds(network, count, share) for share in (0.01, 0.2, 0.4, 0.6, 0.8, 1)]
        axes[1].plot(*zip(*points, strict=True), "o-", label=f"EC{count}")
    axes[1].set(title=corpus, xlabel="links", ylabel="seconds", ylim=0)
    axes[1].legend()


def plot_stories(axes, corpus, seconds, nodes):
    panels = (("seconds", seconds, 0), ("seconds an entity", seconds, 1), ("nodes explored", nodes, 0))
    for axis, (label, measured, per_entity) in zip(axes, panels, strict=True):
        for title, by_length in measured.items():
            lengths = [length for length in range(3, LONGEST + 1) if len(by_length[length]) >= 5]
            means = [np.mean(by_length[length]) / length**per_entity for length in lengths]
            if "full" not in title:
                axis.plot(lengths, means, "o-", label=title.strip("`"))
        axis.set(title=corpus, xlabel="entities in the story", ylabel=label, yscale="log")
    axes[0].legend(ncols=2, fontsize="small")


def main():
    parser = parser_for(__doc__, ("ira", "uk2015"))
    parser.add_argument("--pairs", type=int, default=10_000)
    arguments = parser.parse_args()
    height = len(arguments.corpora)
    figures = {
        name: plt.subplots(
            height, width, figsize=(4.2 * width, 3.2 * height), squeeze=False, layout="constrained"
        )
        for name, width in (("hierarchy", 2), ("stories", 3))
    }
    for row, corpus in enumerate(arguments.corpora):
        view = build_view(
            snapshot_of(arguments.data, corpus)._replace(weights=parse_weights("paper")),
            Scope(kinds=frozenset(FeatureKind)),
        )
        components = view.graph.hierarchy.clusters(0.0)
        entities = np.flatnonzero(components == np.bincount(components).argmax())
        rows, seconds, nodes = evaluate(
            view, random_pairs(np.random.default_rng(2027), entities, arguments.pairs)
        )
        print_table(
            [corpus, "Found", "MinEdge", "AvgEdge", "Dispersion", "Optimal", "Hops", "Median µs"], rows
        )
        plot_hierarchy(figures["hierarchy"][1][row], corpus, view.graph)
        plot_stories(figures["stories"][1][row], corpus, seconds, nodes)
    IMAGES.mkdir(exist_ok=True)
    for name, (figure, _) in figures.items():
        figure.savefig(IMAGES / f"paper-{name}.png", dpi=80)


if __name__ == "__main__":
    main()
