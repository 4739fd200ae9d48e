"""The routes that answer from the newest snapshot."""

from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from storyline.messages.common import Outcome
from storyline.messages.stories import MAX_REQUEST_BYTES, Reply, read_request
from storyline.messages.stories import Request as StoryRequest
from storyline.queries.engine import QueryEngine
from storyline.queries.question import Question
from storyline.queries.registry import QUESTIONS
from storyline.store.data_dir import DataDir
from storyline_services.api.codec import (
    json_response,
    outcome_response,
    read_body,
    read_query,
    status_response,
)
from storyline_services.api.explanations import Explanation, explain_reply
from storyline_services.api.openapi import describe_route
from storyline_services.node.status import NodeStatus, read_status
from storyline_services.serve.dispatcher import RequestDispatcher


def queries_router(dispatcher: RequestDispatcher, folder: DataDir) -> APIRouter:
    """Returns the routes for story requests, status and every declared question."""
    router, engine = APIRouter(prefix="/api", tags=["questions"]), dispatcher.engine

    @router.post("/stories", **describe_route(_or_refused(Reply), body=StoryRequest))
    async def stories(request: Request) -> Response:
        """How two entities are connected, with the posts that show it."""
        status, reply = await dispatcher.answer(await read_body(request, MAX_REQUEST_BYTES), "http")
        return status_response(status, reply)

    @router.post(
        "/explanations", **describe_route(dict.fromkeys((200, 400, 503), Explanation), body=StoryRequest)
    )
    async def explanations(request: Request) -> Response:
        """The same reply as `/api/stories` gives, with its chance, relations and evidence in plain words."""
        body = await read_body(request, MAX_REQUEST_BYTES)
        reply, _ = await dispatcher.reply(body, "http")
        if reply.status in ("overloaded", "internal_error"):  # which read the same on every endpoint
            return outcome_response(reply)
        asked = read_request(body)
        explanation = explain_reply(reply, asked if isinstance(asked, StoryRequest) else None)
        return status_response(reply.status, msgspec.json.encode(explanation))

    for question in QUESTIONS:
        _add_route(router, engine, question)

    @router.get("/status", **describe_route({200: NodeStatus}))
    def status() -> Response:
        """What became of the input, and which snapshot answers."""
        served, stored = engine.snapshot.info if engine.snapshot else None, read_status(folder)
        return json_response(
            replace(stored, snapshot=served, current=stored.current and served == stored.snapshot)
        )

    return router


def _add_route(router: APIRouter, engine: QueryEngine, question: Question[..., Any, Any]) -> None:
    def in_thread(request: Request) -> Response:
        return outcome_response(engine.ask(question, read_query(request, question.query_type)))

    async def on_loop(request: Request) -> Response:
        return in_thread(request)

    described = describe_route(_or_refused(question.answer_type), query=question.query_type)
    route = router.get(f"/{question.name}", name=question.name, description=question.summary, **described)
    route(on_loop if question.quick else in_thread)


def _or_refused(answer: type[Outcome]) -> dict[int, type[Outcome]]:
    return {200: answer, 400: Outcome, 503: Outcome}
