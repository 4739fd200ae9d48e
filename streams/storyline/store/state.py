"""The RocksDB store of posts, counts and offsets. Every batch is one synced write."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count, islice, takewhile
from pathlib import Path
from typing import TypeVar, cast

import msgspec
from rocksdict import Checkpoint, Rdict, WriteBatch, WriteOptions

from storyline.arrays.serialisation import pack, unpack
from storyline.arrays.types import Ids
from storyline.counts.batch import DeadLetter, Observation, encode_observation, read_observation
from storyline.counts.compaction import Compacted
from storyline.counts.ingest import Change
from storyline.counts.segment import Segment
from storyline.errors import StorylineError
from storyline.messages.watches import Watch, hash_chain
from storyline.store.data_dir import Progress
from storyline.store.database import (
    FORMAT_KEY,
    PROGRESS_KEY,
    SEGMENT_KEYS,
    check_format,
    database_options,
    open_checkpoint,
    open_live,
    read_progress,
)
from storyline.store.disk import disk_errors, load_table
from storyline.topics.model import TopicModelState

T = TypeVar("T")
FORMAT = 2

_WATCHES_KEY, _TOPICS_KEY = b"watches", b"topics"
_POST, _REJECTED = (ord(prefix) << 56 for prefix in "PR")  # a key is one of these plus a number
_PART_BYTES = 1 << 26  # RocksDB drops a value of 4 GiB without a word
_POSTS_AT_ONCE = 10_000

Upgrade = Callable[[Observation], Observation]


class StateReader:
    """Reads a checkpoint of the store. RocksDB gives wrong answers to a second reader of a live one."""

    def __init__(self, path: Path, *, pinned: bool = False) -> None:
        """A `pinned` reader outlives the removal of its folder, and is for reading posts alone."""
        self._path, self._pinned = path, pinned
        with disk_errors(path):
            self._db = self._open()

    def close(self) -> None:
        """Closes the database. Errors are ignored: every write was synced, or has already raised."""
        with suppress(StorylineError), disk_errors(self._path):
            self._db.close()

    @property
    def format(self) -> int:
        """The store's format number. Of an earlier format, all but the segments can be read as they are."""
        return int(self._db.get(FORMAT_KEY) or FORMAT)

    def progress(self) -> Progress:
        """Reads count's offsets and tallies."""
        return read_progress(self._db)

    def watches(self) -> dict[str, Watch]:
        """Reads the stored watches, by id."""
        stored = msgspec.json.decode(self._db.get(_WATCHES_KEY) or b"{}", type=dict[str, Watch])
        return {name: hash_chain(watch) for name, watch in stored.items()}  # format 1 kept names

    def topic_memory(self) -> TopicModelState:
        """Reads the topic model's state."""
        stored = self._db.get(_TOPICS_KEY)
        return unpack(stored, TopicModelState) if stored else TopicModelState()

    def post(self, slot: int) -> Observation:
        """Reads the stored post in a slot."""
        return read_observation(cast(bytes, self._db[(_POST + slot).to_bytes(8)]))

    def posts(self, slots: Ids) -> list[Observation]:
        """Reads the stored posts in these slots."""
        return [self.post(slot) for slot in slots.tolist()]

    def segments(self, start: int = 0) -> Iterator[Segment]:
        """Yields the segments after revision `start`, or the whole history if it was rewritten since."""
        return self.segments_as(Segment, start)

    def segments_as(self, kind: type[T], start: int = 0) -> Iterator[T]:
        """Yields the same segments as `segments`, decoded as `kind`."""
        first = SEGMENT_KEYS + max(start, self.progress().base)
        return (unpack(value, kind) for value in self._values(first))

    def rejected(self) -> Iterator[DeadLetter]:
        """Yields the stored rejections, oldest first."""
        first = _REJECTED + self.progress().first_rejected
        return (unpack(value, DeadLetter) for value in self._values(first))

    def _values(self, first: int) -> Iterator[bytes]:
        return takewhile(bool, map(self._value, count(first)))

    def _value(self, key: int) -> bytes:
        parts = [self._db.get(key.to_bytes(8)) or b""]
        while len(parts[-1]) == _PART_BYTES:
            parts.append(self._db.get(key.to_bytes(8) + len(parts).to_bytes(4)) or b"")
        return b"".join(parts)

    def _open(self) -> Rdict:
        db, self._links = open_checkpoint(self._path, pinned=self._pinned)
        check_format(db, self._path, FORMAT)
        return db


