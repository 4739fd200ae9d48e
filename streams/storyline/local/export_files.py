"""Saves exports to files, in the format that the file's suffix names."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar, get_args

from storyline.errors import StorylineError
from storyline.exports import StoryFormat
from storyline.files import atomic_write
from storyline.messages.queries import GraphFormat
from storyline.messages.stories import Reply

Format = TypeVar("Format", bound=str)
PathName = str | os.PathLike[str]


def story_format(path: PathName) -> StoryFormat:
    """Returns the story export format that a file's suffix names."""
    formats: Sequence[StoryFormat] = get_args(StoryFormat)
    return _suffix_format(path, formats, "a story")


def graph_format(path: PathName) -> GraphFormat:
    """Returns the graph export format that a file's suffix names."""
    formats: Sequence[GraphFormat] = get_args(GraphFormat)
    return _suffix_format(path, formats, "a graph")


def save_story(reply: Reply, path: PathName) -> None:
    """Exports a reply to a .html, .svg, .json or .csv file."""
    from storyline.exports.story import export_story

    write_export(path, [export_story(reply, story_format(path))])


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
