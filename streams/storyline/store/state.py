"""Posts, counts and offsets in RocksDB. Every batch is one synced write."""

import shutil
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import cast

import msgspec
from rocksdict import AccessType, Checkpoint, DBCompressionType, Options, Rdict, WriteBatch, WriteOptions

from storyline.arrays import Ids
from storyline.errors import StorylineError
from storyline.graph.ledger import Change, Segment
from storyline.graph.observations import Observation, Rejected, read_observation
from storyline.packing import pack, unpack
from storyline.store.folder import Progress

FORMAT = 1

_FORMAT_KEY, _PROGRESS_KEY = b"format", b"progress"
_POST, _REJECTED, _SEGMENT = (ord(prefix) << 56 for prefix in "PRS")  # a key is one of these plus a number


class StateReader:
    """Reads a checkpoint. RocksDB gives wrong answers to a second reader of a live store."""

    def __init__(self, path: Path) -> None:
        self._db = self._open(path)
        found = int(self._db.get(_FORMAT_KEY) or FORMAT)
        if found > FORMAT:
            self.close()
            raise StorylineError(
                f"{path} has format {found}, and this Storyline reads up to {FORMAT}. Upgrade it."
            )

    def close(self) -> None:
        self._db.close()

    def progress(self) -> Progress:
        return msgspec.json.decode(self._db.get(_PROGRESS_KEY) or b"{}", type=Progress)

    def post(self, slot: int) -> Observation:
        return read_observation(cast(bytes, self._db[(_POST + slot).to_bytes(8)]))

    def posts(self, slots: Ids) -> list[Observation]:
        return [self.post(slot) for slot in slots.tolist()]

    def segments(self, start: int = 0) -> Iterator[Segment]:
        return (unpack(value, Segment) for value in self._values(_SEGMENT + start))

    def rejected(self) -> Iterator[Rejected]:
        return (unpack(value, Rejected) for value in self._values(_REJECTED))

    def _values(self, first: int) -> Iterator[bytes]:
        return takewhile(bool, (self._db.get(key.to_bytes(8)) or b"" for key in count(first)))

    def _open(self, path: Path) -> Rdict:
        options = _options()
        options.set_allow_mmap_reads(True)
        return Rdict(str(path), options, access_type=AccessType.read_only())


class State(StateReader):
    """The live store."""

    def write(self, change: Change, progress: Progress) -> None:
        """`progress` includes the change."""
        batch = WriteBatch(raw_mode=True)
        if segment := change.segment:
            for slot, body in zip(segment.slots.tolist(), change.bodies, strict=True):
                batch.put((_POST + slot).to_bytes(8), body)
            for slot in segment.deleted.tolist():
                batch.delete((_POST + slot).to_bytes(8))
            batch.put((_SEGMENT + progress.revision - 1).to_bytes(8), pack(segment))
        for number, rejected in enumerate(change.rejected, progress.posts.rejected - len(change.rejected)):
            batch.put((_REJECTED + number).to_bytes(8), pack(rejected))
        batch.put(_FORMAT_KEY, str(FORMAT).encode())
        batch.put(_PROGRESS_KEY, msgspec.json.encode(progress))
        synced = WriteOptions()
        synced.sync = True
        self._db.write(batch, synced)

    def checkpoint(self, path: Path) -> None:
        """Freezes the store by hard links. The folder appears whole or not at all."""
        shutil.rmtree(path.with_suffix(".tmp"), ignore_errors=True)
        Checkpoint(self._db).create_checkpoint(str(path))

    def _open(self, path: Path) -> Rdict:
        return Rdict(str(path), _options())


def _options() -> Options:
    options = Options(raw_mode=True)
    options.set_max_open_files(-1)  # so that a reader outlives the removal of its folder
    options.set_max_file_opening_threads(1)
    options.set_compression_type(DBCompressionType.lz4())
    options.set_enable_blob_files(True)  # large segments are written once, and left out of compaction
    options.set_min_blob_size(65_536)
    options.set_keep_log_file_num(2)
    return options
