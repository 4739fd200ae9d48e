"""The data folder, and the small JSON files by which its processes find each other.

lock, run.json       held and written by `storyline run`
state/               RocksDB, opened by count alone
progress.json        count's last write, for others to read
rejected.jsonl       a copy of the rejections in state/
checkpoint/          a frozen state/, waiting for build
snapshots/N/         info.json, graph/ and the posts/ checkpoint that it was built from
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from storyline.errors import StorylineError
from storyline.settings import Recipe
from storyline.tallies import Tallies

T = TypeVar("T")

SNAPSHOT_FORMAT = 1


class Progress(Struct, frozen=True):
    """How far count has come. Everything that it covers is on disk."""

    revision: int = 0  # how many batches have changed the corpus
    posts: Tallies = Tallies()
    digest: int = 0
    logs: dict[str, int] = {}  # the last offset counted, by the log's id
    sources: dict[str, int] = {}  # the same for each partition of `tweets`
    jobs: dict[str, Tallies] = {}  # of the latest files published


class Built(Struct, frozen=True):
    """A snapshot's info.json."""

    id: int
    built: datetime
    posts: int
    filtered: int  # posts left out by the focus
    entities: int
    revision: int
    recipe: Recipe
    format: int

    def is_current(self, revision: int, recipe: Recipe) -> bool:
        return (self.revision, self.recipe, self.format) == (revision, recipe, SNAPSHOT_FORMAT)


class Running(Struct, frozen=True):
    """run.json."""

    pid: int
    url: str | None  # of the HTTP API
    brokers: str
    counting: str | None  # the id of a log


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.state = self.path / "state"
        self.checkpoint = self.path / "checkpoint"
        self.snapshots = self.path / "snapshots"
        self.rejected = self.path / "rejected.jsonl"

    def progress(self) -> Progress:
        return read_json(self.path / "progress.json", Progress) or Progress()

    def report(self, progress: Progress) -> None:
        write_json(self.path / "progress.json", progress)

    def snapshot_ids(self) -> list[int]:
        return sorted(int(path.name) for path in self.snapshots.glob("[0-9]*") if path.name.isdigit())

    def newest(self) -> Built | None:
        ids = self.snapshot_ids()
        return read_json(self.snapshots / str(ids[-1]) / "info.json", Built) if ids else None

    def running(self) -> Running | None:
        """The `storyline run` that holds the folder, if one does."""
        running = read_json(self.path / "run.json", Running)
        if running is None:
            return None
        try:
            with self.locked(wait_s=0):
                return None  # it was killed, and left its file behind
        except StorylineError:
            return running

    def announce(self, running: Running) -> None:
        write_json(self.path / "run.json", running)

    @contextmanager
    def locked(self, *, wait_s: float = 0.5) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / "lock").acquire(timeout=wait_s)
        except Timeout:
            raise StorylineError(
                f"Another storyline is running on {self.path}. Stop it, or choose another --data."
            ) from None
        with held:
            try:
                (self.path / "run.json").unlink(missing_ok=True)
                yield
            finally:
                (self.path / "run.json").unlink(missing_ok=True)


def read_json(path: Path, kind: type[T]) -> T | None:
    """None if the file is missing, or was left empty by a power cut."""
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return msgspec.json.decode(data, type=kind) if data else None


def write_json(path: Path, value: object) -> None:
    """Readers see the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(msgspec.json.encode(value))
    draft.replace(path)
