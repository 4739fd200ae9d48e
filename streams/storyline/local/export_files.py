"""Saves exports to files, in the format that the file's suffix names."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar, get_args

from msgspec.structs import asdict

from storyline.errors import StorylineError
from storyline.files import atomic_write
from storyline.messages.coordination import AccountGraphQuery
from storyline.messages.corrections import CorrectionInfo, CorrectionQuery
from storyline.messages.files import File, PostFileQuery, StoryFileQuery, StoryFormat, TableFormat
from storyline.messages.queries import GraphFormat, GraphQuery
from storyline.messages.selection import Selection
from storyline.messages.stories import Reply, Request
from storyline.queries.question import Answer, Query, Question
from storyline.queries.registry import Questions

Format = TypeVar("Format", bound=str)
PathName = str | os.PathLike[str]


class Source(Protocol):
    """What answers a client's questions: a query engine, or a connection to a node."""

    def tell(self, request: Request) -> Reply:
        """Answers a story request."""

    def ask(self, question: Question[..., Query, Answer], query: Query) -> Answer:
        """Answers any declared question."""

    def graph(self, query: GraphQuery) -> File:
        """Returns the graph, or a part of it, as the chunks of a file."""

    def account_graph(self, query: AccountGraphQuery) -> File:
        """Returns the graph of the accounts that act together in a selection, as the chunks of a file."""

    def posts_file(self, query: PostFileQuery) -> File:
        """Returns every post of a selection, as the chunks of a file."""

    def story_file(self, query: StoryFileQuery) -> File:
        """Returns the reply to a request, as the chunks of a file."""


def posts_format(path: PathName) -> TableFormat:
    """Returns the table format that a file's suffix names."""
    formats: Sequence[TableFormat] = get_args(TableFormat)
    return _suffix_format(path, formats, "posts")


def story_format(path: PathName) -> StoryFormat:
    """Returns the story export format that a file's suffix names."""
    formats: Sequence[StoryFormat] = get_args(StoryFormat)
    return _suffix_format(path, formats, "a story")


def graph_format(path: PathName) -> GraphFormat:
    """Returns the graph export format that a file's suffix names."""
    formats: Sequence[GraphFormat] = get_args(GraphFormat)
    return _suffix_format(path, formats, "a graph")


def save_posts(source: Source, selection: Selection, path: PathName) -> None:
    """Writes every post of a selection to a .csv, .jsonl or .parquet file."""
    write_export(
        path, _chunks(source.posts_file(PostFileQuery(**asdict(selection), format=posts_format(path))))
    )


def save_story(reply: Reply, request: Request, source: Source | None, path: PathName) -> None:
    """Exports a reply to a file. For a table of all its posts, `source` is asked the request again.

    Without a source that still answers, the file is made from the reply alone, and says what it lacks.
    """
    from storyline.exports.story import export_story

    format, corrections = story_format(path), None
    with suppress(StorylineError):
        corrections = _list_corrections(source) if source else None
    if source and corrections is not None and format in get_args(TableFormat):
        write_export(path, _chunks(source.story_file(StoryFileQuery(request, format))))
    else:
        write_export(path, [export_story(reply, format, request, corrections)])


def _list_corrections(source: Source) -> list[CorrectionInfo] | None:
    """Returns all the corrections in the order of the log, or None if the source has no snapshot."""
    found: list[CorrectionInfo] = []
    while (
        page := source.ask(Questions.corrections, CorrectionQuery(offset=len(found), limit=1000))
    ).corrections:
        found += page.corrections
    return found[::-1] if page.status == "ok" else None


def _chunks(file: File) -> Iterable[bytes]:
    if file.status != "ok":
        raise StorylineError(file.message)
    return file.chunks


def write_export(path: PathName, chunks: Iterable[bytes]) -> None:
    """Writes a file atomically and durably, with the permissions of the one that it replaces."""
    target = Path(path).expanduser().resolve()
    try:
        with atomic_write(target, durable=True) as file:
            if target.is_file():
                os.fchmod(file.fileno(), target.stat().st_mode)
            file.writelines(chunks)
    except OSError as error:
        raise StorylineError(f"Can't write {path}: {error.strerror}.") from None


def _suffix_format(path: PathName, formats: Sequence[Format], subject: str) -> Format:
    for format in formats:
        if Path(path).suffix.lower() == f".{format}":
            return format
    suffixes = f".{', .'.join(formats[:-1])} or .{formats[-1]}"
    raise StorylineError(f"Can't write {subject} to {path}: the name must end in {suffixes}.")
