"""The words of a text, as hashes. Search and the subject of a post both rest on them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.jit import kernel
from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.types import Hashes, Longs, Mask

_NOT_WORDS = re.compile(r"https?://\S*|@\w+")
_PLANES = 0x20000  # the code points past these are ideographs or no letters
_SEPARATOR, _IGNORED = 0, 1
_IDEOGRAPHS = (0x3040, 0x9FFF)  # written without spaces, so each is a word
_ALPHABETS_END = 0x530  # Latin, Greek and Cyrillic
_FNV_BASIS, _FNV_PRIME = 0xCBF29CE484222325, 0x100000001B3


def hash_words(texts: Sequence[str]) -> tuple[Longs, Hashes]:
    """Splits texts into words, and returns each text's start and the words' hashes, in order.

    Case and accents are ignored. Links and @handles are not words.
    """
    return locate_words(texts)[:2]


def locate_words(texts: Sequence[str]) -> tuple[Longs, Hashes, Longs, NDArray[np.uint32], Longs]:
    """Returns `hash_words`, each word's span, the code points of all the texts, and where each text starts.

    A line break stands in the place of each link and @handle.
    """
    plain = [_NOT_WORDS.sub("\n", text) for text in texts]
    points = np.frombuffer("".join(plain).encode("utf-32-le", "replace"), np.uint32)
    offsets = offsets_from_lengths([len(text) for text in plain])
    return *_hash_words(points, offsets, _letters()), points, offsets


def spell_words(text: str) -> dict[int, str]:
    """Maps the hash of each word of a text to its first spelling there."""
    plain = _NOT_WORDS.sub(" ", text)
    points = np.frombuffer(plain.encode("utf-32-le", "replace"), np.uint32)
    _, hashes, spans = _hash_words(points, offsets_from_lengths([len(plain)]), _letters())
    return {
        word: plain[a:b] for word, (a, b) in zip(hashes.tolist()[::-1], spans.tolist()[::-1], strict=True)
    }


def spell_phrase(text: str, phrase: str) -> str | None:
    """Returns a phrase as a text first writes it, or None if the text lacks it."""
    starts, hashes, spans, points, _ = locate_words([text, phrase])
    words, wanted = hashes[: starts[1]].tolist(), hashes[starts[1] :].tolist()
    for at in range(len(words) if wanted else 0):
        if words[at : at + len(wanted)] == wanted:
            written = points[spans[at, 0] : spans[at + len(wanted) - 1, 1]].tobytes().decode("utf-32-le")
            return " ".join(written.split())
    return None


def lone_letters(hashes: Hashes) -> Mask:
    """Returns which word hashes are of a single letter or digit, like the end of "don't".

    It undoes the hash's last step.
    """
    return (hashes * np.uint64(pow(_FNV_PRIME, -1, 2**64)) ^ np.uint64(_FNV_BASIS)) < _ALPHABETS_END


@cache
def _letters() -> NDArray[np.uint32]:
    """Each code point's plain lower-case form, or whether it separates words or is passed over."""
    points = np.arange(_PLANES, dtype=np.uint32)
    characters = points.view("U1")
    table = np.where(np.strings.isalnum(characters), points, _SEPARATOR).astype(np.uint32)
    for block in (range(0x2000), range(0xFF00, 0xFF60), range(0x1D400, 0x1D800)):  # alphabets, styled or not
        for point in block:
            if table[point]:
                table[point] = ord(unicodedata.normalize("NFKD", chr(point)).casefold()[0])
            elif unicodedata.category(chr(point)).startswith("M"):
                table[point] = _IGNORED if 0x300 <= point < 0x370 else point
    return table


@kernel
def _hash_words(
    points: NDArray[np.uint32], texts: Longs, letters: NDArray[np.uint32]
) -> tuple[Longs, Hashes, Longs]:
    starts = np.zeros(len(texts), np.int64)
    hashes = np.empty(len(points), np.uint64)
    spans = np.empty((len(points), 2), np.int64)
    count = 0
    for text in range(len(texts) - 1):
        inside = False
        for at in range(texts[text], texts[text + 1]):
            letter = letters[points[at]] if points[at] < _PLANES else points[at]
            alone = _IDEOGRAPHS[0] <= letter <= _IDEOGRAPHS[1]
            if letter > _IGNORED:
                if alone or not inside:
                    hashes[count], spans[count, 0] = np.uint64(_FNV_BASIS), at
                    count += 1
                hashes[count - 1] = (hashes[count - 1] ^ np.uint64(letter)) * np.uint64(_FNV_PRIME)
                spans[count - 1, 1] = at + 1
            if letter != _IGNORED:
                inside = letter != _SEPARATOR and not alone
        starts[text + 1] = count
    return starts, hashes[:count], spans[:count]
