"""Connects a query engine to a data folder."""

from typing import TYPE_CHECKING

from storyline.queries.engine import QueryEngine
from storyline.settings import Settings
from storyline.store.data_dir import DataDir

if TYPE_CHECKING:
    from storyline.snapshot.loaded import LoadedSnapshot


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
