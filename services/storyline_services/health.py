"""What probes and Prometheus ask a node. None of it tells anything of the posts."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from storyline import metrics

OPEN_PATHS = ("/healthz", "/readyz", "/metrics")  # need no token


def health_router() -> APIRouter:
    router, registry = APIRouter(tags=["operations"]), metrics.registry()

    @router.get("/metrics", response_class=Response)
    def scrape() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return router
