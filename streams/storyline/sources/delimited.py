"""Reads CSV and TSV. A broken row is rejected alone, even if it opens a quote that it never closes."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from storyline.posts.limits import MAX_ROW_CHARS, MAX_ROW_LINES, InvalidRecord, too_large
from storyline.sources.date_order import encode_rows
from storyline.sources.encode import rejection_message
from storyline.sources.options import Messages, ReadOptions
from storyline.sources.tables import HEADER_SEARCH_ROWS, Cells, find_header, no_header_error, read_rows

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_HEADER_CHARS = 50_000


def read_delimited(lines: Iterator[str | None], name: str, options: ReadOptions) -> Messages:
    """Reads a delimited table. `lines` keep their ends, and None stands for one that is too long."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))
    head = list(islice(lines, HEADER_SEARCH_ROWS))
    splits = {d: [_split((line or "")[:_HEADER_CHARS], d) for line in head] for d in _DELIMITERS}
    headers = {d: found for d, rows in splits.items() if (found := find_header(rows, name, options.columns))}
    if not headers:
        raise no_header_error([row for rows in splits.values() for row in rows[:3]], options.columns)
    delimiter = max(headers, key=lambda d: headers[d].fit)
    header = headers[delimiter]
    body = chain(head[header.body_start :], lines)
    delimiter = delimiter if len(header.names) > 1 else _NO_DELIMITER
    splitter = _Splitter(body, delimiter, header.names, lone_cr_ends_row=(head[0] or "").endswith("\r"))
    rows = read_rows(splitter.rows(header.body_start + 1), header, options)
    return encode_rows(rows, options.date_order)


def _split(line: str, delimiter: str, **dialect: Any) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, **dialect), [])
    except csv.Error:
        return []


class _Splitter:
    def __init__(
        self, lines: Iterator[str | None], delimiter: str, header: list[str], *, lone_cr_ends_row: bool
    ) -> None:
        self._false_ends = () if lone_cr_ends_row else ("\r",)
        self._lines = lines
        self._delimiter = delimiter
        self._width = len(header)
        self._named = max(at for at, name in enumerate(header) if name.strip()) + 1
        self._taken: list[str] = []  # the lines of the row being read
        self._again: deque[str | None] = deque()  # lines that a broken row had taken

    def rows(self, line: int) -> Cells:
        taken, width = self._taken, self._width
        while True:
            reader = csv.reader(self._feed(), delimiter=self._delimiter, skipinitialspace=True, strict=True)
            try:
                for row in reader:
                    yield line, row if len(row) == width else self._repair_row(row, reader)
                    line += len(taken)
                    taken.clear()
                return
            except (csv.Error, InvalidRecord) as error:
                yield line, self._read_alone(taken[0] if taken else "", error)
                self._again.extendleft(reversed(taken[1:]))
                taken.clear()
                line += 1

    def _feed(self) -> Iterator[str]:
        taken, again, size = self._taken, self._again, 0
        for text in chain(iter(lambda: again.popleft() if again else "", ""), self._lines):
            if text is None:
                if taken:
                    again.appendleft(None)
                raise too_large("the row", MAX_ROW_CHARS, "characters")
            taken.append(text)
            size = len(text) if len(taken) == 1 else size + len(text)
            if size > MAX_ROW_CHARS or len(taken) > MAX_ROW_LINES:
                raise csv.Error(f"still open after {MAX_ROW_LINES:,} lines or {MAX_ROW_CHARS:,} characters")
            yield text

    def _repair_row(self, row: list[str], reader: Iterator[list[str]]) -> list[str] | bytes:
        # Some writers leave a text with a lone carriage return unquoted.
        while (
            0 < len(row) < self._named
            and self._taken[-1].endswith(self._false_ends)
            and (rest := next(reader, None))
        ):
            row = [*row[:-1], f"{row[-1]}\n{rest[0]}", *rest[1:]]
        if not any(map(str.strip, row)) or (
            len(row) >= self._named and not any(map(str.strip, row[self._width :]))
        ):
            return (row + [""] * self._width)[: self._width]
        lines = f" over {len(self._taken)} lines" if len(self._taken) > 1 else ""
        reason = (
            f"the row has {len(row)} cells{lines} and the header {self._width}; "
            "it is cut off, or a text with a separator or line break is not in quotes"
        )
        return rejection_message(InvalidRecord("malformed", reason), self._taken[0])

    def _read_alone(self, line: str, error: Exception) -> list[str] | bytes:
        """Splits a line that breaks CSV's quoting, as from a writer that escapes quotes or uses none."""
        row: list[str] = []
        if '\\"' in line:
            row = _split(line, self._delimiter, escapechar="\\", strict=True)
        elif line.count('"') % 2 == 0 or self._delimiter == "\t":
            row = _split(line, self._delimiter, quoting=csv.QUOTE_NONE)
        if len(row) == self._width:
            return row
        refused = InvalidRecord("malformed", f"a quote is not closed where its cell ends ({error})")
        return rejection_message(error if isinstance(error, InvalidRecord) and not line else refused, line)
