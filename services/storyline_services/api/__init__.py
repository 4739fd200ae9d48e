"""The HTTP API, and the explorer page that uses it."""

from collections.abc import Sequence
from importlib.metadata import version

from fastapi import APIRouter, FastAPI
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from storyline.messages.errors import QueryError
from storyline.processors.publish import Publisher
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.api.auth import with_access_control
from storyline_services.api.backstop import Backstop
from storyline_services.api.codec import abandoned_response, refusal_response
from storyline_services.api.exports import exports_router
from storyline_services.api.ingest import ingest_router
from storyline_services.api.openapi import openapi_router
from storyline_services.api.queries import queries_router
from storyline_services.api.static import page_router
from storyline_services.serve.dispatcher import RequestDispatcher


def http_app(
    settings: Settings, dispatcher: RequestDispatcher, publisher: Publisher, routers: Sequence[APIRouter]
) -> ASGIApp:
    """Assembles the ASGI app: the API's routes and the explorer, behind access control."""
    app = FastAPI(
        title="Storyline",
        summary="Tells how two people or organisations are connected in a stream of posts.",
        version=version("storyline"),
        openapi_url=None,
        exception_handlers={QueryError: refusal_response, ClientDisconnect: abandoned_response},
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Backstop)
    folder = DataDir(settings.data)
    for router in (
        queries_router(dispatcher, folder),
        ingest_router(publisher, folder),
        exports_router(dispatcher),
        *routers,
        openapi_router(app, needs_token=bool(settings.token)),
        page_router(),
    ):
        app.include_router(router)
    return with_access_control(app, settings.token)
