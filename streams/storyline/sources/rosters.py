"""Reads a user's table of people or organisations as a roster."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from storyline.posts.formats.tabular.columns import AS_ROSTER
from storyline.posts.parse import parse_record
from storyline.posts.records import Correction, Rejection, RosterRow
from storyline.sources.files import read_file
from storyline.sources.frames import read_posts
from storyline.sources.options import ReadOptions, UnreadableFile

MAX_ROSTER_ROWS = 100_000


def read_roster(table: Path | Iterable[object], options: ReadOptions) -> tuple[RosterRow, ...]:
    """Returns the distinct rows of a file, a data frame or a list of dicts, and fills `options.report`.

    Raises `UnreadableFile` at the first row that is no use, since a roster replaces another as a whole.
    """
    options, where = replace(options, columns={**options.columns, **AS_ROSTER}), ""
    if isinstance(table, Path):
        messages, where = read_file(table, options=options, report=options.report), f"{table}: "
    else:
        messages = read_posts(table, options)
    rows: dict[RosterRow, None] = {}
    for line, raw in messages:
        for record in parse_record(raw):
            if isinstance(record, Rejection) and line:  # with no line, it is a sheet of something else
                raise UnreadableFile(f"{where}line {line}: {record.reason}. Nothing was sent.")
            if isinstance(record, Correction):
                rows.update(dict.fromkeys(record.rows))
        if len(rows) > MAX_ROSTER_ROWS:
            raise UnreadableFile(f"{where}a roster may have at most {MAX_ROSTER_ROWS:,} rows.")
    if not rows:
        raise UnreadableFile(f"{where}it has no row with a name or a handle.")
    return tuple(rows)
