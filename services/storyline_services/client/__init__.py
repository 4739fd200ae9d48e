"""Asks a running Storyline from Python, over HTTP or Kafka, with or without asyncio.

    with Client("http://127.0.0.1:8642") as client:
        reply = client.tell("Helena Marsh", "Corvane Holdings", max_hops=4)

Every client may be shared between threads or tasks, and raises `StorylineError` or its subclass `Unanswered`.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Self, TypeVar

from storyline.errors import StorylineError
from storyline.local.base_client import BaseClient
from storyline.local.export_files import PathName
from storyline.local.results import StoryResult, Unanswered, as_story_result
from storyline.local.signatures import with_query_fields
from storyline.messages.stories import Request
from storyline.posts.records import Action, RosterRow
from storyline.posts.times import DateOrder
from storyline.queries.question import Answer, Query, Question
from storyline.queries.registry import Questions
from storyline.settings import USUAL_PORT, Settings, load_settings
from storyline.tallies import Tallies
from storyline_services.client.http import HttpClient

if TYPE_CHECKING:
    from storyline_services.client.kafka import TopicClient

__all__ = [
    "AsyncClient",
    "AsyncKafkaClient",
    "Client",
    "KafkaClient",
    "StoryResult",
    "StorylineError",
    "Unanswered",
]

T = TypeVar("T")
Verdict = Literal["merge", "split", "separate", "hide", "show"]

USUAL_URL = f"http://127.0.0.1:{USUAL_PORT}"
TIMEOUT_S = 60.0
_CONNECTIONS = 16  # of an async client


class Published(NamedTuple):
    """The result of `Client.publish`: what became of the posts, and which fields were used."""

    tallies: Tallies | None  # None if the service doesn't count
    fields: str  # which columns or keys gave the text, time, author and id


class Client(BaseClient):
    """A blocking client of a service's HTTP API. `token` defaults to the setting, as STORYLINE_TOKEN."""

    def __init__(
        self, url: str = USUAL_URL, *, token: str | None = None, timeout_s: float = TIMEOUT_S
    ) -> None:
        self._http = HttpClient(url, token or load_settings({}).token, timeout_s=timeout_s)

    def publish(
        self,
        posts: Iterable[object],
        *,
        columns: Mapping[str, str] | None = None,
        date_order: DateOrder | None = None,
    ) -> Published:
        """Sends a pandas or polars frame, or any iterable of posts. Returns once they are durable.

        `columns` and `date_order` are the options of `storyline publish`.
        """
        from storyline.kafka.bundles import make_bundles
        from storyline.sources.frames import read_posts
        from storyline.sources.options import ReadOptions

        options = ReadOptions(columns or {}, date_order)
        tallies = self._http.publish(make_bundles("python", read_posts(posts, options)))
        return Published(options.report.add_to(tallies), options.report.describe())

    def correct(self, action: Verdict, *names: str) -> str:
        """Sends a merge, split, hide or the like, of names as written. Returns its id once it is durable."""
        return self._send(action, names)

    def publish_roster(
        self, name: str, table: PathName | Iterable[object], *, columns: Mapping[str, str] | None = None
    ) -> str:
        """Sends a file, a data frame or a list of dicts as the roster of this name. Returns its id."""
        from storyline.sources.options import ReadOptions
        from storyline.sources.rosters import read_roster

        source = Path(table) if isinstance(table, str | PathLike) else table
        return self._send("roster", [name], read_roster(source, ReadOptions(columns or {})))

    def undo(self, *ids: str) -> str:
        """Takes back the corrections with these ids, as if they had never been made. Returns its own id."""
        return self._send("undo", ids)

    def close(self) -> None:
        """Closes the connections."""
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _source(self) -> HttpClient:
        return self._http

    def _send(self, action: Action, names: Sequence[str], rows: Sequence[RosterRow] = ()) -> str:
        from storyline_services.client.corrections import bundle_correction, check_accepted, new_correction

        correction = new_correction(action, names, rows=rows)
        check_accepted(self._http.publish(bundle_correction(correction)))
        return correction.id


