"""Decides whom a bare surname or first name stands for.

In this order:

1. the one person whose full name is in the same post;
2. the bearer who far outnumbers all others, if the two names keep the same company;
3. for a surname, the one bearer who is known to keep this post's company;
4. no one, if the name is shared or common. Otherwise it is an entity of its own, like Madonna.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from storyline.entities import words
from storyline.entities.usage import Indices, Usage, columns

_LEAD = 4  # times the runner-up's posts
_FAME = 40  # a short form this many times commoner than a full name is someone else
_WITNESSES = 3  # posts that show a bearer in some company


def resolve_short_forms(usage: Usage) -> tuple[Indices, Indices]:
    """The key that each key usually stands for, and the one that each occurrence does; -1 for no one."""
    surnames, first_names = _bearers(usage)
    usual = _usual(usage, surnames, first_names)
    meant = usual[usage.key]

    size = len(usage.keys)
    by_surname = _matrix(surnames, size)
    by_either = sparse.csr_array(by_surname + _matrix(first_names, size))
    short = np.flatnonzero(np.diff(by_either.indptr)[usage.key] > 0)
    occurrence, companion = _companions(usage, short)
    if len(occurrence):
        named = np.asarray(by_either[usage.key[occurrence], companion]) > 0
        bearers = np.bincount(occurrence[named], minlength=len(meant))
        meant[occurrence[named]] = companion[named]
        meant[bearers > 1] = -1
        open_ = (meant[occurrence] < 0) & (bearers[occurrence] == 0)
        decided, bearer = _by_company(usage, by_surname, occurrence[open_], companion[open_])
        meant[decided] = bearer
    return usual, meant


def _bearers(usage: Usage) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    """For each one-word key, the people who have it as a surname, and those who have it as a first name."""
    surnames: dict[int, list[int]] = defaultdict(list)
    first_names: dict[int, list[int]] = defaultdict(list)
    free = ((usage.count > 0) & ~usage.given).tolist()
    for key in np.flatnonzero(usage.person).tolist():
        parts = usage.keys[key].split()
        if len(parts) < 2 or parts[0] in words.WIVES:
            continue
        for word, bearers in ((parts[-1], surnames), (parts[0], first_names)):
            short = usage.index.get(word, -1)
            if short >= 0 and free[short]:
                bearers[short].append(key)
    return surnames, first_names


def _usual(usage: Usage, surnames: dict[int, list[int]], first_names: dict[int, list[int]]) -> Indices:
    usual = np.arange(len(usage.keys), dtype=np.int32)
    count: list[int] = usage.count.tolist()
    common = [usage.index[name] for name in usage.index.keys() & words.COMMON_NAMES]
    usual[[key for key in common if usage.person[key] and not usage.given[key]]] = -1

    pairs, needed, benefit = [], [], []
    for short in surnames.keys() | first_names.keys():
        if not usage.person[short]:
            continue
        as_surname = surnames.get(short, [])
        bearers = sorted({*as_surname, *first_names.get(short, ())}, key=lambda key: (-count[key], key))
        best, total = bearers[0], sum(count[key] for key in bearers)
        if count[short] > _FAME * count[best]:
            continue
        plain_surname = best in as_surname and usual[short] >= 0
        usual[short] = -1
        leads = len(bearers) == 1 or count[best] >= _LEAD * count[bearers[1]]
        if leads and count[best] >= (0.55 if plain_surname else 0.7) * total:
            pairs.append((short, best))
            needed.append(0.2 if plain_surname else 0.4)
            benefit.append(plain_surname)
    short_keys, best_keys = columns(pairs)
    likeness = np.fmax(usage.likeness(short_keys, best_keys), usage.likeness(best_keys, short_keys))
    doubtful = np.minimum(usage.count[short_keys], usage.count[best_keys]) < 5
    supported = np.where(doubtful, benefit, likeness >= needed)
    usual[short_keys[supported.astype(bool)]] = best_keys[supported.astype(bool)]
    return usual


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
    usage: Usage, by_surname: sparse.csr_array, occurrence: NDArray[np.int64], companion: Indices
) -> tuple[NDArray[np.int64], Indices]:
    """The occurrences whose companions have nearly always been seen with one bearer, and that bearer."""
    known = sparse.csr_array(by_surname.multiply(usage.count >= _WITNESSES))
    known.eliminate_zeros()
    rows = known[usage.key[occurrence]]
    bearer, times = rows.indices.astype(np.int32), np.diff(rows.indptr)
    seen = usage.together(bearer, np.repeat(companion, times))
    open_, row = np.unique(np.repeat(occurrence, times), return_inverse=True)
    votes = sparse.coo_array((seen, (row, bearer)), shape=(len(open_), len(usage.keys)))
    votes.sum_duplicates()
    total = np.bincount(votes.row, votes.data, len(open_))
    clear = (votes.data >= _WITNESSES) & (votes.data >= 0.9 * total[votes.row])
    return open_[votes.row[clear]], votes.col[clear].astype(np.int32)
