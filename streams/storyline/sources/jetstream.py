"""Follows a Bluesky Jetstream (`wss://HOST/subscribe`), reconnecting and resuming from a cursor."""

import logging
import queue
import threading
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec

from storyline.errors import StorylineError
from storyline.posts.formats.bluesky import FOLLOW, POST, REPOST
from storyline.posts.formats.native import encode_record
from storyline.posts.limits import MAX_MESSAGE_BYTES, MAX_RECORD_BYTES
from storyline.posts.records import Rejection
from storyline.posts.times import format_time
from storyline.sources.encode import split_oversized

log = logging.getLogger(__name__)

REWIND_US = 2_000_000  # Jetstream advises going back a little; what comes twice is dropped as a duplicate
_LAST_US = 253_402_300_800_000_000  # the year 10000
_QUIET_S = 0.25
_BATCH_EVENTS = 200
_FIRST_RETRY_S, _LAST_RETRY_S = 0.25, 30.0


class UnreachableStream(StorylineError):
    """The first connection failed, or the server refuses the request."""


class _Stamp(msgspec.Struct):
    time_us: int


def follow(url: str, *, cursor: int | None, stop: threading.Event) -> Iterator[list[tuple[int, bytes]]]:
    """Yield batches of (cursor, event) until `stop` is set, and an empty one whenever all is quiet.

    Cursors are microseconds since 1970 and never decrease. With none, here or in the URL, it starts from now.
    Unless the URL has `wantedCollections`, it asks for posts, reposts and follows. A span that the server
    no longer has comes as an encoded `Rejection`.
    """
    receiver = _Receiver(url, cursor)
    threading.Thread(target=receiver.run, name="jetstream", daemon=True).start()
    try:
        while not stop.is_set():
            batch: list[tuple[int, bytes]] = []
            with suppress(queue.Empty):
                batch.append(receiver.events.get(timeout=_QUIET_S))
                while len(batch) < _BATCH_EVENTS:
                    batch.append(receiver.events.get_nowait())
            if not batch and receiver.failure:
                raise UnreachableStream(f"Can't follow {url}: {receiver.failure}.") from receiver.failure
            yield batch
    finally:
        receiver.done.set()


def subscription_url(url: str, cursor: int | None) -> str:
    """Returns a Jetstream's URL with the cursor and, unless it names some, the collections to read."""
    parts = urlsplit(url)
    query = [(key, value) for key, value in parse_qsl(parts.query) if key != "compress"]
    if all(key != "wantedCollections" for key, _ in query):
        query += [("wantedCollections", collection) for collection in (POST, REPOST, FOLLOW)]
    if cursor:
        query = [pair for pair in query if pair[0] != "cursor"]
        query.append(("cursor", str(max(cursor - REWIND_US, 1))))
    return parts._replace(path=parts.path.rstrip("/") or "/subscribe", query=urlencode(query)).geturl()


class _Receiver:
    """Connects on a thread of its own, so that a slow handshake never holds up the caller."""

    def __init__(self, url: str, cursor: int | None) -> None:
        self._url, self._cursor = url, cursor or 0
        self._connected_once = False
        self._resumed_at = 0  # the cursor that this connection asked for, until its first event
        self._retry_s = _FIRST_RETRY_S
        self.events: queue.Queue[tuple[int, bytes]] = queue.Queue(5 * _BATCH_EVENTS)
        self.done = threading.Event()
        self.failure: Exception | None = None

    def run(self) -> None:
        from websockets.exceptions import InvalidStatus, WebSocketException

        while not self.done.is_set():
            try:
                self._receive()
            except (OSError, ValueError, WebSocketException) as error:
                status = error.response.status_code if isinstance(error, InvalidStatus) else 0
                if not self._connected_once or status in (400, 401, 403, 404):
                    self.failure = error
                    return
                log.warning("Lost %s (%s); trying again in %.3g s", self._url, error, self._retry_s)
                self.done.wait(self._retry_s)
                self._retry_s = min(2 * self._retry_s, _LAST_RETRY_S)

    def _receive(self) -> None:
        from websockets.sync.client import connect

        with connect(subscription_url(self._url, self._cursor), max_size=MAX_RECORD_BYTES) as connection:
            self._connected_once, self._resumed_at = True, self._cursor or _given_cursor(self._url)
            while not self.done.is_set():
                with suppress(TimeoutError):
                    event = connection.recv(timeout=_QUIET_S, decode=False)
                    self._pass_on(event.encode() if isinstance(event, str) else event)

    def _pass_on(self, event: bytes) -> None:
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):  # the parser will reject it
            time_us = msgspec.json.decode(event, type=_Stamp).time_us
            if 0 < time_us < _LAST_US:
                self._report_gap(time_us)
                if time_us > self._cursor:
                    self._cursor, self._retry_s = time_us, _FIRST_RETRY_S
        fits = len(event) <= MAX_MESSAGE_BYTES
        for message in [event.replace(b"\n", b" ").strip()] if fits else split_oversized(event):
            self._put(message)

    def _report_gap(self, first_us: int) -> None:
        """Reports lost events if the cursor's event didn't recur: a server skips an old cursor silently."""
        resumed_at, self._resumed_at = self._resumed_at, 0
        if resumed_at and first_us > resumed_at + REWIND_US:
            reason = (
                f"the server has nothing from {format_time(resumed_at // 1000)} to "
                f"{format_time(first_us // 1000)}, so any posts and deletions of that time are missing"
            )
            log.warning("%s: %s.", self._url.partition("?")[0], reason)
            self._put(encode_record(Rejection("expired", reason)))

    def _put(self, message: bytes) -> None:
        while not self.done.is_set():
            with suppress(queue.Full):
                self.events.put((self._cursor, message), timeout=_QUIET_S)
                return


def _given_cursor(url: str) -> int:
    given = dict(parse_qsl(urlsplit(url).query)).get("cursor", "")
    return int(given) if given.isdecimal() else 0
