"""Routes and replies on tweets/ira, beside NetworKit's bidirectional searches on the same kept graph."""

import time
from functools import partial
from itertools import pairwise

import networkit
import numpy as np

from storyline.corpus.build import build_corpus
from storyline.corpus.weights import parse_weights
from storyline.graph.paths.shortest import ChainLimits
from storyline.graph.paths.strongest import strongest_chain
from storyline.messages.errors import QueryError
from storyline.messages.stories import Request
from storyline.snapshot import snapshot as snapshots
from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.view import Scope, build_view, period_range
from storyline.store.state import StateReader
from storyline.stories.answer import answer_request
from tests.benchmarks.corpora import folder_of, parser_for, print_table, random_pairs, snapshot_of, teller_of

PAIRS = 1000


def timed(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def peer_searches(network):
    """Each search has a new object: one that is given new ends returns wrong distances."""
    (sources, targets), links = (
        (network.kept.neighbours.owners, network.kept.neighbours.ids),
        network.kept.links,
    )
    once = sources < targets
    ends = sources[once].astype(np.uint64), targets[once].astype(np.uint64)
    graph = networkit.GraphFromCoo((1 / links[once], ends), len(network.bounds), weighted=True)

    def search_by(algorithm):
        def search(start, end):
            found = algorithm(graph, start, end)
            found.run()
            return found.getPath()

        return search

    return {
        "NetworKit bidirectional BFS": search_by(networkit.distance.BidirectionalBFS),
        "NetworKit bidirectional Dijkstra": search_by(networkit.distance.BidirectionalDijkstra),
    }


def our_searches(snapshot, new_teller, ids, refused):
    network, by_activity = snapshot.network, np.argsort(-snapshot.post_index.by_entity.lengths).tolist()

    def limited(limits):
        def search(start, end):
            try:
                strongest_chain(network, start, end, limits(start, end))
            except QueryError:
                refused.append((start, end))

        return search

    def avoid(start, end):
        return ChainLimits().avoiding([each for each in by_activity[:10] if each not in (start, end)])

    def reply(**fields):
        loaded = new_teller()  # so that no row finds the evidence that another has left cached
        return lambda start, end: answer_request(loaded, Request(ids[start], ids[end], **fields))

    return {
        "`strongest` route": lambda start, end: strongest_chain(network, start, end),
        **{
            f"…with `max_hops` {hops}": limited(lambda *_, hops=hops: ChainLimits(hops))
            for hops in (2, 3, 4, 6)
        },
        "…avoiding the top ten": limited(avoid),
        "…`indirect`": limited(lambda *_: ChainLimits(indirect=True)),
        "`strongest` reply, `via` a third": reply(route="strongest", via=(ids["via"],)),
        "`strongest` reply, `kinds` (view cached)": reply(route="strongest", kinds=("tweet",)),
        "`epsilon` reply": reply(route="epsilon"),
        "`auto` reply with evidence": reply(),
    }


def compare(snapshot, new_teller, least_posts):
    components, activity = snapshot.network.hierarchy.clusters(0.0), snapshot.post_index.by_entity.lengths
    entities = np.flatnonzero((components == np.bincount(components).argmax()) & (activity >= least_posts))
    random, entity_index, refused = np.random.default_rng(2027), EntityIndex(snapshot.listing), []
    via, *entities = random.permutation(entities)
    pairs = random_pairs(random, np.array(entities), PAIRS + 1)
    ids = {entity: entity_index[entity].id for pair in pairs for entity in pair} | {
        "via": entity_index[via].id
    }
    searches = peer_searches(snapshot.network) | our_searches(snapshot, new_teller, ids, refused)
    times = {}
    for title, search in searches.items():
        search(*pairs[0])
        times[title] = np.percentile([timed(lambda: search(*pair)) for pair in pairs[1:]], [50, 99]) * 1e6  # noqa: B023
    bfs, dijkstra, *_ = times.values()
    print(f"{PAIRS:,} pairs with {least_posts}+ posts in the largest component; {len(refused)} refused.\n")
    print_table(
        ["", "Median µs", "p99 µs", "BFS / median", "Dijkstra / median", "Dijkstra's p99 / p99"],
        [
            [
                title,
                f"{p50:,.1f}",
                f"{p99:,.0f}",
                f"{bfs[0] / p50:.2f}",
                f"{dijkstra[0] / p50:,.1f}",
                f"{dijkstra[1] / p99:,.1f}",
            ]
            for title, (p50, p99) in times.items()
        ],
    )


def compare_views(snapshot, folder):
    segments = list(StateReader(folder.snapshots / str(folder.newest().id) / "posts").segments())
    whole = timed(
        lambda: snapshots.build_snapshot(
            build_corpus(segments, authors="mentioned"), parse_weights("default")
        )
    )
    months = np.arange("2015-01", "2018-02", dtype="datetime64[M]").astype(str)
    scopes = [Scope(period_range(snapshot.table, f"{a}-01", f"{b}-01")) for a, b in pairwise(months)]
    shares = [timed(lambda: build_view(snapshot, scope)) / whole for scope in scopes]  # noqa: B023
    print(f"A full build takes {whole:.1f} s.")
    print(f"A month's view takes {np.median(shares):.1%} of that, and at most {max(shares):.1%}.")


def main():
    data = parser_for(__doc__).parse_args().data
    snapshot, new_teller = snapshot_of(data, "ira"), partial(teller_of, data, "ira")
    for least_posts in (1, 10):
        compare(snapshot, new_teller, least_posts)
    compare_views(snapshot, folder_of(data, "ira"))


if __name__ == "__main__":
    main()
