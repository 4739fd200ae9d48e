"""Keeps the watches on the log, and announces their stories."""

import logging
import threading
import time
from collections.abc import Callable

import msgspec

from storyline.errors import StorylineError
from storyline.kafka.cluster import Cluster
from storyline.kafka.sender import Sender
from storyline.processors.publish import Publisher
from storyline.store.desk import Desk
from storyline.store.folder import Folder, read_json
from storyline.stories.messages import Refusal, Request
from storyline.stories.watches import MAX_WATCHES, Watch, next_turn, watch_of

_LOOK_S = 0.2

_log = logging.getLogger("storyline.serve")


class Watching:
    """Safe to share between threads. Changes return once this node has counted them."""

    def __init__(self, cluster: Cluster, folder: Folder, desk: Desk, tick: Callable[[], None]) -> None:
        self._folder, self._desk = folder, desk
        self._publisher, self._publishing = Publisher(cluster, folder, tick, window_bytes=0), threading.Lock()
        self._updates = Sender(
            cluster.producer(patient=True),
            cluster.topics.updates,
            partitions=1,
            window_bytes=None,
            counted=lambda _: -1,
            tick=tick,
        )

    def all(self) -> list[Watch]:
        return [each for each in self._known().values() if each.request]

    def add(self, request: Request) -> Watch:
        """Its names needn't be entities yet. The same request again changes nothing."""
        reply = self._desk.tell(request)
        if reply.status in ("bad_request", "ambiguous_entity"):
            raise Refusal(reply.status, reply.message or "", tuple(reply.suggestions))
        watch = watch_of(request, _now_ms())
        old = self._known().get(watch.id)
        if old and old.request == request:
            return old
        if not (old and old.request) and len(self.all()) >= MAX_WATCHES:
            raise Refusal("bad_request", f"The limit of {MAX_WATCHES:,} watches is reached.")
        self._record([_after(old, watch)])
        return watch

    def remove(self, name: str) -> Watch:
        old = self._known().get(name)
        if not (old and old.request):
            raise Refusal("bad_request", f"No watch has the id {name!r}.")
        self._record([_after(old, Watch(name, None, _now_ms()))])
        return old

    def announce(self, leading: Callable[[], bool], stop: threading.Event) -> None:
        """Runs until `stop`. An update is on its topic before its turn is on the log, so none is lost."""
        checked: dict[tuple[str, int], int] = {}  # the snapshot that each watch was last asked of
        while not stop.wait(_LOOK_S):
            if (teller := self._desk.teller) is None or not leading():
                continue
            watches, turns = self.all(), []
            for watch in watches:
                if watch.request and checked.get((watch.id, watch.set_ms)) != teller.info.id and leading():
                    turns += self._check(watch, watch.request)
            checked = {(each.id, each.set_ms): teller.info.id for each in watches if leading()}
            if turns:
                self._updates.await_delivered()
                try:
                    self._record(turns)
                except StorylineError as error:  # they are announced again, under the same keys
                    _log.warning("%s", error)
                    checked = {}

    def _check(self, watch: Watch, request: Request) -> list[Watch]:
        turn = next_turn(watch, self._desk.tell(request))
        if turn is None:
            return []
        after, update = turn
        if update:
            self._updates.send(msgspec.json.encode(update), update.key.encode())
            _log.info("Announced a story.", extra={"key": update.key})
        return [after]

    def _known(self) -> dict[str, Watch]:
        return read_json(self._folder.watches, dict[str, Watch]) or {}

    def _record(self, watches: list[Watch]) -> None:
        with self._publishing:
            self._publisher.send_watches(watches)


def _after(old: Watch | None, new: Watch) -> Watch:
    """Whatever the clock of the node that set the old one."""
    return msgspec.structs.replace(new, set_ms=max(new.set_ms, old.set_ms + 1)) if old else new


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
