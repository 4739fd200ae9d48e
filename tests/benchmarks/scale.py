"""How time and memory grow: ten times tweets/ira, and one hashtag that 100,000 entities share."""

import subprocess
import time

import numpy as np

from storyline.corpus.build import build_corpus
from storyline.corpus.weights import parse_weights
from storyline.counts.ingest import IngestState
from storyline.counts.retention import Window
from storyline.counts.segment import merge_segments
from storyline.settings import Settings
from storyline.snapshot.snapshot import build_snapshot
from storyline.store.snapshots import open_posts
from tests.benchmarks.corpora import BATCH, folder_of, parser_for, print_table
from tests.benchmarks.generated import Template
from tests.benchmarks.machine import disk_of, memory_of, scratch_folder
from tests.memory import batch_of
from tests.system import STORYLINE, System

SHARING = 100_000


def ingest(template, copies, scratch):
    """From files to a snapshot, through the embedded broker."""
    files, system = [scratch / f"{number}.jsonl" for number in range(copies)], System(scratch / f"x{copies}")
    for number, path in enumerate(files):
        path.write_bytes(template.copy(number))
    started, peak = time.perf_counter(), 0
    command = [STORYLINE, "run", *files, "--until-idle", "--data", system.data]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, memory_of(process.pid))
            time.sleep(0.2)
    assert process.returncode == 0
    seconds, status = time.perf_counter() - started, system.json("status")
    posts, entities = status["posts"]["stored"], status["entities"]
    return np.array(
        [
            posts,
            entities,
            seconds,
            peak / 1e6,
            disk_of(system.data) / 1e6,
            1e6 * seconds / posts,
            peak / 1e3 / entities,
        ]
    )


def giant_hashtag(data):
    """Seconds to build with one more post for each of 100,000 entities: without the hashtag, and with it."""
    folder = folder_of(data, "ira")
    state = open_posts(folder, folder.newest())
    history = merge_segments(list(state.segments()))
    names = [
        each.name for each in build_corpus([history], authors="mentioned").entities if each.kind != "account"
    ]
    handles = [
        each.handle
        for each in build_corpus([history], authors="mentioned").entities
        if each.kind == "account"
    ]
    ends = [{"names": [name]} for name in names] + [
        {"names": [], "mentions": [handle]} for handle in handles if handle
    ]
    assert len(ends) >= SHARING
    for hashtags in ([], ["everyone"]):
        ingest, segments = (
            IngestState(state.segments(), state.posts, state.topic_memory(), state.progress().window_state),
            [history],
        )
        posts = [end | {"id": f"one-more-{n}", "hashtags": hashtags} for n, end in enumerate(ends[:SHARING])]
        for start in range(0, SHARING, BATCH):
            segments.append(
                ingest.apply(batch_of(posts[start : start + BATCH]), after=-1, window=Window()).segment
            )
        yield min(build_seconds(segments) for _ in range(3))


def build_seconds(segments):
    started = time.perf_counter()
    build_snapshot(build_corpus(segments, authors="mentioned"), parse_weights(Settings().weights))
    return time.perf_counter() - started


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--parts", nargs="+", default=["hashtag", "copies"])
    arguments = parser.parse_args()
    if "hashtag" in arguments.parts:
        plain, tagged = giant_hashtag(arguments.data)
        print(f"A build takes {plain:.1f} s, and {tagged:.1f} s with the hashtag: {tagged / plain:.2f}×.\n")
    if "copies" in arguments.parts:
        template = Template(arguments.data, seed=1)
        with scratch_folder() as scratch:
            one, many = (ingest(template, copies, scratch) for copies in (1, arguments.copies))
        measures = [
            "Posts",
            "Entities",
            "Seconds",
            "Peak memory, MB",
            "Disk, MB",
            "µs a post",
            "kB an entity",
        ]
        rows = zip(measures, one, many, strict=True)
        print_table(
            ["", "1×", f"{arguments.copies}×", "Ratio"],
            [(m, f"{a:,.0f}", f"{b:,.0f}", f"{b / a:.2f}") for m, a, b in rows],
        )


if __name__ == "__main__":
    main()
