"""The questions whose answer is an evidence file."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from storyline.messages.common import Outcome
from storyline.messages.selection import Selection
from storyline.messages.stories import Request

TableFormat = Literal["csv", "jsonl", "parquet"]
StoryFormat = Literal["html", "svg", "json", "csv", "jsonl", "parquet"]


class PostFileQuery(Selection, frozen=True, kw_only=True):
    """Asks for every post of a selection, oldest first, as a file."""

    format: TableFormat = "csv"


class StoryFileQuery(Struct, frozen=True):
    """Asks for the reply to a request as a file. A table has every post behind it."""

    request: Request
    format: StoryFormat


class File(Outcome, frozen=True, kw_only=True):
    """A file, in chunks of bytes."""

    chunks: Iterable[bytes] = ()  # made as they are read, and only once
