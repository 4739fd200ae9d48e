"""Keeps the views that were last used, within a memory budget."""

import threading
from collections import OrderedDict

from storyline.snapshot.entity_index import EntityIndex
from storyline.snapshot.reader import ReadPost, ViewReader
from storyline.snapshot.snapshot import Snapshot
from storyline.snapshot.topic_labels import TopicLabels
from storyline.snapshot.view import WHOLE, Scope, build_view


class ViewCache:
    """A least-recently-used cache of a snapshot's views, within a memory budget. Thread-safe.

    Views are built one at a time, and never hold up one that is ready.
    """

    def __init__(
        self, snapshot: Snapshot, entity_index: EntityIndex, read: ReadPost, *, budget_bytes: int
    ) -> None:
        self._entity_index, self._read = entity_index, read
        self.topics = TopicLabels(snapshot, read)
        self.whole = ViewReader(
            build_view(snapshot),
            entity_index,
            read,
            WHOLE,
            self.topics,
            snapshot.accounts,
            actions=snapshot.actions,
            coordinated=snapshot.coordinated,
        )
        self._snapshot, self._budget_bytes = snapshot, budget_bytes
        self._ready: OrderedDict[Scope, ViewReader] = OrderedDict()
        self._lock, self._building = threading.Lock(), threading.Lock()

    def ready(self, scope: Scope) -> ViewReader | None:
        """Returns the reader of a scope's view if it is cached, or else None."""
        if scope == WHOLE:
            return self.whole
        with self._lock:
            if scope in self._ready:
                self._ready.move_to_end(scope)
            return self._ready.get(scope)

    def get(self, scope: Scope) -> ViewReader:
        """Returns the reader of a scope's view, blocking to build it if it is not cached."""
        if view := self.ready(scope):
            return view
        with self._building:
            return self.ready(scope) or self._build(scope)

    def _build(self, scope: Scope) -> ViewReader:
        view = ViewReader(
            build_view(self._snapshot, scope),
            self._entity_index,
            self._read,
            scope,
            self.topics,
            self._snapshot.accounts,
            self.whole,
        )
        with self._lock:
            self._ready[scope] = view
            while (
                len(self._ready) > 1
                and sum(each.view.size for each in self._ready.values()) > self._budget_bytes
            ):
                self._ready.popitem(last=False)
        return view
