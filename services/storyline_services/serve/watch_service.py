"""Keeps the watches on the log, and announces their stories."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from storyline.errors import StorylineError
from storyline.kafka.connection import Cluster
from storyline.kafka.sender import MessageTooLarge, Sender
from storyline.messages.errors import QueryError
from storyline.messages.stories import Request, refuse_too_large
from storyline.messages.watches import MAX_WATCHES, Update, Watch, make_watch, name_chain, next_turn
from storyline.processors.publish import Publisher
from storyline.queries.engine import QueryEngine
from storyline.store.data_dir import DataDir, read_json

_LOOK_S = 0.2
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 1, 300

_log = logging.getLogger("storyline.serve")


@dataclass
class _Check:
    """When a watch is next asked."""

    snapshot: int | None = None  # that it was last asked of
    not_before: float = 0.0
    pause_s: float = _FIRST_PAUSE_S  # after its next failure

    def is_due(self, snapshot: int) -> bool:
        return snapshot != self.snapshot and time.monotonic() >= self.not_before

    def postpone(self) -> None:
        self.snapshot, self.not_before = None, time.monotonic() + self.pause_s
        self.pause_s = min(2 * self.pause_s, _LONGEST_PAUSE_S)


class WatchService:
    """Adds, removes and lists watches, and announces changes in their stories. Thread-safe.

    A change returns once this node has counted it.
    """

    def __init__(
        self, cluster: Cluster, folder: DataDir, engine: QueryEngine, tick: Callable[[], None]
    ) -> None:
        self._folder, self._engine, self._topic = folder, engine, cluster.topics.updates
        self._publisher, self._publishing = Publisher(cluster, folder, tick, window_bytes=0), threading.Lock()
        self._updates = Sender(
            cluster.producer(retry_forever=True),
            cluster.topics.updates,
            partitions=1,
            window_bytes=None,
            counted=lambda _: -1,
            tick=tick,
        )

    def all(self) -> list[Watch]:
        """Returns the watches, with their chains named by the newest snapshot."""
        return list(map(self._named, self._active()))

    def add(self, request: Request) -> Watch:
        """Stores a story request as a watch. Its names needn't be entities yet.

        The same request again changes nothing.
        """
        reply = self._engine.tell(request)
        if reply.status in ("bad_request", "ambiguous_entity"):
            raise QueryError(reply.status, reply.message or "", tuple(reply.suggestions))
        watch = make_watch(request, _now_ms())
        old = self._known().get(watch.id)
        if old and old.request == request:
            return self._named(old)
        if not (old and old.request) and len(self._active()) >= MAX_WATCHES:
            raise QueryError("bad_request", f"The limit of {MAX_WATCHES:,} watches is reached.")
        self._record([_after(old, watch)])
        return watch

    def remove(self, name: str) -> Watch:
        """Removes and returns the watch with this id, or raises `QueryError`."""
        old = self._known().get(name)
        if not (old and old.request):
            raise QueryError("bad_request", f"No watch has the id {name!r}.")
        self._record([_after(old, Watch(name, None, _now_ms()))])
        return self._named(old)

    def announce(self, leading: Callable[[], bool], stop: threading.Event) -> None:
        """Asks each watch of each new snapshot, and publishes the changes, until `stop`.

        An update is on its topic before the watch's new state is on the log, so none is lost.

        A watch that fails is logged and tried again, ever more seldom, and holds up no other.
        """
        checks: dict[tuple[str, int], _Check] = {}
        while not stop.wait(_LOOK_S):
            if (snapshot := self._engine.snapshot) is None or not leading():
                checks = {}
                continue
            watches = {(each.id, each.set_ms): each for each in self._active()}
            checks = {key: checks.get(key) or _Check() for key in watches}
            turns = {
                key: after
                for key, watch in watches.items()
                if checks[key].is_due(snapshot.info.id) and leading() and not stop.is_set()
                if (after := self._try_watch(watch, checks[key], snapshot.info.id))
            }
            try:
                if turns:
                    self._record(list(turns.values()))
            except StorylineError as error:  # they are announced again, under the same keys
                _log.warning("%s", error)
                for key in turns:
                    checks[key].postpone()

    def _try_watch(self, watch: Watch, check: _Check, snapshot: int) -> Watch | None:
        """Returns the watch with its new chain; None if that is as it was, or if it failed."""
        try:
            after = self._announce_change(watch, watch.request) if watch.request else None
        except Exception as error:  # noqa: BLE001 (the watch is stored, so a new process would fail alike)
            is_bug = not isinstance(error, StorylineError)
            _log.error("The watch %r failed: %s", watch.id, error, exc_info=is_bug)
            check.postpone()
            return None
        check.snapshot = snapshot
        if after is None:
            check.pause_s = _FIRST_PAUSE_S
        return after

    def _announce_change(self, watch: Watch, request: Request) -> Watch | None:
        turn = next_turn(watch, self._engine.tell(request), self._named(watch).names)
        if turn is None:
            return None
        after, update = turn
        if update:
            try:
                self._deliver(update)
            except MessageTooLarge:
                self._deliver(replace(update, reply=refuse_too_large(request.id, self._topic)))
            _log.info("Announced a story.", extra={"key": update.key})
        return after

    def _deliver(self, update: Update) -> None:
        self._updates.send(msgspec.json.encode(update), update.key.encode())
        self._updates.await_delivered()

    def _named(self, watch: Watch) -> Watch:
        if (snapshot := self._engine.snapshot) is None:
            return replace(watch, chain=())
        return name_chain(watch, snapshot.entity_index.find_by_id_hash)

    def _active(self) -> list[Watch]:
        return [each for each in self._known().values() if each.request]

    def _known(self) -> dict[str, Watch]:
        return read_json(self._folder.watches, dict[str, Watch]) or {}

    def _record(self, watches: list[Watch]) -> None:
        with self._publishing:
            self._publisher.send_watches(watches)


def _after(old: Watch | None, new: Watch) -> Watch:
    """Returns `new`, dated after `old`, so that clock skew between nodes can't lose a change."""
    return replace(new, set_ms=max(new.set_ms, old.set_ms + 1)) if old else new


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
