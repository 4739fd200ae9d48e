"""Keeps a node on the newest snapshot, and unready until it has caught up with the log."""

import logging
import time
from typing import get_args

from storyline import metrics
from storyline.errors import StorylineError
from storyline.kafka.connection import Cluster
from storyline.messages.common import Status
from storyline.queries.engine import QueryEngine
from storyline.settings import Settings
from storyline.store.data_dir import SNAPSHOT_FORMAT, DataDir

_CLOSE_S = 2  # a node that reads what came in its last round this fast has caught up

_log = logging.getLogger("storyline.serve")


class Readiness:
    """Tracks whether a node may answer: once it has a snapshot of the log up to its end."""

    def __init__(self, settings: Settings, cluster: Cluster, engine: QueryEngine) -> None:
        self._settings, self._cluster, self._engine = settings, cluster, engine
        self._folder, self._admin = DataDir(settings.data), cluster.admin()
        self._goal: int | None = None  # an offset of the log
        self._goal_set = 0.0
        self._needed = None if settings.runs("count") else 0  # a revision, once the goal is met
        self._awaited = (0, time.time())  # a revision, and when count had it
        self._when_empty = engine.not_ready_reason
        self.not_ready_reason: str | None = "This node is catching up with the log."
        engine.not_ready_reason = self.not_ready_reason
        metrics.READY.set(0)
        for interface in ("kafka", "http"):
            for status in get_args(Status):
                metrics.REQUESTS.labels(interface, status)

    def advance(self) -> None:
        """Checks how far the node has caught up, and opens any newer snapshot. Blocks meanwhile."""
        if self._needed is None:
            self._chase_log()
        if self._needed is None:
            return
        if self.not_ready_reason is None or self._folder.has_built(self._needed, self._settings.recipe):
            self._refresh()

    def _chase_log(self) -> None:
        progress = self._folder.progress()
        if self._goal is not None:
            if not progress.has_counted(self._cluster.log_id, self._goal, self._settings.window):
                return
            if time.monotonic() - self._goal_set < _CLOSE_S:
                self._needed = progress.revision
                return
        try:
            self._goal, self._goal_set = self._cluster.last_offsets(self._admin)[1], time.monotonic()
        except StorylineError as error:
            self.not_ready_reason = self._engine.not_ready_reason = str(error)

    def _refresh(self) -> None:
        newest = self._folder.newest()
        try:
            if newest and newest.format == SNAPSHOT_FORMAT and self._engine.refresh(warm=True):
                metrics.SNAPSHOT_TIME.set(newest.built.timestamp())
                metrics.ENTITIES.set(newest.entities)
                metrics.LINKS.set(newest.links)
        except StorylineError:
            if newest and newest.id in self._folder.snapshot_ids():
                raise
            return  # newer ones replaced it while it was being opened
        if self._awaited[0] <= (newest.revision if newest else 0):
            metrics.CURRENT_TIME.set(self._awaited[1])
            self._awaited = (self._folder.progress().revision, time.time())
        if self.not_ready_reason:
            self.not_ready_reason, self._engine.not_ready_reason = None, self._when_empty
            metrics.READY.set(1)
            _log.info("Caught up, and taking requests.")
