"""The default topic model: a topic for each post of an endless stream, in bounded memory.

Posts are clustered 4,000 at a time, around the topics that are remembered. What comes out depends on the
sequence of posts alone. A topic's id is the place in the stream, from 0, of its first post. So no id is
used twice, and a provisional one never comes to mean another subject. A post's final topic is never
revised: when two topics turn out to be one, later posts go to the larger, and the other just ends.
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import concatenate, offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs, Mask, Singles
from storyline.topics.bags import Bags, build_bags
from storyline.topics.clustering import LEAST_POSTS, cluster
from storyline.topics.tokeniser import lone_letters
from storyline.topics.vocabulary import Vocabulary

CHATTER = -1
BATCH_POSTS = 4000
MOST_TOPICS = 1000

_POST_WORDS = 64
_TOPIC_WORDS = 64
_STEADY = 0.5  # the least weight of a topic's anchor, beside its strongest word
_KEPT = 0.9  # of every count, after each batch
_SUBSTANCE = 0.08
_LIFT = 1.5

_NONE: Longs = np.empty(0, np.int64)
_NO_WORDS: Hashes = np.empty(0, np.uint64)


class TopicModelState(NamedTuple):
    """What the topic model has learnt from finished batches: sums, and nothing of any one post."""

    posts: int = 0
    vocabulary: Vocabulary = Vocabulary()
    topics: Bags = Bags()
    ids: Longs = _NONE  # of `topics`
    anchors: Hashes = _NO_WORDS  # each topic's strongest word when it got its id


class PendingPosts(NamedTuple):
    """The posts that wait for the topic model's batch to fill, as hashed words with their tags."""

    starts: Longs = np.zeros(1, np.int64)
    words: Hashes = _NO_WORDS
    tags: Longs = _NONE

    def between(self, first: int, stop: int) -> "PendingPosts":
        """Returns a copy of a range of the posts, which doesn't keep the whole arrays alive."""
        starts, tags = self.starts[first : stop + 1], self.tags[first:stop].copy()
        return PendingPosts(starts - starts[0], self.words[starts[0] : starts[-1]].copy(), tags)


class AssignedTopics(NamedTuple):
    """The topic of each of some posts, which are known by the tags that the caller gave them."""

    tags: Longs
    topics: Longs


class TopicModel(NamedTuple):
    """The streaming topic model, as an immutable value that `pack` can store. It starts empty."""

    memory: TopicModelState = TopicModelState()
    waiting: PendingPosts = PendingPosts()

    def with_posts(self, starts: Longs, words: Hashes, tags: Longs) -> tuple["TopicModel", AssignedTopics]:
        """Returns the model after it has read these posts, and the topics that became final.

        The posts are given as `hash_words` returns them.

        Unless some did, the new model's `memory` is the same object.
        """
        memory, posts, topics = self.memory, _queued(self.waiting, starts, words, tags), []
        finished = len(posts.tags) - len(posts.tags) % BATCH_POSTS
        for first in range(0, finished, BATCH_POSTS):
            memory, found = _learn(memory, posts.between(first, first + BATCH_POSTS))
            topics.append(found)
        model = TopicModel(memory, posts.between(finished, len(posts.tags)))
        return model, AssignedTopics(posts.tags[:finished], concatenate(topics, np.int64))

    def provisional(self) -> AssignedTopics:
        """Returns the topics that the pending posts would have if their batch ended now."""
        return AssignedTopics(self.waiting.tags, _learn(self.memory, self.waiting)[1])


def stream_topics(starts: Longs, words: Hashes) -> Longs:
    """Runs a new model over a whole stream, and returns each post's topic or `CHATTER`."""
    model, final = TopicModel().with_posts(starts, words, np.arange(len(starts) - 1))
    return np.append(final.topics, model.provisional().topics)


def _queued(waiting: PendingPosts, starts: Longs, words: Hashes, tags: Longs) -> PendingPosts:
    wanted = ~lone_letters(words)
    starts, words = offsets_from_lengths(wanted)[starts], words[wanted]
    lengths = np.diff(starts)
    words = words[np.arange(len(words)) < np.repeat(starts[:-1] + _POST_WORDS, lengths)]
    lengths = np.append(np.diff(waiting.starts), np.minimum(lengths, _POST_WORDS))
    return PendingPosts(
        offsets_from_lengths(lengths), np.append(waiting.words, words), np.append(waiting.tags, tags)
    )


