"""The whole pipeline in one process, without Kafka or RocksDB."""

import json
from datetime import UTC, datetime
from functools import cache

from msgspec.structs import replace

from storyline.corpus.build import corpus_of
from storyline.corpus.place_feature import Locating
from storyline.corpus.weights import parse_weights, profile_weight
from storyline.counts.batch import read_observation
from storyline.counts.compaction import compacted
from storyline.counts.ingest import Ledger
from storyline.counts.retention import Window
from storyline.counts.segment import merged
from storyline.counts.topic_queue import topics_of
from storyline.counts.window_state import WindowState
from storyline.messages.common import SnapshotInfo
from storyline.messages.stories import Request
from storyline.places.geocoder import Locator
from storyline.processors.batch_builder import Draft
from storyline.queries.snapshot_queries import Teller
from storyline.resources.geonames import load_gazetteer
from storyline.resources.recognisers import load_recogniser
from storyline.settings import width_of
from storyline.snapshot.snapshot import snapshot_of
from storyline.tallies import Tallies
from storyline.topics import model as streaming

NOW_MS = 1_800_000_000_000  # January 2027

recogniser = cache(load_recogniser)
locator = Locator(load_gazetteer)


def batch_of(records, *, first_offset=0, source="tweets/0", read_by=None):
    """A record is a dict or raw bytes, and each has a message of its own."""
    draft = Draft(source, None)
    for offset, record in enumerate(records, first_offset):
        draft.add(
            record if isinstance(record, bytes) else json.dumps(record).encode(), offset, "test", offset
        )
    return draft.finish(read_by or recogniser())


class Memory:
    def __init__(self, *batches, window=None):
        self.window = Window(NOW_MS, width_of(window))
        self.segments, self.bodies, self.tallies, self.digest = [], {}, Tallies(), 0
        self.topic_memory = streaming.Memory()
        self.window_state = WindowState()
        self.restart()
        for records in batches:
            self.add(batch_of(records))

    def restart(self):
        self._ledger = Ledger(
            self.segments,
            lambda slots: [self.post(slot) for slot in slots.tolist()],
            self.topic_memory,
            self.window_state,
        )

    def add(self, batch, after=-1, now_ms=NOW_MS):
        self.window = Window(now_ms, self.window.width_ms)
        change = self._ledger.apply(batch, after=after, window=self.window)
        self.tallies, self.digest = self.tallies + change.tallies, (self.digest + change.digest) % 2**64
        self.topic_memory = change.topic_memory or self.topic_memory
        self.window_state = self._ledger.window.state
        if segment := change.segment:
            self.segments.append(segment)
            self.bodies.update(change.bodies)
            for slot in segment.deleted.tolist():
                self.bodies.pop(slot, None)
        return change

    def compact(self, *, forget=False):
        segment, old_slots, _ = compacted(
            merged(self.segments), self._ledger.horizon(self.window) if forget else None
        )
        bodies = [self.bodies[slot] for slot in old_slots.tolist()]
        self.segments, self.bodies = [segment], dict(zip(segment.slots.tolist(), bodies, strict=True))
        self.restart()

    def post(self, slot):
        return read_observation(self.bodies[slot])

    def corpus(self, authors="mentioned", weights="paper"):
        locating = Locating(locator.cell_of, profile_weight(weights))
        history = merged(self.segments)
        return corpus_of(
            [history], authors=authors, locating=locating, topics=topics_of(history, self.topic_memory)
        )

    def teller(self, *, weights="paper", authors="mentioned", view_bytes=1 << 30):
        corrections = [each for segment in self.segments for each in segment.corrections]
        snapshot = snapshot_of(self.corpus(authors, weights), parse_weights(weights), corrections)
        info = SnapshotInfo(1, datetime(2030, 1, 1, tzinfo=UTC), len(self.bodies))
        return Teller(snapshot, info, self.post, view_bytes=view_bytes)


def ask(teller, start, to=None, **fields):
    return teller.tell(Request(start, to, **fields))


def names(story):
    return [entity.name for entity in story.entities]


def without_topics(story):
    """Topics follow the order of the log. Nothing else in a story does."""
    return replace(story, hops=[replace(hop, topic=None) for hop in story.hops])
