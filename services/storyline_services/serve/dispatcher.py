"""Answers story requests on an event loop, without letting a slow one hold up the rest.

A plain request is answered at once. A search under limits gets a thread, and a request that has to wait
for a view gets a thread of another pool, so that no number of those can hold up the first two kinds.
"""

import asyncio
import logging
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import msgspec

from storyline import metrics
from storyline.messages.common import INTERNAL_ERROR
from storyline.messages.errors import ViewNotCached
from storyline.messages.stories import Reply, Request, read_request
from storyline.queries.engine import QueryEngine

MAX_REPLY_BYTES = 4_000_000
MAX_SLOW = 2000  # over HTTP; further requests on Kafka wait on their topic

_log = logging.getLogger("storyline.serve")


class RequestDispatcher:
    """Answers story requests: quick ones on the event loop, and slow ones in thread pools."""

    def __init__(self, engine: QueryEngine) -> None:
        self.engine = engine
        self._searching, self._viewing = ThreadPoolExecutor(8, "search"), ThreadPoolExecutor(32, "view")
        self._slow: Counter[str] = Counter()  # by interface

    async def answer(self, body: bytes, interface: str) -> tuple[str, bytes]:
        """Answers an encoded story request. Returns the reply's status and its JSON."""
        reply, encoded = await self.reply(body, interface)
        return reply.status, encoded

    async def reply(self, body: bytes, interface: str) -> tuple[Reply, bytes]:
        """Answers any bytes as a story request. Returns the reply and its JSON, and never raises."""
        started, request_id = time.perf_counter(), None
        try:
            request = read_request(body)
            request_id = request.id
            reply = await self._tell(request, interface) if isinstance(request, Request) else request
            encoded = msgspec.json.encode(reply)
        except Exception:  # noqa: BLE001 (or Kafka would bring the request back, to fail again)
            _log.exception("Failed on the request %r", body)
            reply = Reply(id=request_id, status="internal_error", message=INTERNAL_ERROR)
            encoded = msgspec.json.encode(reply)
        if len(encoded) > MAX_REPLY_BYTES:
            message = f"The reply would pass the limit of {MAX_REPLY_BYTES:,} bytes."
            reply = Reply(id=request_id, status="bad_request", message=message)
            encoded = msgspec.json.encode(reply)
        metrics.REQUESTS.labels(interface, reply.status).inc()
        metrics.REQUEST_SECONDS.labels(interface).observe(time.perf_counter() - started)
        return reply, encoded

    async def _tell(self, request: Request, interface: str) -> Reply:
        if self.engine.is_quick(request):
            return self.engine.tell(request)
        if interface == "http" and self._slow[interface] >= MAX_SLOW:
            message = f"{MAX_SLOW:,} slow requests are waiting already. Ask again."
            return Reply(id=request.id, status="overloaded", message=message)
        self._slow[interface] += 1
        try:
            return await asyncio.wrap_future(self._searching.submit(self.engine.tell, request, block=False))
        except ViewNotCached:
            return await asyncio.wrap_future(self._viewing.submit(self.engine.tell, request))
        finally:
            self._slow[interface] -= 1
