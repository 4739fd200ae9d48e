"""Reads the rows of a Parquet file, a batch at a time.

Another process decodes them: a damaged file can crash the decoder, or make it ask for any amount of memory.
"""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from storyline.sources.frames import read_frame
from storyline.sources.options import Messages, ReadOptions, UnreadableFile

_DECODER = Path(__file__).with_name("parquet_decoder.py")


def read_parquet(stream: IO[bytes], options: ReadOptions) -> Messages:
    """Reads a Parquet file, which must be on disk. Line numbers count rows."""
    batches = _decode(stream)
    header, is_nested = next(batches)
    rows = (row for columns in batches for row in zip(*columns, strict=True))
    return read_frame(header, rows, options, is_nested=is_nested)


def _decode(stream: IO[bytes]) -> Iterator[Any]:
    command = [sys.executable, "-P", str(_DECODER)]
    with subprocess.Popen(
        command, stdin=stream, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as decoder:
        assert decoder.stdout
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                yield pickle.load(decoder.stdout)
    if decoder.returncode:
        raise UnreadableFile("the Parquet file is damaged or cut off, or needs over 1 GB for a few rows")
