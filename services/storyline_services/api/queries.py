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
    Expanded,
    PostPage,
    PostQuery,
    PrefixQuery,
    ProposalQuery,
    Proposals,
    SeedQuery,
    Surroundings,
    TopicList,
    TopicQuery,
)
from storyline.messages.stories import MAX_REQUEST_BYTES, Reply
from storyline.messages.stories import Request as StoryRequest
from storyline.store.data_dir import Folder
from storyline_services.api.codec import (
    Query,
    json_response,
    outcome_response,
    read_body,
    read_query,
    status_response,
)
from storyline_services.api.explanations import Explanation, explanation_of
from storyline_services.api.openapi import described
from storyline_services.node.status import Status, status_of
from storyline_services.serve.dispatcher import Answering

Answer = TypeVar("Answer", bound=Outcome)


def asking_router(answering: Answering, folder: Folder) -> APIRouter:
    router, desk = APIRouter(prefix="/api", tags=["questions"]), answering.desk

    @router.post("/stories", **described(_or_refused(Reply), body=StoryRequest))
    async def stories(request: Request) -> Response:
        """How two entities are connected, with the posts that show it."""
        status, reply = await answering.answer(await read_body(request, MAX_REQUEST_BYTES), "http")
        return status_response(status, reply)

    @router.get("/suggestions", **described(_or_refused(EntityList), query=PrefixQuery))
    async def suggestions(request: Request) -> Response:
        """The most mentioned entities in whose names some word starts with the text."""
        return outcome_response(desk.suggestions(read_query(request, PrefixQuery)))

    @router.post("/explanations", **described(dict.fromkeys((200, 400, 503), Explanation), body=StoryRequest))
    async def explanations(request: Request) -> Response:
        """The same reply as `/api/stories` gives, with its chance, relations and evidence in plain words."""
        reply, _ = await answering.reply(await read_body(request, MAX_REQUEST_BYTES), "http")
        if reply.status in ("overloaded", "internal_error"):  # which read the same on every endpoint
            return outcome_response(reply)
        return status_response(reply.status, msgspec.json.encode(explanation_of(reply)))

    def look_up(
        path: str, ask: Callable[[Query], Answer], query: type[Query], answer: type[Answer], about: str
    ) -> None:
        def endpoint(request: Request) -> Response:
            return outcome_response(ask(read_query(request, query)))

        router.get(path, name=path[1:], description=about, **described(_or_refused(answer), query=query))(
            endpoint
        )

    look_up(
        "/entities",
        desk.entities,
        EntityQuery,
        EntityList,
        "The entities with the text anywhere in a name, or else with a name like it.",
    )
    look_up(
        "/posts",
        desk.posts,
        PostQuery,
        PostPage,
        "Posts by their words, their entities, their topic or the hop that they add to, newest first.",
    )
    look_up(
        "/clusters",
        desk.surroundings,
        ClusterQuery,
        Surroundings,
        "An entity with all its aliases, its neighbours, and its cluster in each layer.",
    )
    look_up(
        "/activity",
        desk.activity,
        ActivityQuery,
        Activity,
        "How many posts there are over time, in all and of some entities.",
    )
    look_up(
        "/topics",
        desk.topics,
        TopicQuery,
        TopicList,
        "The largest topics of a period or an entity, each over time and with its main entities.",
    )
    look_up(
        "/proposals",
        desk.proposals,
        ProposalQuery,
        Proposals,
        "Stories worth opening, for someone who has no question yet.",
    )
    look_up(
        "/expansion",
        desk.expansion,
        SeedQuery,
        Expanded,
        "The terms of the subject that some seed words grow into.",
    )

    @router.get("/status", **described({200: Status}))
    def status() -> Response:
        """What became of the input, and which snapshot answers."""
        served, stored = desk.teller.info if desk.teller else None, status_of(folder)
        return json_response(
            replace(stored, snapshot=served, current=stored.current and served == stored.snapshot)
        )

    return router


def _or_refused(answer: type[Outcome]) -> dict[int, type[Outcome]]:
    return {200: answer, 400: Outcome, 503: Outcome}
