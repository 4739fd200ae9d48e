"""Connects a query engine to a data folder."""

from pathlib import Path
from typing import TYPE_CHECKING

from storyline.errors import StorylineError
from storyline.queries.engine import QueryEngine
from storyline.settings import Settings
from storyline.store.data_dir import DataDir

if TYPE_CHECKING:
    from storyline.snapshot.loaded import LoadedSnapshot


def require_data_dir(path: str | Path) -> DataDir:
    """Returns the data folder at a path, or raises `StorylineError` if no node has ever used it."""
    folder = DataDir(path)
    if not folder.state.is_dir() and not folder.newest() and not folder.running():
        raise StorylineError(
            f"{folder.path.absolute()} is not a data folder. `storyline run FILE --until-idle` makes one."
        )
    return folder


def open_engine(settings: Settings) -> QueryEngine:
    """Returns an engine that loads the data folder's newest snapshot at each `refresh`."""
    folder = DataDir(settings.data)

    def load_newer(current: int | None) -> "LoadedSnapshot | None":
        newest = folder.newest()
        if newest is None or newest.id == current:
            return None
        from storyline.store.snapshots import open_snapshot

        return open_snapshot(folder, newest, view_memory_mb=settings.view_memory_mb)

    return QueryEngine(load_newer)
