"""The public corpora, each run once into build/corpora. Delete that folder after changing the pipeline."""

import argparse
import subprocess
import sys
from pathlib import Path

from storyline.store.folder import Folder
from storyline.store.snapshots import load_snapshot, open_teller

BUILD = Path(__file__).parents[2] / "build"
FILES = {"uk2015": "uk2015/*.gz", "pheme": "pheme/*.jsonl.gz", "ira": "ira/*.csv.gz"}


def parser_for(description, corpora=tuple(FILES)):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--corpora", nargs="+", choices=FILES, default=corpora)
    return parser


def files_of(data, corpus):
    return sorted((data / "tweets").glob(FILES[corpus]))


def folder_of(data, corpus):
    folder = Folder(BUILD / "corpora" / corpus)
    if not folder.newest():
        run = [sys.executable, "-m", "storyline_services", "run", "--until-idle", "--data", folder.path]
        subprocess.run([*run, *files_of(data, corpus)], check=True)
    return folder


def snapshot_of(data, corpus):
    folder = folder_of(data, corpus)
    return load_snapshot(folder, folder.newest())


def teller_of(data, corpus):
    folder = folder_of(data, corpus)
    return open_teller(folder, folder.newest(), view_memory_mb=4096)


def random_pairs(random, entities, count):
    return [tuple(random.choice(entities, 2, replace=False).tolist()) for _ in range(count)]


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
