"""A snapshot's topics: their posts, and their words as people write them."""

from collections.abc import Callable

from storyline.arrays import Ids
from storyline.graph.observations import Observation
from storyline.graph.table import PostTable
from storyline.stories.messages import Refusal, Topic
from storyline.stories.snapshot import Snapshot
from storyline.topics.summaries import Summaries

_LEAST_WORDS = 2


class TopicNames(dict[int, Topic]):
    """By id. Spells each topic when it is first shown, once for all views. Safe to share between threads."""

    def __init__(self, snapshot: Snapshot, read: Callable[[int], Observation]) -> None:
        self._summaries, self._table, self._read = snapshot.topics, snapshot.table, read

    def __missing__(self, topic: int) -> Topic:
        words = self._summaries.spelt(row_of(self._summaries, topic), self._table.word_hashes, self._text_of)
        return self.setdefault(topic, Topic(topic, tuple(word for word in words if not word.isdigit())))

    def evident_in(self, table: PostTable, post: int) -> Topic | None:
        """The post's topic, if it has two of its top words. With fewer, a reader wouldn't see why."""
        topic = table.topics.item(post)
        if topic < 0:
            return None
        top = self._summaries.words.row(row_of(self._summaries, topic)).tolist()
        return (
            self[topic]
            if len(set(top).intersection(table.words.row(post).tolist())) >= _LEAST_WORDS
            else None
        )

    def _text_of(self, post: int) -> str:
        return self._read(int(self._table.slots[post])).post.text


def posts_on(summaries: Summaries, topic: int) -> Ids:
    return summaries.posts.row(row_of(summaries, topic))


def row_of(summaries: Summaries, topic: int) -> int:
    row = int(summaries.ids.searchsorted(topic))
    if row == len(summaries.ids) or summaries.ids[row] != topic:
        raise Refusal("bad_request", f"No topic has the id {topic}. `storyline topics` lists them.")
    return row
