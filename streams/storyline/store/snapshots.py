"""Writes and opens snapshots. A folder has its number for a name only once it is whole.

The arrays stand in one file that readers map into memory, so opening a snapshot reads next to nothing:

    array, padding, array, padding, … | manifest, which says where each array is | the manifest's offset
"""

import mmap
import os
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from storyline.arrays.serialisation import pack, unpack
from storyline.counts.segment import Segment
from storyline.errors import StorylineError
from storyline.messages.common import SnapshotInfo
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.snapshot import Snapshot
from storyline.store.data_dir import SNAPSHOT_FORMAT, DataDir, SnapshotManifest
from storyline.store.disk import disk_errors, sync
from storyline.store.state import StateReader

_KEPT = 2
_ARRAYS = "arrays"
_ALIGNMENT = 64
_OFFSET_BYTES = 8


def save_snapshot(folder: DataDir, snapshot: Snapshot, built: SnapshotManifest) -> None:
    """Turns the folder's checkpoint into the snapshot, and removes older ones."""
    info = folder.checkpoint / "info.json"
    with disk_errors(folder.path):
        _write_arrays(folder.checkpoint / _ARRAYS, snapshot)
        info.write_bytes(msgspec.json.encode(built))
        sync(info)
    folder.snapshots.mkdir(exist_ok=True)
    folder.checkpoint.rename(folder.snapshots / str(built.id))
    folder.remove_snapshots(keep=_KEPT)


def open_posts(folder: DataDir, built: SnapshotManifest) -> StateReader:
    """Opens a snapshot's stored posts for reading."""
    return StateReader(folder.snapshots / str(built.id) / "posts", pinned=True)


def read_segments(folder: DataDir, built: SnapshotManifest, start: int) -> list[Segment] | None:
    """Reads a snapshot's segments after revision `start`. None if a newer snapshot has replaced it."""
    try:
        with (
            closing(StateReader(folder.snapshots / str(built.id) / "posts")) as state,
            disk_errors(folder.path),
        ):
            return list(state.segments(start))
    except StorylineError:
        if built.id in folder.snapshot_ids():
            raise
        return None


def open_snapshot(folder: DataDir, built: SnapshotManifest, *, view_memory_mb: int) -> LoadedSnapshot:
    """Opens a snapshot, with its posts, for answering queries."""
    posts, info = open_posts(folder, built), SnapshotInfo(built.id, built.built, built.posts)
    return LoadedSnapshot(load_snapshot(folder, built), info, posts.post, view_bytes=view_memory_mb << 20)


def load_snapshot(folder: DataDir, built: SnapshotManifest) -> Snapshot:
    """Maps a snapshot's arrays into memory. They outlive the removal of its folder."""
    if built.format != SNAPSHOT_FORMAT:
        raise StorylineError("Another version built this snapshot. `storyline run --until-idle` rebuilds it.")
    path = folder.snapshots / str(built.id) / _ARRAYS

    def get(reference: memoryview) -> memoryview:
        start, size = msgspec.msgpack.decode(reference)
        return data[start : start + size]

    try:
        with path.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        return unpack(bytes(data[int.from_bytes(data[-_OFFSET_BYTES:]) : -_OFFSET_BYTES]), Snapshot, get)
    except (FileNotFoundError, ValueError) as error:
        raise StorylineError(
            f"Can't read {path}: {error}. Remove its folder, and `storyline run --until-idle` builds another."
        ) from None


def _write_arrays(path: Path, snapshot: Snapshot) -> None:
    with path.open("wb") as file:

        def put(array: NDArray[Any]) -> bytes:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            return msgspec.msgpack.encode((file.tell(), file.write(np.ascontiguousarray(array).data)))

        manifest = pack(snapshot, put)
        file.write(manifest + file.tell().to_bytes(_OFFSET_BYTES))
        file.flush()
        os.fsync(file.fileno())
