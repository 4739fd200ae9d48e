"""Gives each stored post a topic, in the order of the log.

Posts wait until a batch of them is full. Which are waiting follows from the segments, so only the model's
memory is stored beside them, and a post that is deleted while it waits leaves no trace in it.
"""

import numpy as np

from storyline.arrays.interner import grow
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import NO_IDS, Hashes, Ids, Longs, Mask
from storyline.counts.segment import Segment, TopicAssignments
from storyline.topics.model import BATCH_POSTS, CHATTER, TopicModel, TopicModelState


class TopicQueue:
    """Holds new posts until there is a full batch for the topic model."""

    def __init__(self, memory: TopicModelState) -> None:
        self.memory = memory
        self._slots: Ids = NO_IDS  # that are waiting, ascending
        self._words = Ragged(np.zeros(1, np.int64), NO_IDS)
        self._settled: Mask = np.empty(0, np.bool_)  # by slot: it has its topic, or is deleted

    def note(self, segment: Segment) -> None:
        """Queues a segment's posts that have no topic yet. A later copy of a waiting post takes its place."""
        slots = np.concatenate([self._slots, segment.slots])
        settled = np.concatenate([segment.deleted, segment.topics.slots])
        self._settled = grow(self._settled, int(np.append(slots, settled).max(initial=0)) + 1)
        self._settled[settled] = True
        rows = np.flatnonzero(~self._settled[slots])[::-1]
        self._slots, lasts = np.unique(slots[rows], return_index=True)
        self._words = Ragged.concatenate([self._words, segment.words]).take(rows[lasts])

    def advance(self, word_hashes: Hashes) -> TopicAssignments:
        """Trains the topic model on every full batch, and returns the topics that have become final."""
        if len(self._slots) < BATCH_POSTS:
            return TopicAssignments()
        model, final = self._fed(word_hashes)
        done = len(final.slots)
        self._settled[final.slots] = True
        self.memory, self._words = model.memory, self._words.take(np.arange(done, len(self._slots)))
        self._slots = self._slots[done:]
        return final

    def provisional(self, word_hashes: Hashes) -> TopicAssignments:
        """Returns the topics that the waiting posts would get if their batch ended now."""
        model, final = self._fed(word_hashes)
        return TopicAssignments(self._slots, np.append(final.ids, model.provisional().topics))

    def _fed(self, word_hashes: Hashes) -> tuple[TopicModel, TopicAssignments]:
        tags = self._slots.astype(np.int64)
        model, final = TopicModel(self.memory).with_posts(
            self._words.starts, word_hashes[self._words.ids], tags
        )
        return model, TopicAssignments(final.tags.astype(np.int32), final.topics)


def topics_by_slot(history: Segment, memory: TopicModelState) -> Longs:
    """Returns the topic of every post, by slot: final, or provisional if it is still waiting."""
    queue, topics = TopicQueue(memory), np.full(len(history.vocabulary.keys), CHATTER, np.int64)
    queue.note(history)
    for slots, ids in (history.topics, queue.provisional(history.vocabulary.words)):
        topics[slots] = ids
    return topics
