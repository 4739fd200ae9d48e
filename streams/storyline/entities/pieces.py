"""Turns tokens into the word pieces that a BERT model reads (Wu et al. 2016, §4.1)."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from storyline.entities import tokens

_PARTS = re.compile(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+|\S")  # BERT sets ideographs and marks apart
_LONGEST = 100  # letters, beyond which BERT doesn't try


def plain_word(written: str, shape: int) -> str:
    """A token as a model that never met a tweet can read it. Empty for links and symbols."""
    if shape in (tokens.LINK, tokens.SYMBOL):
        return ""
    written = written.replace("’", "'")
    plain = {tokens.BREAK: ".", tokens.MENTION: "someone", tokens.MARK: written[0]}
    return plain.get(shape, written).lstrip("#")


class Pieces:
    def __init__(self, vocabulary: Sequence[str], *, lower_case: bool) -> None:
        self._ids = {piece: number for number, piece in enumerate(vocabulary)}
        self.lower_case = lower_case
        self.opening, self.closing, self._unknown = (self._ids[each] for each in ("[CLS]", "[SEP]", "[UNK]"))
        self.of = lru_cache(maxsize=100_000)(self._of)

    def _of(self, word: str) -> tuple[int, ...]:
        if self.lower_case:
            word = "".join(
                c for c in unicodedata.normalize("NFD", word.lower()) if not unicodedata.combining(c)
            )
        return tuple(piece for part in _PARTS.findall(word) for piece in self._greedy(part))

    def _greedy(self, part: str) -> list[int]:
        pieces, start = [], 0
        while start < len(part) <= _LONGEST:
            prefix = "##" if start else ""
            end = next(
                (end for end in range(len(part), start, -1) if prefix + part[start:end] in self._ids), 0
            )
            if not end:
                break
            pieces.append(self._ids[prefix + part[start:end]])
            start = end
        return pieces if start == len(part) else [self._unknown]
