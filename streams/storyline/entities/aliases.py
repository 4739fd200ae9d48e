"""Decides which names are one entity. A wrong merge invents a connection, so a doubt leaves two.

names ─▶ keys ─▶ variants ─▶ short forms ─▶ accounts ─▶ entities
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from storyline.entities.accounts import join_accounts
from storyline.entities.folding import fold
from storyline.entities.keys import name_key
from storyline.entities.names import Entity, Name, Role
from storyline.entities.profiles import Profiles
from storyline.entities.short_forms import resolve_short_forms
from storyline.entities.usage import Indices, Usage
from storyline.entities.variants import join_variants
from storyline.posts.records import Follow, Profile


@dataclass(frozen=True)
class Resolution:
    """Both arrays hold positions in `entities`, or -1 for no entity."""

    entities: list[Entity]  # sorted by id
    of_name: Indices  # what each name usually stands for
    of_occurrence: Indices  # what it stands for in that post, where the post's other names have a say


def resolve(
    names: Sequence[Name],
    indptr: NDArray[np.int64],
    indices: Indices,
    profiles: Sequence[Profile],
    *,
    authors: Literal["all", "mentioned", "none"],
    corrections: Sequence[object] = (),
    follows: Sequence[Follow] = (),
) -> Resolution:
    """Groups `names` into entities, given the CSR matrix of posts × names. No order of input matters.

    Authors and reposters stand for their accounts always (`all`), never (`none`), or once a post mentions
    or names that account (`mentioned`). A name that no post uses makes no entity, unless it is a reposter's.
    """
    uses = np.bincount(indices, minlength=len(names))
    roles = np.array([name.role for name in names], np.uint8)
    seen = Profiles(profiles)
    live = (uses > 0) | (roles == Role.REPOSTER)
    keys, index, key_of_name = _keys(names, live.tolist(), seen.renamed)

    kept = np.flatnonzero(key_of_name[indices] >= 0)
    post = np.repeat(np.arange(len(indptr) - 1, dtype=np.int32), np.diff(indptr))[kept]
    written = Usage(keys, index, post, key_of_name[indices[kept]], roles[indices[kept]])
    spelt = join_variants(written)
    usual, meant = resolve_short_forms(written.merged(spelt))
    known = meant >= 0
    usage = Usage(keys, index, post[known], meant[known], written.role[known])
    usual = usual[spelt]
    owners = join_accounts(usage, _claimable(written, spelt, usual), seen.latest)

    # One more slot at the end of each table sends -1 to -1.
    owned = np.append(np.arange(len(keys), dtype=np.int32), np.int32(-1))
    owned[list(owners)] = list(owners.values())
    main_of_name = owned[np.append(usual, -1)[key_of_name]]
    present = np.append(usage.count > 0, False)
    if authors == "all":
        present[key_of_name[live & (roles >= Role.AUTHOR)]] = True
    present[list(owners.values())], present[list(owners)], present[-1] = True, False, False
    mains = np.flatnonzero(present)

    position = np.full(len(keys) + 1, -1, np.int32)
    ids = [keys[key].replace(" ", "-") for key in mains.tolist()]
    mains = mains[sorted(range(len(ids)), key=ids.__getitem__)]
    position[mains] = np.arange(len(mains))
    of_name = position[main_of_name]
    of_occurrence = np.full(len(indices), -1, np.int32)
    of_occurrence[kept] = position[owned[meant]]

    spellings = _spellings(names, uses, np.where(roles < Role.MENTION, of_name, -1))
    accounts: dict[int, tuple[str, ...]] = {}
    for account, owner in owners.items():
        accounts[owner] = (*accounts.get(owner, ()), keys[account], *seen.former.get(keys[account], ()))
    kinds = np.select([usage.person, usage.organisation], ["person", "organisation"], "name")[mains].tolist()
    entities = [
        _account(keys[key], seen)
        if keys[key][0] == "@" and len(keys[key]) > 1
        else _named(keys[key], kind, spellings[n], accounts.get(key, ()))
        for n, (key, kind) in enumerate(zip(mains.tolist(), kinds, strict=True))
    ]
    if authors == "none":
        of_name[roles >= Role.AUTHOR] = -1
        of_occurrence[roles[indices] >= Role.AUTHOR] = -1
    return Resolution(entities, of_name, of_occurrence)


def _keys(
    names: Sequence[Name], live: list[bool], handles: Mapping[str, str]
) -> tuple[list[str], dict[str, int], Indices]:
    """The sorted keys of the names in use, their positions, and each name's key or -1."""
    given_role = Role.GIVEN
    given = {
        fold(name.text) for name, used in zip(names, live, strict=True) if used and name.role == given_role
    }
    of_name = []
    for name in names:
        if name.role < given_role:
            of_name.append(name_key(name.text, name.role, given))
        else:
            key = fold(name.text) if name.role == given_role else "@" + name.text.casefold()
            of_name.append(handles.get(key, key))
    keys = sorted({key for key, used in zip(of_name, live, strict=True) if used and key})
    index = dict(zip(keys, range(len(keys)), strict=True))
    return keys, index, np.array([index.get(key, -1) for key in of_name], np.int32)


