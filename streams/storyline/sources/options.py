"""The options for reading a file, and the errors that end it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from storyline.errors import StorylineError
from storyline.posts.formats.tabular.columns import AS_ROSTER, fields_by_kind
from storyline.posts.times import DateOrder
from storyline.sources.report import ReadReport

Messages = Iterator[tuple[int, bytes]]  # each a line number and one record as JSON


class UnreadableFile(StorylineError):
    """A whole file can't be used. The message names the cause and the fix."""


class NoPosts(UnreadableFile):
    """The file holds no posts, but something else, such as a data set's labels."""


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. `columns` maps fields to names or, without a header, to numbers from 1."""

    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    encoding: str = "utf-8"
    report: ReadReport = field(default_factory=ReadReport, compare=False)  # which the readers fill in

    def check(self) -> None:
        """Raises `UnreadableFile` if an option is invalid, such as a column for an unknown field."""
        known = dict.fromkeys(name for fields in fields_by_kind(self.columns).values() for name in fields)
        chosen = [name for name, column in self.columns.items() if AS_ROSTER.get(name) != column]
        if unknown := [name for name in chosen if name not in known]:
            raise UnreadableFile(f"--column has no field {unknown[0]!r}; the fields are {', '.join(known)}")
        try:
            "a".encode(self.encoding)
        except (LookupError, UnicodeError):
            raise UnreadableFile(f"--encoding {self.encoding} is unknown; try cp1252 or utf-16") from None
