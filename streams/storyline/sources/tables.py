"""Finds a table's header, and reads the rows below it. CSV and xlsx share this."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from storyline.posts.columns import describe_unusable, find_columns
from storyline.posts.formats import snscrape, twarc_csv
from storyline.posts.limits import Refused
from storyline.posts.rows import RowReader, row_reader
from storyline.sources.dates import Rows
from storyline.sources.messages import rejection_message
from storyline.sources.options import NoPosts

HEADER_SEARCH_ROWS = 30

Cells = Iterator[tuple[int, list[str] | bytes]]  # a line number, and a row or the rejection of a broken one


@dataclass(frozen=True)
class Layout:
    header: list[str]
    kind: str
    columns: Mapping[str, int]
    body_start: int  # how many rows come before the first row of data

    @property
    def fit(self) -> tuple[int, int, int]:
        """Greater for the likelier header: a title or a note above it may also hold a known word."""
        return len(self.columns), len(self.header), -self.body_start


def find_layout(rows: Sequence[list[str]], name: str, chosen: Mapping[str, str]) -> Layout | None:
    """The layout that the first rows show. `name` is the file's."""
    layouts = [
        Layout(row, *found, position + 1)
        for position, row in enumerate(rows)
        if (found := find_columns(row, chosen))
    ]
    if layouts:
        return max(layouts, key=lambda layout: layout.fit)
    first = next((row for row in rows if any(row)), [])
    if not chosen and "follow" in name.lower() and len(first) == 2 and all(map(str.isdigit, first)):
        chosen = {"follower": "1", "followed": "2"}
    numbers = [str(number + 1) for number in range(len(first))]
    found = find_columns(numbers, chosen)
    return Layout(numbers, *found, 0) if found else None


def unusable(rows: Sequence[list[str]], chosen: Mapping[str, str]) -> NoPosts:
    header = max(rows, key=lambda row: len(list(filter(str.strip, row))), default=[])
    if not any(map(str.strip, header)):
        return NoPosts("it is empty")
    reason = describe_unusable("columns", header, chosen)
    return NoPosts(f"{reason} (without a header row, give the column's number)")


def read_rows(cells: Cells, layout: Layout, *, chosen: bool) -> Rows:
    """`chosen` says that the user named columns, which rules out a tool's own reader."""
    header = layout.header
    read = (not chosen and _tool_reader(header)) or row_reader(
        layout.kind, layout.columns, header, in_table=True
    )
    for line, row in cells:
        if isinstance(row, bytes):
            yield line, row
        elif row != header:  # which is repeated where files were joined
            row.append("")
            try:
                yield line, read(row)
            except Refused as refused:
                if any(map(str.strip, row)):
                    yield line, rejection_message(refused, ",".join(row[:-1]))


def _tool_reader(header: list[str]) -> RowReader | None:
    names = [name.strip() for name in header]
    if "renderedContent" in names:
        convert = snscrape.from_row
    elif {"text", "author_id", "author.username"} <= set(names):
        convert = twarc_csv.from_row
    else:
        return None

    def read(row: Sequence[str]) -> Mapping[str, object]:
        if not any(map(str.strip, row)):
            raise Refused("empty", "the row is empty")
        return convert(dict(zip(names, row, strict=False)))

    return read
