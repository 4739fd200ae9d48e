"""The public corpora, each run once into build/corpora. Delete that folder after changing the pipeline."""

import argparse
import subprocess
import sys
from itertools import islice
from pathlib import Path

from storyline.sources.files import ReadOptions, read_file
from storyline.store.data_dir import DataDir
from storyline.store.snapshots import load_snapshot, open_snapshot
from tests.memory import batch_of

BATCH = 2000
BUILD = Path(__file__).parents[2] / "build"
FILES = {
    "uk2015": "uk2015/*.gz",
    "pheme": "pheme/*.jsonl.gz",
    "ira": "ira/*.csv.gz",
    "crisislex": "crisislex/*.csv.gz",
    "politicians2021": "politicians2021/*.csv.gz",
    "stocks": "stocks/*.xz",
    "spanish": "spanish/*.csv*",
}
STORIES = ("uk2015", "pheme", "ira")


def parser_for(description, corpora=STORIES):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--corpora", nargs="+", choices=FILES, default=corpora)
    return parser


def files_of(data, corpus):
    return sorted((data / "tweets").glob(FILES[corpus]))


def folder_of(data, corpus):
    folder = DataDir(BUILD / "corpora" / corpus)
    if not folder.newest():
        run = [sys.executable, "-m", "storyline_services", "run", "--until-idle", "--data", folder.path]
        subprocess.run([*run, *files_of(data, corpus)], check=True)
    return folder


def snapshot_of(data, corpus):
    folder = folder_of(data, corpus)
    return load_snapshot(folder, folder.newest())


def teller_of(data, corpus):
    folder = folder_of(data, corpus)
    return open_snapshot(folder, folder.newest(), view_memory_mb=4096)


def ira_batches(data, tweets=450_000):
    """The first tweets of tweets/ira, as extract would put them on the log."""
    records = (raw for path in files_of(data, "ira") for _, raw in read_file(path, options=ReadOptions()))
    for offset in range(0, tweets, BATCH):
        yield batch_of(list(islice(records, min(BATCH, tweets - offset))), first_offset=offset)


def random_pairs(random, entities, count):
    return [tuple(random.choice(entities, 2, replace=False).tolist()) for _ in range(count)]


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
