"""Decides whom a bare surname or first name stands for.

In this order:

1. the one person whose full name is in the same post;
2. whatever an analyst has merged the word with;
3. the bearer with by far the best claim, by posts and by likeness of company, unless this post's company
   is another bearer's and never theirs;
4. for a surname, the one bearer who is known to keep this post's company;
5. no one, if the name is contested or common. Otherwise it is an entity of its own, like Madonna.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from storyline.entities import lexicons
from storyline.entities.usage import Indices, Usage, columns, look_up

_DESCRIBED = re.compile(rf"(\w{{3,}}?) ?({'|'.join(sorted(lexicons.DESCRIPTORS))})")
_RIVALS = 4  # the most named bearers, who alone are weighed. A claim is posts × likeness²
_LEAD, _FAMOUS_LEAD = 3, 1.5  # times the next claim
_APART, _ALIKE = 0.02, 0.1  # likeness of company
_FEW_PEOPLE = 2000  # among fewer, a namesake is unlikely enough for a rare surname to need no company
_FAMOUS = 20  # posts
_FAME = 30  # a short form this many times commoner than a full name is someone else; sooner if that is rare
_OUTNUMBERED = 5  # a surname this many times commoner than a little used full name needs more likeness
_WITNESSES = 3  # posts that show a bearer in some company


def resolve_short_forms(usage: Usage, *, merged: Sequence[int]) -> tuple[Indices, Indices]:
    """The key that each key usually stands for, and the one that each occurrence does; -1 for no one.

    A `merged` key stands for itself, so that a merge takes the word and none of its bearers.
    """
    surnames, first_names = _bearers(usage)
    usual = _usual(usage, surnames, first_names)
    usual[list(merged)] = merged
    meant = usual[usage.key]

    size = len(usage.keys)
    by_surname = _matrix(surnames, size)
    by_either = sparse.csr_array(by_surname + _matrix(first_names, size)).sorted_indices()
    short = np.flatnonzero(np.diff(by_either.indptr)[usage.key] > 0)
    occurrence, companion = _companions(usage, short)
    if len(occurrence):
        named = look_up(by_either, usage.key[occurrence], companion) > 0
        bearers = np.bincount(occurrence[named], minlength=len(meant))
        meant[occurrence[named]] = companion[named]
        meant[bearers > 1] = -1
        unnamed = bearers[occurrence] == 0
        open_ = unnamed & (meant[occurrence] < 0)
        won = unnamed & ~open_ & (meant[occurrence] != usage.key[occurrence])
        for decided, bearer, *_ in (
            _by_company(usage, by_surname, occurrence[open_], companion[open_]),
            _overruled(usage, by_either, usual, occurrence[won], companion[won]),
        ):
            meant[decided] = bearer
    return usual, meant


def short_forms_of(key: str) -> tuple[str, ...]:
    """The words that may stand for a person with this key, the surname first."""
    parts = key.split()
    if len(parts) < 2 or parts[0] in lexicons.WIVES:
        return ()
    formal = lexicons.FORMAL_NAMES.get(parts[0])
    return (parts[-1], parts[0], formal) if formal else (parts[-1], parts[0])


def _bearers(usage: Usage) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    """For each one-word key, the people who have it as a surname, and those who have it as a first name."""
    surnames: dict[int, list[int]] = defaultdict(list)
    first_names: dict[int, list[int]] = defaultdict(list)
    free = ((usage.count > 0) & ~usage.fixed).tolist()
    for key in np.flatnonzero(usage.person).tolist():
        for place, word in enumerate(short_forms_of(usage.keys[key])):
            short = usage.index.get(word, -1)
            if short >= 0 and free[short]:
                (first_names if place else surnames)[short].append(key)
    for key in np.flatnonzero(usage.organisation).tolist():  # Fox may be Fox News
        if described := _DESCRIBED.fullmatch(usage.keys[key]):
            short = usage.index.get(described[1], -1)
            if short >= 0 and free[short]:
                surnames[short].append(key)
    return surnames, first_names


def _usual(usage: Usage, surnames: dict[int, list[int]], first_names: dict[int, list[int]]) -> Indices:
    usual = np.arange(len(usage.keys), dtype=np.int32)
    count: list[int] = usage.count.tolist()
    common = {usage.index[name] for name in lexicons.COMMON_NAMES if name in usage.index}
    common = {key for key in common if not usage.fixed[key]}
    usual[list(common)] = -1

    rivals: dict[int, list[int]] = {}
    for short in surnames.keys() | first_names.keys():
        if usage.person[short] or short in common:
            either = {*surnames.get(short, ()), *first_names.get(short, ())}
            rivals[short] = sorted(either, key=lambda key: (-count[key], key))
    pairs = [(short, bearer) for short, bearers in rivals.items() for bearer in bearers[:_RIVALS]]
    likeness = dict(zip(pairs, usage.likeness(*columns(pairs)).tolist(), strict=True))
    few_people = bool(usage.person.sum() < _FEW_PEOPLE)

    for short, bearers in rivals.items():
        alike = {bearer: likeness[short, bearer] for bearer in bearers[:_RIVALS]}
        known = count[short] >= _WITNESSES
        claims = {b: count[b] * (max(_APART, a) if known else 1) ** 2 for b, a in alike.items()}
        best, *others = sorted(claims, key=claims.__getitem__, reverse=True)
        total = sum(count[bearer] for bearer in bearers)
        if count[short] > min(_FAME, 3 * count[best]) * count[best] and short not in common:
            continue
        # A name that stands alone this often has one owner, or its readers would be lost.
        famous = count[short] >= max(3 * total, _FAMOUS) and short not in common
        leads = claims[best] >= (_FAMOUS_LEAD if famous else _LEAD) * max(
            (claims[other] for other in others), default=0
        )
        if short in common:
            supported = known and alike[best] >= _ALIKE and count[best] >= max(_WITNESSES, 0.6 * total)
        elif best not in surnames.get(short, ()):
            supported = alike[best] >= _ALIKE and (
                count[best] == count[bearers[0]] or count[short] >= _FAMOUS
            )
        else:
            supported = _is_surname_of(usage, short, best, alike[best], few_people=few_people)
        if leads and supported:
            usual[short] = best
        elif not famous and not leads:
            usual[short] = -1
    return usual


def _is_surname_of(usage: Usage, short: int, bearer: int, likeness: float, *, few_people: bool) -> bool:
    """Whether the corpus supports a surname's best claim. `likeness` is NaN if either has no company."""
    alone, in_full = int(usage.count[short]), int(usage.count[bearer])
    if not math.isnan(likeness):
        outnumbered = in_full < _FAMOUS and alone > _OUTNUMBERED * in_full
        return likeness >= (_ALIKE if outnumbered else _APART)
    two_words = usage.keys[bearer].count(" ") == 1  # Ada Marchetti Ruiz is seldom called Ruiz
    return few_people and two_words and alone <= 2 * in_full and min(alone, in_full) < _FAMOUS


