"""Reads posts from a pandas or polars frame, or from any iterable."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time
from itertools import chain
from typing import Any, get_args

import msgspec

from storyline.posts.formats.native import encode_record
from storyline.posts.records import Record
from storyline.sources.encode import fit_messages
from storyline.sources.objects import read_flat_objects
from storyline.sources.options import Messages, ReadOptions, UnreadableFile
from storyline.sources.probe import require_usable
from storyline.sources.tables import read_named_table


def read_posts(posts: Any, options: ReadOptions) -> Messages:
    """Reads posts as `read_file` reads a file: a frame as a table, other items as lines of JSON."""
    options.check()
    posts = (
        posts.collect() if hasattr(posts, "collect_schema") and hasattr(posts, "collect") else posts
    )  # lazy
    if isinstance(posts, str | bytes | Mapping) or not hasattr(posts, "__iter__"):
        raise UnreadableFile(f"Expected a data frame or a list of posts, not one {type(posts).__name__}.")
    if hasattr(posts, "columns") and hasattr(posts, "iter_rows"):  # polars
        messages = read_frame(list(posts.columns), posts.iter_rows(), options)
    elif hasattr(posts, "columns") and hasattr(posts, "itertuples"):  # pandas
        indexed = posts.index.name is not None or posts.index.dtype.kind == "M" or posts.index.nlevels > 1
        frame = posts.reset_index(allow_duplicates=True) if indexed else posts
        messages = read_frame(
            list(map(str, frame.columns)), frame.itertuples(index=False, name=None), options
        )
    else:
        messages = _read_items(posts, options)
    return fit_messages(require_usable(messages, notices_suffice=True))


def read_frame(
    header: list[str], rows: Iterator[tuple[object, ...]], options: ReadOptions, *, is_nested: bool = False
) -> Messages:
    """Reads a frame's rows as a table or, if they hold objects, as JSON records."""
    if (first := next(rows, None)) is None:
        return iter(())
    rows = chain([first], rows)
    if is_nested or any(isinstance(value, dict) for value in first):
        return _read_items((dict(zip(header, row, strict=True)) for row in rows), options)
    cells = ([value if type(value) is str else _to_cell(value) for value in row] for row in rows)
    return read_named_table(header, enumerate(cells, 1), options)


def _read_items(items: Iterable[object], options: ReadOptions) -> Messages:
    return read_flat_objects(enumerate(map(_encode_item, items), 1), options)


def _encode_item(item: Any) -> bytes:
    if isinstance(item, get_args(Record)):
        return encode_record(item)
    if isinstance(item, str):
        if not item.lstrip().startswith("{"):
            return _encode({"text": item})
        item = item.encode(errors="replace")
    if isinstance(item, bytes):
        return item.replace(b"\n", b" ")
    return _encode(item._asdict() if hasattr(item, "_asdict") else item)


def _to_cell(value: object) -> str:
    """Formats a value of a data frame or a Parquet file as a CSV file would hold it."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    text = _encode(value).decode()
    return "" if text == "null" else text[1:-1] if text[0] == '"' else text


def _to_builtin(value: object) -> object:
    """Converts a value of numpy, pandas or another library to one that JSON can hold."""
    if str(value) in ("NaT", "<NA>"):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    for method in ("tolist", "model_dump", "to_dict"):
        if hasattr(value, method):
            return getattr(value, method)()
    return str(value)


_encode = msgspec.json.Encoder(enc_hook=_to_builtin).encode
