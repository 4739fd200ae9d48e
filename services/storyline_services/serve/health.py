"""The endpoints for probes and Prometheus. None of them tells anything of the posts."""

import socket
import threading
from collections.abc import Callable

import uvicorn
from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from storyline import metrics

OPEN_PATHS = ("/healthz", "/readyz", "/metrics")  # need no token


def health_router(not_ready_reason: Callable[[], str | None]) -> APIRouter:
    """Returns the routes /healthz, /readyz and /metrics."""
    router = APIRouter(tags=["operations"], default_response_class=PlainTextResponse)
    registry = metrics.registry()

    @router.get("/healthz")
    async def alive() -> Response:
        return PlainTextResponse("ok\n")

    @router.get("/readyz", responses={503: {"description": "Why the node takes no requests yet."}})
    async def ready() -> Response:
        reason = not_ready_reason()
        return PlainTextResponse(f"{reason or 'ok'}\n", 503 if reason else 200)

    @router.get("/metrics")
    def scrape() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return router


def serve_health(listener: socket.socket, not_ready_reason: Callable[[], str | None]) -> None:
    """Serves the health and metrics routes in a thread, for a node without the serve role."""
    app = FastAPI(openapi_url=None)
    app.include_router(health_router(not_ready_reason))
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_config=None, access_log=False, ws="none"))
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()
