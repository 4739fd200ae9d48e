"""Finds a table's header, and reads the rows below it. CSV, xlsx, Parquet and data frames share this."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from storyline.posts.formats import snscrape, twarc_csv
from storyline.posts.formats.native import encode_json
from storyline.posts.formats.registry import find_platform_format
from storyline.posts.formats.tabular import nested_rows
from storyline.posts.formats.tabular.column_values import complete_columns
from storyline.posts.formats.tabular.columns import Columns, describe_unusable, find_columns
from storyline.posts.formats.tabular.rows import RowReader, row_reader
from storyline.posts.limits import InvalidRecord
from storyline.posts.parse import parse_record
from storyline.posts.records import Notice, Post
from storyline.sources.date_order import Rows, encode_rows
from storyline.sources.encode import rejection_message
from storyline.sources.options import Messages, NoPosts, ReadOptions, UnreadableFile

HEADER_SEARCH_ROWS = 30
_SAMPLE_ROWS = 25

Cells = Iterator[tuple[int, list[str] | bytes]]  # a line number, and a row or the rejection of a broken one


@dataclass(frozen=True)
class Header:
    """A table's header row: its names, the fields that they map to, and where the data starts."""

    names: list[str]
    columns: Columns
    body_start: int  # how many rows come before the first row of data

    @property
    def fit(self) -> tuple[int, int, int]:
        """A score that is greater for the likelier header: a title above it may also hold a known word."""
        return len(self.columns.positions), len(self.names), -self.body_start


def find_header(rows: Sequence[list[str]], name: str, chosen: Mapping[str, str]) -> Header | None:
    """Finds the header among the first rows, or makes one of column numbers. `name` is the file's."""
    headers = [
        Header(row, found, at + 1) for at, row in enumerate(rows) if (found := find_columns(row, chosen))
    ]
    if headers:
        return max(headers, key=lambda header: header.fit)
    first = next((row for row in rows if any(row)), [])
    if not chosen and "follow" in name.lower() and len(first) == 2 and all(map(str.isdigit, first)):
        chosen = {"follower": "1", "followed": "2"}
    numbers = [str(number + 1) for number in range(len(first))]
    found = find_columns(numbers, chosen)
    return Header(numbers, found, 0) if found else None


def no_header_error(rows: Sequence[list[str]], chosen: Mapping[str, str]) -> NoPosts:
    """Returns the error that explains why none of a table's first rows is a usable header."""
    header = max(rows, key=lambda row: len(list(filter(str.strip, row))), default=[])
    if not any(map(str.strip, header)):
        return NoPosts("it is empty")
    reason = describe_unusable("columns", header, chosen)
    return NoPosts(f"{reason} (without a header row, give the column's number)")


def read_named_table(names: list[str], cells: Cells, options: ReadOptions) -> Messages:
    """Reads a table whose header is already known."""
    if (columns := find_columns(names, options.columns)) is None:
        raise NoPosts(describe_unusable("columns", names, options.columns))
    return encode_rows(read_rows(cells, Header(names, columns, 0), options), options.date_order)


def read_rows(cells: Cells, header: Header, options: ReadOptions) -> Rows:
    """Converts the rows below a table's header to records in our own JSON."""
    names, notes, head = header.names, options.report.notes, list(islice(cells, _SAMPLE_ROWS))
    sample = [[*row, ""] for _, row in head if isinstance(row, list) and row != names]
    if options.columns or not (read := _tool_reader(names, sample, options)):
        try:
            complete_columns(header.columns, sample, options.columns)
        except InvalidRecord as refused:
            raise UnreadableFile(str(refused)) from None
        options.report.add_columns(header.columns)
        read = row_reader(header.columns, sample)
    for line, row in chain(head, cells):
        if isinstance(row, bytes):
            yield line, row
        elif row != names:  # which is repeated where files were joined
            row.append("")
            try:
                for record in read(row, notes):
                    yield line, record
            except InvalidRecord as refused:
                if any(map(str.strip, row)):
                    yield line, rejection_message(refused, ",".join(row[:-1]))


def _tool_reader(header: list[str], sample: list[list[str]], options: ReadOptions) -> RowReader | None:
    """Returns a row reader if the table is a platform's JSON spread over columns, and else None."""
    names = [name.strip() for name in header]
    if "renderedContent" in names:
        tool, convert = "snscrape", snscrape.from_row
    elif {"text", "author_id", "author.username"} <= set(names):
        tool, convert = "twarc-csv", twarc_csv.from_row
    elif nested := _find_nested_format(names, sample):
        tool, convert = nested, nested_rows.from_row
    else:
        return None
    options.report.add_format(f"{tool} row")

    def read(row: Sequence[str], _: Counter[str]) -> list[Mapping[str, object]]:
        return [convert(dict(zip(names, row, strict=False)))] if any(map(str.strip, row)) else []

    return read


def _find_nested_format(names: list[str], sample: list[list[str]]) -> str | None:
    """Returns the name of the JSON format whose records the rows are, if it gives their times and authors."""
    for row in filter(nested_rows.has_objects, sample):
        with suppress(UnicodeError):
            raw = encode_json(nested_rows.from_row(dict(zip(names, row, strict=False))))
            record = parse_record(raw)[0]
            if record == Notice("private") or (isinstance(record, Post) and record.time_ms and record.author):
                return found.name if (found := find_platform_format(raw)) else None
    return None
