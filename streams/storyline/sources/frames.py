"""Posts that a Python program holds: a pandas or polars frame, or any iterable of them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, get_args

from storyline.posts.formats.native import encode_record
from storyline.posts.records import Record
from storyline.sources.messages import fit_messages
from storyline.sources.objects import read_flat_objects
from storyline.sources.options import Messages, ReadOptions, UnreadableFile
from storyline.sources.screening import screened
from storyline.sources.tables import encode_python, python_cell, read_named_table


def read_posts(posts: Any, options: ReadOptions) -> Messages:
    """As `read_file` does for a file. A frame is read as a table, and other items as lines of JSON."""
    options.check()
    posts = (
        posts.collect() if hasattr(posts, "collect_schema") and hasattr(posts, "collect") else posts
    )  # lazy
    if isinstance(posts, str | bytes | Mapping) or not hasattr(posts, "__iter__"):
        raise UnreadableFile(f"Expected a data frame or a list of posts, not one {type(posts).__name__}.")
    if hasattr(posts, "columns") and hasattr(posts, "iter_rows"):  # polars
        messages = _read_frame(list(posts.columns), posts.iter_rows(), options)
    elif hasattr(posts, "columns") and hasattr(posts, "itertuples"):  # pandas
        indexed = posts.index.name is not None or posts.index.dtype.kind == "M" or posts.index.nlevels > 1
        frame = posts.reset_index(allow_duplicates=True) if indexed else posts
        messages = _read_frame(
            list(map(str, frame.columns)), frame.itertuples(index=False, name=None), options
        )
    else:
        messages = _read_items(posts, options)
    return fit_messages(screened(messages, notices_suffice=True))


def _read_frame(header: list[str], rows: Iterator[tuple[object, ...]], options: ReadOptions) -> Messages:
    if (first := next(rows, None)) is None:
        return iter(())
    rows = chain([first], rows)
    if any(isinstance(value, dict) for value in first):  # a platform's records, as `read_json` leaves them
        return _read_items((dict(zip(header, row, strict=True)) for row in rows), options)
    return read_named_table(header, enumerate((list(map(python_cell, row)) for row in rows), 1), options)


def _read_items(items: Iterable[object], options: ReadOptions) -> Messages:
    return read_flat_objects(enumerate(map(_encode_item, items), 1), options)


def _encode_item(item: Any) -> bytes:
    if isinstance(item, get_args(Record)):
        return encode_record(item)
    if isinstance(item, str):
        if not item.lstrip().startswith("{"):
            return encode_python({"text": item})
        item = item.encode(errors="replace")
    if isinstance(item, bytes):
        return item.replace(b"\n", b" ")
    return encode_python(item._asdict() if hasattr(item, "_asdict") else item)
