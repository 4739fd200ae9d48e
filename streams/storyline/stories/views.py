"""Keeps the views that were last used, within a memory budget."""

import threading
from collections import OrderedDict

from storyline.stories.messages import Refusal
from storyline.stories.snapshot import Snapshot
from storyline.stories.view import WHOLE, Scope, View, view_of

MAX_WAITING = 8


class Views:
    """Safe to share between threads. Views are built one at a time, and never hold up one that is ready."""

    def __init__(self, snapshot: Snapshot, *, budget_bytes: int) -> None:
        self.whole = view_of(snapshot)
        self._snapshot, self._budget_bytes = snapshot, budget_bytes
        self._ready: OrderedDict[Scope, View] = OrderedDict()
        self._waiting: list[Scope] = []
        self._lock, self._building = threading.Lock(), threading.Lock()

    def ready(self, scope: Scope) -> View | None:
        if scope == WHOLE:
            return self.whole
        with self._lock:
            if scope in self._ready:
                self._ready.move_to_end(scope)
            return self._ready.get(scope)

    def get(self, scope: Scope) -> View:
        """Blocks while the view is built."""
        if view := self.ready(scope):
            return view
        with self._lock:
            if len({*self._waiting, scope}) > MAX_WAITING:
                raise Refusal(
                    "bad_request",
                    f"The limit of {MAX_WAITING} views waiting to be built is reached. Ask again.",
                )
            self._waiting.append(scope)
        try:
            with self._building:
                return self.ready(scope) or self._build(scope)
        finally:
            with self._lock:
                self._waiting.remove(scope)

    def _build(self, scope: Scope) -> View:
        view = view_of(self._snapshot, scope)
        with self._lock:
            self._ready[scope] = view
            while (
                len(self._ready) > 1 and sum(each.size for each in self._ready.values()) > self._budget_bytes
            ):
                self._ready.popitem(last=False)
        return view
