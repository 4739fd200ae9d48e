"""Maps each token to the rows of the recogniser's embedding table that describe it.

The table is laid out in blocks, and a token takes one row of each:

    shape × casing | length | prefix | suffix | ending | common word | lexicon code 0 | code 1 | …
"""

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.jit import kernel
from storyline.ner import tokeniser

_SHAPE, _CASING, _START, _END = tokeniser.SHAPE, tokeniser.CASING, tokeniser.START, tokeniser.END
_WORD, _PREFIX, _SUFFIX, _ENDING = tokeniser.WORD, tokeniser.PREFIX, tokeniser.SUFFIX, tokeniser.ENDING
_CASINGS = tokeniser.CASINGS

COMMON_WORDS = 6000  # the first words of the lexicon have a row of their own
CODES = 256  # code 0 means that nothing is known
_LENGTHS, _AFFIXES, _ENDINGS = 16, 2048, 512
_LENGTH_BLOCK = tokeniser.SHAPES * tokeniser.CASINGS
_PREFIX_BLOCK = _LENGTH_BLOCK + _LENGTHS
_SUFFIX_BLOCK = _PREFIX_BLOCK + _AFFIXES
_ENDING_BLOCK = _SUFFIX_BLOCK + _AFFIXES
WORD_BLOCK = _ENDING_BLOCK + _ENDINGS
CODE_BLOCK = WORD_BLOCK + COMMON_WORDS + 1
WORD_COLUMN = 5  # of a token's rows; the codes follow it


class Lexicon:
    """The recogniser's vocabulary: a few bytes that encode each word's meaning, by the word's hash."""

    def __init__(self, hashes: NDArray[np.int32], codes: NDArray[np.uint8]) -> None:
        self.hashes = hashes
        self.codes = codes
        self._slots = _index(hashes)

    def rows(self, table: NDArray[np.int32]) -> NDArray[np.uint16]:
        """Returns the rows of the embedding table for each token of `tokeniser.tokenise`."""
        return _rows(table, self._slots, self.hashes, self.codes)


@kernel
def _index(hashes: NDArray[np.int32]) -> NDArray[np.int32]:
    """An open-addressed table of positions in `hashes`, at most half full."""
    size = 2
    while size < 2 * len(hashes):
        size *= 2
    slots = np.full(size, -1, np.int32)
    for word in range(len(hashes)):
        slot = hashes[word] & (size - 1)
        while slots[slot] >= 0:
            slot = (slot + 1) & (size - 1)
        slots[slot] = word
    return slots


@kernel
def _rows(
    table: NDArray[np.int32], slots: NDArray[np.int32], hashes: NDArray[np.int32], codes: NDArray[np.uint8]
) -> NDArray[np.uint16]:
    rows = np.empty((len(table), WORD_COLUMN + 1 + codes.shape[1]), np.uint16)
    for token in range(len(table)):
        slot = table[token, _WORD] & (len(slots) - 1)
        while slots[slot] >= 0 and hashes[slots[slot]] != table[token, _WORD]:
            slot = (slot + 1) & (len(slots) - 1)
        word = slots[slot]
        rows[token, 0] = table[token, _SHAPE] * _CASINGS + table[token, _CASING]
        rows[token, 1] = _LENGTH_BLOCK + min(table[token, _END] - table[token, _START], _LENGTHS - 1)
        rows[token, 2] = _PREFIX_BLOCK + table[token, _PREFIX] % _AFFIXES
        rows[token, 3] = _SUFFIX_BLOCK + table[token, _SUFFIX] % _AFFIXES
        rows[token, 4] = _ENDING_BLOCK + table[token, _ENDING] % _ENDINGS
        rows[token, WORD_COLUMN] = WORD_BLOCK + (word + 1 if word < COMMON_WORDS else 0)
        for column in range(codes.shape[1]):
            code = codes[word, column] if word >= 0 else 0
            rows[token, WORD_COLUMN + 1 + column] = CODE_BLOCK + CODES * column + code
    return rows
