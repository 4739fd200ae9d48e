"""Writes and opens snapshots. A folder has its number for a name only once it is whole."""

import shutil
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np
from numpy.typing import NDArray
from rocksdict import AccessType, DBCompressionType, Options, Rdict

from storyline.arrays import Bytes
from storyline.errors import StorylineError
from storyline.packing import pack, unpack
from storyline.store.disk import disk_errors, load_table, sync
from storyline.store.folder import SNAPSHOT_FORMAT, Built, Folder
from storyline.store.state import StateReader
from storyline.stories.messages import SnapshotInfo
from storyline.stories.snapshot import Snapshot
from storyline.stories.teller import Teller

_KEPT = 2
_CHUNK_BYTES = 1 << 19  # a get holds the GIL, so arrays are stored in pieces
_MANIFEST = b"manifest"


def save_snapshot(folder: Folder, snapshot: Snapshot, built: Built) -> None:
    """Turns the folder's checkpoint into the snapshot, and removes older ones."""
    graph, info = folder.checkpoint / "graph", folder.checkpoint / "info.json"
    shutil.rmtree(graph, ignore_errors=True)
    with disk_errors(graph):
        _write_graph(graph, snapshot)
    info.write_bytes(msgspec.json.encode(built))
    sync(info)
    folder.snapshots.mkdir(exist_ok=True)
    folder.checkpoint.rename(folder.snapshots / str(built.id))
    folder.remove_snapshots(keep=_KEPT)


def open_teller(folder: Folder, built: Built, *, view_memory_mb: int) -> Teller:
    posts = StateReader(folder.snapshots / str(built.id) / "posts")
    info = SnapshotInfo(built.id, built.built, built.posts)
    return Teller(load_snapshot(folder, built), info, posts.post, view_bytes=view_memory_mb << 20)


def load_snapshot(folder: Folder, built: Built) -> Snapshot:
    if built.format != SNAPSHOT_FORMAT:
        raise StorylineError("Another version built this snapshot. `storyline run --until-idle` rebuilds it.")
    path = folder.snapshots / str(built.id) / "graph"
    with disk_errors(path):
        db = Rdict(str(path), _options(), access_type=AccessType.read_only())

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
    chunks: list[Bytes] = []

    def put(array: NDArray[Any]) -> bytes:
        data, first = np.ascontiguousarray(array).view(np.uint8), len(chunks)
        chunks.extend(data[start : start + _CHUNK_BYTES] for start in range(0, len(data), _CHUNK_BYTES))
        return msgspec.msgpack.encode((first, len(data)))

    manifest = pack(snapshot, put)
    items = ((number.to_bytes(8), chunk.tobytes()) for number, chunk in enumerate(chunks))
    with closing(Rdict(str(path), _options())) as db:
        load_table(db, chain(items, [(_MANIFEST, manifest)]), _options())


def _options() -> Options:
    options = Options(raw_mode=True)
    options.set_compression_type(DBCompressionType.none())
    options.set_max_file_opening_threads(1)
    return options
