"""The shape of each word of a post: the capitals, sigil and punctuation that its hash leaves out."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.jit import kernel
from storyline.arrays.types import Bytes, Hashes, Longs, Mask, Shorts
from storyline.posts.records import Post
from storyline.topics.tokeniser import locate_words

# The bits of a word's shape. They are stored.
CAPITAL = 1  # it starts with one
UPPER = 2  # it has two or more, and no small letter
HASHTAG = 4
TICKER = 8
BREAK = 16  # no name runs on into it: it opens the text, or follows a comma, a link or the like
STOP = 32  # it follows a full stop, which may end a sentence or an initial
CLOSED = 64  # its post lists its own names, so no others are looked for
NUMBER = 128  # it starts with a digit
HEAD, TAIL = 0x0F00, 0xF000  # hashes of its first two letters and of its last two: a typo leaves one whole

_TAG = re.compile(
    r"(?<![^\W_])(?:\$[A-Za-z]{1,5}(?![\w…])|#(?=\w{0,40}?(?:[a-z][A-Z0-9]|[A-Z][A-Z][a-z]))\w+)"
)
_JOINERS = tuple(map(ord, " -&'’\u00a0"))
_HASH, _DOLLAR, _DOT, _ZERO, _NINE = map(ord, "#$.09")
_SMALL, _LARGE = 1, 2


def shape_words(posts: Sequence[Post]) -> tuple[Longs, Hashes, Shorts]:
    """Returns `hash_words` of the posts' texts, and the shape of each word."""
    starts, hashes, spans, points, texts = locate_words([post.text for post in posts])
    closed = np.array([post.names is not None for post in posts], np.bool_)
    return starts, hashes, _shape(starts, spans, points, texts, _cases(), closed)


def find_tags(posts: Sequence[Post]) -> list[tuple[int, str]]:
    """By row, each post's tickers and hashtags of several words, one space apart: `$XOM #ExxonKnew`.

    Either may stand for a name, which only its letters can tell.
    """
    texts = ((row, post.text) for row, post in enumerate(posts) if post.names is None)
    found = ((row, _TAG.findall(text)) for row, text in texts if "#" in text or "$" in text)
    return [(row, " ".join(tags)) for row, tags in found if tags]


@cache
def _cases() -> Bytes:
    characters = np.arange(0x2000, dtype=np.uint32).view("U1")
    return (np.strings.islower(characters) * _SMALL + np.strings.isupper(characters) * _LARGE).astype(
        np.uint8
    )


@kernel
def _hash_pair(first: int, second: int) -> int:
    """Hashes two letters to 16 bits, without the bit that tells a Latin or Cyrillic capital."""
    return ((first | 32) * 0x3779B1 + (second | 32)) * 0x5EBCA6B >> 16 & 0xFFFF


@kernel
def _shape(
    starts: Longs, spans: Longs, points: NDArray[np.uint32], texts: Longs, cases: Bytes, closed: Mask
) -> Shorts:
    shapes = np.zeros(len(spans), np.uint16)
    for text in range(len(starts) - 1):
        for word in range(starts[text], starts[text + 1]):
            first, stop = spans[word]
            shape = CLOSED * closed[text] | BREAK * (word == starts[text])
            small = large = 0
            for at in range(first, stop):
                case = cases[points[at]] if points[at] < len(cases) else 0
                small, large = small + (case == _SMALL), large + (case == _LARGE)
                shape |= CAPITAL * (at == first and case == _LARGE)
            shape |= UPPER * (large > 1 and small == 0) | NUMBER * (_ZERO <= points[first] <= _NINE)
            shape |= _hash_pair(points[first], points[min(first + 1, stop - 1)]) & HEAD
            shape |= _hash_pair(points[max(stop - 2, first)], points[stop - 1]) & TAIL
            gap = max(spans[word - 1, 1] if word else 0, texts[text])
            for at in range(gap, first):
                if at == first - 1 and points[at] == _HASH:
                    shape |= HASHTAG
                elif at == first - 1 and points[at] == _DOLLAR and (at > gap or word == starts[text]):
                    shape |= TICKER
                elif points[at] == _DOT:
                    shape |= STOP
                elif points[at] not in _JOINERS:
                    shape |= BREAK
            shapes[word] = shape
    return shapes