def _claimable(written: Usage, spelt: Indices, usual: Indices) -> Indices:
    """The entity that an account would claim by going under each key. A short form claims no one."""
    is_name = written.person | written.organisation | written.given
    is_name &= np.array([key[0] != "@" for key in written.keys], bool)
    return np.where(is_name & (usual == spelt), usual, -1).astype(np.int32)


def _spellings(
    names: Sequence[Name], uses: NDArray[np.int64], entity: Indices
) -> dict[int, list[tuple[str, int]]]:
    """Each entity's texts, with how often each is used."""
    spellings: dict[int, list[tuple[str, int]]] = {}
    used = np.flatnonzero((entity >= 0) & (uses > 0))
    for name, owner, count in zip(used.tolist(), entity[used].tolist(), uses[used].tolist(), strict=True):
        spellings.setdefault(owner, []).append((names[name].text, count))
    return spellings


def _account(key: str, seen: Profiles) -> Entity:
    if key.startswith("@id:"):
        return Entity(key, f"account {key[4:]}", "account")
    aliases = tuple(seen.former.get(key, ()))
    profile = seen.latest.get(key)
    if profile and profile.verified and profile.name:
        aliases = (profile.name, *aliases)
    return Entity(key, key, "account", key[1:], aliases)


def _named(key: str, kind: str, spellings: list[tuple[str, int]], handles: tuple[str, ...]) -> Entity:
    if len(spellings) == 1:
        best = {fold(spellings[0][0]): spellings[0][0]}
    else:
        best = _best_spellings(spellings, kind)
    name = best.pop(key, None) or _within(next(iter(best.values())), key)
    return Entity(
        key.replace(" ", "-"), name, kind, handles[0][1:] if handles else None, (*best.values(), *handles)
    )


def _best_spellings(spellings: list[tuple[str, int]], kind: str) -> dict[str, str]:
    """One text for each folded form, the most used form first. Shouting and whispering count for less."""
    forms: Counter[str] = Counter()
    texts: Counter[str] = Counter()
    for text, count in spellings:
        texts[text] += count

    def rank(text: str) -> tuple[float, str]:
        careless = text.islower() or (text.isupper() and (kind == "person" or " " in text))
        return -texts[text] * (0.01 if careless else 1), text

    best: dict[str, str] = {}
    for text in sorted(texts, key=rank):
        form = fold(text)
        best.setdefault(form, text)
        forms[form] += texts[text]
    return {form: best[form] for form in sorted(forms, key=lambda form: (-forms[form], form))}


def _within(text: str, key: str) -> str:
    """The part of a text that folds to `key`: Cameron in Mr Cameron's."""
    parts = text.removesuffix("'s").removesuffix("’s").split()
    runs = (
        " ".join(parts[a:b]).rstrip(",:") for a in range(len(parts)) for b in range(a + 1, len(parts) + 1)
    )
    return next((run for run in runs if fold(run) == key), key.title())
