"""Joins spellings of one name: spacing, plurals, middle names, misspellings, truncations and acronyms.

A rule proposes a pair from the spelling, and the two names' company decides. The rarer joins the commoner.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from storyline.entities import lexicons
from storyline.entities.usage import Indices, Usage, columns, roots

# The likeness of company that a proposal needs. PLAIN needs none, and LIKELY none if there is no company.
_PLAIN, _LIKELY, _POSSIBLE = 0.0, 0.02, 0.08
_WELL_KNOWN = 10  # posts, before a name attracts misspellings
_LEAD = 3  # times the posts of any other name that shortens to the same
_FULLNESS = (1, 3, 8)  # by words: Fox News makes a better main name than FoxNews, even if rarer
_DOUBLED = re.compile(r"([a-z])\1")

Proposal = tuple[int, int, float]


def join_variants(usage: Usage, partings: Sequence[tuple[int, int]], *, hidden: Set[int]) -> Indices:
    """The key that each key is a spelling of: itself, unless it joins another.

    The second key of a parting never joins the first, however common that becomes. A `hidden` key is
    no one's slip, or hiding the slip would hide its owner.
    """
    named = np.flatnonzero(usage.person | usage.organisation).tolist()
    count: list[int] = usage.count.tolist()
    repeated = [key for key in named if count[key] > 1]
    slips = [
        *_possessives(usage, named, count),
        *_misspellings(usage, repeated, count),
        *_truncations(usage, repeated, count),
    ]
    proposals = [
        *_spacings(usage, named),
        *_reductions(usage, named),
        *_shortenings(usage, named, count),
        *(slip for slip in slips if slip[0] not in hidden),
        *_acronyms(usage, repeated, count),
    ]

    def standing(key: int) -> tuple[int, int]:
        return count[key] * _FULLNESS[min(usage.keys[key].count(" "), 2)], -key

    pairs = [(a, b) if standing(a) < standing(b) else (b, a) for a, b, _ in proposals]
    rarer, commoner = columns(pairs)
    needed = np.array([proposal[2] for proposal in proposals])
    likeness = np.nan_to_num(usage.likeness(rarer, commoner), nan=_LIKELY)
    into = np.arange(len(count), dtype=np.int32)
    accepted = np.flatnonzero((likeness >= needed) & ~usage.fixed[rarer])
    for key, target in sorted((pairs[n] for n in accepted), key=lambda pair: standing(pair[1])):
        into[key] = target  # the commonest target comes last
    joined = roots(into)
    for alias, origin in partings:
        if joined[origin] == alias:
            into[origin] = origin
    return roots(into)


def _spacings(usage: Usage, named: list[int]) -> Iterator[Proposal]:
    """LibDems and Lib Dems; BBC1 and BBC One."""
    first: dict[str, int] = {}
    for key in named:
        rest, _, last = usage.keys[key].rpartition(" ")
        letters = rest.replace(" ", "") + (lexicons.NUMERALS.get(last, last) if rest else last)
        if first.setdefault(letters, key) != key:
            yield key, first[letters], _PLAIN if len(letters) > 6 else _POSSIBLE


def _reductions(usage: Usage, named: list[int]) -> Iterator[Proposal]:
    """Names that are another name and a little more."""
    find, person = usage.index.get, usage.person.tolist()
    for key in named:
        text = usage.keys[key]
        parts = text.split()
        if text[-1] == "s" and not person[key]:  # Tories, Lib Dems
            other = find(_singular(text), -1)
            if other >= 0 and usage.organisation[other]:
                yield key, other, _POSSIBLE
        if not person[key] and not lexicons.ABBREVIATIONS.keys().isdisjoint(parts):
            other = find(" ".join(lexicons.ABBREVIATIONS.get(part, part) for part in parts), -1)
            if other >= 0 and usage.organisation[other]:
                yield key, other, _LIKELY
        if len(parts) == 1:
            continue
        if not person[key]:
            for other in (find(each, -1) for each in _rewordings(parts)):
                if other >= 0 and usage.organisation[other]:
                    yield key, other, _POSSIBLE
            continue
        if parts[0] in lexicons.FORMAL_NAMES:
            other = find(" ".join([lexicons.FORMAL_NAMES[parts[0]], *parts[1:]]), -1)
            if other >= 0 and person[other]:
                yield key, other, _POSSIBLE


def _singular(text: str) -> str:
    if len(text) <= 3:
        return ""
    return text[:-3] + "y" if text.endswith("ies") else text[:-1]


def _possessives(usage: Usage, named: list[int], count: list[int]) -> Iterator[Proposal]:
    """A much commoner name and an s, with the apostrophe left out."""
    for key in named:
        text = usage.keys[key]
        if text[-1] == "s" and text not in lexicons.COMMON_NAMES:
            other = usage.index.get(_singular(text), -1)
            if other >= 0 and count[other] >= 10 * count[key]:
                yield key, other, _POSSIBLE


def _shortenings(usage: Usage, named: list[int], count: list[int]) -> Iterator[Proposal]:
    """A person's name of three words, without a middle name, a second surname or a word too many.

    Names that differ may shorten to the same, and must not meet there.
    """
    find, person = usage.index.get, usage.person.tolist()
    middles: dict[int, dict[str, int]] = defaultdict(dict)  # the longer names, by the word that they add
    ends: dict[int, dict[str, int]] = defaultdict(dict)
    for key in named:
        parts = usage.keys[key].split() if person[key] else []
        if len(parts) != 3 or parts[0] in lexicons.WIVES or not lexicons.GENERATIONS.isdisjoint(parts):
            continue
        first, middle, last = parts
        if (other := find(f"{first} {last}", -1)) >= 0 and person[other]:
            middles[other][middle] = key
        for pair, added in ((f"{first} {middle}", last), (f"{middle} {last}", f" {first}")):
            if (other := find(pair, -1)) >= 0 and person[other] and len(middle) > 1:
                ends[other][added] = key
    for other, longer in middles.items():
        for added in _dominant(longer, count):
            if count[other] >= 3 * count[longer[added]]:
                yield longer[added], other, _LIKELY if len(added) == 1 else _POSSIBLE
    for other, longer in ends.items():
        yield from ((longer[added], other, _POSSIBLE) for added in _dominant(longer, count))


def _dominant(longer: Mapping[str, int], count: list[int]) -> list[str]:
    """The added word that is far commoner than any other, if one is. An initial goes with its only word."""
    forms: dict[str, list[str]] = defaultdict(list)
    for added in longer:
        full = [each for each in longer if each[0] == added and each != added] if len(added) == 1 else []
        forms[full[0] if len(full) == 1 else added].append(added)
    posts = {word: sum(count[longer[added]] for added in each) for word, each in forms.items()}
    best, *others = sorted(posts, key=posts.__getitem__, reverse=True)
    return forms[best] if not others or posts[best] >= _LEAD * posts[others[0]] else []


def _rewordings(parts: list[str]) -> Iterator[str]:
    """Other ways to name an organisation: Labour, the Democrats, the Justice Department."""
    if parts[-1] in lexicons.DESCRIPTORS:
        yield " ".join(parts[:-1])
    if parts[-1] == "party":
        yield " ".join(parts[:-1]).removesuffix("ic") + "s"
    if parts[1] == "of" and parts[0] in lexicons.BODIES:
        yield " ".join([*parts[2:], parts[0]])


def _misspellings(usage: Usage, repeated: list[int], count: list[int]) -> Iterator[Proposal]:
    """One slip inside a long word of a much commoner name. First names a letter apart are two names."""
    known: dict[tuple[str, int], list[str]] = defaultdict(list)
    for key in repeated:
        if count[key] >= _WELL_KNOWN:
            known[usage.keys[key][0], usage.keys[key].count(" ")].append(usage.keys[key])
    for key in repeated:
        text = usage.keys[key]
        near = known.get((text[0], text.count(" ")), ()) if len(text) > 5 else ()
        for match, distance, _ in process.extract(
            text, near, scorer=OSA.distance, score_cutoff=1, limit=None
        ):
            other = usage.index[match]
            if not distance or count[other] < 4 * count[key]:
                continue
            wrong, right = next((a, b) for a, b in zip(text.split(), match.split(), strict=True) if a != b)
            if _DOUBLED.sub(r"\1", wrong) == _DOUBLED.sub(r"\1", right) and len(right) > 4:
                yield key, other, _LIKELY if " " in text else _POSSIBLE
            elif usage.person[other] and not match.endswith(right):
                continue
            elif len(right) > 5 and wrong[-1] == right[-1] and count[other] >= 10 * count[key]:
                yield key, other, _POSSIBLE


def _truncations(usage: Usage, repeated: list[int], count: list[int]) -> Iterator[Proposal]:
    """A much commoner name, cut off inside its last word. Keys are sorted, so that name follows closely."""
    for key in repeated:
        text, longest = usage.keys[key], key
        for other in range(key + 1, len(count) if " " in text else 0):
            if not usage.keys[other].startswith(text):
                break
            if " " not in usage.keys[other][len(text) :] and count[other] > count[longest]:
                longest = other
        if count[longest] >= 10 * count[key]:
            yield key, longest, _POSSIBLE


def _acronyms(usage: Usage, repeated: list[int], count: list[int]) -> Iterator[Proposal]:
    """An organisation's initials, if one long name has them far more often than any other."""
    spelt_out: dict[int, list[int]] = defaultdict(list)
    for key in repeated:
        parts = usage.keys[key].split()
        if len(parts) < 2 or not usage.organisation[key]:
            continue
        every = "".join(part[0] for part in parts)
        main = "".join(part[0] for part in parts if part not in lexicons.CONNECTIVES)
        for initials in {every, main}:
            short = usage.index.get(initials, -1)
            if len(initials) > 2 and short >= 0 and usage.organisation[short]:
                spelt_out[short].append(key)
    for short, candidates in spelt_out.items():
        best = max(candidates, key=count.__getitem__)
        if count[best] >= 0.7 * sum(count[key] for key in candidates):
            yield short, best, _POSSIBLE
