"""Answers story requests on an event loop, without letting a slow one hold up the rest.

A plain request is answered at once. A search under limits gets a thread, and a request that has to wait
for a view gets a thread of another pool, so that no number of those can hold up the first two kinds.
"""

import asyncio
import logging
import time
from concurrent.futures import ThreadPoolExecutor

import msgspec

from storyline import metrics
from storyline.store.desk import Desk
from storyline.stories.messages import Reply, Request, Unbuilt, read_request

MAX_REPLY_BYTES = 4_000_000
MAX_SLOW = 2000

_log = logging.getLogger("storyline.serve")


class Answering:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._searching, self._viewing = ThreadPoolExecutor(8, "search"), ThreadPoolExecutor(32, "view")
        self._slow = 0

    async def answer(self, body: bytes, interface: str) -> tuple[str, bytes]:
        """The reply's status, and the reply."""
        reply, encoded = await self.reply(body, interface)
        return reply.status, encoded

    async def reply(self, body: bytes, interface: str) -> tuple[Reply, bytes]:
        """The reply, and its JSON."""
        started = time.perf_counter()
        reply = read_request(body)
        if isinstance(reply, Request):
            try:
                reply = await self._tell(reply)
            except Exception:  # noqa: BLE001 (or Kafka would bring the request back, to fail again)
                _log.exception("Failed on the request %r", body)
                reply = _refusal(reply.id, "Storyline failed on this request. Its log has the cause.")
        encoded = msgspec.json.encode(reply)
        if len(encoded) > MAX_REPLY_BYTES:
            reply = _refusal(reply.id, f"The reply would pass the limit of {MAX_REPLY_BYTES:,} bytes.")
            encoded = msgspec.json.encode(reply)
        metrics.REQUESTS.labels(interface, reply.status).inc()
        metrics.REQUEST_SECONDS.labels(interface).observe(time.perf_counter() - started)
        return reply, encoded

    async def _tell(self, request: Request) -> Reply:
        if self.desk.is_quick(request):
            return self.desk.tell(request)
        if self._slow >= MAX_SLOW:
            return _refusal(request.id, f"The limit of {MAX_SLOW:,} slow requests waiting is reached.")
        self._slow += 1
        try:
            return await asyncio.wrap_future(self._searching.submit(self.desk.tell, request, patient=False))
        except Unbuilt:
            return await asyncio.wrap_future(self._viewing.submit(self.desk.tell, request))
        finally:
            self._slow -= 1


def _refusal(request_id: str | int | None, message: str) -> Reply:
    return Reply(id=request_id, status="bad_request", message=message)
