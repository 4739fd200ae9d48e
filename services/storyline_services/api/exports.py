"""The routes that answer with a file."""

import asyncio
from typing import get_args

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from msgspec import Struct

from storyline.exports import MEDIA_TYPES
from storyline.messages.common import Outcome
from storyline.messages.coordination import AccountGraphQuery
from storyline.messages.files import File, PostFileQuery, StoryFileQuery, StoryFormat, TableFormat
from storyline.messages.queries import GraphFormat, GraphQuery
from storyline.messages.stories import MAX_REQUEST_BYTES, Reply, read_request
from storyline.messages.stories import Request as StoryRequest
from storyline_services.api.codec import outcome_response, read_body, read_query
from storyline_services.api.openapi import describe_route
from storyline_services.serve.dispatcher import RequestDispatcher


class StoryExportQuery(Struct, frozen=True, forbid_unknown_fields=True):
    """The URL parameters of a story's export: the file format."""

    format: StoryFormat = "html"


def exports_router(dispatcher: RequestDispatcher) -> APIRouter:
    """Returns the routes under /api/exports, which send a story or the graph as a file."""
    router = APIRouter(prefix="/api/exports", tags=["exports"])

    @router.post("/story", **describe_route(_answers(StoryFormat), query=StoryExportQuery, body=StoryRequest))
    async def export_a_story(request: Request) -> Response:
        """The reply to a request, as a file. If there is no story, the file says so."""
        format = read_query(request, StoryExportQuery).format
        body = await read_body(request, MAX_REQUEST_BYTES)
        reply, _ = await dispatcher.reply(body, "http")  # which waits its turn, and builds any view
        if reply.status not in ("ok", "no_story") or isinstance(asked := read_request(body), Reply):
            return _refused(reply)
        file = await asyncio.to_thread(dispatcher.engine.story_file, StoryFileQuery(asked, format))
        return _download(file, "story", format)

    @router.get("/posts", **describe_route(_answers(TableFormat), query=PostFileQuery))
    def export_posts(request: Request) -> Response:
        """Every post of a selection, oldest first."""
        query = read_query(request, PostFileQuery)
        return _download(dispatcher.engine.posts_file(query), "posts", query.format)

    @router.get("/graph", **describe_route(_answers(GraphFormat), query=GraphQuery))
    def export_the_graph(request: Request) -> Response:
        """The whole graph, or what lies within some hops of an entity."""
        query = read_query(request, GraphQuery)
        return _download(dispatcher.engine.graph(query), "graph", query.format)

    @router.get("/accounts", **describe_route(_answers(GraphFormat), query=AccountGraphQuery))
    def export_the_accounts(request: Request) -> Response:
        """The graph of the accounts that post or repost the same things of a selection at the same time."""
        query = read_query(request, AccountGraphQuery)
        return _download(dispatcher.engine.account_graph(query), "accounts", query.format)

    return router


def _answers(formats: object) -> dict[int, object]:
    files: dict[str, object] = {MEDIA_TYPES[format].partition(";")[0]: bytes for format in get_args(formats)}
    if "application/json" in files:
        files["application/json"] = Reply
    return {200: files, 400: Outcome, 404: Outcome, 503: Outcome}


def _refused(outcome: Outcome) -> Response:
    """Returns a refusal under an HTTP error code: with 200, a client would save it as the file."""
    plain = Outcome(
        status=outcome.status,
        message=outcome.message,
        about=outcome.about,
        suggestions=outcome.suggestions,
        snapshot=outcome.snapshot,
    )
    return outcome_response(plain, 404)


def _download(file: File, name: str, format: str) -> Response:
    if file.status != "ok":
        return _refused(file)
    headers = {
        "Content-Disposition": f'attachment; filename="{name}.{format}"',
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(file.chunks, headers=headers, media_type=MEDIA_TYPES[format])
