"""The routes that answer from the newest snapshot."""

from collections.abc import Callable
from typing import TypeVar

import msgspec
from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from storyline.messages.common import Outcome
from storyline.messages.queries import (
    Activity,
    ActivityQuery,
    ClusterQuery,
    EntityList,
    EntityQuery,
    ExpandedTerms,
    Neighbourhood,
    PostPage,
    PostQuery,
    PrefixQuery,
    ProposalQuery,
    Proposals,
    SeedQuery,
    TopicList,
    TopicQuery,
)
from storyline.messages.stories import MAX_REQUEST_BYTES, Reply
from storyline.messages.stories import Request as StoryRequest
from storyline.store.data_dir import DataDir
from storyline_services.api.codec import (
    Query,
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

Answer = TypeVar("Answer", bound=Outcome)


def queries_router(dispatcher: RequestDispatcher, folder: DataDir) -> APIRouter:
    router, engine = APIRouter(prefix="/api", tags=["questions"]), dispatcher.engine

    @router.post("/stories", **describe_route(_or_refused(Reply), body=StoryRequest))
    async def stories(request: Request) -> Response:
        """How two entities are connected, with the posts that show it."""
        status, reply = await dispatcher.answer(await read_body(request, MAX_REQUEST_BYTES), "http")
        return status_response(status, reply)

    @router.get("/suggestions", **describe_route(_or_refused(EntityList), query=PrefixQuery))
    async def suggestions(request: Request) -> Response:
        """The most mentioned entities in whose names some word starts with the text."""
        return outcome_response(engine.suggestions(read_query(request, PrefixQuery)))

    @router.post(
        "/explanations", **describe_route(dict.fromkeys((200, 400, 503), Explanation), body=StoryRequest)
    )
    async def explanations(request: Request) -> Response:
        """The same reply as `/api/stories` gives, with its chance, relations and evidence in plain words."""
        reply, _ = await dispatcher.reply(await read_body(request, MAX_REQUEST_BYTES), "http")
        if reply.status in ("overloaded", "internal_error"):  # which read the same on every endpoint
            return outcome_response(reply)
        return status_response(reply.status, msgspec.json.encode(explain_reply(reply)))

    def look_up(
        path: str, ask: Callable[[Query], Answer], query: type[Query], answer: type[Answer], about: str
    ) -> None:
        def endpoint(request: Request) -> Response:
            return outcome_response(ask(read_query(request, query)))

        router.get(
            path, name=path[1:], description=about, **describe_route(_or_refused(answer), query=query)
        )(endpoint)

    look_up(
        "/entities",
        engine.entities,
        EntityQuery,
        EntityList,
        "The entities with the text anywhere in a name, or else with a name like it.",
    )
    look_up(
        "/posts",
        engine.posts,
        PostQuery,
        PostPage,
        "Posts by their words, their entities, their topic or the hop that they add to, newest first.",
    )
    look_up(
        "/clusters",
        engine.surroundings,
        ClusterQuery,
        Neighbourhood,
        "An entity with all its aliases, its neighbours, and its cluster in each layer.",
    )
    look_up(
        "/activity",
        engine.activity,
        ActivityQuery,
        Activity,
        "How many posts there are over time, in all and of some entities.",
    )
    look_up(
        "/topics",
        engine.topics,
        TopicQuery,
        TopicList,
        "The largest topics of a period or an entity, each over time and with its main entities.",
    )
    look_up(
        "/proposals",
        engine.proposals,
        ProposalQuery,
        Proposals,
        "Stories worth opening, for someone who has no question yet.",
    )
    look_up(
        "/expansion",
        engine.expansion,
        SeedQuery,
        ExpandedTerms,
        "The terms of the subject that some seed words grow into.",
    )

    @router.get("/status", **describe_route({200: NodeStatus}))
    def status() -> Response:
        """What became of the input, and which snapshot answers."""
        served, stored = engine.teller.info if engine.teller else None, read_status(folder)
        return json_response(
            replace(stored, snapshot=served, current=stored.current and served == stored.snapshot)
        )

    return router


def _or_refused(answer: type[Outcome]) -> dict[int, type[Outcome]]:
    return {200: answer, 400: Outcome, 503: Outcome}
