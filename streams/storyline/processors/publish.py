"""Puts records on the `tweets` topic."""

import uuid
from collections.abc import Callable, Iterable, Iterator

import msgspec

from storyline.kafka.bundles import WATCH_KEY, Bundle, to_message
from storyline.kafka.connection import EMBEDDED_PARTITION_BYTES, Cluster
from storyline.kafka.sender import MessageTooLarge, Sender, find_message_limit
from storyline.messages.watches import Watch
from storyline.sources.encode import split_oversized
from storyline.store.data_dir import DataDir
from storyline.tallies import Tallies

_PUBLISHERS = 2  # that share an embedded broker: `run`'s own files, and the HTTP API
_WINDOW_BYTES = EMBEDDED_PARTITION_BYTES // _PUBLISHERS


class Publisher:
    """Produces input records to `tweets`.

    Not thread-safe. `folder`, if given, is that of a node which is counting this cluster's log.
    """

    def __init__(
        self,
        cluster: Cluster,
        folder: DataDir | None,
        tick: Callable[[], None],
        *,
        window_bytes: int = _WINDOW_BYTES,
        retry_forever: bool = False,
    ) -> None:
        self._cluster, self._folder = cluster, folder
        self._limit: int | None = None
        self._sender = Sender(
            # One message a batch, since Kafka's limit is on a batch.
            cluster.producer(retry_forever=retry_forever, batch_num_messages=1),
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
        """Sends records and blocks until they are durable. Returns their tallies, if a folder can tell."""
        job = uuid.uuid4().hex
        self.send(bundles, job)
        return self._folder.progress().jobs.get(job, Tallies()) if self._folder else None

    def send(self, bundles: Iterable[Bundle], job: str | None = None) -> None:
        """Sends records and blocks until they are durable, without reporting their tallies."""
        try:
            self._deliver(bundles, job)
        except MessageTooLarge as error:
            self._limit = None  # it may have been lowered
            raise MessageTooLarge(
                f"{error} Send it again. If that fails too, raise the topic's max.message.bytes to 1 MB, or "
                "allow this login DescribeConfigs on it."
            ) from None
        if self._folder:
            self._sender.await_counted()

    def send_watches(self, watches: Iterable[Watch]) -> None:
        """Sends new or changed watches, and blocks until they are durable."""
        for watch in watches:
            self._sender.send(msgspec.json.encode(watch), WATCH_KEY)
        self.send(())

    def _deliver(self, bundles: Iterable[Bundle], job: str | None) -> None:
        try:
            for bundle in bundles:
                self._limit = self._limit or find_message_limit(self._cluster, self._cluster.topics.tweets)
                for value, key in _fit_messages(bundle, job, self._limit):
                    self._sender.send(value, key)
        finally:
            self._sender.await_delivered()


def _fit_messages(bundle: Bundle, job: str | None, limit: int) -> Iterator[tuple[bytes, bytes]]:
    """Yields values and keys within `limit`. A bundle is halved, and a record is parsed into its posts."""
    value, key = to_message(bundle, job)
    if len(value) + len(key) <= limit:
        yield value, key
    elif middle := len(bundle.lines) // 2:
        for half in (slice(middle), slice(middle, None)):
            yield from _fit_messages(
                Bundle(bundle.origin, bundle.lines[half], bundle.records[half]), job, limit
            )
    else:
        yield from ((part, key) for part in split_oversized(value, limit - len(key)))
