"""The build role: each checkpoint that count leaves becomes a snapshot."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime

from storyline import metrics
from storyline.corpus.build import Corpus, build_corpus
from storyline.corpus.place_feature import PlaceOptions
from storyline.corpus.weights import parse_weights, profile_weight
from storyline.counts.segment import Segment, merge_segments
from storyline.counts.topic_queue import topics_by_slot
from storyline.places.geocoder import Geocoder
from storyline.processors.build_mode import BuildMode
from storyline.processors.enrichers import choose_enrichers
from storyline.processors.enrichment import EnrichmentRunner
from storyline.resources.geonames import load_gazetteer
from storyline.resources.word_vectors import load_word_vectors
from storyline.settings import Settings
from storyline.snapshot.coverage import measure_coverage
from storyline.snapshot.focus import build_focused_corpus
from storyline.snapshot.snapshot import build_snapshot
from storyline.store.data_dir import SNAPSHOT_FORMAT, DataDir, SnapshotManifest
from storyline.store.snapshots import open_posts, save_snapshot
from storyline.store.state import StateReader

_GRACE_S = 5  # for a reader to open the snapshot that was the newest when it looked

_log = logging.getLogger("storyline.build")


class SnapshotBuilder:
    """Builds snapshots from checkpoints. It keeps the history, so a build reads only the new segments."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._folder = settings, DataDir(settings.data)
        self._history: list[Segment] = []  # merged into one
        self._revision = 0
        self._locating = PlaceOptions(Geocoder(load_gazetteer).find_cell, profile_weight(settings.weights))
        self._enrichment = EnrichmentRunner(choose_enrichers(settings))

    @metrics.BUILD_SECONDS.time()
    def build(self, *, hurry: bool) -> SnapshotManifest:
        """Builds and saves a snapshot of the waiting checkpoint. With `hurry`, no enricher is put off."""
        started = time.perf_counter()
        with closing(StateReader(self._folder.checkpoint / "posts")) as state:
            corpus, filtered = self._corpus_in(state)
            corpus = self._enrichment.enrich(corpus, self._history[0], self._revision, state, hurry=hurry)
        snapshot = build_snapshot(
            corpus, parse_weights(self._settings.weights), self._history[0], load_word_vectors()
        )
        built = SnapshotManifest(
            id=max(self._folder.snapshot_ids(), default=0) + 1,
            built=datetime.now(UTC).replace(microsecond=0),
            posts=len(corpus.table.slots),
            filtered=filtered,
            entities=len(corpus.entities),
            revision=self._revision,
            recipe=self._settings.recipe,
            format=SNAPSHOT_FORMAT,
            links=len(snapshot.graph.kept.links) // 2,
            enrichment_current=self._enrichment.is_current(self._revision),
            coverage=measure_coverage(corpus.table),
        )
        save_snapshot(self._folder, snapshot, built)
        facts = {"snapshot": built.id, "posts": built.posts, "entities": built.entities}
        _log.info("Built a snapshot.", extra=facts | {"seconds": round(time.perf_counter() - started, 3)})
        return built

    def poll_enrichers(self, built: SnapshotManifest) -> None:
        """Lets the enrichers refit in the background, and asks for another build if their models change."""
        if self._enrichment.poll(lambda: open_posts(self._folder, built)):
            self._folder.rebuild_wanted.touch()

    def _corpus_in(self, state: StateReader) -> tuple[Corpus, int]:
        """Merges new segments. Returns the corpus, and the number of posts that the focus excluded."""
        progress = state.progress()
        known = self._history if progress.base < self._revision else []
        self._history = [merge_segments([*known, *state.segments(self._revision)])]
        self._revision = progress.revision
        authors, focus, locating = self._settings.authors, self._settings.focus, self._locating
        topics = topics_by_slot(self._history[0], state.topic_memory())
        if focus:
            corpus, filtered = build_focused_corpus(
                self._history, focus, authors=authors, locating=locating, topics=topics
            )
        else:
            corpus, filtered = (
                build_corpus(self._history, authors=authors, locating=locating, topics=topics),
                0,
            )
        if filtered and not len(corpus.table.slots):
            _log.error("No post matches the focus %r, so all are filtered.", focus)
        return corpus, filtered


def build(settings: Settings, stop: threading.Event, build_mode: Callable[[], int]) -> None:
    """Runs the build role until `stop`. It may also be killed at any point."""
    builder, folder, built = SnapshotBuilder(settings), DataDir(settings.data), None
    tidy_at = time.monotonic() + _GRACE_S
    while not stop.wait(0.02):
        if folder.checkpoint.exists():
            built = builder.build(hurry=build_mode() == BuildMode.HURRY)
            tidy_at = time.monotonic() + _GRACE_S
        elif time.monotonic() > tidy_at:
            folder.remove_snapshots(keep=1)
            tidy_at = float("inf")
        if built:  # also when one build follows another without a pause
            builder.poll_enrichers(built)
