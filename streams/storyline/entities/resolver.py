"""Decides which names are one entity. A wrong merge invents a connection, so a doubt leaves two.

names ─▶ keys ─▶ variants ─▶ short forms ─▶ accounts ─▶ leftovers ─▶ corrections ─▶ entities
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from storyline.entities.accounts import join_accounts
from storyline.entities.corrections import Corrections
from storyline.entities.describing import Members, describe, is_account, retire_ids
from storyline.entities.keys import name_key
from storyline.entities.leftovers import settle_leftovers
from storyline.entities.short_forms import resolve_short_forms
from storyline.entities.types import Entity
from storyline.entities.usage import Indices, Usage, roots
from storyline.entities.variants import join_variants
from storyline.posts.names import Name, Role, fold_name
from storyline.posts.profiles import ProfileIndex
from storyline.posts.records import Correction, Follow, Profile


@dataclass(frozen=True)
class Resolution:
    """Both arrays hold positions in `entities`, or -1 for no entity."""

    entities: list[Entity]  # sorted by id
    of_name: Indices  # what each name usually stands for
    of_occurrence: Indices  # what it stands for in that post, where the post's other names have a say


def resolve_entities(
    names: Sequence[Name],
    indptr: NDArray[np.int64],
    indices: Indices,
    profiles: Sequence[Profile],
    *,
    authors: Literal["all", "mentioned", "none"],
    corrections: Sequence[Correction] = (),
    follows: Sequence[Follow] = (),
) -> Resolution:
    """Groups `names` into entities, given the CSR matrix of posts × names. No order of input matters.

    Authors and reposters stand for their accounts always (`all`), never (`none`), or once a post mentions
    or names that account (`mentioned`). A name that no post uses makes no entity, unless it is a reposter's.
    """
    uses = np.bincount(indices, minlength=len(names))
    roles = np.array([name.role for name in names], np.uint8)
    live = (uses > 0) | (roles == Role.REPOSTER)
    seen = ProfileIndex(profiles, follows)
    corrected = Corrections(corrections, seen.renamed)
    unposted = seen.notable | corrected.accounts
    keys, index, key_of_name = _keys(names, live.tolist(), corrected.handles, corrected.literal, unposted)
    rulings = corrected.rulings(index)

    kept = np.flatnonzero(key_of_name[indices] >= 0)
    post = np.repeat(np.arange(len(indptr) - 1, dtype=np.int32), np.diff(indptr))[kept]
    written = Usage(keys, index, post, key_of_name[indices[kept]], roles[indices[kept]], rulings.fixed)
    spelt = join_variants(written, rulings.partings, hidden=set(rulings.hidden))
    written = written.fixing(spelt[rulings.hidden].tolist())
    merged = [int(spelt[key]) for group in rulings.groups for key in group]
    usual, meant = resolve_short_forms(written.merged(spelt), merged=merged)
    usage = written.reread(meant)
    usual = usual[spelt]
    owners = join_accounts(usage, _claimable(written, spelt, usual), usual, seen)

    # One more slot at the end of each table sends -1 to -1.
    main = np.append(np.arange(len(keys), dtype=np.int32), np.int32(-1))
    leftovers = settle_leftovers(usage, usual, spared={*merged, *owners.values()})
    for moves in (owners, leftovers):
        main[list(moves)] = list(moves.values())
    present = np.append(usage.count > 0, False)
    if authors == "all":
        present[key_of_name[live & (roles >= Role.AUTHOR)]] = True
    main = _merged(roots(main), [usual[group] for group in rulings.groups], keys, present)
    main[np.isin(main, main[usual[rulings.hidden]])] = -1
    main_of_key = main[np.append(usual, -1)]
    main_of_name = main_of_key[key_of_name]
    mains = np.setdiff1d(main[present], [-1])

    kinds = np.select([usage.person, usage.organisation], ["person", "organisation"], "name")[mains]
    authored = np.flatnonzero(live & (roles >= Role.AUTHOR)).tolist()
    numbered = [(f"@{names[n].text}", int(key_of_name[n])) for n in authored if names[n].text[:3] == "id:"]
    members = Members(
        _spellings(names, uses, np.where(roles < Role.MENTION, main_of_name, -1)),
        *_absorbed(keys, main_of_key, owners, numbered),
    )
    seen.forget(seen.renamed.keys() - corrected.handles.keys())
    described = describe(keys, dict(zip(mains.tolist(), kinds.tolist(), strict=True)), members, seen)
    retire_ids(described, [(main_of_key[alias], main_of_key[origin]) for alias, origin in rulings.partings])

    order = sorted(described, key=lambda key: described[key].id)
    position = np.full(len(keys) + 1, -1, np.int32)
    position[order] = np.arange(len(order))
    of_name, of_occurrence = position[main_of_name], np.full(len(indices), -1, np.int32)
    of_occurrence[kept] = position[main[meant]]
    if authors == "none":
        of_name[roles >= Role.AUTHOR] = -1
        of_occurrence[roles[indices] >= Role.AUTHOR] = -1
    return Resolution([described[key] for key in order], of_name, of_occurrence)


def _keys(
    names: Sequence[Name], live: list[bool], handles: Mapping[str, str], literal: set[str], more: set[str]
) -> tuple[list[str], dict[str, int], Indices]:
    """The sorted keys of the names in use and `more`, their positions, and each name's key or -1."""
    given_role = Role.GIVEN
    literal = literal | {
        fold_name(name.text)
        for name, used in zip(names, live, strict=True)
        if used and name.role == given_role
    }
    of_name = []
    for name in names:
        if name.role < given_role:
            of_name.append(name_key(name.text, name.role, literal))
        else:
            key = fold_name(name.text) if name.role == given_role else "@" + name.text.casefold()
            of_name.append(handles.get(key, key))
    keys = sorted({key for key, used in zip(of_name, live, strict=True) if used and key} | more)
    index = dict(zip(keys, range(len(keys)), strict=True))
    return keys, index, np.array([index.get(key, -1) for key in of_name], np.int32)


