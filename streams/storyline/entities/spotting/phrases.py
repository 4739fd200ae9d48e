"""Finds many phrases at once in rows of hashed tokens, such as names in posts or in handles' letters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Hashes, Ids, Longs, Mask

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(29)
_FREE, _PREFIX = -2, -1


class Matches(NamedTuple):
    """The places where phrases were found among tokens, sorted by first token and then length."""

    rows: Ids
    firsts: Longs
    stops: Longs
    values: Ids

    def keep(self, wanted: Mask | Longs) -> "Matches":
        """Returns the matches that a mask or indices select."""
        return Matches._make(column[wanted] for column in self)

    def longest(self, allowed: Mask) -> Mask:
        """Picks allowed matches that don't overlap: the leftmost first, and there the longest."""
        return _longest(self.firsts, self.stops, allowed)


class PhraseTable:
    """An open-addressed table of the rolling hash of every phrase and prefix. The first of equals holds."""

    def __init__(self, starts: Longs, tokens: Hashes, values: Ids) -> None:
        self._hashes, self._values = _build(starts, tokens, values)

    def find(self, rows: Ragged, tokens: Hashes, breaks: Mask) -> Matches:
        """Finds every phrase in rows of tokens, nested ones too. No match runs on into a break.

        `rows` point into `tokens`.
        """
        found = _find(self._hashes, self._values, rows.starts, rows.ids, tokens, breaks)
        firsts = found[:, 1].astype(np.int64) + rows.starts[found[:, 0]]
        return Matches(found[:, 0].copy(), firsts, firsts + found[:, 2], found[:, 3].copy())


def find_substrings(needles: Sequence[str], texts: Sequence[str]) -> Matches:
    """Finds every needle in every text, with positions counted from the start of that text."""
    (needle_starts, letters), (starts, points) = _code_points(needles), _code_points(texts)
    table = PhraseTable(needle_starts, letters, np.arange(len(needles), dtype=np.int32))
    rows = Ragged(starts, np.arange(len(points), dtype=np.int32))
    found = table.find(rows, points, np.zeros(len(points), np.bool_))
    return found._replace(firsts=found.firsts - starts[found.rows], stops=found.stops - starts[found.rows])


def _code_points(texts: Sequence[str]) -> tuple[Longs, Hashes]:
    points = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    return offsets_from_lengths([len(text) for text in texts]), points.astype(np.uint64)


@kernel
def _roll(state: np.uint64, token: np.uint64) -> np.uint64:
    mixed = (state ^ token) * _MULTIPLIER
    return mixed ^ (mixed >> _SHIFT)


@kernel
def _build(starts: Longs, tokens: Hashes, values: Ids) -> tuple[Hashes, Ids]:
    size = 2
    while size < 2 * len(tokens):
        size *= 2
    hashes, held = np.zeros(size, np.uint64), np.full(size, _FREE, np.int32)
    for phrase in range(len(values)):
        state = _MULTIPLIER
        for at in range(starts[phrase], starts[phrase + 1]):
            state = _roll(state, tokens[at])
            slot = np.int64(state & np.uint64(size - 1))
            while held[slot] != _FREE and hashes[slot] != state:
                slot = (slot + 1) & (size - 1)
            hashes[slot] = state
            if held[slot] < 0:
                held[slot] = values[phrase] if at == starts[phrase + 1] - 1 else _PREFIX
    return hashes, held


@kernel
def _find(hashes: Hashes, held: Ids, starts: Longs, ids: Ids, tokens: Hashes, breaks: Mask) -> Ids:
    found, count, last = np.empty((len(ids) // 2 + 16, 4), np.int32), 0, len(held) - 1
    for row in range(len(starts) - 1):
        for first in range(starts[row], starts[row + 1]):
            state = _MULTIPLIER
            for at in range(first, starts[row + 1]):
                if at > first and breaks[at]:
                    break
                state = _roll(state, tokens[ids[at]])
                slot = np.int64(state & np.uint64(last))
                while held[slot] != _FREE and hashes[slot] != state:
                    slot = (slot + 1) & last
                if held[slot] == _FREE:
                    break
                if held[slot] >= 0:
                    if count == len(found):
                        found = np.concatenate((found, np.empty_like(found)))
                    found[count, 0], found[count, 1] = row, first - starts[row]
                    found[count, 2], found[count, 3] = at + 1 - first, held[slot]
                    count += 1
    return found[:count]


@kernel
def _longest(firsts: Longs, stops: Longs, allowed: Mask) -> Mask:
    chosen, best = np.zeros(len(firsts), np.bool_), -1
    for match in range(len(firsts)):
        if allowed[match] and (best < 0 or firsts[match] == firsts[best] or firsts[match] >= stops[best]):
            if best >= 0 and firsts[match] == firsts[best]:
                chosen[best] = False
            chosen[match], best = True, match
    return chosen
