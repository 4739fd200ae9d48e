"""Files and folders, to a stream of JSON records."""

import csv
import io
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from isal import igzip

from storyline.posts.columns import find_columns
from storyline.posts.limits import Refused
from storyline.posts.own import encode_json, encode_record
from storyline.posts.rows import PostRows
from storyline.posts.times import DateOrder


class UnreadableFile(Exception):
    """A whole file can't be used. The message names the cause and the fix."""


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    encoding: str = "utf-8-sig"


def find_files(paths: Sequence[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            skipped = (".", "readme", "license")
            found += [
                p for p in sorted(path.rglob("*")) if p.is_file() and not p.name.lower().startswith(skipped)
            ]
        else:
            found.append(path)
    return found


def read_file(
    path: Path, *, options: ReadOptions, on_progress: Callable[[int], None] | None = None
) -> Iterator[tuple[int, bytes]]:
    with sys.stdin.buffer if str(path) == "-" else path.open("rb") as disk:
        stream: Any = igzip.open(disk) if path.suffix == ".gz" else disk  # type: ignore[no-untyped-call]
        text = io.TextIOWrapper(stream, encoding=options.encoding, newline="")
        first = text.readline()
        lines = chain([first], text)
        if first.startswith("{"):
            for number, line in enumerate(lines, 1):
                yield number, line.strip().encode()
        else:
            rows = csv.reader(lines)
            found = find_columns(next(rows), options.columns)
            if found is None:
                raise UnreadableFile(f"{path} has no text column")
            reader = PostRows(found[1])
            for row in rows:
                row += [""] * 64 if len(row) <= max(found[1].values()) else [""]
                try:
                    yield rows.line_num, encode_json(reader.read(row))
                except Refused as refused:
                    yield rows.line_num, encode_record(refused.rejection(",".join(row)))
        if on_progress and disk.seekable():
            on_progress(disk.tell())
