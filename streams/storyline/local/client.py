"""The Python client that reads a data folder in this process."""

import os
import threading
from pathlib import Path

from storyline.local.base_client import BaseClient
from storyline.local.engine import open_engine, require_data_dir
from storyline.local.export_files import PathName
from storyline.messages.wording import format_minute, plural
from storyline.queries.engine import QueryEngine
from storyline.settings import load_settings


class LocalClient(BaseClient):
    """Answers questions from a data folder's newest snapshot, so it follows a running node. Thread-safe."""

    def __init__(self, data_dir: PathName | None) -> None:
        named = load_settings({"data": None if data_dir is None else os.fspath(data_dir)}).data
        self._folder = require_data_dir(
            Path(named).expanduser().absolute()
        )  # a notebook may change directory
        self._engine = open_engine(load_settings({"data": str(self._folder.path)}))
        self._refreshing = threading.Lock()

    def __repr__(self) -> str:
        built = self._folder.newest()
        held = built and f"{plural(built.posts, 'post')} as of {format_minute(built.built)} UTC"
        return f"<Storyline in {self._folder.path}: {held or 'no snapshot yet'}>"

    def _source(self) -> QueryEngine:
        with self._refreshing:
            self._engine.refresh()
        return self._engine
