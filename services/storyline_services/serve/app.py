"""The serve role: the Faust app and the HTTP API on one event loop, over the newest snapshot."""

import asyncio
import socket
import threading
from pathlib import Path

from storyline.errors import StorylineError
from storyline.kafka.connection import Cluster
from storyline.local.engine import open_engine
from storyline.processors.publish import Publisher
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.api import http_app
from storyline_services.api.server import create_server
from storyline_services.api.watches import watches_router
from storyline_services.serve.dispatcher import RequestDispatcher
from storyline_services.serve.faust_agent import holds_first_partition, query_app
from storyline_services.serve.health import health_router
from storyline_services.serve.readiness import Readiness
from storyline_services.serve.watch_service import WatchService

_WATCH_S = 0.05
_STOP_S = 5


def serve(
    settings: Settings, cluster: Cluster, stop: threading.Event, listener: socket.socket, scratch: Path
) -> None:
    """Runs the serve role, which answers over Kafka and HTTP, until `stop`."""
    asyncio.run(_serve(settings, cluster, stop, listener, scratch))


async def _serve(
    settings: Settings, cluster: Cluster, stop: threading.Event, listener: socket.socket, scratch: Path
) -> None:
    def tick() -> None:
        if stop.is_set():
            raise StorylineError("The service is stopping. Send this again.")

    engine, folder = open_engine(settings), DataDir(settings.data) if settings.runs("count") else None
    dispatcher, readiness = RequestDispatcher(engine), Readiness(settings, cluster, engine)
    watching = WatchService(cluster, folder, engine, tick) if folder else None
    routers = [
        health_router(lambda: readiness.not_ready_reason),
        *([watches_router(watching)] if watching else []),
    ]
    app = http_app(settings, dispatcher, Publisher(cluster, folder, tick), routers)
    server = create_server(app)
    agent = query_app(cluster, dispatcher, scratch)

    async def take_requests() -> None:
        while readiness.not_ready_reason:
            await asyncio.sleep(_WATCH_S)
        await agent.start()
        if watching:
            await asyncio.to_thread(watching.announce, lambda: holds_first_partition(agent, cluster), stop)

    http, kafka = asyncio.create_task(server.serve([listener])), asyncio.create_task(take_requests())
    try:
        while not stop.is_set():
            for task in (http, kafka):
                if task.done():
                    task.result()
            if agent.crashed or http.done():
                raise RuntimeError(f"The query service failed: {agent.crash_reason!r}.")
            await asyncio.to_thread(readiness.advance)
            await asyncio.sleep(_WATCH_S)
    finally:
        stop.set()
        server.should_exit = True
        kafka.cancel()
        await asyncio.wait([http, asyncio.create_task(agent.stop())], timeout=_STOP_S)
