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

import msgspec
import polars as pl
from twarc.expansions import ensure_flattened
from twitwi import normalize_tweet

from storyline.posts.formats.native import encode_record
from storyline.posts.parse import parse_record
from storyline.sources.files import ReadOptions, read_file

ROUNDS = 5
CASES = Path(__file__).parents[1] / "cases"
COLLECTORS = (
    *(
        "x_graphql_page.json",
        "zeeschuimer_x.ndjson",
        "apify_x.json",
        "telegram_result.json",
        "telethon.jsonl",
    ),
    *("reddit_comments.jsonl", "bluesky_tap.jsonl", "atproto_model_dump.jsonl", "zeeschuimer_tiktok.ndjson"),
    "brandwatch.csv",
)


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


def collectors(folder, count=2000):
    """Times each collector's case, repeated, beside a bare parse and the making of the same posts."""
    print("\n| Input, µs a post | Storyline | Bare parse | Making a post | 2 × parse + making | Ratio |")
    print("|---|---|---|---|---|---|")
    for name in COLLECTORS:
        text, path = (CASES / name).read_text(), Path(folder, name)
        if name == "telegram_result.json":
            chat = json.loads(text)
            path.write_text(json.dumps(chat | {"messages": chat["messages"][1:] * count}, indent=1))
        elif name == "brandwatch.csv":
            header, _, rows = text[text.index("Query Id") :].partition("\n")
            path.write_text(f"{header}\n{rows * count}")
        elif name == "apify_x.json":
            path.write_text(json.dumps(json.loads(text) * count, indent=2))
        else:
            path.write_text((json.dumps(json.loads(text)) + "\n" if name.endswith(".json") else text) * count)
        whole = name in ("telegram_result.json", "apify_x.json")
        posts = [
            encode_record(p) for _, raw in read_file(path, options=ReadOptions()) for p in parse_record(raw)
        ]

        def bare(path, whole=whole):
            if path.suffix == ".csv":
                pl.read_csv(path, infer_schema=False)
                return
            with path.open("rb") as file:
                all(map(msgspec.json.decode, [file.read()] if whole else file))

        readers = [storyline, bare, lambda _, posts=posts: all(map(parse_record, posts))]
        ours, parse, making = (t / len(posts) * 1e6 for t in best_times(readers, path))
        floor = 2 * parse + making
        print(f"| {name} | {ours:.1f} | {parse:.1f} | {making:.1f} | {floor:.1f} | {ours / floor:.1f}× |")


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
        collectors(folder)

    def rows(path):
        return (raw for _, raw in islice(read_file(path, options=ReadOptions()), 200_000))

    readers = [lambda path: all(rows(path)), lambda path: all(map(parse_record, rows(path)))]
    cut, both = (t / 200_000 * 1e6 for t in best_times(readers, data / "tweets/ira/RightTroll.csv.gz"))
    print(f"\nGzipped CSV: {both:.1f} µs a row, of which {cut:.1f} in `publish`")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data"))
