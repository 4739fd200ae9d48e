"""The routes that answer with a file."""

import asyncio
from typing import get_args

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from msgspec import Struct

from storyline.exports import MEDIA_TYPES, StoryFormat
from storyline.exports.story import export_story
from storyline.messages.common import Outcome
from storyline.messages.queries import GraphFormat, GraphQuery
from storyline.messages.stories import MAX_REQUEST_BYTES, Reply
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
        reply, _ = await dispatcher.reply(await read_body(request, MAX_REQUEST_BYTES), "http")
        if reply.status not in ("ok", "no_story"):
            return _refused(reply)
        file = await asyncio.to_thread(export_story, reply, format)
        return Response(file, headers=_saved_as(f"story.{format}"), media_type=MEDIA_TYPES[format])

    @router.get("/graph", **describe_route(_answers(GraphFormat), query=GraphQuery))
    def export_the_graph(request: Request) -> Response:
        """The whole graph, or what lies within some hops of an entity."""
        query = read_query(request, GraphQuery)
        graph = dispatcher.engine.graph(query)
        if graph.status != "ok":
            return _refused(graph)
        headers = _saved_as(f"graph.{query.format}")
        return StreamingResponse(graph.chunks, headers=headers, media_type=MEDIA_TYPES[query.format])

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


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"', "X-Content-Type-Options": "nosniff"}
