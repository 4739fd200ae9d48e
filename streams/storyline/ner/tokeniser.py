"""Cuts a batch of texts into tokens and describes each one by a few integers."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from storyline.arrays.jit import P, T, kernel
from storyline.arrays.numba_compat import compile_kernel

# Characters. Everything from _DIGIT up can be part of a word.
_SPACE, _MARK, _SYMBOL, _DIGIT, _CASELESS, _LOWER, _UPPER = range(7)
_AT, _HASH, _DOT, _APOSTROPHE, _AMPERSAND, _UNDERSCORE, _NEWLINE, _S = map(ord, "@#.'&_\ns")
_HYPHEN = ord("-")
_WWW, _HTTP, _PIC = (tuple(map(ord, start)) for start in ("www.", "http", "pic."))

# Shapes of tokens. Nothing from MENTION up can be part of a name.
LOWER, TITLE, UPPER, INITIAL, MIXED, NUMBER, ALPHANUMERIC, CASELESS, MARK = range(9)
MENTION, HASHTAG, LINK, SYMBOL, BREAK = range(9, 14)
SHAPES = 14

# How a whole text uses capitals: what a capital says about a word depends on it.
SENTENCE_CASE, NO_CAPITALS, MANY_CAPITALS, TITLE_CASE, ALL_CAPITALS = range(5)
CASINGS = 5

# Columns of the table of tokens. WORD, PREFIX, SUFFIX and ENDING are hashes that ignore case and accents.
TEXT, START, END, SHAPE, CASING, WORD, PREFIX, SUFFIX, ENDING = range(9)


def _inlined(function: Callable[P, T]) -> Callable[P, T]:
    return compile_kernel(function, inline="always")


def tokenise(texts: Sequence[str]) -> NDArray[np.int32]:
    """Splits texts into tokens, and returns a row of integer attributes for each, in order.

    START and END are offsets in the token's own text.

    Mentions, hashtags and links are single tokens. A possessive `'s` is its own token, and so is a
    hyphen. A line break or a wider gap becomes a BREAK.
    """
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    classes, plain = _character_tables()
    points = np.minimum(points, len(classes) - 1)
    return _tokenise(classes.take(points), plain.take(points), ends)


@cache
def _character_tables() -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    """Each character's class, and its form without case or accent. The last entry stands for all beyond."""
    classes = np.full(0x10000, _SYMBOL, np.uint8)
    plain = np.arange(0x10000, dtype=np.uint16)
    classes[0x3040:0xD7A4] = _CASELESS  # kana, ideographs and hangul
    by_category = {"Lu": _UPPER, "Lt": _UPPER, "Ll": _LOWER, "Nd": _DIGIT}
    by_group = {"L": _CASELESS, "M": _CASELESS, "P": _MARK, "Z": _SPACE, "C": _SPACE}
    for point in range(0x2070):
        character = chr(point)
        category = unicodedata.category(character)
        classes[point] = by_category.get(category, by_group.get(category[0], _SYMBOL))
        if classes[point] >= _LOWER:
            plain[point] = ord(unicodedata.normalize("NFD", character.lower())[0])
    for variants in ("'’‘´`", '"“”«»', "-–—", ".…"):
        for variant in variants:
            classes[ord(variant)], plain[ord(variant)] = _MARK, ord(variants[0])
    classes[[ord(sign) for sign in "$+<=>|~"]] = _MARK
    plain[[0xFF20, 0xFF03]] = _AT, _HASH  # their full-width forms
    return classes, plain


@kernel
def _tokenise(
    kind: NDArray[np.uint8], plain: NDArray[np.uint16], ends: NDArray[np.int64]
) -> NDArray[np.int32]:
    table = np.empty((len(kind), 9), np.int32)
    count = at = 0
    for text in range(len(ends)):
        origin, first, end = at, count, ends[text]
        while at < end:
            stop, shape = _next_token(kind, plain, at, end)
            if shape >= 0:
                table[count, TEXT], table[count, SHAPE] = text, shape
                table[count, START], table[count, END] = at - origin, stop - origin
                low, high = at, stop
                if shape == HASHTAG:
                    low += 1
                elif shape == MARK:
                    dash = plain[at] == _HYPHEN and (at == origin or kind[at - 1] == _SPACE)
                    high = at if dash else at + 1
                elif shape > MARK or shape == NUMBER:
                    high = at
                table[count, WORD] = _hash(plain, low, high)
                table[count, PREFIX] = _hash(plain, low, min(low + 3, high))
                table[count, SUFFIX] = _hash(plain, max(low, high - 3), high)
                table[count, ENDING] = _hash(plain, max(low, high - 2), high)
                count += 1
            at = stop
        table[first:count, CASING] = _casing(table, first, count)
    return table[:count]


