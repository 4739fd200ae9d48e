"""Disk errors, bulk loading and fsync, for the writers of RocksDB folders."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from rocksdict import IngestExternalFileOptions, Options, Rdict, SstFileWriter

from storyline.errors import StorylineError

_FAULTS = ("IO error", "Corruption", "NotFound")


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    """Turns a full disk or a RocksDB fault, a bare `Exception`, into a `StorylineError` naming `path`."""
    try:
        yield
    except Exception as error:
        bare = type(error) is Exception
        if (bare or isinstance(error, OSError)) and os.strerror(errno.ENOSPC) in str(error):
            raise StorylineError(
                f"The disk of {path} is full. What was acknowledged is safe: free some space and run again."
            ) from None
        if bare and any(fault in str(error) for fault in _FAULTS):
            raise StorylineError(f"Can't use {path}: {error}.") from None
        raise


def load_table(db: Rdict, items: Iterable[tuple[bytes, bytes]], options: Options) -> None:
    """Bulk-loads items, ascending by key, as one SST file: several times faster than putting them."""
    items, table = iter(items), f"{db.path()}/table.draft"
    if (first := next(items, None)) is None:
        return
    writer = SstFileWriter(options)
    writer.open(table)
    for key, value in chain([first], items):
        writer[key] = value
    writer.finish()
    moving = IngestExternalFileOptions()
    moving.set_move_files(True)
    db.ingest_external_file([table], moving)


def sync(path: Path) -> None:
    """Flushes a file's contents, or a folder's list of names, to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
