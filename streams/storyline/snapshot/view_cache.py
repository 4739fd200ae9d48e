"""Keeps the views that were last used, within a memory budget."""

import threading
from collections import OrderedDict

from storyline.snapshot.entity_index import Directory
from storyline.snapshot.reader import Quoting, ReadPost
from storyline.snapshot.snapshot import Snapshot
from storyline.snapshot.topic_labels import TopicNames
from storyline.snapshot.view import WHOLE, Scope, view_of


class Views:
    """Safe to share between threads. Views are built one at a time, and never hold up one that is ready."""

    def __init__(
        self, snapshot: Snapshot, directory: Directory, read: ReadPost, *, budget_bytes: int
    ) -> None:
        self._directory, self._read = directory, read
        self.topics = TopicNames(snapshot, read)
        self.whole = Quoting(view_of(snapshot), directory, read, topics=self.topics)
        self._snapshot, self._budget_bytes = snapshot, budget_bytes
        self._ready: OrderedDict[Scope, Quoting] = OrderedDict()
        self._lock, self._building = threading.Lock(), threading.Lock()

    def ready(self, scope: Scope) -> Quoting | None:
        if scope == WHOLE:
            return self.whole
        with self._lock:
            if scope in self._ready:
                self._ready.move_to_end(scope)
            return self._ready.get(scope)

    def get(self, scope: Scope) -> Quoting:
        """Blocks while the view is built."""
        if view := self.ready(scope):
            return view
        with self._building:
            return self.ready(scope) or self._build(scope)

    def _build(self, scope: Scope) -> Quoting:
        view = Quoting(
            view_of(self._snapshot, scope), self._directory, self._read, scope.phrases, self.topics
        )
        with self._lock:
            self._ready[scope] = view
            while (
                len(self._ready) > 1
                and sum(each.view.size for each in self._ready.values()) > self._budget_bytes
            ):
                self._ready.popitem(last=False)
        return view