@_inlined
def _next_token(kind: NDArray[np.uint8], plain: NDArray[np.uint16], at: int, end: int) -> tuple[int, int]:
    """Where the token at `at` stops, and its shape: -1 for a plain space."""
    stop = at + 1
    if kind[at] == _SPACE:
        while stop < end and kind[stop] == _SPACE:
            stop += 1
        return stop, BREAK if stop > at + 1 or plain[at] == _NEWLINE else -1
    if kind[at] >= _DIGIT:
        if _starts_link(plain, at, end):
            while stop < end and kind[stop] != _SPACE:
                stop += 1
            return stop, LINK
        stop = _word_end(kind, plain, at, end)
        return stop, _shape(kind, at, stop)
    if plain[at] == _AT or plain[at] == _HASH:
        while stop < end and (kind[stop] >= _DIGIT or plain[stop] == _UNDERSCORE):
            stop += 1
        if stop > at + 1:
            return stop, MENTION if plain[at] == _AT else HASHTAG
    if kind[at] == _SYMBOL:
        while stop < end and kind[stop] == _SYMBOL:
            stop += 1
        return stop, SYMBOL
    if _is_possessive(kind, plain, at, end):
        return at + 2, LOWER
    while stop < end and plain[stop] == plain[at] and plain[at] != _AT and plain[at] != _HASH:
        stop += 1
    return stop, MARK


@_inlined
def _starts_link(plain: NDArray[np.uint16], at: int, end: int) -> bool:
    if at + 4 > end:
        return False
    start = (int(plain[at]), int(plain[at + 1]), int(plain[at + 2]), int(plain[at + 3]))
    if start == _PIC:
        return bool(at + 4 < end and plain[at + 4] == _HTTP[1])
    return bool(start[0] == _HTTP[0] or start[0] == _WWW[0]) and start in (_HTTP, _WWW)


@_inlined
def _is_possessive(kind: NDArray[np.uint8], plain: NDArray[np.uint16], at: int, end: int) -> bool:
    if at + 1 >= end or plain[at] != _APOSTROPHE or plain[at + 1] != _S:
        return False
    return bool(at + 2 == end or kind[at + 2] < _DIGIT)


@_inlined
def _word_end(kind: NDArray[np.uint8], plain: NDArray[np.uint16], at: int, end: int) -> int:
    """Keeps O'Brien, AT&T, U.S and 3.5 whole."""
    stop = at + 1
    while stop < end:
        if kind[stop] >= _DIGIT:
            if plain[stop] == _HTTP[0] and _starts_link(plain, stop, end):
                break
        elif stop + 1 == end or kind[stop + 1] < _DIGIT:
            break
        elif plain[stop] == _DOT:
            initials = (stop == at + 1 or plain[stop - 2] == _DOT) and (
                stop + 2 == end or kind[stop + 2] < _DIGIT
            )
            if not (initials or kind[stop - 1] == kind[stop + 1] == _DIGIT):
                break
        elif plain[stop] == _APOSTROPHE:
            if _is_possessive(kind, plain, stop, end):
                break
        elif plain[stop] != _UNDERSCORE and (plain[stop] != _AMPERSAND or stop > at + 2):
            break
        stop += 1
    return stop


@_inlined
def _shape(kind: NDArray[np.uint8], at: int, stop: int) -> int:
    upper = lower = digits = 0
    for index in range(at, stop):
        upper += int(kind[index] == _UPPER)
        lower += int(kind[index] == _LOWER)
        digits += int(kind[index] == _DIGIT)
    if digits:
        return ALPHANUMERIC if upper + lower else NUMBER
    if not upper:
        return LOWER if lower else CASELESS
    if not lower:
        return UPPER if upper > 1 else INITIAL
    return TITLE if upper == 1 and kind[at] == _UPPER else MIXED


@_inlined
def _hash(plain: NDArray[np.uint16], low: int, high: int) -> int:
    """31 bits of FNV-1a."""
    value = 0x811C9DC5
    for index in range(low, high):
        value = ((value ^ int(plain[index])) * 0x01000193) & 0xFFFFFFFF
    return (value ^ (value >> 15)) & 0x7FFFFFFF


@_inlined
def _casing(table: NDArray[np.int32], first: int, stop: int) -> int:
    """Classifies a text's use of capitals by its longer words, which even a headline capitalises."""
    words = lower = upper = 0
    for token in range(first, stop):
        shape = table[token, SHAPE]
        if shape <= MIXED and table[token, END] - table[token, START] > 3:
            words += 1
            lower += int(shape == LOWER)
            upper += int(shape == UPPER)
    if lower == words:
        return NO_CAPITALS
    if upper > 0.7 * words:
        return ALL_CAPITALS
    if lower < 0.15 * words:
        return TITLE_CASE
    return MANY_CAPITALS if lower < 0.5 * words else SENTENCE_CASE
