"""Decides which accounts belong to the people and organisations that posts name.

A likeness of names only makes an account a candidate. It joins if it is verified and the corpus doesn't
speak against it, or if several people mention it, in the company that the name keeps.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from storyline.entities import words
from storyline.entities.keys import name_key
from storyline.entities.names import Role
from storyline.entities.profiles import Profiles
from storyline.entities.usage import Indices, Usage, columns
from storyline.posts.records import Profile

_ENOUGH = 5  # posts on each side, before company is evidence
_VOICES = 3  # different authors who mention an account
_ALIKE, _UNLIKE = 0.08, 0.01


def join_accounts(usage: Usage, spelt: Indices, usual: Indices, seen: Profiles) -> dict[int, int]:
    """The owner of each account that has one, its main account first. Only an organisation may have several.

    `spelt` gives the key that each key is a spelling of, or -1.
    """
    profiles = seen.latest
    verified = {usage.index[key] for key in usage.index.keys() & profiles.keys() if profiles[key].verified}
    mentions = usage.by_role[:, Role.MENTION] + usage.by_role[:, Role.REPLY]
    by_letters = {usage.keys[key].replace(" ", ""): key for key in np.flatnonzero(spelt >= 0).tolist()[::-1]}
    pairs = sorted(
        {
            (account, int(spelt[key]))
            for account in verified.union(np.flatnonzero(mentions >= _ENOUGH).tolist())
            if not usage.fixed[account]
            for letters in _claims(usage.keys[account], profiles.get(usage.keys[account]))
            if (key := by_letters.get(letters, -1)) >= 0
        }
    )
    account, owner = columns(pairs)
    is_verified = np.isin(account, list(verified))
    one_word = np.array([" " not in usage.keys[key] for key in owner.tolist()], bool)
    likeness = usage.likeness(account, owner)
    enough = np.minimum(mentions[account], usage.count[owner]) >= _ENOUGH
    vouched = (
        is_verified
        & ~(enough & (likeness < _UNLIKE) & (usage.together(account, owner) == 0))
        & ~(one_word & usage.person[owner])
    )
    linked = (likeness >= _ALIKE) | (usage.together(account, owner) >= _VOICES)
    shown = enough & linked & (_voices(usage, account) >= _VOICES)

    candidates: dict[int, list[int]] = defaultdict(list)
    for n in np.flatnonzero(vouched | shown).tolist():
        candidates[pairs[n][1]].append(n)
    owners: dict[int, int] = {}
    for key in sorted(candidates, key=lambda key: (-usage.count[key], key)):
        best, *others = sorted(candidates[key], key=lambda n: (not is_verified[n], -mentions[account[n]], n))
        if shown[best] or not any(is_verified[n] for n in others):  # verified namesakes need evidence too
            owners.setdefault(pairs[best][0], key)
        for n in others:
            if usage.organisation[key] and is_verified[n] and shown[n]:
                owners.setdefault(pairs[n][0], key)
    return owners


def _claims(key: str, profile: Profile | None) -> Iterator[str]:
    """The letters of the names that an account goes by."""
    if profile:
        for role in (Role.PERSON, Role.ORGANISATION):
            yield name_key(profile.name, role).replace(" ", "")
    letters = key[1:].replace("_", "")
    for prefix in words.HANDLE_PREFIXES:
        if letters.startswith(prefix):
            yield from (letters[len(prefix) :].removesuffix(suffix) for suffix in words.HANDLE_SUFFIXES)


def _voices(usage: Usage, accounts: Indices) -> NDArray[np.int64]:
    """How many others mention each account. Each post without an author is a voice of its own."""
    size, posts = len(usage.keys), usage.posts.shape[0]
    author = np.arange(size, size + posts)
    wrote = usage.role == Role.AUTHOR
    np.minimum.at(author, usage.post[wrote], usage.key[wrote].astype(np.int64))
    wanted = np.zeros(size, bool)
    wanted[accounts] = True
    said = np.flatnonzero(wanted[usage.key] & ~wrote)
    account, voice = usage.key[said].astype(np.int64), author[usage.post[said]]
    distinct = np.unique((account * (size + posts) + voice)[account != voice])
    return np.bincount(distinct // (size + posts), minlength=size)[accounts]
