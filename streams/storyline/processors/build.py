"""The build role: each checkpoint that count leaves becomes a snapshot."""

import logging
import threading
import time
from contextlib import closing
from datetime import UTC, datetime

from storyline import metrics
from storyline.graph.corpus import corpus_of
from storyline.graph.features import parse_weights, profile_weight
from storyline.graph.segments import Segment, merged
from storyline.graph.whereabouts import Locating
from storyline.places.locating import Locator
from storyline.settings import Settings
from storyline.sources.geonames import load_gazetteer
from storyline.store.folder import SNAPSHOT_FORMAT, Built, Folder
from storyline.store.snapshots import save_snapshot
from storyline.store.state import StateReader
from storyline.stories.focus import focused_corpus
from storyline.stories.snapshot import snapshot_of

_GRACE_S = 5  # for a reader to open the snapshot that was the newest when it looked

_log = logging.getLogger("storyline.build")


class Builder:
    """Keeps the segments that it has read, so that a build reads only the new ones."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._folder = settings, Folder(settings.data)
        self._segments: list[Segment] = []
        self._revision = 0
        self._locating = Locating(Locator(load_gazetteer).cell_of, profile_weight(settings.weights))

    @metrics.BUILD_SECONDS.time()
    def build(self) -> None:
        started = time.perf_counter()
        with closing(StateReader(self._folder.checkpoint / "posts")) as state:
            progress = state.progress()
            known = self._segments if progress.base < self._revision else []
            self._segments = [merged([*known, *state.segments(self._revision)])]
        self._revision = progress.revision
        authors, focus, locating = self._settings.authors, self._settings.focus, self._locating
        if focus:
            corpus, filtered = focused_corpus(self._segments, focus, authors=authors, locating=locating)
        else:
            corpus, filtered = corpus_of(self._segments, authors=authors, locating=locating), 0
        if filtered and not len(corpus.table.slots):
            _log.error("No post matches the focus %r, so all are filtered.", focus)
        snapshot = snapshot_of(corpus, parse_weights(self._settings.weights))
        built = Built(
            id=max(self._folder.snapshot_ids(), default=0) + 1,
            built=datetime.now(UTC).replace(microsecond=0),
            posts=len(corpus.table.slots),
            filtered=filtered,
            entities=len(corpus.entities),
            revision=self._revision,
            recipe=self._settings.recipe,
            format=SNAPSHOT_FORMAT,
            links=len(snapshot.network.kept.links) // 2,
        )
        save_snapshot(self._folder, snapshot, built)
        facts = {"snapshot": built.id, "posts": built.posts, "entities": built.entities}
        _log.info("Built a snapshot.", extra=facts | {"seconds": round(time.perf_counter() - started, 3)})


def build(settings: Settings, stop: threading.Event) -> None:
    """Runs until `stop`. It may also be killed at any point."""
    builder, folder = Builder(settings), Folder(settings.data)
    tidy_at = time.monotonic() + _GRACE_S
    while not stop.wait(0.02):
        if folder.checkpoint.exists():
            builder.build()
            tidy_at = time.monotonic() + _GRACE_S
        elif time.monotonic() > tidy_at:
            folder.remove_snapshots(keep=1)
            tidy_at = float("inf")
