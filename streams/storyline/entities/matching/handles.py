"""Finds the names that handles spell: the blocking step of matching accounts to their owners."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from storyline.arrays.types import Longs, Mask
from storyline.entities import lexicons
from storyline.entities.keys import acronyms
from storyline.entities.matching.evidence import Evidence
from storyline.entities.profile_names import first_names_like
from storyline.entities.spotting.phrases import Matches, find_substrings

RIVALS = 4  # candidates for each account
_LONGEST_AFFIXES = 11  # letters of a handle that are no part of the name
_KNOWN = 3  # witnesses, before a handle with unknown affixes is tried against part of a name
_CHANCE_INITIALS = 10  # an account this much better known than a name only happens to have its initials
_NOT_LETTERS = re.compile(r"[@.].*|[\W_]|(?<=\D\D\D\D)\d+$")  # and the server of a federated handle
_SHORT_WORDS = {long: short for short, long in lexicons.ABBREVIATIONS.items() if short != "dem"}


class Relation(IntEnum):
    """How a handle spells a name. Of two that hold for a pair, the first counts."""

    FULL_NAME = 0
    ONLY_WORD = 1  # all of a name that has one word
    REARRANGED = 2  # with a familiar first name, a middle name more or less, or the surname first
    INITIAL = 3  # and the surname
    ACRONYM = 4
    SURNAME = 5
    FIRST_NAME = 6
    UNSPELT = 7  # only the profile has the name


class Reading(NamedTuple):
    """A handle read as a name between two affixes: `sen`, `ottovarga`, `tx`."""

    relation: Relation
    prefix: str = ""
    suffix: str = ""
    letters: int = 0  # that spell the name


def read_handles(evidence: Evidence, accounts: list[int]) -> dict[tuple[int, int], Reading]:
    """Returns the best reading of each account's handle as each cluster that it may spell."""
    counts = evidence.counts.tolist()
    spellings: dict[str, list[tuple[int, Relation]]] = defaultdict(list)
    for letters, root, relation in _spell(evidence):
        spellings[letters].append((root, relation))
    owners = list(spellings.values())
    handles = [_NOT_LETTERS.sub("", evidence.keys[key][1:]) for key in accounts]
    lengths = np.array([len(handle) for handle in handles], np.int64)
    matches = _drop_chance_matches(find_substrings(list(spellings), handles), lengths)
    plain = _has_known_affixes(matches, handles, lengths)
    whole = np.array([each[0][1] == Relation.FULL_NAME or len(each) > 1 for each in owners], np.bool_)
    known = evidence.counts[accounts][matches.rows] >= _KNOWN
    kept = plain | known | whole[matches.values]

    found: dict[tuple[int, int], Reading] = {}
    columns = (column.tolist() for column in (*matches.keep(kept), plain[kept], known[kept]))
    for row, first, stop, needle, is_plain, is_known in zip(*columns, strict=True):
        account, prefix, suffix = accounts[row], handles[row][:first], handles[row][stop:]
        if suffix in lexicons.GENERATIONS:  # a relative's
            continue
        if len(owners[needle]) > RIVALS:
            owners[needle] = sorted(owners[needle], key=lambda owner: -counts[owner[0]])[:RIVALS]
        for root, relation in owners[needle]:
            if (
                relation == Relation.SURNAME
                and first > 3
                and evidence.keys[root].startswith(f"{prefix[:-1]} ")
            ):
                reading = Reading(Relation.REARRANGED, "", suffix, stop)  # with a middle initial
            elif relation == Relation.FULL_NAME or _is_likely(
                relation, is_plain, is_known, counts[account], counts[root]
            ):
                reading = Reading(relation, prefix, suffix, stop - first)
            else:
                continue
            found[account, root] = min(found.get((account, root), reading), reading, key=_rank)
    return found


def _is_likely(relation: Relation, plain: bool, known: bool, mentions: float, uses: float) -> bool:
    """Whether a handle that has only part of a name is worth scoring."""
    if relation == Relation.FIRST_NAME:
        return plain and known
    if relation == Relation.ACRONYM and mentions > _CHANCE_INITIALS * (uses + 1):
        return False
    return plain or (known and uses >= 2)