def _matrix(bearers: dict[int, list[int]], size: int) -> sparse.csr_array:
    short, full = columns([(short, key) for short, keys in bearers.items() for key in keys])
    return sparse.csr_array((np.ones(len(short), np.int32), (short, full)), shape=(size, size))


def _companions(usage: Usage, occurrences: NDArray[np.int64]) -> tuple[NDArray[np.int64], Indices]:
    """Each of these occurrences, paired with every other key of its post."""
    rows = usage.posts[usage.post[occurrences]]
    occurrence = np.repeat(occurrences, np.diff(rows.indptr))
    other = rows.indices != usage.key[occurrence]
    return occurrence[other], rows.indices[other].astype(np.int32)


def _by_company(
    usage: Usage, bearers: sparse.csr_array, occurrence: NDArray[np.int64], companion: Indices
) -> tuple[NDArray[np.int64], Indices, Indices]:
    """The occurrences whose companions have nearly always been seen with one bearer; who; and how often."""
    known = sparse.csr_array(bearers.multiply(usage.count >= _WITNESSES))
    known.eliminate_zeros()
    rows = known[usage.key[occurrence]]
    bearer, times = rows.indices.astype(np.int32), np.diff(rows.indptr)
    seen = usage.together(bearer, np.repeat(companion, times))
    open_, row = np.unique(np.repeat(occurrence, times), return_inverse=True)
    votes = sparse.coo_array((seen, (row, bearer)), shape=(len(open_), len(usage.keys)))
    votes.sum_duplicates()
    total = np.bincount(votes.row, votes.data, len(open_))
    clear = (votes.data >= _WITNESSES) & (votes.data >= 0.9 * total[votes.row])
    return open_[votes.row[clear]], votes.col[clear].astype(np.int32), votes.data[clear]


def _overruled(
    usage: Usage, bearers: sparse.csr_array, usual: Indices, occurrence: NDArray[np.int64], companion: Indices
) -> tuple[NDArray[np.int64], Indices]:
    """The occurrences whose company is never their usual bearer's but clearly another's, and that bearer.

    Someone who mostly goes by the short form may keep that company only under it, so there the other
    bearer must keep it more often than the short form does.
    """
    short, size = usage.key[occurrence], len(usage.key)
    strange = np.bincount(occurrence, usage.together(usual[short], companion), size)[occurrence] == 0
    occurrence, companion, short = occurrence[strange], companion[strange], short[strange]
    mostly_short = usage.count[short] > usage.count[usual[short]]
    own = np.bincount(occurrence, usage.together(short, companion) * mostly_short, size)
    decided, bearer, votes = _by_company(usage, bearers, occurrence, companion)
    clear = votes > own[decided]
    return decided[clear], bearer[clear]
