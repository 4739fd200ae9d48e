"""Finds what can answer a question: the topics, the service running on a folder, or the folder itself."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from storyline.errors import StorylineError
from storyline.local.engine import open_engine
from storyline.messages.stories import Reply, Request
from storyline.queries.engine import QueryEngine
from storyline.settings import Settings
from storyline.store.data_dir import DataDir

if TYPE_CHECKING:
    from storyline_services.client.http import HttpClient
    from storyline_services.client.kafka import TopicClient

Warn = Callable[[str], None]

_PATIENCE_S = 60


def running_service(folder: DataDir) -> "HttpClient | None":
    """Returns an HTTP client of the node that serves this data folder, or None if none does."""
    running = folder.running()
    if not running or not running.url:
        return None
    from storyline_services.client.http import HttpClient  # httpx is slow to import

    return HttpClient(running.url, running.token)


def connect(settings: Settings, warn: Warn) -> "HttpClient | QueryEngine":
    """Returns a client of the folder's running service, or else an engine over its newest snapshot."""
    folder = DataDir(settings.data)
    if service := running_service(folder):
        return service
    newest, engine = folder.newest(), open_engine(settings)
    if newest and newest.revision != folder.progress().revision and not folder.running():
        warn("Some stored posts are not in the snapshot yet. `storyline run --until-idle` adds them.")
    engine.refresh()
    return engine


@contextmanager
def story_client(settings: Settings, warn: Warn) -> Iterator[Callable[[Request], Reply]]:
    """Yields a function that answers story requests: over Kafka if `brokers` is set, else locally.

    If no node serves the topics, it falls back on the folder's snapshot.
    """
    if not settings.brokers:
        yield connect(settings, warn).tell
        return
    from storyline_services.client.kafka import TopicClient

    local: HttpClient | QueryEngine | None = None

    def tell(request: Request) -> Reply:
        nonlocal local
        if local is None and served and (reply := _while_served(topics, request)):
            return reply
        local = local or _in_place_of_brokers(settings, warn)
        return local.tell(request)

    with closing(TopicClient(settings)) as topics:
        served = topics.cluster.is_served()
        yield tell


def _while_served(topics: "TopicClient", request: Request) -> Reply | None:
    """Waits for a request's reply, or returns None once no node is left to answer.

    One that was killed takes some seconds to be missed.
    """
    reply = topics.send(request)
    for _ in range(_PATIENCE_S):
        with suppress(TimeoutError):
            return reply.result(1)
        if not topics.cluster.is_served():
            return None
    raise topics.silence(_PATIENCE_S)


def _in_place_of_brokers(settings: Settings, warn: Warn) -> "HttpClient | QueryEngine":
    folder, nothing = DataDir(settings.data), f"Nothing answers requests at {settings.brokers}"
    if not folder.newest() and not folder.running():
        raise StorylineError(f"{nothing}. Start `storyline run` with these brokers.")
    warn(f"{nothing}, so this comes from {folder.path}.")
    return connect(settings, warn)
