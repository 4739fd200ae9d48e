"""The data folder, and the small JSON files by which its processes find each other.

lock, run.json       held and written by `storyline run`
state/               RocksDB, opened by count alone
progress.json        count's last write, for others to read
rejected.jsonl       a copy of the rejections in state/
watches.json         and of the watches
checkpoint/          a frozen state/ as posts/, waiting for build to make it a snapshot
rebuild.wanted       build asks for one, though nothing has changed
frozen/, backup.*    the same for a backup that is being made
snapshots/N/         info.json, arrays and the posts/ checkpoint that it was built from
"""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from storyline.counts.window_state import WindowState
from storyline.errors import StorylineError
from storyline.files import atomic_write
from storyline.messages.overview import Coverage
from storyline.settings import BuildConfig, recall_recipe
from storyline.tallies import Tallies

T = TypeVar("T")

SNAPSHOT_FORMAT = 13


class Progress(Struct, frozen=True):
    """Count's durable position: its offsets, tallies and revision. All that it covers is on disk."""

    revision: int = 0  # how many batches and rewrites have changed the store
    posts: Tallies = Tallies()
    digest: int = 0
    log: str | None = None  # its id
    offset: int = -1  # the last counted
    time_ms: int = 0  # when the log got it
    sources: dict[str, int] = {}  # the last offset counted of each partition of `tweets`
    partials: dict[str, tuple[int, int]] = {}  # the last record of a later message, if counted in part
    jobs: dict[str, Tallies] = {}  # of the latest files published
    window: str | None = None
    recipe: BuildConfig | None = None  # the settings that the store remembers. Format 1 had none
    window_state: WindowState = WindowState()
    base: int = 0  # the revision before the last rewrite, whose segment stands for all before it
    needs_purge: bool = field(default=False, name="traces")  # whether posts have been deleted since
    forgot_at: int = 0  # how many records had been passed over when a rewrite last forgot any
    first_rejected: int = 0  # of those kept

    def offset_in(self, log_id: str) -> int:
        """Returns the last offset counted of this log, or -1 if the store follows another."""
        return self.offset if self.log == log_id else -1

    def includes(self, other: "Progress") -> bool:
        """Whether a store that has come this far holds all that `other` acknowledged."""
        return self.revision >= other.revision and self.offset_in(other.log or "") >= other.offset

    def has_counted(self, log_id: str, offset: int, window: str | None) -> bool:
        """Whether the store has counted this log up to `offset`, under this window."""
        return (self.log, self.window) == (log_id, window) and self.offset >= offset


class SnapshotManifest(Struct, frozen=True):
    """A snapshot's info.json: its id, its sizes and what it was built from."""

    id: int
    built: datetime
    posts: int
    filtered: int  # posts left out by the focus
    entities: int
    revision: int
    recipe: BuildConfig
    format: int
    links: int
    enrichment_current: bool = field(name="settled")  # whether the enrichers were fitted to these very posts
    coverage: Coverage = Coverage()

    def is_current(self, revision: int, recipe: BuildConfig) -> bool:
        """Whether the snapshot was built from this revision, with these settings, in today's format."""
        return (self.revision, self.recipe, self.format) == (revision, recipe, SNAPSHOT_FORMAT)


class RunningNode(Struct, frozen=True):
    """run.json: the process ids and addresses of the node that holds a data folder."""

    pid: int
    url: str | None  # of the HTTP API
    brokers: str
    counting: str | None  # the id of a log
    roles: dict[str, list[int]] = {}  # their process ids
    token: str | None = None


