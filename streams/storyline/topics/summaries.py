"""What each topic is about: its posts, its most distinctive words, and a post that shows them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.jit import kernel
from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Hashes, Ids, Longs
from storyline.topics.tokeniser import lone_letters, spell_words

_READ = 200  # posts of each topic, spread evenly
_PRIOR_POSTS = 50
_LEAST_LIFT = 2.0
_WEAKEST = 0.1  # beside the topic's best word


class TopicSummaries(NamedTuple):
    """Each topic's id, posts, top words and example post, a row a topic."""

    ids: Longs  # ascending
    posts: Ragged  # ascending
    words: Ragged  # best first
    holders: Ids  # for each of `words.ids`, a post that can spell it
    examples: Ids  # the post with most of the words

    def example_among(self, row: int, posts: Ids, words: Ragged) -> int:
        """Returns the one of some of a row's posts that shows it best: its example, if that is one."""
        if self.examples[row] in posts:
            return int(self.examples[row])
        ranked = self.words.row(row)
        read = posts[:: (len(posts) - 1) // _READ + 1].copy()
        return _example(words, read, ranked, 1 / np.sqrt(np.arange(1.0, len(ranked) + 1)))

    def spelt(self, row: int, hashes: Hashes, text_of: Callable[[int], str]) -> list[str]:
        """Returns a topic's top words as lower-case text, spelt from the posts that have them."""
        holders = Ragged(self.words.starts, self.holders).row(row).tolist()
        wanted, known = hashes[self.words.row(row)].tolist(), spell_words(text_of(int(self.examples[row])))
        for word, post in zip(wanted, holders, strict=True):
            if word not in known:
                known = spell_words(text_of(post)) | known
        return [known[word].lower() for word in wanted]


def summarise(
    words: Ragged, topics: NDArray[np.signedinteger], hashes: Hashes, *, most: int = 8
) -> TopicSummaries:
    """Finds each topic's posts, top words and example post, from any model's topic for each post.

    `words` has each post's words, as places in `hashes`. A negative topic is none.

    A word that is in the share p of a topic's posts and q of all scores p · log(p / q) · log(1 / q).
    The last factor sinks function words.
    """
    assigned = topics >= 0
    ids, numbers = np.unique(topics[assigned], return_inverse=True)
    posts = Ragged(offsets_from_lengths(assigned), numbers.astype(np.int32)).transposed(len(ids))
    shares = _posts_with(words, len(hashes)) / (words.height + _PRIOR_POSTS)
    shares[lone_letters(hashes)] = 1
    best, holders, examples = _describe(words, posts, shares, most)
    found = best >= 0
    return TopicSummaries(
        ids.astype(np.int64),
        posts,
        Ragged(offsets_from_lengths(found.sum(axis=1)), best[found]),
        holders[found],
        examples,
    )


@kernel
def _posts_with(words: Ragged, width: int) -> Ids:
    seen = np.zeros((width, 2), np.int32)  # posts, and the last of them from 1
    for post in range(len(words.starts) - 1):
        for at in range(words.starts[post], words.starts[post + 1]):
            word = words.ids[at]
            seen[word, 0] += seen[word, 1] != post + 1
            seen[word, 1] = post + 1
    return seen[:, 0]


@kernel
def _describe(words: Ragged, posts: Ragged, shares: Floats, most: int) -> tuple[Ids, Ids, Ids]:
    topics = len(posts.starts) - 1
    best, holders = np.full((topics, most), -1, np.int32), np.empty((topics, most), np.int32)
    examples = np.empty(topics, np.int32)
    counts, last = np.zeros(len(shares), np.int32), np.full(len(shares), -1, np.int32)
    met = np.empty(len(shares) + 1, np.int32)
    for topic in range(topics):
        own = posts.ids[posts.starts[topic] : posts.starts[topic + 1]]
        read, found = own[:: (len(own) - 1) // _READ + 1], 0
        for post in read:
            for at in range(words.starts[post], words.starts[post + 1]):
                met[found] = word = words.ids[at]
                found += counts[word] == 0
                counts[word] += last[word] != post
                last[word] = post
        ranked, scores = _ranked(met[:found], counts, len(read), shares, most)
        best[topic, : len(ranked)], holders[topic, : len(ranked)] = ranked, last[ranked]
        counts[met[:found]] = 0
        examples[topic] = _example(words, read, ranked, scores)
    return best, holders, examples


@kernel
def _ranked(met: Ids, counts: Ids, posts: int, shares: Floats, most: int) -> tuple[Ids, Floats]:
    """The best words and their scores. Words in one post only are left out, unless it is the only post."""
    words, scores = np.empty(most + 1, np.int32), np.zeros(most + 1)
    for word in met:
        share = counts[word] / posts
        if counts[word] >= min(posts, 2) and share >= _LEAST_LIFT * shares[word]:
            place, score = most, share * np.log(share / shares[word]) * -np.log(shares[word])
            while place and scores[place - 1] < score:
                words[place], scores[place] = words[place - 1], scores[place - 1]
                place -= 1
            words[place], scores[place] = word, score
    kept = np.count_nonzero(scores[:most] > _WEAKEST * scores[0])
    return words[:kept], scores[:kept]


@kernel
def _example(words: Ragged, posts: Ids, ranked: Ids, scores: Floats) -> int:
    example, highest = posts[0], 0.0
    for post in posts:
        total = 0.0
        for rank, word in enumerate(ranked):
            uses = 0
            for at in range(words.starts[post], words.starts[post + 1]):
                uses += words.ids[at] == word
            total += scores[rank] * (uses > 0)
        if total > highest:
            example, highest = post, total
    return int(example)
