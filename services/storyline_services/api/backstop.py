"""Gives every endpoint the statuses `overloaded` and `internal_error`."""

import logging
from collections import Counter

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from storyline.messages.common import INTERNAL_ERROR, Outcome
from storyline_services.api.codec import outcome_response

BUDGET_BYTES = 512 << 20  # of the requests that one endpoint has in hand
_REQUEST_BYTES = 128 << 10  # what each is charged, besides its body
_CHUNKED_BYTES = 4 << 20  # for a body of unknown length
_MAX_HELD_BYTES = 32 << 20  # a longer body is refused, or goes to disk

_log = logging.getLogger("storyline.serve")


class Backstop:
    """ASGI middleware that sheds requests past a memory budget, and answers for a route that raises."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._held: Counter[str] = Counter()  # bytes, by path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, cost, started = scope["path"], _estimate_bytes(Headers(scope=scope)), False
        if self._held[path] + cost > BUDGET_BYTES:
            busy = Outcome(status="overloaded", message="Too many requests are waiting. Ask again.")
            return await outcome_response(busy)(scope, receive, send)

        async def send_noted(message: Message) -> None:
            nonlocal started
            started = True
            await send(message)

        self._held[path] += cost
        try:
            return await self._app(scope, receive, send_noted)
        except Exception:
            if started:  # the server logs it and cuts the connection, so no part passes for the whole
                raise
            _log.exception("Failed on %s %r", scope["method"], path)
            failed = Outcome(status="internal_error", message=INTERNAL_ERROR)
            return await outcome_response(failed)(scope, receive, send)
        finally:
            self._held[path] -= cost
            if not self._held[path]:
                del self._held[path]


def _estimate_bytes(headers: Headers) -> int:
    body = _CHUNKED_BYTES if "transfer-encoding" in headers else int(headers.get("content-length", 0))
    return _REQUEST_BYTES + min(body, _MAX_HELD_BYTES)