class AsyncClient(Questions):
    """An asyncio client of a service's HTTP API. Requests share 16 connections."""

    def __init__(
        self, url: str = USUAL_URL, *, token: str | None = None, timeout_s: float = TIMEOUT_S
    ) -> None:
        self._client = Client(url, token=token, timeout_s=timeout_s)
        self._http, self._threads = self._client._source(), ThreadPoolExecutor(_CONNECTIONS, "storyline")

    @with_query_fields(Request)
    async def tell(self, request: Request) -> StoryResult:
        """Tells how two people or organisations are connected, as `Client.tell` does."""
        return as_story_result(await self._run(partial(self._http.tell, request)), request, self._http)

    async def _ask(self, question: Question[..., Query, Answer], query: Query) -> Answer:
        return await self._run(partial(self._client._ask, question, query))

    async def publish(
        self,
        posts: Iterable[object],
        *,
        columns: Mapping[str, str] | None = None,
        date_order: DateOrder | None = None,
    ) -> Published:
        """Sends a data frame, or any iterable of posts. Returns once they are durable."""
        return await self._run(partial(self._client.publish, posts, columns=columns, date_order=date_order))

    async def correct(self, action: Verdict, *names: str) -> str:
        """Publishes a correction of names, as `Client.correct` does."""
        return await self._run(partial(self._client.correct, action, *names))

    async def publish_roster(
        self, name: str, table: PathName | Iterable[object], *, columns: Mapping[str, str] | None = None
    ) -> str:
        """Publishes a table of who is who, as `Client.publish_roster` does."""
        return await self._run(partial(self._client.publish_roster, name, table, columns=columns))

    async def undo(self, *ids: str) -> str:
        """Takes back corrections, as `Client.undo` does."""
        return await self._run(partial(self._client.undo, *ids))

    async def save_posts(self, path: PathName, text: str | None = None, **selection: object) -> None:
        """Writes every post of a selection to a file, as `Client.save_posts` does."""
        await self._run(partial(self._client.save_posts, path, text, **selection))

    async def save_accounts(self, path: PathName, text: str | None = None, **fields: object) -> None:
        """Writes the graph of the accounts that act together, as `Client.save_accounts` does."""
        await self._run(partial(self._client.save_accounts, path, text, **fields))

    async def save_graph(
        self, path: PathName, *, around: str | None = None, hops: int = 1, limit: int | None = None
    ) -> None:
        """Writes a .graphml or .gexf file of the graph, or of what is within `hops` of an entity."""
        await self._run(partial(self._client.save_graph, path, around=around, hops=hops, limit=limit))

    async def close(self) -> None:
        """Closes the connections."""
        self._http.close()
        self._threads.shutdown(wait=False)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _run(self, call: Callable[[], T]) -> T:
        self._http.check_open()
        return await asyncio.wrap_future(self._threads.submit(call))


class KafkaClient:
    """A blocking client that asks for stories over Kafka's request and reply topics.

    Other keywords are settings, such as `topic_prefix`.
    """

    def __init__(
        self, brokers: str | None = None, *, timeout_s: float = TIMEOUT_S, **settings: object
    ) -> None:
        self._topics, self._timeout_s = _open_topics(_with_brokers(brokers, settings)), timeout_s

    @with_query_fields(Request)
    def tell(self, request: Request) -> StoryResult:
        """Sends a story request over Kafka, and blocks until its reply comes."""
        reply = self._topics.send(request)
        try:
            return as_story_result(reply.result(self._timeout_s), request)
        except TimeoutError:
            raise self._topics.silence(self._timeout_s) from None
        finally:
            reply.cancel()

    def close(self) -> None:
        """Disconnects from Kafka. Requests that are still waiting fail."""
        self._topics.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncKafkaClient:
    """`KafkaClient` for asyncio, with any number of requests in flight. It connects in the background."""

    def __init__(
        self, brokers: str | None = None, *, timeout_s: float = TIMEOUT_S, **settings: object
    ) -> None:
        thread = ThreadPoolExecutor(1, "storyline")
        self._opening = thread.submit(_open_topics, _with_brokers(brokers, settings))
        self._timeout_s = timeout_s
        thread.shutdown(wait=False)

    @with_query_fields(Request)
    async def tell(self, request: Request) -> StoryResult:
        """Sends a story request over Kafka, and awaits its reply."""
        topics = await self._topics()
        try:
            reply = await asyncio.wait_for(asyncio.wrap_future(topics.send(request)), self._timeout_s)
            return as_story_result(reply, request)
        except TimeoutError:
            raise topics.silence(self._timeout_s) from None

    async def close(self) -> None:
        """Disconnects from Kafka. Requests that are still waiting fail."""
        if not await asyncio.to_thread(self._opening.exception):
            await asyncio.to_thread(self._opening.result().close)

    async def __aenter__(self) -> Self:
        await self._topics()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _topics(self) -> "TopicClient":
        return await asyncio.shield(asyncio.wrap_future(self._opening))


def _with_brokers(brokers: str | None, others: dict[str, object]) -> Settings:
    settings = load_settings({"brokers": brokers, **others})
    if not settings.brokers:
        raise StorylineError("Give Kafka's HOST:PORT as `brokers`.")
    return settings


def _open_topics(settings: Settings) -> "TopicClient":
    from storyline_services.client.kafka import TopicClient

    return TopicClient(settings)
