"""`storyline topics`."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from storyline.errors import StorylineError
from storyline_services.cli.feeding import Files
from storyline_services.cli.options import Columns, DateOrder, Encoding, Limit

if TYPE_CHECKING:
    from storyline.arrays import Hashes, Longs
    from storyline_services.cli.inputs import Inputs

_EXAMPLE_CHARS = 200
_TEXTS_AT_ONCE = 20_000


class Model(StrEnum):
    DEFAULT = "default"
    GDTM = "gdtm"
    DEGPAR = "degpar"


def topics(
    files: Files,
    model: Annotated[Model, typer.Option(help="gdtm and degpar are there to compare with.")] = Model.DEFAULT,
    k: Annotated[int | None, typer.Option("-k", min=1, help="How many topics degpar finds.")] = None,
    limit: Limit = 30,
    as_json: Annotated[bool, typer.Option("--json", help="Print each post's id and topic.")] = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """Find what the posts in some files are about. Stores nothing."""
    from storyline_services.cli.inputs import Inputs
    from storyline_services.cli.output import show

    if model == Model.DEGPAR and k is None:
        raise StorylineError("--model degpar needs a number of topics, like -k 20.")
    if model != Model.DEGPAR and k is not None:
        raise StorylineError("-k is for --model degpar. The other models find the number of topics.")
    if limit < 1:
        raise StorylineError("--limit is at least 1.")
    posts = _Posts()
    succeeded = posts.read(Inputs(files, column or (), date_order, encoding))
    if posts.texts:
        starts, words = _words_of(posts.texts)
        found = _assign(model, k, starts, words)
        if as_json:
            for post_id, topic in zip(posts.ids, found[posts.places].tolist(), strict=True):
                sys.stdout.buffer.write(msgspec.json.encode({"id": post_id, "topic": topic}) + b"\n")
        else:
            show(_lines(posts.texts, starts, words, found, limit))
    elif succeeded:
        raise StorylineError("The input holds no posts.")
    raise typer.Exit(0 if succeeded else 1)


class _Posts:
    """Every post's id, and its place among `texts`. Reposts and copies share the first one's."""

    def __init__(self) -> None:
        self.ids: list[str | None] = []
        self.places: list[int] = []
        self.texts: list[str] = []
        self._seen: dict[str, int] = {}

    def read(self, inputs: "Inputs") -> bool:
        from storyline.posts.identity import post_key, row_number
        from storyline.posts.parse import parse_record
        from storyline.posts.records import Post, Rejection
        from storyline.sources.files import read_file
        from storyline_services.cli.inputs import shown
        from storyline_services.cli.output import warn

        def read_one(path: Path) -> None:
            for line, raw in read_file(path, options=inputs.options):
                for record in parse_record(raw):
                    if isinstance(record, Rejection):
                        warn(f"{shown(path)}:{line}: {record.reason}")
                    elif isinstance(record, Post):
                        self._add(row_number(record.id) or record.id, post_key(record), record.text)

        if inputs.streams:
            raise StorylineError("`topics` reads files. `storyline publish` follows a stream.")
        return inputs.use_files(read_one)

    def _add(self, post_id: str | None, key: str, text: str) -> None:
        self.ids.append(post_id)
        self.places.append(self._seen.setdefault(key, len(self.texts)))
        if self.places[-1] == len(self.texts):
            self.texts.append(text)


def _words_of(texts: list[str]) -> "tuple[Longs, Hashes]":
    import numpy as np

    from storyline.arrays import starts_of
    from storyline.topics.words import hash_words

    parts = [hash_words(texts[at : at + _TEXTS_AT_ONCE]) for at in range(0, len(texts), _TEXTS_AT_ONCE)]
    lengths = np.concatenate([np.diff(starts) for starts, _ in parts])
    return starts_of(lengths), np.concatenate([words for _, words in parts])


def _assign(model: Model, k: int | None, starts: "Longs", words: "Hashes") -> "Longs":
    from storyline.topics.degpar import degpar
    from storyline.topics.gdtm import gdtm
    from storyline.topics.streaming import stream_topics

    if model == Model.DEFAULT:
        return stream_topics(starts, words)
    return (degpar(starts, words, k=k, seed=0) if k else gdtm(starts, words, seed=0)).astype("i8")


def _lines(texts: list[str], starts: "Longs", words: "Hashes", found: "Longs", limit: int) -> Iterator[str]:
    from storyline.stories.drawing import plural, printable
    from storyline.topics.indexing import numbered
    from storyline.topics.summaries import summarise

    rows, hashes = numbered(starts, words)
    summaries = summarise(rows, found, hashes)
    sizes = summaries.posts.lengths
    yield f"{plural(len(sizes), 'topic')} in {plural(len(texts), 'post')}; {(found < 0).sum():,} unassigned."
    if len(sizes):
        yield "\n  topic    posts  words, and an example"
    for row in (-sizes).argsort(kind="stable")[:limit]:
        spelt = ", ".join(summaries.spelt(row, hashes, texts.__getitem__))
        example = printable(texts[summaries.examples[row]])
        example = example[:_EXAMPLE_CHARS] + "…" * (len(example) > _EXAMPLE_CHARS)
        yield f"{summaries.ids[row]:>7}  {sizes[row]:>7,}  {printable(spelt)}\n{'':18}“{example}”"
    if len(sizes) > limit:
        yield f"\n--limit shows the other {len(sizes) - limit:,}."


COMMANDS = (topics,)
