"""The resolver's input: posts as rows of names and words, and which of them are copies of one text."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import run_starts
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Hashes, Ids, Longs, Shorts
from storyline.counts.word_shapes import HASHTAG, TICKER
from storyline.posts.names import Name

_SHINGLE = 5  # words
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(31)


class Documents(NamedTuple):
    """The resolver's input: each post's names, words and time, a row a post."""

    spellings: Sequence[Name]
    names: Ragged  # into `spellings`
    word_hashes: Hashes
    words: Ragged  # into `word_hashes`, in the order of the text
    shapes: Shorts  # of `words.ids`
    tags: Collection[str]  # the `$TICKERS` and `#SeveralWords` that the posts have
    times: Longs  # negative if unknown
    copy_groups: Ids  # a number that a post shares with its copies

    def take(self, posts: Longs) -> "Documents":
        """Returns the documents of only these posts."""
        starts, positions = self.words.locate(posts)
        words, shapes = Ragged(starts, self.words.ids[positions]), self.shapes[positions]
        return self._replace(
            names=self.names.take(posts),
            words=words,
            shapes=shapes,
            times=self.times[posts],
            copy_groups=self.copy_groups[posts],
        )


class Witnesses(NamedTuple):
    """Posts grouped by text, so that many copies of a text count as one witness."""

    order: Longs  # of the posts, by what they say alone. Copies are adjacent, and witnesses are shuffled
    of_post: Ids  # in that order
    weights: Floats  # in that order: one over the number of copies


def find_witnesses(documents: Documents, name_codes: Longs) -> Witnesses:
    """Groups copies, and with them the posts of one template: by the least hash of any five words in a row.

    `name_codes` identify the spellings whatever their order.
    """
    words, names = documents.words, documents.names
    texts, contents = _fingerprints(words, documents.word_hashes, documents.shapes, names, name_codes)
    least = np.full(documents.copy_groups.max(initial=0) + 1, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, documents.copy_groups, texts)
    texts = least[documents.copy_groups]
    wordless = texts == 0
    contents += documents.times.astype(np.uint64)
    texts[wordless] = contents[wordless]
    order = np.lexsort((contents, texts * _MULTIPLIER))
    of_post = (np.cumsum(run_starts(texts[order]) | wordless[order]) - 1).astype(np.int32)
    return Witnesses(order, of_post, 1 / np.bincount(of_post)[of_post])


@kernel
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    mixed = (state ^ value) * _MULTIPLIER
    return (mixed ^ (mixed >> _SHIFT)) * _MULTIPLIER


@kernel
def _fingerprints(
    words: Ragged, hashes: Hashes, shapes: Shorts, names: Ragged, codes: Longs
) -> tuple[Hashes, Hashes]:
    posts = len(words.starts) - 1
    texts, contents = np.zeros(posts, np.uint64), np.zeros(posts, np.uint64)
    recent = np.zeros(_SHINGLE, np.uint64)
    for post in range(posts):
        seen, content, least = 0, _MULTIPLIER, np.uint64(0)
        for at in range(words.starts[post], words.starts[post + 1]):
            word = hashes[words.ids[at]]
            content = _mix(content, word + np.uint64(shapes[at]))
            if not shapes[at] & (HASHTAG | TICKER):
                recent[seen % _SHINGLE] = word
                seen += 1
                if seen >= _SHINGLE:
                    shingle = _MULTIPLIER
                    for back in range(_SHINGLE):
                        shingle = _mix(shingle, recent[(seen + back) % _SHINGLE])
                    least = shingle if seen == _SHINGLE else min(least, shingle)
        texts[post] = least if seen >= _SHINGLE or seen == 0 else content
        for name in names.ids[names.starts[post] : names.starts[post + 1]]:
            content += _mix(_MULTIPLIER, np.uint64(codes[name]))
        contents[post] = content
    return texts, contents
