"""The serve role: the Faust app and the HTTP API on one event loop, over the newest snapshot."""

import asyncio
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn

from storyline.errors import StorylineError
from storyline.kafka.cluster import Cluster
from storyline.processors.publish import Publisher
from storyline.settings import Settings
from storyline.store.desk import Desk
from storyline.store.folder import Folder
from storyline_services.agent import query_app
from storyline_services.answering import Answering
from storyline_services.api import http_app
from storyline_services.health import health_router
from storyline_services.readiness import Readiness

_WATCH_S = 0.05
_STOP_S = 5


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the supervisor's SIGTERM sets `stop`


def serve(
    settings: Settings, cluster: Cluster, stop: threading.Event, listener: socket.socket, scratch: Path
) -> None:
    asyncio.run(_serve(settings, cluster, stop, listener, scratch))


async def _serve(
    settings: Settings, cluster: Cluster, stop: threading.Event, listener: socket.socket, scratch: Path
) -> None:
    def tick() -> None:
        if stop.is_set():
            raise StorylineError("The service is stopping. Publish these posts again.")

    desk = Desk(settings)
    answering, readiness = Answering(desk), Readiness(settings, cluster, desk)
    publisher = Publisher(cluster, Folder(settings.data) if settings.runs("count") else None, tick)
    app = http_app(settings, answering, publisher, [health_router(lambda: readiness.excuse)])
    server = _Server(
        uvicorn.Config(
            app, lifespan="off", log_config=None, access_log=False, ws="none", timeout_keep_alive=600
        )
    )
    agent = query_app(cluster, answering, scratch)
    http, starting = asyncio.create_task(server.serve([listener])), None
    try:
        while not stop.is_set():
            await asyncio.to_thread(readiness.advance)
            if starting is None and readiness.excuse is None:
                starting = asyncio.create_task(agent.start())
            for task in (http, starting):
                if task and task.done():
                    task.result()
            if agent.crashed or http.done():
                raise RuntimeError(f"The query service failed: {agent.crash_reason!r}.")
            await asyncio.sleep(_WATCH_S)
    finally:
        server.should_exit = True
        await asyncio.wait([http, asyncio.create_task(agent.stop())], timeout=_STOP_S)