class StateStore(StateReader):
    """The writable store. Opening it refuses a damaged one, and finishes or undoes an interrupted rewrite."""

    def write(
        self, change: Change | None, progress: Progress, watches: Mapping[str, Watch] | None = None
    ) -> None:
        """Stores a batch's change, and the progress that includes it, in one synced write."""
        batch = WriteBatch(raw_mode=True)
        if watches:
            batch.put(_WATCHES_KEY, msgspec.json.encode(watches))
        if change and (segment := change.segment):
            for slot, body in change.bodies.items():
                batch.put((_POST + slot).to_bytes(8), body)
            for slot in segment.deleted.tolist():
                batch.delete((_POST + slot).to_bytes(8))
            for key, part in _parts(SEGMENT_KEYS + progress.revision - 1, pack(segment)):
                batch.put(key, part)
        if change and change.topic_memory:
            batch.put(_TOPICS_KEY, pack(change.topic_memory))
        rejections = change.rejected if change else []
        for number, rejected in enumerate(rejections, progress.posts.rejected - len(rejections)):
            batch.put((_REJECTED + number).to_bytes(8), pack(rejected))
        self._commit(self._db, batch, progress, self.format)

    def rewrite(self, compacted: Compacted, progress: Progress, upgrade: Upgrade | None = None) -> None:
        """Replaces the store with new files that hold only the compacted history."""
        new, old = self._path.with_suffix(".new"), self._path.with_suffix(".old")
        try:
            with disk_errors(new):
                db = Rdict(str(new), database_options())
                load_table(db, self._rewritten(compacted, progress, upgrade), database_options())
                for key, part in _parts(SEGMENT_KEYS + progress.base, pack(compacted.segment)):
                    db[key] = part
                batch = WriteBatch(raw_mode=True)
                batch.put(_TOPICS_KEY, self._db.get(_TOPICS_KEY) or b"")
                batch.put(_WATCHES_KEY, msgspec.json.encode(self.watches()))
                self._commit(db, batch, progress, FORMAT)
                db.flush()
                db.close()
        except StorylineError:
            shutil.rmtree(new, ignore_errors=True)
            raise
        self.close()
        self._path.rename(old)
        self._db = self._open()

    def checkpoint(self, path: Path) -> None:
        """Freezes the store as `path/posts`, by hard links. `path` appears whole or not at all."""
        draft = path.with_suffix(".tmp")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        with disk_errors(self._path):
            Checkpoint(self._db).create_checkpoint(str(draft / "posts"))
        draft.rename(path)

    def _rewritten(
        self, compacted: Compacted, progress: Progress, upgrade: Upgrade | None
    ) -> Iterable[tuple[bytes, bytes]]:
        for start in range(0, len(compacted.old_slots), _POSTS_AT_ONCE):
            some = slice(start, start + _POSTS_AT_ONCE)
            bodies = cast(list[bytes], self._db[_post_keys(compacted.old_slots[some])])  # type: ignore[index]
            if upgrade:
                bodies = [encode_observation(upgrade(read_observation(body))) for body in bodies]
            yield from zip(_post_keys(compacted.segment.slots[some]), bodies, strict=True)
        first = _REJECTED + progress.first_rejected
        keys, rejected = count(first), (unpack(value, DeadLetter) for value in self._values(first))
        while chunk := list(islice(rejected, _POSTS_AT_ONCE)):
            yield from ((next(keys).to_bytes(8), pack(each)) for each in compacted.deletions.redact(chunk))

    def _commit(self, db: Rdict, batch: WriteBatch, progress: Progress, format: int) -> None:
        batch.put(FORMAT_KEY, str(format).encode())
        batch.put(PROGRESS_KEY, msgspec.json.encode(progress))
        synced = WriteOptions()
        synced.sync = True
        with disk_errors(self._path):
            db.write(batch, synced)

    def _open(self) -> Rdict:
        return open_live(self._path, FORMAT)


def _parts(key: int, value: bytes) -> Iterator[tuple[bytes, bytes]]:
    for number, start in enumerate(range(0, len(value), _PART_BYTES)):
        yield key.to_bytes(8) + (number.to_bytes(4) if number else b""), value[start : start + _PART_BYTES]


def _post_keys(slots: Ids) -> list[bytes]:
    return [(_POST + slot).to_bytes(8) for slot in slots.tolist()]
