"""Backs up and restores the store, as a tar file of a checkpoint and a manifest with checksums."""

import shutil
import tarfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from hashlib import file_digest
from io import BytesIO
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from xxhash import xxh3_128

from storyline.errors import StorylineError
from storyline.settings import BuildConfig, recall_recipe
from storyline.store.data_dir import DataDir, Progress
from storyline.store.database import DamagedStore, check_store
from storyline.store.disk import disk_errors, sync
from storyline.store.rewrite import migrate, scrub
from storyline.store.state import FORMAT, StateReader, StateStore

_MANIFEST = "storyline-backup.json"
_PATIENCE_S = 600  # count may be rewriting a large store


class _Manifest(Struct, frozen=True):
    recipe: BuildConfig
    checksums: dict[Annotated[str, Meta(pattern=r"^\w[\w.-]*$")], str]


def back_up(folder: DataDir, target: Path) -> tuple[Path, Progress]:
    """Writes a backup of every post acknowledged so far, and returns its path and the store's progress.

    If `target` is a folder, the file is named by the time. A damaged store is refused, and no file is made.
    """
    if target.is_dir():
        target /= f"storyline-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.tar"
    if target.suffix != ".tar":
        raise StorylineError(f"{target} is no folder. Make it, or name a file that ends in .tar.")
    if target.exists():
        raise StorylineError(f"{target} exists. Choose another name, or a folder.")
    reported = folder.progress()
    if not folder.has_store() and not reported.revision:
        raise StorylineError(f"{folder.path} holds no posts to back up.")
    draft = target.with_name(f"{target.name}.part")
    try:
        with frozen_store(folder) as posts, disk_errors(target), tarfile.open(draft, "w") as archive:
            _check_frozen(posts, folder, reported)
            progress = _scrub_frozen(posts)
            files = sorted(posts.iterdir())
            checksums = {file.name: _checksum(file) for file in files}
            manifest = msgspec.json.encode(_Manifest(folder.recipe(progress), checksums))
            entry = tarfile.TarInfo(_MANIFEST)
            entry.size = len(manifest)
            archive.addfile(entry, BytesIO(manifest))
            for file in files:
                archive.add(file, f"state/{file.name}")
        sync(draft)
        draft.rename(target)
        sync(target.parent)
    finally:
        draft.unlink(missing_ok=True)
    return target, progress


def restore(source: Path, folder: DataDir, *, new_log: bool) -> BuildConfig:
    """Restores a backup into a locked data folder that has no posts, and returns its build settings.

    If `source` is a folder of backups, the newest is taken.
    With `new_log`, the store goes on from the start of whichever log it is run with next.
    """
    if folder.has_store():
        raise StorylineError(f"{folder.path} holds a store already. Restore into a new --data folder.")
    if source.is_dir():
        source = max(source.glob("storyline-*.tar"), default=source / "storyline-*.tar")
    scratch = folder.path / "restoring"  # away from the folder's own progress.json
    shutil.rmtree(scratch, ignore_errors=True)
    (draft := scratch / "state").mkdir(parents=True)
    try:
        with disk_errors(folder.path):
            recipe = _unpack(source, draft)
        with closing(StateStore(draft)) as state:
            migrate(state)
            progress = state.progress()
            recipe = recall_recipe(progress.recipe, recipe, progress.window)
            progress = msgspec.structs.replace(progress, recipe=recipe)
            if new_log:
                progress = msgspec.structs.replace(progress, log=None, offset=-1)
            state.write(None, progress)
        for leftover in (folder.state, folder.snapshots):
            shutil.rmtree(leftover, ignore_errors=True)
        folder.report(Progress())
        draft.rename(folder.state)
        sync(folder.path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    folder.report(progress)
    return recipe


def serve_backups(folder: DataDir, state: StateStore) -> None:
    """Checkpoints the live store if a backup asks for it, and clears up after a killed backup."""
    if folder.backup_wanted.exists():
        if not folder.frozen.exists():
            state.checkpoint(folder.frozen)
        folder.backup_wanted.unlink(missing_ok=True)
    elif folder.frozen.exists():
        try:
            with folder.backing_up(wait_s=0):
                shutil.rmtree(folder.frozen, ignore_errors=True)
        except (StorylineError, OSError):  # it is being made, or another user made it
            pass


@contextmanager
def frozen_store(folder: DataDir) -> Iterator[Path]:
    """Yields the path of a temporary checkpoint of the store, whether or not the node is running."""
    with folder.backing_up(wait_s=1):
        shutil.rmtree(folder.frozen, ignore_errors=True)
        try:
            if not _frozen_by_count(folder):
                with folder.locked(), closing(StateStore(folder.state)) as state:
                    state.checkpoint(folder.frozen)
            yield folder.frozen / "posts"
        finally:
            folder.backup_wanted.unlink(missing_ok=True)
            shutil.rmtree(folder.frozen, ignore_errors=True)


def _scrub_frozen(posts: Path) -> Progress:
    """Rewrites the checkpoint if it may hold something deleted, so that no backup does."""
    with closing(StateReader(posts)) as reader:
        if not (progress := reader.progress()).needs_purge:
            return progress
    with closing(StateStore(posts)) as state:
        scrub(state)
        return state.progress()


def _check_frozen(posts: Path, folder: DataDir, reported: Progress) -> None:
    try:
        check_store(posts, FORMAT, reported)
    except DamagedStore as error:
        raise DamagedStore(folder.state, error.cause) from None


def _frozen_by_count(folder: DataDir) -> bool:
    folder.backup_wanted.touch()
    deadline = time.monotonic() + _PATIENCE_S
    while not folder.frozen.exists() and (running := folder.running()):
        if not running.counting or time.monotonic() > deadline:
            raise StorylineError(f"No count role answers on {folder.path}. Stop the node, and back it up.")
        time.sleep(0.05)
    return folder.frozen.exists()


def _unpack(source: Path, into: Path) -> BuildConfig:
    try:
        with tarfile.open(source) as archive:
            listed = archive.extractfile(_MANIFEST) or BytesIO()
            manifest = msgspec.json.decode(listed.read(), type=_Manifest)
            for name, checksum in manifest.checksums.items():
                with (into / name).open("wb") as file:
                    shutil.copyfileobj(archive.extractfile(f"state/{name}") or BytesIO(), file)
                if _checksum(into / name) != checksum:
                    raise ValueError(f"{name} has changed")
                sync(into / name)
        check_store(into, FORMAT, None)
    except DamagedStore as error:
        raise StorylineError(
            f"{source} was made from a damaged store: {error.cause}. Restore an older backup."
        ) from None
    except (tarfile.TarError, KeyError, ValueError, EOFError) as error:
        cause = str(error.args[0]).partition(":\n")[0]
        raise StorylineError(f"{source} is not a whole Storyline backup: {cause}.") from None
    return manifest.recipe


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, xxh3_128).hexdigest()
