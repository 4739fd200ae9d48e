"""Hashes the words of posts, so that identical texts and likely copies are found without comparing all."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs, Mask, Shorts
from storyline.counts.word_shapes import CAPITAL, HASHTAG
from storyline.topics.tokeniser import hash_words, lone_letters

SHORTEST_COPY = 5  # words; shorter texts are the same by accident
_KEYS = 6  # trigrams a text
_NEGATIONS = "not no never t cannot nunca não nicht kein pas non не"  # "t" ends "don't"
_MIX = 0x9E3779B97F4A7C15
_CELLS = 1 << 16


class Texts(NamedTuple):
    """A row a distinct text, and what all of them tell of each word."""

    words: Ragged
    shapes: Shorts  # of `words.ids`
    uses: Ids  # by word, as are the rest
    lower_case: Ids
    negations: Mask


def read_texts(words: Ragged, shapes: Shorts, word_hashes: Hashes, posts: Longs) -> Texts:
    """Lays out some posts, one for each distinct text, and counts how they write each word."""
    negations = np.isin(word_hashes, hash_words([_NEGATIONS])[1])
    texts = Texts(*_gather(words, shapes, posts, len(word_hashes)), negations)
    return texts._replace(lower_case=np.where(lone_letters(word_hashes), texts.uses, texts.lower_case))  # "I"


@kernel
def _gather(words: Ragged, shapes: Shorts, posts: Longs, width: int) -> tuple[Ragged, Shorts, Ids, Ids]:
    starts, ids, kept = np.zeros(len(posts) + 1, np.int64), np.empty_like(words.ids), np.empty_like(shapes)
    uses, lower_case, count = np.zeros(width, np.int32), np.zeros(width, np.int32), 0
    for text, post in enumerate(posts):
        for at in range(words.starts[post], words.starts[post + 1]):
            ids[count], kept[count] = words.ids[at], shapes[at]
            uses[ids[count]] += 1
            lower_case[ids[count]] += not shapes[at] & (CAPITAL | HASHTAG)
            count += 1
        starts[text + 1] = count
    return Ragged(starts, ids[:count]), kept[:count], uses, lower_case


@kernel
def hash_texts(words: Ragged, shapes: Shorts, word_hashes: Hashes) -> Hashes:
    """Hashes each post's words, with its hashtags only if it has little else. 0 if it is too short."""
    hashes = np.zeros(len(words.starts) - 1, np.uint64)
    for post in range(len(hashes)):
        whole, body, length = np.uint64(0), np.uint64(0), 0
        for at in range(words.starts[post], words.starts[post + 1]):
            whole = whole * np.uint64(_MIX) + word_hashes[words.ids[at]]
            if not shapes[at] & HASHTAG:
                body, length = body * np.uint64(_MIX) + word_hashes[words.ids[at]], length + 1
        if words.starts[post + 1] - words.starts[post] >= SHORTEST_COPY:
            hashes[post] = body if length >= SHORTEST_COPY else whole
    return hashes


@kernel
def sign_texts(texts: Texts, word_hashes: Hashes, bits: int) -> tuple[Hashes, Hashes]:
    """Returns each text's least trigram hashes, ending in its number, and a Bloom filter of its words."""
    starts = texts.words.starts
    keys, masks = np.empty((len(starts) - 1) * _KEYS, np.uint64), np.zeros(len(starts) - 1, np.uint64)
    least, count = np.empty(_KEYS, np.uint64), 0
    for text in range(len(masks)):
        before, last, length = np.uint64(0), np.uint64(0), 0
        least[:] = ~np.uint64(0)
        for at in range(starts[text], starts[text + 1]):
            if texts.shapes[at] & HASHTAG:
                continue
            word = word_hashes[texts.words.ids[at]] * np.uint64(_MIX)
            masks[text] |= np.uint64(1) << (word >> np.uint64(58))
            key = (before ^ last >> np.uint64(21) ^ word >> np.uint64(42) ^ word << np.uint64(7)) * np.uint64(
                _MIX
            )
            before, last, length = last, word, length + 1
            for k in range(_KEYS if length > 2 else 0):
                least[k], key = min(least[k], key), max(least[k], key)
        for key in least[: max(min(length - 2, _KEYS), 0)]:
            keys[count] = key << np.uint64(bits) | np.uint64(text)
            count += 1
    return keys[:count], masks


@kernel
def score_typical(texts: Texts, word_hashes: Hashes, linked: Longs, starts: Longs, posts: Longs) -> Longs:
    """Sums, over each text's bigrams, the posts of its component that have one less those that lack it."""
    scores, votes = np.zeros(len(linked), np.int64), np.zeros(_CELLS, np.int64)
    for component in range(len(starts) - 1):
        total = 0
        for step in range(3):  # count, score, clear
            for member in range(starts[component], starts[component + 1]):
                text, last = linked[member], np.uint64(0)
                total += posts[text] * (step == 0)
                for at in range(texts.words.starts[text], texts.words.starts[text + 1]):
                    if not texts.shapes[at] & HASHTAG:
                        word = word_hashes[texts.words.ids[at]] * np.uint64(_MIX) >> np.uint64(32)
                        cell, last = (word + np.uint64(3) * last) % np.uint64(_CELLS), word
                        scores[member] += (2 * votes[cell] - total) * (step == 1)
                        votes[cell] += posts[text] * (1 - step)
    return scores