def _claimable(written: Usage, spelt: Indices, usual: Indices) -> Indices:
    """The entity that an account would claim by going under each key. A short form claims no one."""
    is_name = written.person | written.organisation | written.given
    is_name &= np.array([key[0] != "@" for key in written.keys], bool)
    return np.where(is_name & (usual == spelt), usual, -1).astype(np.int32)


def _merged(main: Indices, groups: list[Indices], keys: Sequence[str], present: NDArray[np.bool_]) -> Indices:
    """Makes each group's entities one, under the first that has a name and not just a handle."""
    for group in filter(len, groups):
        mains = main[group]
        while (main[mains] != mains).any():
            mains = main[mains]
        main[mains] = min(mains.tolist(), key=lambda key: (not present[key], is_account(keys[key])))
    return roots(main)


def _spellings(
    names: Sequence[Name], uses: NDArray[np.int64], entity: Indices
) -> dict[int, list[tuple[str, int]]]:
    """Each entity's texts, with how often each is used."""
    spellings: dict[int, list[tuple[str, int]]] = {}
    used = np.flatnonzero((entity >= 0) & (uses > 0))
    for name, owner, count in zip(used.tolist(), entity[used].tolist(), uses[used].tolist(), strict=True):
        spellings.setdefault(owner, []).append((names[name].text, count))
    return spellings


def _absorbed(
    keys: Sequence[str], main: Indices, owners: Mapping[int, int], numbered: Iterable[tuple[str, int]]
) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    """Each entity's accounts, and its other keys. `numbered` are accounts that posts give as `@id:123`."""
    accounts: dict[int, list[str]] = defaultdict(list)
    others: dict[int, list[str]] = defaultdict(list)
    own = [account for account, owner in owners.items() if main[account] == owner]
    moved = np.flatnonzero(main[:-1] != np.arange(len(keys))).tolist()
    for key in dict.fromkeys([*own, *owners, *moved]):
        (accounts if is_account(keys[key]) else others)[int(main[key])].append(keys[key])
    for text, key in numbered:
        if text != keys[key]:
            others[int(main[key])].append(text)
    return accounts, others
