"""The accounts that go by each name, and what the corpus says for and against each."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyline.entities import claims
from storyline.entities.usage import Indices, Usage, columns
from storyline.posts.names import Role
from storyline.posts.profiles import ProfileIndex
from storyline.posts.records import Profile

ENOUGH = 5  # posts on each side, before company is evidence
_VOICES = 3  # different authors who mention an account
_ALIKE, _UNLIKE = 0.08, 0.01


class Candidate(NamedTuple):
    account: int
    plausible: bool  # its name is full, and the corpus doesn't speak against it
    vouched: bool  # plausible and verified
    shown: bool  # several people mention it, in the name's company
    silent: bool  # it has written nothing here, so it is only a way of writing the name


def candidates_of(
    usage: Usage, claimable: Indices, usual: Indices, seen: ProfileIndex
) -> dict[int, list[Candidate]]:
    """By the key that they claim; verified accounts first, then shown ones, then the most mentioned."""
    mentions = usage.by_role[:, Role.MENTION] + usage.by_role[:, Role.REPLY]
    accounts = {usage.index[key] for key in seen.notable if key in usage.index}
    accounts.update(np.flatnonzero(mentions >= ENOUGH).tolist())
    names = _Names(usage, claimable, usual)
    fully: dict[tuple[int, int], bool] = {}
    for key in sorted(key for key in accounts if not usage.fixed[key]):
        profile = seen.latest.get(usage.keys[key])
        for claimed, full in names.claimed_by(usage.keys[key], profile):
            if not claims.is_imitation(profile):
                fully[key, claimed] = full

    account, owner = columns(list(fully))
    likeness, together = usage.likeness(account, owner), usage.together(account, owner)
    enough = np.minimum(mentions[account], usage.count[owner]) >= ENOUGH
    one_word = np.array([" " not in usage.keys[key] for key in owner.tolist()], bool)
    plausible = np.array(list(fully.values()), bool) & ~(one_word & usage.person[owner])
    plausible &= ~(enough & (likeness < _UNLIKE) & (together == 0))
    vouched = plausible & np.array([usage.keys[key] in seen.verified for key in account.tolist()], bool)
    shown = enough & ((likeness >= _ALIKE) | (together >= _VOICES)) & (_voices(usage, account) >= _VOICES)
    silent = usage.by_role[account, Role.AUTHOR] == 0

    candidates: dict[int, list[Candidate]] = defaultdict(list)
    for n in np.lexsort((account, -mentions[account], ~shown, ~vouched, owner)).tolist():
        verdicts = (bool(each[n]) for each in (plausible, vouched, shown, silent))
        candidates[int(owner[n])].append(Candidate(int(account[n]), *verdicts))
    return candidates


class _Names:
    """The corpus's names, as accounts write them."""

    def __init__(self, usage: Usage, claimable: Indices, usual: Indices) -> None:
        self._usage, self._claimable, self._usual = usage, claimable, usual
        keys = np.flatnonzero(claimable >= 0)[::-1]
        self._by_letters = {
            usage.keys[key].replace(" ", ""): owner
            for key, owner in zip(keys.tolist(), claimable[keys].tolist(), strict=True)
        }

    def claimed_by(self, account: str, profile: Profile | None) -> Iterator[tuple[int, bool]]:
        """Each entity that an account may belong to, and whether it gives that entity's name in full."""
        keys = claims.profile_keys(profile) if profile else []
        spelt = [*(key.replace(" ", "") for key in keys), *claims.handle_letters(account[1:])]
        spelt += [letters for key in keys if " " not in key for letters in claims.handle_letters(key)]
        owners = {self._by_letters[letters] for letters in spelt if letters in self._by_letters}
        unnamed = not any(" " in self._usage.keys[owner] for owner in owners)
        if profile and keys and unnamed:
            loose = self._loosely(keys[-1]) or self._described(profile)
            owners = loose if len(loose) == 1 else owners
        yield from ((owner, True) for owner in sorted(owners))
        for surname in claims.titled_letters(account) if unnamed else ():
            owner = int(self._usual[self._usage.index[surname]]) if surname in self._usage.index else -1
            if owner >= 0 and owner not in owners and self._usage.person[owner]:
                yield owner, False

    def _loosely(self, key: str) -> set[int]:
        """The people who have this name, but for a middle initial or a familiar first name."""
        name, initials = claims.formal(key)
        bearers = self._by_formal_name.get(name, ())
        return {owner for theirs, owner in bearers if theirs == initials or not (theirs and initials)}

    def _described(self, profile: Profile) -> set[int]:
        keys = (self._usage.index.get(key, -1) for key in claims.described_owners(profile))
        owners = {int(self._claimable[key]) for key in keys if key >= 0}
        return {owner for owner in owners if owner >= 0 and self._usage.person[owner]}

    @cached_property
    def _by_formal_name(self) -> dict[str, list[tuple[str, int]]]:
        bearers = defaultdict(list)
        for key in np.flatnonzero((self._claimable >= 0) & self._usage.person[self._claimable]).tolist():
            name, initials = claims.formal(self._usage.keys[key])
            bearers[name].append((initials, int(self._claimable[key])))
        return bearers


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
