"""How fast the graph is written, against NetworkX."""

import gc
import io
import time
from functools import partial

import networkx as nx

from storyline.exports.graph_xml import export_graph
from tests.benchmarks.corpora import parser_for, print_table, snapshot_of


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def graph_rows(data, corpus):
    """NetworkX is handed the same graph, already in memory. Both write to memory."""
    snapshot, graph = snapshot_of(data, corpus), None
    for format in ("graphml", "gexf"):
        export = partial(export_graph, snapshot, None, hops=0, limit=None, format=format)
        file = io.BytesIO()
        ours = seconds(partial(file.writelines, export()))
        graph = graph or nx.read_graphml(io.BytesIO(file.getvalue()))
        theirs = seconds(partial(getattr(nx, f"write_{format}"), graph, io.BytesIO(), prettyprint=False))
        size = f"{len(graph):,}", f"{graph.number_of_edges():,}", f"{file.tell() / 1e6:.0f}"
        yield corpus, format, *size, f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.0f}×"


if __name__ == "__main__":
    arguments = parser_for(__doc__, ["ira"]).parse_args()
    gc.disable()  # or NetworkX would spend much of its time having its own graph scanned
    print_table(
        ["Corpus", "Format", "Entities", "Edges", "MB", "Storyline, CPU s", "NetworkX, CPU s", "Faster"],
        [row for corpus in arguments.corpora for row in graph_rows(arguments.data, corpus)],
    )
