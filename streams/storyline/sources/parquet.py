"""The rows of a Parquet file, a batch at a time."""

from typing import IO, Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from storyline.sources.options import Messages, ReadOptions, UnreadableFile
from storyline.sources.tables import Cells, python_cell, read_named_table

_BATCH_ROWS = 1000
_BUFFER_BYTES = 1 << 20


def read_parquet(stream: IO[bytes], options: ReadOptions) -> Messages:
    """A struct's fields are columns such as `user.name`. Line numbers count rows."""
    try:
        file = ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        header = _flatten(file.schema_arrow.empty_table()).column_names
        yield from read_named_table(header, _rows(file), options)
    except (pa.ArrowException, OverflowError) as error:
        raise UnreadableFile(f"the Parquet file is damaged or cut off ({error}); fetch it again") from error


def _rows(file: Any) -> Cells:
    line = 1
    for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
        columns = map(_cells, _flatten(pa.Table.from_batches([batch])).columns)
        yield from enumerate(map(list, zip(*columns, strict=True)), line)
        line += batch.num_rows


def _flatten(table: Any) -> Any:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _cells(column: Any) -> list[str]:
    if pa.types.is_timestamp(column.type):  # stored in UTC, whatever its zone
        column = column.cast(pa.timestamp("ms"), safe=False).cast(pa.string())
    elif pa.types.is_integer(column.type):
        column = column.cast(pa.string())
    return [value if type(value) is str else python_cell(value) for value in column.to_pylist()]
