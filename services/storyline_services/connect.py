"""Finds what can answer a question: the topics, the service running on a folder, or the folder itself."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from storyline.errors import StorylineError
from storyline.settings import Settings
from storyline.store.folder import Folder
from storyline.stories.messages import Reply, Request
from storyline_services.desk import Desk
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
    if settings.brokers:
        from storyline.kafka.cluster import open_cluster
        from storyline_services.kafka_client import KafkaClient

        with open_cluster(settings.brokers, settings.topic_prefix) as cluster:
            if cluster.is_served():
                with closing(KafkaClient(cluster)) as client:
                    yield client.tell
                return
        folder = Folder(settings.data)
        if not folder.newest() and not folder.running():
            raise StorylineError(
                f"Nothing answers requests at {settings.brokers}. Start `storyline run` with these brokers."
            )
        warn(f"Nothing answers requests at {settings.brokers}, so this comes from {folder.path}.")
    yield connect(settings, warn).tell
