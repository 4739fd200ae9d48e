"""Finds names with a BERT tagger, alone or together with the small model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from storyline.ner import tokeniser as tokens
from storyline.ner.base import FIRST, INNER, LAST, ONLY, TAGS, SmallRecogniser, Tagger

Logits = Callable[[list[int]], NDArray[np.float32]]  # of one text's pieces: a row each, by label

_KINDS = {"PER": 0, "PERSON": 0, "ORG": 1, "ORGANIZATION": 1, "ORGANISATION": 1, "CORPORATION": 1, "GROUP": 1}
_KINDS |= {"LOC": 2, "LOCATION": 2, "GPE": 2}
_STRAY = 0.25  # how far a label that continues a name may open one
_DOUBT = 0.02  # added to every chance: BERT is surer of itself than it should be
_SAY = 0.5  # BERT's weight beside the small model
_FOREIGN = 1.4  # pieces per lower-case word, from which BERT doesn't know the language


class WordPieces(NamedTuple):
    """A model's tokeniser, and the ids of the pieces that open and close a text."""

    encode: Callable[[str], list[int]]
    opening: int
    closing: int


def plain_word(written: str, shape: int) -> str:
    """Rewrites a token for a model that was not trained on tweets. Empty for links and symbols."""
    if shape in (tokens.LINK, tokens.SYMBOL):
        return ""
    written = written.replace("’", "'")
    plain = {tokens.BREAK: ".", tokens.MENTION: "someone", tokens.MARK: written[0]}
    return plain.get(shape, written).lstrip("#")


def tag_shares(labels: Sequence[str]) -> NDArray[np.float32]:
    """Returns the matrix that maps a BERT model's labels, such as `B-PER`, to our tags.

    Raises ValueError if no label is a person's or an organisation's.
    """
    shares = np.zeros((len(labels), TAGS), np.float32)
    for row, label in enumerate(labels):
        place, _, name = label.upper().rpartition("-")
        if name not in _KINDS:
            shares[row, 0] = 1
            continue
        tag = 1 + 4 * _KINDS[name]
        opens, continues = (1, 0) if place in ("B", "S", "U") else (_STRAY if place else 0.9, 1)
        shares[row, [tag + FIRST, tag + ONLY]] = opens
        shares[row, [tag + INNER, tag + LAST]] = continues
    if not shares[:, 1:9].any():
        raise ValueError(f"its labels ({', '.join(labels[:5])}) name neither people nor organisations")
    return shares


class TransformerRecogniser(Tagger):
    """Tags with BERT, one text at a time, so that a text gets the same names in any batch.

    With a `partner`, the two models' scores are added, and texts that BERT reads badly (in capitals,
    in Title Case, in another language) are left to the partner.
    """

    def __init__(
        self,
        logits: Logits,
        pieces: WordPieces,
        labels: Sequence[str],
        *,
        longest: int,
        partner: SmallRecogniser | None = None,
    ) -> None:
        self._logits, self._pieces, self._shares = logits, pieces, tag_shares(labels)
        self._window, self._partner = longest - 2, partner

    def scores(self, texts: Sequence[str], table: NDArray[np.int32]) -> NDArray[np.float32]:
        """Returns BERT's log-probability of each tag for each token, plus any partner's scores."""
        chances = np.zeros((len(table), TAGS), np.float32)
        bounds = table[:, tokens.TEXT].searchsorted(np.arange(len(texts) + 1)).tolist()
        for text, first, stop in zip(texts, bounds, bounds[1:], strict=False):
            rows = table[first:stop]
            words = [
                self._pieces.encode(plain_word(text[start:end], shape))
                for start, end, shape in rows[:, [tokens.START, tokens.END, tokens.SHAPE]].tolist()
            ]
            if any(words) and (self._partner is None or _is_legible(rows, words)):
                chances[first:stop] = self._chances(words)
        scores: NDArray[np.float32] = np.log(chances + np.float32(_DOUBT))
        return self._partner.scores(texts, table) + _SAY * scores if self._partner else scores

    def _chances(self, words: list[list[int]]) -> NDArray[np.float32]:
        """Of each tag for each word, by its first piece."""
        ids = [piece for word in words for piece in word]
        windows = (
            [self._pieces.opening, *ids[at : at + self._window], self._pieces.closing]
            for at in range(0, len(ids), self._window)
        )
        logits = np.concatenate([self._logits(window)[1:-1] for window in windows])
        sizes = np.array([len(word) for word in words])
        chances = np.zeros((len(words), TAGS), np.float32)
        chances[sizes == 0, 0] = 1
        chances[sizes > 0] = softmax(logits[(sizes.cumsum() - sizes)[sizes > 0]], axis=1) @ self._shares
        return chances


def _is_legible(rows: NDArray[np.int32], words: list[list[int]]) -> bool:
    if rows[0, tokens.CASING] not in (tokens.SENTENCE_CASE, tokens.MANY_CAPITALS):
        return False
    ordinary = np.flatnonzero(rows[:, tokens.SHAPE] == tokens.LOWER).tolist()
    return sum(len(words[n]) for n in ordinary) <= _FOREIGN * len(ordinary) + 1
