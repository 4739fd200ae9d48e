"""Peak memory on a file and on one ten times larger, and what input past a limit costs. Linux only.

Usage: python -m tests.benchmarks.readers_memory
"""

import bz2
import csv
import gzip
import json
import lzma
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

from storyline.sources.containers import zstd
from tests.posts import examples
from tests.sources.capped import PAST_A_LIMIT, read_capped
from tests.sources.reading import write_excel_workbook

POSTS = 20_000


def texts(count):
    return (f"Post {n} about the fog over harbour {n * 7919}, said @pilot{n} #fog{n}" for n in range(count))


def tweets(count):
    return [json.dumps(examples.v1(text, str(n))) for n, text in enumerate(texts(count))]


def compressed(opener):
    def write(path, count):
        with opener(path, "wt") as out:
            out.write("\n".join(tweets(count)))

    return write


def lines_of(record):
    return lambda path, count: path.write_text((json.dumps(record) + "\n") * count)


def write_archive(path, count):
    items = ",\n".join(f'{{"tweet": {tweet}}}' for tweet in tweets(count))
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("data/tweets.js", f"window.YTD.tweets.part0 = [{items}]")


def table(date):
    def write(path, count):
        with path.open("w", newline="") as out:
            csv.writer(out).writerows(
                [["date", "text"], *([date, t] for t in texts(count)), ["4/30/2015", "end"]]
            )

    return write


WRITERS = {
    "JSON Lines, v1.1": compressed(open),
    "v2 pages": lines_of(examples.V2_PAGE),
    "Gnip": lines_of(examples.GNIP),
    "DataSift": lines_of(json.dumps(examples.DATASIFT)),
    "snscrape": lines_of(examples.SNSCRAPE),
    "twint": lines_of(examples.TWINT),
    "Bluesky": lines_of(examples.jetstream()),
    "Mastodon": lines_of(examples.MASTODON),
    "X GraphQL pages": lines_of(examples.graphql_page(examples.graphql_tweet())),
    "Apify": lambda path, count: path.write_text(json.dumps([examples.APIFY] * count, indent=2)),
    "Telegram Desktop": lambda path, count: path.write_text(
        json.dumps(examples.telegram_chat(*({"text": text} for text in texts(count))), indent=1)
    ),
    "Telethon": lines_of(examples.TELETHON),
    "Reddit": lines_of(examples.REDDIT),
    "TikTok": lines_of(examples.TIKTOK),
    "Bluesky Tap": lines_of(examples.tap()),
    "JSON array on one line": lambda path, count: path.write_text(f"[{','.join(tweets(count))}]"),
    "JSON array in an envelope": lambda path, count: path.write_text(
        f'{{"tweets": [{",".join(tweets(count))}]}}'
    ),
    "gz": compressed(gzip.open),
    "bz2": compressed(bz2.open),
    "xz": compressed(lambda path, mode: lzma.open(path, mode, preset=1)),  # noqa: SIM115
    "zst": compressed(zstd.open),
    "zipped personal archive": write_archive,
    "CSV": table("2015-04-30"),
    "CSV whose last date settles the order": table("5/1/2015"),
    "Parquet": lambda path, count: pl.DataFrame({"text": list(texts(count))}).write_parquet(path),
    "xlsx": lambda path, count: write_excel_workbook(path, [f"<t>{t}</t>" for t in ("text", *texts(count))]),
}


def main(path):
    print(f"| Format | Peak MB, {POSTS:,} records | {10 * POSTS:,} records |\n|---|---|---|")
    for name, write in WRITERS.items():
        peaks = []
        for count in (POSTS, 10 * POSTS):
            write(path, count)
            result = read_capped(path)
            assert result["posts"] >= count, (name, result)
            peaks.append(result["peak_mb"])
        print(f"| {name} | {peaks[0]} | {peaks[1]} |", flush=True)
    print("\n| Past a limit | Peak MB | CPU seconds | Message |\n|---|---|---|---|")
    for name, write in PAST_A_LIMIT.items():
        write(path)
        result = read_capped(path)
        print(f"| {name} | {result['peak_mb']} | {result['cpu_s']:.1f} | {result['problem']} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "posts"))