def _learn(memory: TopicModelState, batch: PendingPosts) -> tuple[TopicModelState, Longs]:
    vocabulary, moved, words = memory.vocabulary.extended(batch.words)
    posts, bag_of = build_bags(Ragged(batch.starts, words), vocabulary.hashes)
    vocabulary = vocabulary.counting(posts.words.ids, posts.counts, float(posts.sizes.sum()))
    weights, known = vocabulary.weights, memory.topics._replace(words=memory.topics.words.renamed(moved))
    labels, count = cluster(known, posts, vocabulary, weights)
    clusters = known.followed_by(posts).summed(labels, count, len(weights))
    labels, telling = labels[len(memory.ids) + bag_of], _telling(clusters, vocabulary, weights)
    anchors, steady = _anchors(memory.anchors, clusters, vocabulary.hashes, weights)
    ids = _new_ids(memory.posts, labels, telling & (clusters.sizes >= LEAST_POSTS))
    ids[steady] = memory.ids[steady]
    topics = np.append(np.where(telling, ids, CHATTER), CHATTER)[labels]
    return _faded(
        TopicModelState(memory.posts + len(labels), vocabulary, clusters, ids, anchors), weights
    ), topics


def _anchors(old: Hashes, clusters: Bags, hashes: Hashes, weights: Singles) -> tuple[Hashes, Ids]:
    """Each cluster's anchor, and the known topics in which theirs is still strong. The rest have drifted."""
    words, owners, first = clusters.words.ids, clusters.words.owners, clusters.strongest(weights, 1)
    squares = clusters.counts**2 * weights[words]
    anchors, highest = np.zeros(len(clusters.sizes), np.uint64), np.zeros(len(clusters.sizes), np.float32)
    anchors[owners[first]], highest[owners[first]] = hashes[words[first]], squares[first]
    strong = np.flatnonzero((squares >= _STEADY**2 * highest[owners]) & (owners < len(old)))
    steady = owners[strong][hashes[words[strong]] == old[owners[strong]]]
    anchors[steady] = old[steady]
    return anchors, steady


def _new_ids(first_post: int, labels: Ids, worthy: Mask) -> Longs:
    """A new id for each worthy cluster: the place of its first post in this batch."""
    ids = np.full(len(worthy), CHATTER)
    used, firsts = np.unique(labels, return_index=True)
    founded = np.append(worthy, False)[used]
    ids[used[founded]] = first_post + firsts[founded]
    return ids


def _telling(clusters: Bags, vocabulary: Vocabulary, weights: Singles) -> Mask:
    """Which clusters have a subject. Posts that share only "don't" or "never" form clusters too.

    A subject shows in words beyond the two strongest. Each adds the excess of its share in the cluster
    over that in the stream, times the part of its uses that the cluster has. The larger the cluster, the
    less a word's first use counts.
    """
    words, owners = clusters.words.ids, clusters.words.owners
    sizes = clusters.sizes[owners]
    excess = (clusters.counts - 1 + 1 / sizes) / sizes - _LIFT * vocabulary.shares[words]
    evidence = excess.clip(0) * clusters.counts / vocabulary.uses[words] * ~clusters.strongest(weights, 2)
    return np.bincount(owners, evidence, len(clusters.sizes)) >= _SUBSTANCE


def _faded(memory: TopicModelState, weights: Singles) -> TopicModelState:
    """Keeps the largest topics that still weigh a post, each with its strongest words."""
    vocabulary, memoised = memory.vocabulary.faded(_KEPT)
    alive = np.flatnonzero((memory.ids != CHATTER) & (memory.topics.sizes >= 1))
    alive = np.sort(alive[np.argsort(-memory.topics.sizes[alive], kind="stable")[:MOST_TOPICS]])
    topics = memory.topics.take(alive)
    topics = topics.keep(topics.strongest(weights, _TOPIC_WORDS) & memoised[topics.words.ids])
    kept = np.float32(_KEPT)
    topics = Bags(topics.narrowed(memoised).words, topics.counts * kept, topics.sizes * kept)
    return TopicModelState(memory.posts, vocabulary, topics, memory.ids[alive], memory.anchors[alive])