def _rank(reading: Reading) -> tuple[int, int]:
    explained = reading.letters + len(reading.prefix) * (reading.prefix in lexicons.HANDLE_AFFIXES)
    return -explained, reading.relation


def _drop_chance_matches(matches: Matches, lengths: Longs) -> Matches:
    """The shorter a match, the more of its handle it must cover."""
    spelt = matches.stops - matches.firsts
    left = lengths[matches.rows] - spelt
    at_end = (matches.firsts == 0) | (matches.stops == lengths[matches.rows])
    enough = (
        (spelt >= 6) & (left <= 8)
        | (spelt >= 8)
        | (spelt >= 4) & (at_end | (left <= 6))
        | (spelt == 3) & at_end & (left <= 4)
    )
    return matches.keep((enough | (left == 0)) & (left <= _LONGEST_AFFIXES))


def _has_known_affixes(matches: Matches, handles: list[str], lengths: Longs) -> Mask:
    """Whether each match leaves only listed affixes, or two last letters after a long name."""
    affixes = find_substrings(sorted(lexicons.HANDLE_AFFIXES), handles)
    prefixes, suffixes = (
        affixes.keep(affixes.firsts == 0),
        affixes.keep(affixes.stops == lengths[affixes.rows]),
    )
    rows, left = matches.rows.astype(np.int64) << 16, lengths[matches.rows] - matches.stops
    opens = np.isin(rows | matches.firsts, prefixes.rows.astype(np.int64) << 16 | prefixes.stops)
    closes = np.isin(rows | matches.stops, suffixes.rows.astype(np.int64) << 16 | suffixes.firsts)
    closes |= (left == 0) | (left <= 2) & (matches.stops - matches.firsts > 4)
    return np.asarray((opens | (matches.firsts == 0)) & closes)


def _spell(evidence: Evidence) -> Iterator[tuple[str, int, Relation]]:
    """Yields the letters by which a handle may spell each cluster."""
    person, sizes = (evidence.person > 0.5).tolist(), evidence.dictionary.sizes.tolist()
    minor = evidence.minor.tolist()
    for key, text, root in evidence.spellings:
        parts = text.split()
        if len(parts) > 1:
            yield "".join(parts), root, Relation.FULL_NAME
            if not minor[key] and parts[-1] not in lexicons.GENERATIONS:
                yield from (_spell_person if person[root] else _spell_organisation)(parts, root)
        elif not person[root] or sizes[root] == 1:
            yield text, root, Relation.ONLY_WORD
        elif not minor[key]:
            yield text, root, Relation.SURNAME


def _spell_person(parts: list[str], root: int) -> Iterator[tuple[str, int, Relation]]:
    first, surname = parts[0], parts[-1]
    for last in parts[1:][-2:]:
        if len(parts) > 2:
            yield first + last, root, Relation.REARRANGED if len(last) > 2 else Relation.INITIAL
        yield first[0] + last, root, Relation.INITIAL
    if surname not in lexicons.GENERIC:
        yield surname, root, Relation.SURNAME
    if first not in lexicons.COMMON_NAMES:
        yield first, root, Relation.FIRST_NAME
    if len(parts) == 3:
        yield "".join(part[0] for part in parts), root, Relation.ACRONYM
    yield surname + first, root, Relation.REARRANGED
    for other in first_names_like(first):
        yield other + surname, root, Relation.REARRANGED


def _spell_organisation(parts: list[str], root: int) -> Iterator[tuple[str, int, Relation]]:
    short = [_SHORT_WORDS.get(part, part) for part in parts]
    for words in (short, [word for word in short if word not in lexicons.CONNECTIVES]):
        if words != parts:
            yield "".join(words), root, Relation.REARRANGED
    for letters in sorted(acronyms(" ".join(parts))):
        yield letters, root, Relation.ACRONYM
    if len(parts) > 2:
        yield "".join(part[0] for part in parts[:-1]) + parts[-1], root, Relation.ACRONYM
