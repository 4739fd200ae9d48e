"""A last look at the names that still stand alone: nicknames join their bearers, and non-names go."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from storyline.entities.usage import Indices, Usage, columns

_ENOUGH = 5  # posts, before a nickname's company is evidence
_WELL_KNOWN = 50  # posts, before a name gets nicknames
_COMMONER = 5  # times the nickname's posts
_ALIKE = 0.1  # likeness of company
_LEAD = 1.5  # times the next bearer's likeness
_SHORTEST, _LONGEST = 3, 5  # letters


def settle_leftovers(usage: Usage, usual: Indices, *, spared: set[int]) -> dict[int, int]:
    """The entity that each nickname stands for, and -1 for each key that names several."""
    named = (usage.person | usage.organisation) & ~usage.fixed
    named[list(spared)] = False
    settled = dict.fromkeys(_crowds(usage, usual, np.flatnonzero(named).tolist()), -1)
    pairs = sorted(
        {
            (short, bearer)
            for nickname, bearer in _nicknames(usage, usual)
            if (short := usage.index.get(nickname, -1)) >= 0
            and named[short]
            and _ENOUGH <= usage.count[short] <= usage.count[bearer] / _COMMONER
        }
    )
    bearers: dict[int, list[tuple[float, int]]] = defaultdict(list)
    likeness = np.nan_to_num(usage.likeness(*columns(pairs))).tolist()
    for (short, bearer), alike in zip(pairs, likeness, strict=True):
        bearers[short].append((alike, bearer))
    for short, rivals in bearers.items():
        (alike, bearer), *others = sorted(rivals, reverse=True)
        if alike >= max([_ALIKE, *(_LEAD * other for other, _ in others)]):
            settled[short] = bearer
    return settled


def _nicknames(usage: Usage, usual: Indices) -> Iterator[tuple[str, int]]:
    """What each well-known entity might be called: the start of a word (Lab, Dems), or initials (JFK)."""
    known = (usage.count >= _WELL_KNOWN) & (usage.person | usage.organisation)
    for key in np.flatnonzero((usual >= 0) & known[usual]).tolist():
        bearer, parts = int(usual[key]), usage.keys[key].split()
        if usage.person[bearer] and len(parts) == 3:
            yield "".join(part[0] for part in parts), bearer
        for part in parts if key == bearer else ():
            alone = int(usual[usage.index[part]]) if part in usage.index else -1
            if alone not in (-1, bearer) and known[alone]:
                continue  # Oba is cut from Obama, not from the Obama Administration
            for size in range(_SHORTEST, min(len(part), _LONGEST) + 1):
                if size < len(part) - part.endswith("s"):
                    yield part[:size], bearer
                if usage.organisation[bearer] and part[:size] + "s" != part:
                    yield part[:size] + "s", bearer


def _crowds(usage: Usage, usual: Indices, named: list[int]) -> Iterator[int]:
    """A family (the Clintons), and two much commoner names run together (Labour & Tory)."""
    count: list[int] = usage.count.tolist()
    fame: list[int] = np.where(usual >= 0, usage.count[usual], 0).tolist()
    person, find = usage.person.tolist(), usage.index.get
    for key in named:
        text, enough = usage.keys[key], max(_WELL_KNOWN, 10 * count[key])
        if " " not in text:
            surname = find(text[:-1], -1) if text[-1] == "s" and person[key] else -1
            if (
                surname >= 0
                and fame[surname] >= enough
                and usage.keys[usual[surname]].endswith(f" {text[:-1]}")
            ):
                yield key
        elif not person[key] and count[key] < _WELL_KNOWN:
            first, _, second = text.partition(" ")
            halves = find(first, -1), find(second, -1)
            if min(halves) >= 0 and min(fame[half] for half in halves) >= enough:
                yield from [key] if usual[halves[0]] != usual[halves[1]] else []
