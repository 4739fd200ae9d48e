"""How fast the graph is written, against NetworkX; and how fast `storyline tell` starts, against Python."""

import gc
import io
import subprocess
import sys
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import networkx as nx

from storyline.exports.graph import export_graph
from storyline.sources.sample import END, START
from tests.benchmarks.corpora import parser_for, print_table, snapshot_of
from tests.system import STORYLINE, System, eventually

STARTS = 15


def seconds(work, clock=time.process_time):
    started = clock()
    work()
    return clock() - started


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


def start_row():
    with TemporaryDirectory() as scratch, redirect_stdout(None):
        system = System(Path(scratch))
        with system.running("--data", system.data, command="demo") as service:
            eventually(lambda: "Kafka is on" in service.log.read_text())
            commands = (
                [sys.executable, "-c", "import typer"],
                [STORYLINE, "tell", START, END, "--data", system.data],
            )
            runs = [partial(subprocess.run, each, capture_output=True, check=True) for each in commands]
            times = [[seconds(run, time.perf_counter) for run in runs] for _ in range(STARTS)]
    floor, ours = map(median, zip(*times, strict=True))
    return f"{1000 * floor:.0f}", f"{1000 * ours:.0f}", f"{ours / floor:.1f}×"


if __name__ == "__main__":
    arguments = parser_for(__doc__, ["ira"]).parse_args()
    print_table(["`import typer`, ms", "`storyline tell`, ms", "Ratio"], [start_row()])
    gc.disable()  # or NetworkX would spend much of its time having its own graph scanned
    print_table(
        ["Corpus", "Format", "Entities", "Edges", "MB", "Storyline, CPU s", "NetworkX, CPU s", "Faster"],
        [row for corpus in arguments.corpora for row in graph_rows(arguments.data, corpus)],
    )
