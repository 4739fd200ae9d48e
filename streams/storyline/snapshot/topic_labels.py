"""A snapshot's topics: their posts, and their words as people write them."""

from collections.abc import Callable

from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Ids
from storyline.corpus.table import PostTable
from storyline.counts.batch import Observation
from storyline.messages.common import Topic
from storyline.messages.errors import QueryError
from storyline.snapshot.snapshot import Snapshot
from storyline.topics.summaries import TopicSummaries

_LEAST_WORDS = 2
_LEAST_POSTS = 8  # smaller topics are mostly a chance phrase


class TopicLabels(dict[int, Topic]):
    """A mapping from a topic's id to its top words, spelt on first use. Thread-safe."""

    def __init__(self, snapshot: Snapshot, read: Callable[[int], Observation]) -> None:
        self._summaries, self._table, self._read = snapshot.topics, snapshot.table, read

    def __missing__(self, topic: int) -> Topic:
        words = self._summaries.spelt(
            topic_row(self._summaries, topic), self._table.word_hashes, self._text_of
        )
        return self.setdefault(topic, Topic(topic, tuple(word for word in words if not word.isdigit())))

    def evident_in(self, table: PostTable, post: int, name_words: Ragged) -> Topic | None:
        """Returns a post's topic if it has two of the top words, and not just a name; else None."""
        topic = table.topics.item(post)
        if topic < 0:
            return None
        row = topic_row(self._summaries, topic)
        shared = set(self._summaries.words.row(row).tolist()).intersection(table.words.row(post).tolist())
        if len(shared) < _LEAST_WORDS or len(self._summaries.posts.row(row)) < _LEAST_POSTS:
            return None
        names = (name_words.row(entity).tolist() for entity in table.members.row(post).tolist())
        return self[topic] if shared.difference(*names) else None

    def _text_of(self, post: int) -> str:
        return self._read(int(self._table.slots[post])).post.text


def topic_posts(summaries: TopicSummaries, topic: int) -> Ids:
    """Returns the posts of the topic with this id, or raises `QueryError`."""
    return summaries.posts.row(topic_row(summaries, topic))


def topic_row(summaries: TopicSummaries, topic: int) -> int:
    """Returns the row of the topic with this id in the summaries, or raises `QueryError`."""
    row = int(summaries.ids.searchsorted(topic))
    if row == len(summaries.ids) or summaries.ids[row] != topic:
        raise QueryError("bad_request", f"No topic has the id {topic}. `storyline topics` lists them.")
    return row
