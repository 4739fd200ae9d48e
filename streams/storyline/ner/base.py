"""The recognisers' base classes, the small recogniser, and the decoding of tag scores into names."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.jit import kernel
from storyline.ner import tokeniser
from storyline.ner.cnn import ConvNet
from storyline.ner.lexicon import Lexicon
from storyline.posts.names import Name, Role

# Tag 0 is outside any name. Kind k has the four tags from 1 + 4k on. Places are tagged only to be left out.
KINDS = ("person", "organisation", "place")
FIRST, INNER, LAST, ONLY = range(4)
TAGS = 1 + 4 * len(KINDS)

_ROLES = tuple(Role)
_PLACE = KINDS.index("place")
_KINDS = len(KINDS)
_CUT_OFF = re.compile(r"…\s*($|http)")  # the platform shortened the text here, perhaps in mid-name
_LONGEST = 8  # tokens in a name
_CHUNK = 500  # texts worked at once, which keeps their arrays in the processor's cache
_TEXT, _START, _END, _SHAPE = tokeniser.TEXT, tokeniser.START, tokeniser.END, tokeniser.SHAPE
_NUMBER, _MARK = tokeniser.NUMBER, tokeniser.MARK


class Recogniser(ABC):
    """Finds the names of people and organisations in texts. Thread-safe.

    A text gets the same names in any batch.
    """

    label = ""  # which each post that it reads records. `load_recogniser` sets it

    def find(self, texts: Sequence[str]) -> list[tuple[Name, ...]]:
        """Returns each text's names as it writes them, in order and without repeats.

        A name is never a mention, hashtag or link, and leaves out a possessive `'s`.
        """
        found: list[tuple[Name, ...]] = [()] * len(texts)
        seen: set[str] = set()
        for number, start, end, kind in self.spans(texts).tolist():
            if not found[number]:
                seen.clear()
            written = texts[number][start:end]
            if written not in seen:
                seen.add(written)
                found[number] += (Name(written, _ROLES[kind]),)
        return found

    @abstractmethod
    def spans(self, texts: Sequence[str]) -> NDArray[np.int32]:
        """Returns a row for each occurrence of a name: its text's index, its start, end and `Role`."""


class Tagger(Recogniser):
    """A recogniser that scores each token's tags with a model, and decodes names from those."""

    @abstractmethod
    def scores(self, texts: Sequence[str], table: NDArray[np.int32]) -> NDArray[np.float32]:
        """Returns the log-odds of each tag for each token, as tokens × tags."""

    def spans(self, texts: Sequence[str]) -> NDArray[np.int32]:
        """Tokenises and tags texts, and returns a row for each name: text, start, end and `Role`."""
        parts = [np.empty((0, 4), np.int32)]
        for first in range(0, len(texts), _CHUNK):
            chunk = texts[first : first + _CHUNK]
            table = tokeniser.tokenise(chunk)
            spans = decode(self.scores(chunk, table), table)
            spans[:, 0] += first
            parts.append(spans[spans[:, 3] != _PLACE])
        spans = np.concatenate(parts)
        whole = [not _CUT_OFF.match(texts[number], end) for number, end in spans[:, (0, 2)].tolist()]
        return spans.compress(whole, axis=0)


class SmallRecogniser(Tagger):
    """The shipped name recogniser: a lexicon and a small convolutional network."""

    def __init__(self, lexicon: Lexicon, network: ConvNet) -> None:
        self.lexicon = lexicon
        self.network = network

    def scores(self, texts: Sequence[str], table: NDArray[np.int32]) -> NDArray[np.float32]:
        """Returns the network's score of each tag for each token."""
        return self.network.score(self.lexicon.rows(table), table[:, _TEXT])


@kernel
def decode(scores: NDArray[np.float32], table: NDArray[np.int32]) -> NDArray[np.int32]:
    """Decodes tag scores into the best set of non-overlapping name spans (semi-Markov Viterbi).

    A name stays within one text, begins with a word and ends with a word or a number.
    """
    count = len(table)
    best = np.zeros(count + 1)  # the highest gain from the text's tokens before this one
    choice = np.full((count + 1, 2), -1, np.int32)  # the first token and kind of the name that ends there
    for last in range(count):
        same_text = last > 0 and table[last - 1, _TEXT] == table[last, _TEXT]
        if not same_text:
            best[last] = 0
        best[last + 1] = best[last]
        if table[last, _SHAPE] >= _MARK:
            continue
        for kind in range(_KINDS):
            tag = 1 + 4 * kind
            tail = 0.0
            for first in range(last, max(last - _LONGEST, -1), -1):
                if table[first, _SHAPE] > _MARK or table[first, _TEXT] != table[last, _TEXT]:
                    break
                opening, continuing = (ONLY, LAST) if first == last else (FIRST, INNER)
                gain = best[first] + tail + scores[first, tag + opening] - scores[first, 0]
                can_open = table[first, _SHAPE] != _MARK and (first < last or table[first, _SHAPE] != _NUMBER)
                if can_open and gain > best[last + 1]:
                    best[last + 1] = gain
                    choice[last + 1, 0], choice[last + 1, 1] = first, kind
                tail += scores[first, tag + continuing] - scores[first, 0]
                if tail < -12:  # no opening makes up for that
                    break
    spans = np.empty((count, 4), np.int32)
    free, stop = count, count
    while stop > 0:
        first = choice[stop, 0]
        if first < 0:
            stop -= 1
            continue
        free -= 1
        spans[free, 0], spans[free, 1] = table[first, _TEXT], table[first, _START]
        spans[free, 2], spans[free, 3] = table[stop - 1, _END], choice[stop, 1]
        stop = first
    return spans[free:]
