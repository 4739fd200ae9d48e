"""Finds entities by the start of any word of their names, in the time between two keystrokes."""

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.types import Bytes, Hashes, Ids, Longs
from storyline.posts.names import fold_name
from storyline.snapshot.entity_index import PackedEntities

_HEAD = 8  # bytes, by which the words are sorted
_NEWLINE, _SPACE, _AT = b"\n @"


class PrefixIndex:
    """The type-ahead index, which finds entities by the start of any word of their names.

    Labels stand in order of their entities' posts, so the best matches are those that come first.
    """

    def __init__(self, listing: PackedEntities) -> None:
        self._text = _spaced(listing.labels)
        starts, entities, heads = _words(self._text, listing.label_entities)
        order = np.argsort(heads)
        self._starts, self._entities, self._heads = starts[order], entities[order], heads[order]

    def starting(self, text: str, limit: int) -> list[int]:
        """Returns the entities with a word that starts with the text, most mentioned first.

        It costs a binary search, and a comparison for each word with the same head.
        """
        wanted = _spaced(fold_name(text))
        found: list[int] = _first(
            self._text, self._starts, self._entities, self._heads, wanted, limit
        ).tolist()
        return found


def _spaced(folded: str) -> Bytes:
    """The parts of a handle are words too."""
    return np.frombuffer(folded.replace("_", " ").encode(), np.uint8)


@kernel
def _head(text: Bytes, start: int, padding: int) -> np.uint64:
    head = np.uint64(0)
    for at in range(start, start + _HEAD):
        head = head << np.uint64(8) | np.uint64(text[at] if at < len(text) else padding)
    return head


@kernel
def _words(text: Bytes, label_entities: Ids) -> tuple[Longs, Ids, Hashes]:
    """Where each word starts, whose it is, and its first bytes as a number."""
    starts = np.empty(len(text), np.int64)
    entities = np.empty(len(text), np.int32)
    count, label, before = 0, 0, _NEWLINE
    for at, byte in enumerate(text):
        if before in (_NEWLINE, _SPACE, _AT) and byte != _NEWLINE:
            starts[count], entities[count] = at, label_entities[label]
            count += 1
        label, before = label + (byte == _NEWLINE), int(byte)
    heads = np.empty(count, np.uint64)
    for word in range(count):
        heads[word] = _head(text, starts[word], 0)
    return starts[:count], entities[:count], heads


@kernel
def _first(text: Bytes, starts: Longs, entities: Ids, heads: Hashes, wanted: Bytes, limit: int) -> Ids:
    places, found = np.full(limit, len(text), np.int64), np.full(limit, -1, np.int32)
    low = np.searchsorted(heads, _head(wanted, 0, 0))
    for word in range(low, np.searchsorted(heads, _head(wanted, 0, 255), "right")):
        start = starts[word]
        if start >= places[-1] or entities[word] in found:
            continue
        if len(wanted) > _HEAD and not np.array_equal(text[start : start + len(wanted)], wanted):
            continue
        rank = limit - 1
        while rank and places[rank - 1] > start:
            places[rank], found[rank] = places[rank - 1], found[rank - 1]
            rank -= 1
        places[rank], found[rank] = start, entities[word]
    return found[found >= 0]
