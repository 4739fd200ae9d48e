"""Turns labelled texts into training batches, with capitals changed and words hidden at random."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from storyline.ner import base as recogniser
from storyline.ner import cnn, tokeniser
from storyline.ner import lexicon as features
from training.corpora import UNSURE, Example, title_case

IGNORED = -100
_MINOR = frozenset("a an and as at by for in of on or the to de la el en y do da e".split())  # noqa: SIM905
_CASE_SHARES = (0.72, 0.07, 0.07, 0.07, 0.07)


_CASES: tuple[Callable[[str], str], ...] = (
    str,
    str.upper,
    str.lower,
    title_case,
    lambda text: title_case(text, _MINOR),
)


class Batch(NamedTuple):
    """The input tensors and true tags of one training step."""

    rows: Tensor
    kept: Tensor
    words: Tensor
    columns: Tensor
    tags: Tensor


class Lessons:
    """A training set: the tokens of many examples, end to end, from which batches are drawn."""

    def __init__(self, examples: Sequence[Example], hashes: NDArray[np.int32]) -> None:
        texts = [example.text for example in examples]
        table = tokeniser.tokenise(texts)
        lexicon = features.Lexicon(hashes, np.zeros((len(hashes), 0), np.uint8))
        position = {word: number for number, word in enumerate(hashes.tolist())}
        self.starts = np.searchsorted(table[:, tokeniser.TEXT], np.arange(len(texts) + 1))
        self.rows = lexicon.rows(table)
        self.words = np.array([position.get(word, -1) for word in table[:, tokeniser.WORD].tolist()])
        self.tags = np.concatenate(
            [_tags(example, table[self.starts[n] : self.starts[n + 1]]) for n, example in enumerate(examples)]
        )
        # Case changes nothing but a token's first row.
        self.shapes = np.stack([self._recased(texts, case, lexicon) for case in _CASES])

    def _recased(
        self, texts: list[str], case: Callable[[str], str], lexicon: features.Lexicon
    ) -> NDArray[np.uint16]:
        table = tokeniser.tokenise([case(text) for text in texts])
        lengths = np.diff(self.starts)
        intact = np.bincount(table[:, tokeniser.TEXT], minlength=len(texts)) == lengths
        shapes = self.rows[:, 0].copy()
        shapes[np.repeat(intact, lengths)] = lexicon.rows(table)[intact[table[:, tokeniser.TEXT]], 0]
        return shapes

    def batch(self, chosen: NDArray[np.int64], random: np.random.Generator) -> Batch:
        lengths = self.starts[chosen + 1] - self.starts[chosen]
        text = np.repeat(np.arange(len(chosen)), lengths)
        token = np.arange(len(text)) + (self.starts[chosen] - lengths.cumsum() + lengths)[text]
        rows = self.rows[token].astype(np.int64)
        rows[:, 0] = self.shapes[random.choice(len(_CASES), len(chosen), p=_CASE_SHARES)[text], token]
        words = self.words[token]
        unknown = (random.random(len(token)) < 0.06) & (words > 300)
        words[unknown] = -1
        rows[unknown | ((random.random(len(token)) < 0.4) & (words > 300)), features.WORD_COLUMN] = (
            features.WORD_BLOCK
        )
        kept = np.ones(rows.shape, np.float32)
        kept[:, 2:5] = (random.random((len(token), 3)) > 0.5) / 0.5  # affixes would learn names by heart
        columns = np.arange(len(text)) + cnn.GAP * text
        return Batch(*map(torch.from_numpy, (rows, kept, words, columns, self.tags[token])))


def _tags(example: Example, table: NDArray[np.int32]) -> NDArray[np.int64]:
    tags = np.zeros(len(table), np.int64)
    for start, end, kind in example.spans:
        inside = np.flatnonzero((table[:, tokeniser.END] > start) & (table[:, tokeniser.START] < end))
        words = inside[table[inside, tokeniser.SHAPE] < tokeniser.MARK]
        if kind == UNSURE or not len(words) or table[inside, tokeniser.SHAPE].max() > tokeniser.MARK:
            tags[words] = IGNORED
            continue
        first, last, base = words[0], words[-1], 1 + 4 * kind
        tags[first:last] = base + recogniser.INNER
        tags[first] = base + recogniser.FIRST
        tags[last] = base + (recogniser.ONLY if first == last else recogniser.LAST)
    return tags
