"""Writes rows as CSV for a spreadsheet, as JSON Lines or as Parquet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import accumulate, islice
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from storyline.messages.files import TableFormat
from storyline.messages.wording import printable

if TYPE_CHECKING:
    from arro3.core import Array

Kind = Literal["text", "texts", "count", "number", "flag", "time"]
Columns = dict[str, Kind]
Row = dict[str, Any]

_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 as the local code page
_FORMULA = re.compile(r"[=+\-@＝＋－＠]")
_LONGEST_CELL = 32_000  # Excel spills what is past 32,767 into a new row
_BATCH = 2000


def write_table(rows: Iterable[Row], columns: Columns, format: TableFormat) -> Iterator[bytes]:
    """Yields a file in chunks. CSV and JSON Lines are made as they are read; Parquet is made in memory."""
    remaining = iter(rows)
    batches = iter(lambda: list(islice(remaining, _BATCH)), [])
    return {"csv": _csv, "jsonl": _json_lines, "parquet": _parquet}[format](batches, columns)


def _csv(batches: Iterator[list[Row]], columns: Columns) -> Iterator[bytes]:
    names = [name for name in columns if name != "id"]  # `post` has it in a form that Excel keeps
    yield f"{_BYTE_ORDER_MARK}{','.join(names)}\r\n".encode()
    for batch in batches:
        sheet = io.StringIO()
        csv.writer(sheet).writerows([_cell(row.get(name)) for name in names] for row in batch)
        yield sheet.getvalue().encode()


def _cell(value: object) -> object:
    """One line, so that no tab or return leads it, and behind an apostrophe if it could be a formula."""
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(" ", "seconds")
    if not isinstance(value, str | list):
        return value
    text = printable(value if isinstance(value, str) else "; ".join(value))[:_LONGEST_CELL]
    return f"'{text}" if _FORMULA.match(text) else text


def _json_lines(batches: Iterator[list[Row]], columns: Columns) -> Iterator[bytes]:
    encoder = msgspec.json.Encoder()
    for batch in batches:
        yield encoder.encode_lines([{name: row.get(name) for name in columns} for row in batch])


def _parquet(batches: Iterator[list[Row]], columns: Columns) -> Iterator[bytes]:
    from arro3.core import Field, RecordBatch, Schema, Table
    from arro3.io import write_parquet

    schema = Schema([Field(name, _array([], kind).type) for name, kind in columns.items()])
    arrays = (
        [_array([row.get(name) for row in batch], kind) for name, kind in columns.items()]
        for batch in batches
    )
    table = Table.from_batches([RecordBatch(each, schema=schema) for each in arrays], schema=schema)
    file = io.BytesIO()
    write_parquet(table, file, compression="zstd(3)", max_row_group_size=50 * _BATCH)
    yield file.getvalue()


def _array(values: list[Any], kind: Kind) -> "Array":
    from arro3.core import Array, DataType, list_array

    if kind == "time":
        stamps = [None if each is None else round(each.timestamp() * 1000) for each in values]
        return Array(stamps, DataType.int64()).cast(DataType.timestamp("ms", tz="UTC"))
    if kind == "texts":
        offsets = accumulate((len(each or ()) for each in values), initial=0)
        items = [item for each in values for item in each or ()]
        return list_array(Array(list(offsets), DataType.int32()), Array(items, DataType.string()))
    types = {
        "text": DataType.string,
        "count": DataType.int64,
        "number": DataType.float64,
        "flag": DataType.bool,
    }
    return Array(values, types[kind]())
