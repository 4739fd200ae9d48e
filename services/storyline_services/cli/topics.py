"""`storyline topics`."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from storyline.errors import StorylineError
from storyline.settings import Settings
from storyline_services.cli.options import (
    PLACE,
    Columns,
    DateOrder,
    Encoding,
    Limit,
    Since,
    Until,
    checked,
    with_settings,
)

if TYPE_CHECKING:
    from storyline.arrays.types import Hashes, Longs
    from storyline_services.cli.inputs import Inputs

_TEXTS_AT_ONCE = 20_000


class Model(StrEnum):
    """The topic models that `--model` chooses among."""

    DEFAULT = "default"
    GDTM = "gdtm"
    DEGPAR = "degpar"


@with_settings(*PLACE)
def topics(
    settings: Settings,
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE...]", help="Files, folders, or - for standard input. Nothing is stored."
        ),
    ] = None,
    entity: Annotated[
        str | None, typer.Option(help="Use only the stored posts that hold this entity.")
    ] = None,
    since: Since = None,
    until: Until = None,
    model: Annotated[Model, typer.Option(help="gdtm and degpar are there to compare with.")] = Model.DEFAULT,
    k: Annotated[int | None, typer.Option("-k", min=1, help="How many topics degpar finds.")] = None,
    limit: Limit = 30,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON; for files, each post's id and topic.")
    ] = False,
    column: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """List what the stored posts are about, or else the posts in some files."""
    from storyline_services.cli.inputs import Inputs

    if limit < 1:
        raise StorylineError("--limit is at least 1.")
    if files:
        if entity or since or until:
            raise StorylineError("--entity, --since and --until are for the stored posts: give no FILE.")
        _find(Inputs(files, column or (), date_order, encoding), model, k, limit, as_json)
    elif model != Model.DEFAULT or k or column or date_order or encoding:
        raise StorylineError("--model, -k, --column, --date-order and --encoding need a FILE.")
    else:
        _list_stored(settings, as_json, entity=entity, since=since, until=until, limit=limit)


def _list_stored(settings: Settings, as_json: bool, **fields: object) -> None:
    from storyline.exports.terminal import draw_topics
    from storyline.messages.queries import TopicQuery
    from storyline.queries.registry import Questions
    from storyline_services.cli.output import present, warn
    from storyline_services.client.discovery import connect

    found = connect(settings, warn).ask(Questions.topics, checked(TopicQuery, **fields))
    present(found, draw_topics(found), as_json=as_json)


def _find(inputs: "Inputs", model: Model, k: int | None, limit: int, as_json: bool) -> None:
    from storyline_services.cli.output import show

    if model == Model.DEGPAR and k is None:
        raise StorylineError("--model degpar needs a number of topics, like -k 20.")
    if model != Model.DEGPAR and k is not None:
        raise StorylineError("-k is for --model degpar. The other models find the number of topics.")
    posts = _Posts()
    succeeded = posts.read(inputs)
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

    from storyline.arrays.ops import offsets_from_lengths
    from storyline.topics.tokeniser import hash_words

    parts = [hash_words(texts[at : at + _TEXTS_AT_ONCE]) for at in range(0, len(texts), _TEXTS_AT_ONCE)]
    lengths = np.concatenate([np.diff(starts) for starts, _ in parts])
    return offsets_from_lengths(lengths), np.concatenate([words for _, words in parts])


def _assign(model: Model, k: int | None, starts: "Longs", words: "Hashes") -> "Longs":
    from storyline.topics.model import stream_topics
    from storyline.topics.thesis.degpar import degpar
    from storyline.topics.thesis.gdtm import gdtm

    if model == Model.DEFAULT:
        return stream_topics(starts, words)
    return (degpar(starts, words, k=k, seed=0) if k else gdtm(starts, words, seed=0)).astype("i8")


def _lines(texts: list[str], starts: "Longs", words: "Hashes", found: "Longs", limit: int) -> Iterator[str]:
    from storyline.exports.terminal import TopicRow, draw_topic_rows
    from storyline.topics.summaries import summarise
    from storyline.topics.thesis.random_indexing import number_words

    rows, hashes = number_words(starts, words)
    summaries = summarise(rows, found, hashes)
    sizes = summaries.posts.lengths
    shown = [
        TopicRow(
            int(summaries.ids[row]),
            int(sizes[row]),
            summaries.spelt(row, hashes, texts.__getitem__),
            texts[summaries.examples[row]],
        )
        for row in (-sizes).argsort(kind="stable")[:limit]
    ]
    return draw_topic_rows(shown, topics=len(sizes), posts=len(texts), chatter=int((found < 0).sum()))


COMMANDS = (topics,)
