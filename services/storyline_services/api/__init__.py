"""The HTTP API, and the explorer page that uses it."""

from collections.abc import Sequence
from importlib.metadata import version

from fastapi import APIRouter, FastAPI
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from storyline.messages.errors import Refusal
from storyline.processors.publish import Publisher
from storyline.settings import Settings
from storyline.store.data_dir import Folder
from storyline_services.api.auth import guarded
from storyline_services.api.backstop import Backstop
from storyline_services.api.codec import abandoned_response, refusal_response
from storyline_services.api.exports import exporting_router
from storyline_services.api.ingest import publishing_router
from storyline_services.api.openapi import openapi_router
from storyline_services.api.queries import asking_router
from storyline_services.api.static import page_router
from storyline_services.serve.dispatcher import Answering


def http_app(
    settings: Settings, answering: Answering, publisher: Publisher, routers: Sequence[APIRouter]
) -> ASGIApp:
    app = FastAPI(
        title="Storyline",
        summary="Tells how two people or organisations are connected in a stream of posts.",
        version=version("storyline"),
        openapi_url=None,
        exception_handlers={Refusal: refusal_response, ClientDisconnect: abandoned_response},
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Backstop)
    folder = Folder(settings.data)
    for router in (
        asking_router(answering, folder),
        publishing_router(publisher, folder),
        exporting_router(answering),
        *routers,
        openapi_router(app, needs_token=bool(settings.token)),
        page_router(),
    ):
        app.include_router(router)
    return guarded(app, settings.token)
