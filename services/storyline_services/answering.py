"""Answers story requests on an event loop, without letting a slow one hold up the rest."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import msgspec

from storyline import metrics
from storyline.stories.messages import Reply, Request, read_request
from storyline_services.desk import Desk

MAX_REPLY_BYTES = 4_000_000
CONCURRENCY = 64


class Answering:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._threads = ThreadPoolExecutor(CONCURRENCY, "answering")

    async def answer(self, body: bytes, interface: str) -> tuple[str, bytes]:
        """The reply's status, and the reply."""
        started = time.perf_counter()
        reply = read_request(body)
        if isinstance(reply, Request):
            if self.desk.is_quick(reply):
                reply = self.desk.tell(reply)
            else:
                reply = await asyncio.wrap_future(self._threads.submit(self.desk.tell, reply))
        encoded = msgspec.json.encode(reply)
        if len(encoded) > MAX_REPLY_BYTES:
            message = f"The reply would pass the limit of {MAX_REPLY_BYTES:,} bytes. Ask for fewer stories."
            reply = Reply(id=reply.id, status="bad_request", message=message, snapshot=reply.snapshot)
            encoded = msgspec.json.encode(reply)
        metrics.REQUESTS.labels(interface, reply.status).inc()
        metrics.REQUEST_SECONDS.labels(interface).observe(time.perf_counter() - started)
        return reply.status, encoded
