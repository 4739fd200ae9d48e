"""Finds what can answer a question: the topics, the service running on a folder, or the folder itself."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from storyline.errors import StorylineError
from storyline.settings import Settings
from storyline.store.desk import Desk
from storyline.store.folder import Folder
from storyline.stories.messages import Reply, Request
from storyline_services.http_client import HttpClient

Warn = Callable[[str], None]


def connect(settings: Settings, warn: Warn) -> HttpClient | Desk:
    folder = Folder(settings.data)
    running = folder.running()
    if running and running.url:
        return HttpClient(running.url)
    newest, desk = folder.newest(), Desk(settings)
    if newest and newest.revision != folder.progress().revision and not running:
        warn("Some stored posts are not in the snapshot yet. `storyline run --until-idle` adds them.")
    desk.refresh()
    return desk


@contextmanager
def storyteller(settings: Settings, warn: Warn) -> Iterator[Callable[[Request], Reply]]:
    """With brokers, asks on the topics, unless nothing serves them and the folder has a snapshot."""
    if not settings.brokers:
        yield connect(settings, warn).tell
        return
    from storyline.kafka.cluster import open_cluster
    from storyline_services.kafka_client import KafkaClient

    local: HttpClient | Desk | None = None

    def tell(request: Request) -> Reply:
        nonlocal local
        if local is None and served and (reply := topics.tell(request)):
            return reply
        local = local or _in_place_of_brokers(settings, warn)
        return local.tell(request)

    with (
        open_cluster(settings.brokers, settings.topic_prefix) as cluster,
        closing(KafkaClient(cluster)) as topics,
    ):
        served = cluster.is_served()
        yield tell


def _in_place_of_brokers(settings: Settings, warn: Warn) -> HttpClient | Desk:
    folder, nothing = Folder(settings.data), f"Nothing answers requests at {settings.brokers}"
    if not folder.newest() and not folder.running():
        raise StorylineError(f"{nothing}. Start `storyline run` with these brokers.")
    warn(f"{nothing}, so this comes from {folder.path}.")
    return connect(settings, warn)
