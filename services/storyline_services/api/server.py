"""The HTTP server, which leaves the rest of its process enough file descriptors."""

import asyncio
import resource
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.auto import AutoHTTPProtocol

_OPEN_FILES = 10_240  # macOS allows no more


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the supervisor's SIGTERM ends the role


def create_server(app: ASGIApp) -> uvicorn.Server:
    """Returns a server that closes new connections while half of the process's files are connections."""
    files = _raise_file_limit()

    class Protocol(AutoHTTPProtocol):  # type: ignore[misc, valid-type]
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            if len(self.connections) > files // 2:
                cast(asyncio.Transport, transport).abort()

    config = uvicorn.Config(
        app,
        http=Protocol,
        lifespan="off",
        log_config=None,
        access_log=False,
        ws="none",
        timeout_keep_alive=600,
        backlog=files // 16,  # asyncio accepts this many at a turn, and takes a few turns to close them
    )
    return _Server(config)


def _raise_file_limit() -> int:
    """Returns how many files the process may now open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            return wanted
        return soft
    return _OPEN_FILES
