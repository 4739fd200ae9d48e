"""Writes and opens snapshots. A folder has its number for a name only once it is whole."""

import os
import shutil
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np
from numpy.typing import NDArray
from rocksdict import AccessType, DBCompressionType, IngestExternalFileOptions, Options, Rdict, SstFileWriter

from storyline.arrays import Bytes
from storyline.errors import StorylineError
from storyline.packing import pack, unpack
from storyline.store.folder import SNAPSHOT_FORMAT, Built, Folder
from storyline.store.state import StateReader
from storyline.stories.messages import SnapshotInfo
from storyline.stories.snapshot import Snapshot
from storyline.stories.teller import Teller

_KEPT = 2
_CHUNK_BYTES = 1 << 19  # a get holds the GIL, so arrays are stored in pieces
_MANIFEST = b"manifest"


def save_snapshot(folder: Folder, snapshot: Snapshot, built: Built) -> None:
    """Takes over the folder's checkpoint as the snapshot's posts, and removes older snapshots."""
    draft, trash = folder.snapshots / "draft", folder.snapshots / "trash"
    for leftover in (draft, trash):
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir(parents=True)
    _write_graph(draft / "graph", snapshot)
    with (draft / "info.json").open("wb") as info:
        info.write(msgspec.json.encode(built))
        info.flush()
        os.fsync(info.fileno())
    folder.checkpoint.rename(draft / "posts")
    draft.rename(folder.snapshots / str(built.id))
    for old in folder.snapshot_ids()[:-_KEPT]:
        shutil.rmtree((folder.snapshots / str(old)).rename(trash))


def open_teller(folder: Folder, built: Built, *, view_memory_mb: int) -> Teller:
    posts = StateReader(folder.snapshots / str(built.id) / "posts")
    info = SnapshotInfo(built.id, built.built, built.posts)
    return Teller(load_snapshot(folder, built), info, posts.post, view_bytes=view_memory_mb << 20)


def load_snapshot(folder: Folder, built: Built) -> Snapshot:
    if built.format != SNAPSHOT_FORMAT:
        raise StorylineError("Another version built this snapshot. `storyline run --until-idle` rebuilds it.")
    db = Rdict(
        str(folder.snapshots / str(built.id) / "graph"), _options(), access_type=AccessType.read_only()
    )

    def get(reference: memoryview) -> Bytes:
        first, size = msgspec.msgpack.decode(reference)
        array = np.empty(size, np.uint8)
        for chunk, start in enumerate(range(0, size, _CHUNK_BYTES), first):
            array[start : start + _CHUNK_BYTES] = np.frombuffer(cast(bytes, db[chunk.to_bytes(8)]), np.uint8)
        return array

    try:
        return unpack(cast(bytes, db[_MANIFEST]), Snapshot, get)
    finally:
        db.close()


def _write_graph(path: Path, snapshot: Snapshot) -> None:
    db, writer, chunks = Rdict(str(path), _options()), SstFileWriter(_options()), 0
    table = str(path.with_suffix(".sst"))
    writer.open(table)

    def put(array: NDArray[Any]) -> bytes:
        nonlocal chunks
        data, first = np.ascontiguousarray(array).view(np.uint8), chunks
        for start in range(0, len(data), _CHUNK_BYTES):
            writer[chunks.to_bytes(8)] = data[start : start + _CHUNK_BYTES].tobytes()
            chunks += 1
        return msgspec.msgpack.encode((first, len(data)))

    writer[_MANIFEST] = pack(snapshot, put)
    writer.finish()
    moving = IngestExternalFileOptions()
    moving.set_move_files(True)
    db.ingest_external_file([table], moving)
    db.close()


def _options() -> Options:
    options = Options(raw_mode=True)
    options.set_compression_type(DBCompressionType.none())
    options.set_max_file_opening_threads(1)
    return options
