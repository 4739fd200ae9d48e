"""The HTTP API, for programs on this machine."""

import threading
from collections.abc import Awaitable, Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

import msgspec
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from storyline.errors import StorylineError
from storyline.kafka.bundles import bundled
from storyline.posts.limits import MAX_MESSAGE_BYTES
from storyline.processors.publish import Publisher
from storyline.settings import Settings
from storyline.store.folder import Folder
from storyline.stories.messages import (
    MAX_REQUEST_BYTES,
    ClusterQuery,
    EntityQuery,
    Outcome,
    PostQuery,
    SeedQuery,
)
from storyline_services.answering import Answering
from storyline_services.status import status_of

MAX_UPLOAD_BYTES = 32_000_000
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HTTP_STATUS = {"bad_request": 400, "not_ready": 503}


def http_app(
    settings: Settings, answering: Answering, publisher: Publisher, routers: Sequence[APIRouter]
) -> ASGIApp:
    app = FastAPI(title="Storyline", openapi_url=None)
    desk, folder, publishing = answering.desk, Folder(settings.data), threading.Lock()
    for router in routers:
        app.include_router(router)

    @app.post("/api/stories")
    async def stories(request: Request) -> Response:
        status, reply = await answering.answer(await _body(request, MAX_REQUEST_BYTES), "http")
        return Response(reply, _HTTP_STATUS.get(status, 200), media_type="application/json")

    app.get("/api/entities")(_lookup(desk.entities, EntityQuery))
    app.get("/api/posts")(_lookup(desk.posts, PostQuery))
    app.get("/api/expansion")(_lookup(desk.expansion, SeedQuery))
    app.get("/api/clusters")(_lookup(desk.surroundings, ClusterQuery))

    @app.post("/api/posts")
    async def publish(request: Request, origin: str = "http", first_line: int = 1) -> Response:
        body = await _body(request, MAX_UPLOAD_BYTES)
        if len(body) > MAX_UPLOAD_BYTES:
            raise HTTPException(413, f"An upload may have at most {MAX_UPLOAD_BYTES:,} bytes.")
        if request.headers.get("content-type") == "application/msgpack":
            records = _numbered(body)
        else:
            records = list(enumerate(body.removesuffix(b"\n").split(b"\n"), first_line))
        for line, record in records:
            if len(record) > MAX_MESSAGE_BYTES or b"\n" in record or abs(line) >= 2**63:
                raise HTTPException(
                    413, f"Line {line} must be one line of at most {MAX_MESSAGE_BYTES:,} bytes."
                )

        def send() -> Response:
            with publishing:
                return _json(publisher.publish(bundled(origin, records)))

        try:
            return await run_in_threadpool(send)
        except StorylineError as error:
            raise HTTPException(503, str(error)) from None

    @app.get("/api/status")
    def status() -> Response:
        served = desk.teller.info if desk.teller else None
        stored = status_of(folder)
        return _json(
            msgspec.structs.replace(
                stored, snapshot=served, current=stored.current and served == stored.snapshot
            )
        )

    return _local_only(app)


def _lookup(ask: Callable[[Any], Outcome], kind: type[msgspec.Struct]) -> Callable[[Request], Response]:
    def endpoint(request: Request) -> Response:
        given = request.query_params
        fields = {key: given.getlist(key) if key in ("entities", "hop") else given[key] for key in given}
        try:
            outcome = ask(msgspec.convert(fields, kind, strict=False))
        except msgspec.ValidationError as error:
            outcome = Outcome(status="bad_request", message=f"Can't read the query: {error}.")
        return _json(outcome, _HTTP_STATUS.get(outcome.status, 200))

    return endpoint


def _numbered(body: bytes) -> list[tuple[int, bytes]]:
    try:
        return msgspec.msgpack.decode(body, type=list[tuple[int, bytes]])
    except ValueError as error:
        raise HTTPException(400, f"Expected pairs of a line number and a record: {error}.") from None


async def _body(request: Request, limit: int) -> bytes:
    """Stops reading once it is past the limit."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            break
    return bytes(body)


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _local_only(app: ASGIApp) -> Callable[[Scope, Receive, Send], Awaitable[None]]:
    """Binding loopback doesn't keep out a web page that the user has open. Host and Origin do."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = {name: value.decode("latin-1") for name, value in scope.get("headers", ())}
        own = f"http://{headers.get(b'host', '')}"
        try:
            allowed = urlsplit(own).hostname in _LOOPBACK and headers.get(b"origin", own) == own
        except ValueError:
            allowed = False
        await (app if allowed else _json({"detail": "Only this machine's programs may ask."}, 403))(
            scope, receive, send
        )

    return guarded
