"""The towns that posts name, in one word or two."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import lookup_sorted, offsets_from_lengths
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Hashes, Ids
from storyline.places.gazetteer import Gazetteer
from storyline.places.lexicons import FILLERS, NOT_PLACES
from storyline.topics.tokeniser import hash_words

_WELL_KNOWN = 500_000  # people; a smaller town's name more often means something else
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Toponyms(NamedTuple):
    """The town names in each post, and the cities that each name may mean."""

    said: Ragged  # names, by post
    cities: Ragged  # by name
    weights: Floats  # of `cities.ids`: how likely the name is to mean that city


def find_toponyms(words: Ragged, word_hashes: Hashes, gazetteer: Gazetteer) -> Toponyms:
    """Finds the gazetteer's town names, of one word or two, among posts' words."""
    names, keys = _names(gazetteer)
    hashes, owners = word_hashes[words.ids], words.owners
    found = lookup_sorted(word_hashes, keys)[words.ids]
    pairs = lookup_sorted(hashes[:-1] * _MIXER + hashes[1:], keys)
    at = np.flatnonzero((pairs >= 0) & (owners[:-1] == owners[1:]))
    found[at + 1] = -1  # the York of New York
    found[at] = pairs[at]
    said = Ragged(words.starts, found).keep(found >= 0)
    used, ids = np.unique(said.ids, return_inverse=True)
    meanings = [_meanings(gazetteer, names[name]) for name in used.tolist()]
    cities: Ids = np.array([city for each in meanings for city, _ in each], np.int32)
    return Toponyms(
        Ragged(said.starts, ids.astype(np.int32)),
        Ragged(offsets_from_lengths([len(each) for each in meanings]), cities),
        np.array([weight for each in meanings for _, weight in each]),
    )


def _names(gazetteer: Gazetteer) -> tuple[list[str], Hashes]:
    """In the order of their keys."""
    names = [
        name
        for name, entries in gazetteer.named.items()
        if any(entry.town >= 0 for entry in entries) and name not in NOT_PLACES and name not in FILLERS
    ]
    starts, hashes = hash_words(names)
    lengths = np.diff(starts)
    short = np.flatnonzero((lengths == 1) | (lengths == 2))
    first, last = hashes[starts[short]], hashes[starts[short + 1] - 1]
    keys, at = np.unique(np.where(lengths[short] == 1, first, first * _MIXER + last), return_index=True)
    return [names[each] for each in short[at].tolist()], keys


def _meanings(gazetteer: Gazetteer, name: str) -> list[tuple[int, float]]:
    entries = [each for each in gazetteer.named[name] if each.town >= 0]
    people = sum(each.population for each in entries)
    return [
        (
            gazetteer.parent_city(each.town),
            each.population / people * min(each.population / _WELL_KNOWN, 1) ** 0.5,
        )
        for each in entries
    ]
