"""Finds the place that a few words name, as in `Paris, TX` or `Sunny Leeds / UK`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from storyline.places.gazetteer import Entry, Gazetteer, place_key
from storyline.places.lexicons import FILLERS, NOT_PLACES, UNLISTED

_PARTS = re.compile(r"[,/|;•·&()#\n]| - ")
_LONGEST_TEXT = 200
_LONGEST_NAME = 5  # words
_ALONE = 15_000  # people, for a name to be believed with no area to back it
_IN_A_PHRASE = 400_000  # the same, among words that are no place's
_CITY = 100_000
_TOWN_OVER_AREA = 8  # for a city: New York is the city, but Kent the county and Wyoming the state


class _Mention(NamedTuple):
    entries: list[Entry]
    codes: list[Entry]  # what it means if it is a code, which only ever backs another name
    least: int  # the population that an entry needs if nothing backs it


def find_entry(gazetteer: Gazetteer, text: str) -> Entry | None:
    """Returns the town or area that a free-text location names, or None.

    It is the entry that most of the text's other names hold, or without any, the first name's most populous.
    """
    parts = _PARTS.split(text[:_LONGEST_TEXT])
    mentions = [mention for part in parts for mention in _mentions(gazetteer, place_key(part).split())]
    ranked = []
    for position, mention in enumerate(mentions):
        others = [{e.key for e in other.entries + other.codes} for other in mentions if other is not mention]
        for entry in mention.entries:
            backing = sum(not keys.isdisjoint(entry.within) for keys in others)
            if backing or entry.population >= mention.least:
                is_city = entry.town >= 0 and entry.population >= _CITY
                size = entry.population * (_TOWN_OVER_AREA if is_city else 1)
                ranked.append(((backing, -position, size), entry))
    if ranked and (best := max(ranked))[0][0]:
        return best[1]
    return _state(gazetteer, parts[-1].strip()) or (max(ranked)[1] if ranked else None)


def _mentions(gazetteer: Gazetteer, words: list[str]) -> Iterator[_Mention]:
    """The longest names, from left to right."""
    names, at, in_phrase = [], 0, False
    while at < len(words):
        for length in range(min(_LONGEST_NAME, len(words) - at), 0, -1):
            name = " ".join(words[at : at + length])
            if name in UNLISTED:
                break
            is_code = name in gazetteer.coded and at + length == len(words)
            if is_code or (name not in NOT_PLACES and name not in FILLERS and gazetteer.named.get(name)):
                names.append(name)
                break
        else:
            in_phrase |= words[at] not in FILLERS
        at += length
    for name in names:
        is_word = name in NOT_PLACES or (in_phrase and len(name) < 4 and name not in ("uk", "usa", "nyc"))
        entries = [] if is_word else gazetteer.named.get(name, [])
        yield _Mention(entries, gazetteer.coded.get(name, []), _IN_A_PHRASE if in_phrase else _ALONE)


def _state(gazetteer: Gazetteer, code: str) -> Entry | None:
    """A closing `TX` says more than a namesake elsewhere of a town that is too small to be listed."""
    if not code.isupper() or gazetteer.named.get(code.lower()):
        return None
    return next((entry for entry in gazetteer.coded.get(code.lower(), ()) if entry.within == ("US",)), None)
