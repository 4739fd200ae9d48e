"""The whole pipeline in one process, without Kafka or RocksDB."""

import io
import json
from datetime import UTC, datetime
from functools import cache

from msgspec.structs import replace
from rich.console import Console

from storyline.corpus.build import build_corpus
from storyline.corpus.place_feature import PlaceOptions
from storyline.corpus.weights import parse_weights, profile_weight
from storyline.counts.batch import read_observation
from storyline.counts.compaction import compact_history
from storyline.counts.ingest import IngestState
from storyline.counts.retention import Window
from storyline.counts.segment import merge_segments
from storyline.counts.topic_queue import topics_by_slot
from storyline.counts.window_state import WindowState
from storyline.messages.common import SnapshotInfo
from storyline.messages.stories import Request
from storyline.places.geocoder import Geocoder
from storyline.processors.batch_builder import BatchBuilder
from storyline.resources.geonames import load_gazetteer
from storyline.resources.recognisers import load_recogniser
from storyline.resources.word_vectors import load_word_vectors
from storyline.settings import parse_window
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.snapshot import build_snapshot
from storyline.stories.answer import answer_request
from storyline.tallies import Tallies
from storyline.topics import model as streaming

NOW_MS = 1_800_000_000_000  # January 2027

recogniser = cache(load_recogniser)
geocoder = Geocoder(load_gazetteer)


def batch_of(records, *, first_offset=0, source="tweets/0", read_by=None):
    """A record is a dict or raw bytes, and each has a message of its own."""
    draft = BatchBuilder(source, None)
    for offset, record in enumerate(records, first_offset):
        draft.add(
            record if isinstance(record, bytes) else json.dumps(record).encode(), offset, "test", offset
        )
    return draft.finish(read_by or recogniser())


class InMemoryPipeline:
    def __init__(self, *batches, window=None):
        self.window = Window(NOW_MS, parse_window(window))
        self.segments, self.bodies, self.tallies, self.digest = [], {}, Tallies(), 0
        self.topic_memory = streaming.TopicModelState()
        self.window_state = WindowState()
        self.restart()
        for records in batches:
            self.add(batch_of(records))

    def restart(self):
        self._ingest = IngestState(
            self.segments,
            lambda slots: [self.post(slot) for slot in slots.tolist()],
            self.topic_memory,
            self.window_state,
        )

    def add(self, batch, after=-1, now_ms=NOW_MS):
        self.window = Window(now_ms, self.window.width_ms)
        change = self._ingest.apply(batch, after=after, window=self.window)
        self.tallies, self.digest = self.tallies + change.tallies, (self.digest + change.digest) % 2**64
        self.topic_memory = change.topic_memory or self.topic_memory
        self.window_state = self._ingest.window.state
        if segment := change.segment:
            self.segments.append(segment)
            self.bodies.update(change.bodies)
            for slot in segment.deleted.tolist():
                self.bodies.pop(slot, None)
        return change

    def compact(self, *, forget=False):
        segment, old_slots, _ = compact_history(
            merge_segments(self.segments), self._ingest.horizon(self.window) if forget else None
        )
        bodies = [self.bodies[slot] for slot in old_slots.tolist()]
        self.segments, self.bodies = [segment], dict(zip(segment.slots.tolist(), bodies, strict=True))
        self.restart()

    def post(self, slot):
        return read_observation(self.bodies[slot])

    def corpus(self, authors="mentioned", weights="paper"):
        locating = PlaceOptions(geocoder.find_cell, profile_weight(weights))
        history = merge_segments(self.segments)
        return build_corpus(
            [history], authors=authors, locating=locating, topics=topics_by_slot(history, self.topic_memory)
        )

    def loaded(self, *, weights="paper", authors="mentioned", view_bytes=1 << 30):
        history = merge_segments(self.segments)
        snapshot = build_snapshot(
            self.corpus(authors, weights), parse_weights(weights), history, load_word_vectors()
        )
        info = SnapshotInfo(1, datetime(2030, 1, 1, tzinfo=UTC), len(self.bodies))
        return LoadedSnapshot(snapshot, info, self.post, view_bytes=view_bytes)


def ask(loaded, start, to=None, **fields):
    return answer_request(loaded, Request(start, to, **fields))


def printed(lines):
    console = Console(file=io.StringIO(), width=500, markup=False, emoji=False)
    console.print(*lines, sep="\n")
    return console.file.getvalue()


def names(story):
    return [entity.name for entity in story.entities]


def without_topics(story):
    """Topics follow the order of the log. Nothing else in a story does."""
    return replace(story, hops=[replace(hop, topic=None) for hop in story.hops])
