"""Puts records on the `tweets` topic."""

import uuid
from collections.abc import Callable, Iterable

import msgspec

from storyline.kafka.bundles import WATCH_KEY, Bundle, to_message
from storyline.kafka.cluster import EMBEDDED_PARTITION_BYTES, Cluster
from storyline.kafka.sender import Sender
from storyline.store.folder import Folder
from storyline.stories.watches import Watch
from storyline.tallies import Tallies

_PUBLISHERS = 2  # that share an embedded broker: `run`'s own files, and the HTTP API
_WINDOW_BYTES = EMBEDDED_PARTITION_BYTES // _PUBLISHERS


class Publisher:
    """Not for sharing between threads. `folder` is that of a node which is counting this cluster's log."""

    def __init__(
        self,
        cluster: Cluster,
        folder: Folder | None,
        tick: Callable[[], None],
        *,
        window_bytes: int = _WINDOW_BYTES,
        patient: bool = False,
    ) -> None:
        self._folder = folder
        self._sender = Sender(
            cluster.producer(patient=patient),
            cluster.topics.tweets,
            partitions=cluster.partitions,
            window_bytes=window_bytes if folder else None,
            counted=lambda partition: (
                folder.progress().sources.get(cluster.source(partition), -1) if folder else -1
            ),
            tick=tick,
        )
        if cluster.embedded:
            self._sender.follow(cluster.last_offsets(cluster.admin())[0])

    def publish(self, bundles: Iterable[Bundle]) -> Tallies | None:
        """Returns once the records would survive a crash, with what became of them if a folder can tell."""
        job = uuid.uuid4().hex
        self.send(bundles, job)
        return self._folder.progress().jobs.get(job, Tallies()) if self._folder else None

    def send(self, bundles: Iterable[Bundle], job: str | None = None) -> None:
        """The same, without a report."""
        try:
            for bundle in bundles:
                self._sender.send(*to_message(bundle, job))
        finally:
            self._sender.await_delivered()
        if self._folder:
            self._sender.await_counted()

    def send_watches(self, watches: Iterable[Watch]) -> None:
        for watch in watches:
            self._sender.send(msgspec.json.encode(watch), WATCH_KEY)
        self.send(())
