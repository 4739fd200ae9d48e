"""CPU time to read tweets, beside twitwi for v1.1 and twarc for v2.

Usage: python -m tests.benchmarks.readers [DATA_FOLDER]
"""

import gzip
import json
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from twarc.expansions import ensure_flattened
from twitwi import normalize_tweet

from storyline.posts.parse import parse_record
from storyline.sources.files import ReadOptions, read_file

ROUNDS = 5


def storyline(path):
    for _, raw in read_file(path, options=ReadOptions()):
        parse_record(raw)


def peer(normalise):
    def run(path):
        with path.open("rb") as lines:
            for line in lines:
                normalise(json.loads(line))

    return run


def best_times(readers, path):
    """The readers take turns, so that a busy machine slows them alike."""
    best = [float("inf")] * len(readers)
    for _ in range(ROUNDS):
        for position, reader in enumerate(readers):
            start = time.process_time()
            reader(path)
            best[position] = min(best[position], time.process_time() - start)
    return best


def main(data):
    def unpacked(name):
        return gzip.decompress((data / name).read_bytes()).rstrip() + b"\n"

    v1 = unpacked("tweets/uk2015/tweets.20150430-223406.json.gz")
    pages = (unpacked("formats/v2/brexit.jsonl.gz") + unpacked("formats/v2/noflat.jsonl.gz")) * 50
    cases = [
        ("v1.1", v1, 20_000, "twitwi", normalize_tweet),
        ("v2 pages", pages, 10_000, "twarc", ensure_flattened),
    ]
    print("| Input | Tweets | Storyline, µs a tweet | Peer, µs a tweet | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, content, count, peer_name, normalise in cases:
            (path := Path(folder, "tweets.jsonl")).write_bytes(content)
            ours, theirs = (t / count * 1e6 for t in best_times([storyline, peer(normalise)], path))
            print(f"| {name} | {count:,} | {ours:.1f} | {peer_name} {theirs:.1f} | {theirs / ours:.1f}× |")

    def rows(path):
        return (raw for _, raw in islice(read_file(path, options=ReadOptions()), 200_000))

    readers = [lambda path: all(rows(path)), lambda path: all(map(parse_record, rows(path)))]
    cut, both = (t / 200_000 * 1e6 for t in best_times(readers, data / "tweets/ira/RightTroll.csv.gz"))
    print(f"\nGzipped CSV: {both:.1f} µs a row, of which {cut:.1f} in `publish`")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data"))
