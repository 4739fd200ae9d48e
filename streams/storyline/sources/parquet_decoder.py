"""A program that decodes the Parquet file on its standard input.

It writes pickles: the column names and whether any column holds objects, and then each batch's columns.
"""

import pickle
import resource
import sys
from contextlib import suppress
from typing import Any

from arro3.core import Array, DataType
from arro3.io import read_parquet

_BATCH_ROWS = 250
_MAX_MEMORY_BYTES = 1 << 30


def main() -> None:
    """Decodes Parquet from standard input under a memory limit, and pickles it to standard output."""
    with suppress(ValueError):  # the limit is lower already, or the system has none
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    batches = read_parquet(sys.stdin.buffer, batch_size=_BATCH_ROWS)
    pickle.dump((batches.schema.names, any(map(DataType.is_struct, batches.schema.types))), sys.stdout.buffer)
    for batch in batches:
        pickle.dump(list(map(_values, batch.columns)), sys.stdout.buffer)


def _values(column: Array) -> Any:
    if DataType.is_timestamp(column.type):  # stored in UTC, whatever its zone
        column = column.cast(DataType.int64()).cast(DataType.timestamp(column.type.time_unit or "ms"))
        column = column.cast(DataType.string())
    return column.to_pylist()


if __name__ == "__main__":
    main()
