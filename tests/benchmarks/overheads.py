"""What topics add to a whole run on tweets/ira, and senses and inferred places to its rebuilds."""

import os
import shutil
import subprocess
import time
from contextlib import closing

import numpy as np

from storyline.processors.build import SnapshotBuilder
from storyline.processors.count_processor import CountProcessor
from storyline.settings import EMBEDDED, Settings
from storyline.store.data_dir import DataDir
from tests.benchmarks.corpora import files_of, folder_of, parser_for, print_table
from tests.benchmarks.machine import scratch_folder
from tests.memory import NOW_MS, batch_of
from tests.system import STORYLINE, System

# There is no setting for it, so each role's process is made to queue no post for a topic.
WITHOUT_TOPICS = """
import sys
if any("multiprocessing.forkserver" in argument for argument in sys.orig_argv):
    from storyline.counts.topic_queue import TopicQueue
    TopicQueue.note = lambda *_: None
"""
REBUILDS = 3


def run_seconds(files, scratch, *, topics):
    (scratch / "sitecustomize.py").write_text("" if topics else WITHOUT_TOPICS)
    path = os.pathsep.join(filter(None, [str(scratch), os.environ.get("PYTHONPATH")]))
    command = [STORYLINE, "run", *files, "--until-idle", "--data", scratch / "data"]
    started = time.perf_counter()
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": path}, stderr=subprocess.DEVNULL)
    seconds = time.perf_counter() - started
    assert bool(System(scratch).json("topics")["topics"]) == topics
    shutil.rmtree(scratch / "data")
    return seconds


def rebuild_seconds(source, scratch):
    """By whether both steps are on. Each rebuild follows one new post, and the two builders take turns."""
    folder = DataDir(scratch / "rebuilt")
    shutil.copytree(source.state, folder.state)
    builders = {
        on: SnapshotBuilder(Settings(data=str(folder.path), senses=on, infer_places=on))
        for on in (False, True)
    }
    seconds = {on: [] for on in builders}
    with closing(CountProcessor(folder, f"{EMBEDDED}bench")) as counter:
        for turn in range(1 + REBUILDS):
            counter.add(
                batch_of([{"id": f"new{turn}", "names": ["A", "B"]}], first_offset=turn), turn, NOW_MS
            )
            for on, builder in builders.items():
                counter.state.checkpoint(folder.checkpoint)
                started = time.perf_counter()
                builder.build(hurry=False)
                seconds[on].append(time.perf_counter() - started)
    return seconds


def main():
    data = parser_for(__doc__).parse_args().data
    with scratch_folder() as scratch:
        builds = rebuild_seconds(folder_of(data, "ira"), scratch)
        runs = [run_seconds(files_of(data, "ira"), scratch, topics=on) for on in (False, True)]
    rows = [
        ("Topics: a whole run", *runs),
        ("Senses and places: an ordinary rebuild", *(np.median(builds[on][1:]) for on in (False, True))),
        ("Senses and places: a first build", *(builds[on][0] for on in (False, True))),
    ]
    print_table(
        ["Seconds", "Without", "With", "Ratio"],
        [(name, f"{a:.1f}", f"{b:.1f}", f"{b / a:.2f}×") for name, a, b in rows],
    )


if __name__ == "__main__":
    main()
