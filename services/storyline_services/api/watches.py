"""The routes that set, list and remove watches."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor

from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Struct

from storyline.errors import StorylineError
from storyline.messages.errors import QueryError
from storyline.messages.stories import MAX_REQUEST_BYTES, Reply, read_request
from storyline.messages.stories import Request as StoryRequest
from storyline.messages.watches import Watch, Watches
from storyline_services.api.codec import Problem, outcome_response, read_body, read_query
from storyline_services.api.openapi import describe_route
from storyline_services.serve.watch_service import WatchService

_ANSWERS = {200: Watches, 400: Watches, 503: Problem}


class WatchQuery(Struct, frozen=True, forbid_unknown_fields=True):
    """The URL parameters that name the watch to remove."""

    id: str


def watches_router(watching: WatchService) -> APIRouter:
    """Returns the routes under /api/watches, which list, add and remove watches."""
    router = APIRouter(prefix="/api/watches", tags=["watches"])
    threads = ThreadPoolExecutor(8, "watches")  # of its own, since a change may wait long for a view or Kafka

    @router.get("", **describe_route({200: Watches}))
    def list_watches() -> Response:
        """Each watch, with the chain that was last announced."""
        return outcome_response(Watches(watches=tuple(watching.all())))

    @router.post("", **describe_route(_ANSWERS, body=StoryRequest))
    async def add_watch(request: Request) -> Response:
        """Stores a request, under its `id` if it has one. Its story is announced on `story-updates`."""
        read = read_request(await read_body(request, MAX_REQUEST_BYTES))
        if isinstance(read, Reply):
            return outcome_response(Watches(status=read.status, message=read.message))
        return await _changed(threads, lambda: watching.add(read))

    @router.delete("", **describe_route(_ANSWERS, query=WatchQuery))
    async def remove_watch(request: Request) -> Response:
        """Answers with the watch that is gone."""
        return await _changed(threads, lambda: watching.remove(read_query(request, WatchQuery).id))

    return router


async def _changed(threads: Executor, change: Callable[[], Watch]) -> Response:
    try:
        return outcome_response(Watches(watches=(await asyncio.wrap_future(threads.submit(change)),)))
    except QueryError as refusal:
        return outcome_response(
            Watches(status=refusal.status, message=refusal.message, suggestions=refusal.suggestions)
        )
    except StorylineError as error:
        raise HTTPException(503, str(error)) from None