class DataDir:
    """The paths, locks and status files of a data folder."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.state = self.path / "state"
        self.checkpoint = self.path / "checkpoint"
        self.snapshots = self.path / "snapshots"
        self.rebuild_wanted = self.path / "rebuild.wanted"
        self.frozen = self.path / "frozen"
        self.backup_wanted = self.path / "backup.wanted"
        self.watches = self.path / "watches.json"
        self.rejected = self.path / "rejected.jsonl"

    def progress(self) -> Progress:
        """Reads the progress that count last reported."""
        return read_json(self.path / "progress.json", Progress) or Progress()

    def report(self, progress: Progress) -> None:
        """Writes count's progress for other processes to read."""
        write_json(self.path / "progress.json", progress)

    def snapshot_ids(self) -> list[int]:
        """Returns the ids of the snapshots on disk, ascending."""
        return sorted(int(path.name) for path in self.snapshots.glob("[0-9]*") if path.name.isdigit())

    def newest(self) -> SnapshotManifest | None:
        """Returns the newest snapshot's manifest, if there is one."""
        ids = self.snapshot_ids()
        return read_json(self.snapshots / str(ids[-1]) / "info.json", SnapshotManifest) if ids else None

    def recipe(self, progress: Progress) -> BuildConfig:
        """Returns the build settings that the folder's store remembers, given its progress."""
        newest = self.newest() if progress.recipe is None else None
        return recall_recipe(progress.recipe, newest.recipe if newest else {}, progress.window)

    def has_built(self, revision: int, recipe: BuildConfig, *, enrichment_current: bool = False) -> bool:
        """Whether the newest snapshot covers `revision` and, if asked, has up-to-date enrichers."""
        newest = self.newest()
        current = newest is not None and newest.is_current(max(revision, newest.revision), recipe)
        return not revision or (current and bool(newest and newest.enrichment_current) >= enrichment_current)

    def has_store(self) -> bool:
        """Whether the folder holds a store that has counted anything."""
        found = read_json(self.path / "progress.json", Progress)
        return any(self.path.glob("state*")) and (found is None or found.offset >= 0 or found.revision > 0)

    def remove_snapshots(self, *, keep: int) -> None:
        """Deletes all but the newest `keep` snapshots. A reader that has one open can go on with it."""
        trash = self.snapshots / "trash"
        shutil.rmtree(trash, ignore_errors=True)
        for old in self.snapshot_ids()[:-keep]:
            shutil.rmtree((self.snapshots / str(old)).rename(trash), ignore_errors=True)

    def clear_leftovers(self) -> None:
        """Deletes an unbuilt checkpoint and old snapshots. Call it only while no role runs."""
        shutil.rmtree(self.checkpoint, ignore_errors=True)  # count makes a newer one if one is needed
        self.remove_snapshots(keep=1)

    def running(self) -> RunningNode | None:
        """Returns the `storyline run` that holds the folder, if one does."""
        running = read_json(self.path / "run.json", RunningNode)
        if running is None:
            return None
        try:
            with self.locked(wait_s=0):
                return None  # it was killed, and left its file behind
        except StorylineError:
            return running

    def announce(self, running: RunningNode) -> None:
        """Writes run.json, by which commands find the running node."""
        write_json(self.path / "run.json", running, mode=0o600 if running.token else 0o666)

    @contextmanager
    def locked(self, *, wait_s: float = 0.5) -> Iterator[None]:
        """Holds the folder's lock for the block, or raises if another node has it."""
        self.path.mkdir(parents=True, exist_ok=True)
        busy = f"Another storyline is running on {self.path}. Stop it, or choose another --data."
        with _held(self.path / "lock", wait_s, busy):
            try:
                (self.path / "run.json").unlink(missing_ok=True)
                yield
            finally:
                (self.path / "run.json").unlink(missing_ok=True)

    def backing_up(self, *, wait_s: float) -> AbstractContextManager[object]:
        """Takes the lock that allows one backup at a time."""
        return _held(self.path / "backup.lock", wait_s, f"Another backup of {self.path} is being made.")


def _held(path: Path, wait_s: float, busy: str) -> AbstractContextManager[object]:
    from filelock import FileLock, Timeout

    try:
        return FileLock(path).acquire(timeout=wait_s)
    except Timeout:
        raise StorylineError(busy) from None


def read_json(path: Path, kind: type[T]) -> T | None:
    """Decodes a JSON file as `kind`. None if the file is missing, or was left empty by a power cut."""
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        return msgspec.json.decode(data, type=kind) if data else None
    except ValueError as error:
        raise StorylineError(f"{path} is damaged, or from a newer Storyline: {error}.") from None


def write_json(path: Path, value: object, *, mode: int = 0o666) -> None:
    """Writes a JSON file atomically."""
    try:
        with atomic_write(path, mode=mode) as file:
            file.write(msgspec.json.encode(value))
    except OSError as error:
        raise StorylineError(f"Can't write in {path.parent}: {error.strerror}.") from None
