"""Finds the entities that one is most notably linked to, though it shares no post with them."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import intersection
from storyline.arrays.types import NO_IDS, Ids
from storyline.snapshot.coherence import closest_partners
from storyline.snapshot.issues import Stop, find_subject
from storyline.snapshot.reader import ViewReader

_PARTNERS = 12  # followed out of an entity
_FAME = 0.4  # a lead is worth more if it goes somewhere known, so fame costs less than in a chain
_LEAST_POSTS = 2  # of a lead's far end: one is often a slip of the recogniser


class Lead(NamedTuple):
    """Two ends that no post has together, and the chance of their link."""

    chance: float
    start: Stop
    end: int


def find_partners(reader: ViewReader, start: Stop, avoid: Ids) -> list[int]:
    """Returns the entities that are most worth following among those that share posts with one."""
    view = reader.view
    if isinstance(start, int):
        lenient = view.coherence._replace(costs=view.coherence.costs._replace(fame=_FAME))
        return list(closest_partners(lenient, start, start, avoid)[0].tolist())
    profile = view.links.profiler.profile([find_subject(reader, start)])
    closest = profile.closest.ids
    shared = profile.closeness * view.index.by_entity.lengths[closest] ** (1 - _FAME)
    return [each for each in closest[np.argsort(-shared, kind="stable")].tolist() if each not in avoid]


def find_leads(
    reader: ViewReader,
    starts: Sequence[Stop],
    avoid: Ids,
    *,
    scored: int,
    among: Container[int] | None = None,
) -> list[Lead]:
    """Returns leads out of some entities or issues, best first, with chances corrected for their number.

    The candidates are the partners of a start's partners. The model scores `scored` of each start's, those
    that the most and the closest partners lead to. `among` limits the far ends.
    """
    view, leads, tried = reader.view, [], 0
    for start in starts:
        own, votes = find_subject(reader, start), Counter[int]()
        for rank, partner in enumerate(find_partners(reader, start, avoid)[:_PARTNERS]):
            for place, beyond in enumerate(reader.memoised(_onward, partner)):
                votes[beyond] += 10_000 // ((rank + 3) * (place + 3))
        names, ends = set(own.name_words.tolist()), []
        for end in map(
            view.links.profiler.subject,
            (each for each, _ in votes.most_common() if among is None or each in among),
        ):
            namesake = not names.isdisjoint(end.name_words.tolist())
            if len(end.posts) >= _LEAST_POSTS and not namesake and end.entity not in avoid:
                ends += [] if len(intersection(own.posts, end.posts)) else [end]
        chances = view.links.chances(own, ends[:scored])
        leads += [Lead(chance, start, end.entity) for chance, end in zip(chances, ends, strict=False)]
        tried += len(ends)
    return correct_chances(leads, tried)


def correct_chances(leads: list[Lead], tried: int) -> list[Lead]:
    """Sorts leads, and makes each chance the false discovery rate at its rank (Benjamini and Hochberg)."""
    leads = sorted(leads, key=lambda each: each.chance)
    shares = np.array([each.chance * tried / rank for rank, each in enumerate(leads, 1)]).clip(max=1)
    corrected = np.minimum.accumulate(shares[::-1])[::-1].tolist()
    return [each._replace(chance=chance) for each, chance in zip(leads, corrected, strict=True)]


def _onward(reader: ViewReader, partner: int) -> list[int]:
    return find_partners(reader, partner, NO_IDS)
