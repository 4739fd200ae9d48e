"""The build role: each checkpoint that count leaves becomes a snapshot."""

import logging
import threading
from contextlib import closing
from datetime import UTC, datetime

from storyline import metrics
from storyline.graph.corpus import corpus_of
from storyline.graph.features import parse_weights, profile_weight
from storyline.graph.ledger import Segment
from storyline.graph.whereabouts import Locating
from storyline.places.locating import Locator
from storyline.settings import Settings
from storyline.sources.geonames import load_gazetteer
from storyline.store.folder import SNAPSHOT_FORMAT, Built, Folder
from storyline.store.snapshots import save_snapshot
from storyline.store.state import StateReader
from storyline.stories.focus import focused_corpus
from storyline.stories.snapshot import snapshot_of


class Builder:
    """Keeps the segments that it has read, so that a build reads only the new ones."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._folder = settings, Folder(settings.data)
        self._segments: list[Segment] = []
        self._locating = Locating(Locator(load_gazetteer).cell_of, profile_weight(settings.weights))

    @metrics.BUILD_SECONDS.time()
    def build(self) -> None:
        with closing(StateReader(self._folder.checkpoint)) as state:
            self._segments += state.segments(len(self._segments))
        authors, focus, locating = self._settings.authors, self._settings.focus, self._locating
        if focus:
            corpus, filtered = focused_corpus(self._segments, focus, authors=authors, locating=locating)
        else:
            corpus, filtered = corpus_of(self._segments, authors=authors, locating=locating), 0
        if filtered and not len(corpus.table.slots):
            logging.getLogger("storyline.build").error(
                "No post matches the focus %r, so all are filtered.", focus
            )
        snapshot = snapshot_of(corpus, parse_weights(self._settings.weights))
        built = Built(
            id=max(self._folder.snapshot_ids(), default=0) + 1,
            built=datetime.now(UTC).replace(microsecond=0),
            posts=len(corpus.table.slots),
            filtered=filtered,
            entities=len(corpus.entities),
            revision=len(self._segments),
            recipe=self._settings.recipe,
            format=SNAPSHOT_FORMAT,
        )
        save_snapshot(self._folder, snapshot, built)
        metrics.ENTITIES.set(built.entities)
        metrics.LINKS.set(len(snapshot.network.kept.links) // 2)


def build(settings: Settings, stop: threading.Event) -> None:
    """Runs until `stop`. It may also be killed at any point."""
    builder, folder = Builder(settings), Folder(settings.data)
    while not stop.wait(0.02):
        if folder.checkpoint.exists():
            builder.build()
