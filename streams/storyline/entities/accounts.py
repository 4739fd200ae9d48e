"""Decides which accounts belong to the people and organisations that posts name (§III-B).

A likeness of names only makes an account a candidate. The pool of trusted accounts then grows:

    verified accounts, and those that several people treat as the name
        └─▶ their followers, if a description or a follow ties them to the name's company
                └─▶ the followers of those, and so on
"""

from storyline.entities import claims, lexicons
from storyline.entities.candidates import ENOUGH, Candidate, candidates_of
from storyline.entities.usage import Indices, Usage
from storyline.posts.profiles import ProfileIndex

_CLOSE = 0.2  # the share of a name's posts that a close companion is in
_ROUNDS = 5


def join_accounts(usage: Usage, claimable: Indices, usual: Indices, seen: ProfileIndex) -> dict[int, int]:
    """The owner of each account that has one, each owner's main account first.

    `claimable` gives the entity that each key is a spelling of, and `usual` the one that it stands for.
    """
    pool = _Pool(usage, usual, seen)
    candidates = candidates_of(usage, claimable, usual, seen)
    for key in sorted(candidates, key=lambda key: (-usage.count[key], key)):
        pool.admit(key, pool.trusted(key, candidates[key]))
    for _ in range(_ROUNDS):
        found = [(key, pool.followers(key, each)) for key, each in candidates.items() if key not in pool.of]
        size = len(pool.owners)
        for key, accounts in found:
            pool.admit(key, accounts if len(accounts) == 1 else [])
        if len(pool.owners) == size:
            break
    return pool.owners


class _Pool:
    def __init__(self, usage: Usage, usual: Indices, seen: ProfileIndex) -> None:
        self._usage, self._usual, self._seen = usage, usual, seen
        self._members = set(seen.verified)
        self.owners: dict[int, int] = {}
        self.of: dict[int, list[str]] = {}  # each owner's accounts

    def admit(self, key: int, accounts: list[int]) -> None:
        for account in accounts:
            if self.owners.setdefault(account, key) == key:
                self.of.setdefault(key, []).append(self._usage.keys[account])
                self._members.add(self._usage.keys[account])

    def trusted(self, key: int, candidates: list[Candidate]) -> list[int]:
        """The accounts that join without being anyone's follower. Verified namesakes need evidence too."""
        able = [each for each in candidates if each.vouched or each.shown]
        if not able:
            return []
        best, *others = able
        twins = [each for each in others if best.vouched and each.vouched and self._are_one(best, each)]
        contested = any(each.vouched and each not in twins for each in others)
        if not best.shown and (contested or self._is_commonplace(key)):
            described = [each.account for each in able if each.vouched and self._describes(each.account, key)]
            return described if len(described) == 1 or not contested else []
        organisation = self._usage.organisation[key]
        also = [each for each in others if each.shown and (organisation if each.vouched else each.silent)]
        own = "@" + self._usage.keys[key].replace(" ", "")
        main = sorted((best, *twins), key=lambda each: self._usage.keys[each.account] != own)
        return [each.account for each in (*main, *also)]

    def followers(self, key: int, candidates: list[Candidate]) -> list[int]:
        """The unverified followers of the pool that something besides their name ties to `key`."""
        keys, followed = self._usage.keys, self._seen.followed
        return [
            each.account
            for each in candidates
            if each.plausible
            and not each.vouched
            and not self._members.isdisjoint(followed.get(keys[each.account], ()))
            and (self._describes(each.account, key) or self._is_followed_by_company(each.account, key))
        ]

    def _is_commonplace(self, key: int) -> bool:
        """A much used name that many people have. One of them being verified says little."""
        name = self._usage.keys[key].split()
        return bool(self._usage.count[key] >= ENOUGH) and lexicons.COMMON_NAMES.issuperset(name)

    def _are_one(self, *pair: Candidate) -> bool:
        first, second = (self._usage.keys[each.account] for each in pair)
        followed, profiles = self._seen.followed, self._seen.latest
        mutual = second in followed.get(first, ()) and first in followed.get(second, ())
        return mutual or claims.are_akin(profiles[first], profiles[second])

    def _describes(self, account: int, key: int) -> bool:
        """Whether the account's description names a close companion of `key`."""
        index, name = self._usage.index, self._usage.keys[account]
        said = {
            int(self._usual[index[each]])
            for each in claims.described_keys(self._seen.latest[name]) & index.keys()
        }
        said |= {self.owners[each] for each in said & self.owners.keys()}
        return not said.isdisjoint(self._close(key) - {account})

    def _is_followed_by_company(self, account: int, key: int) -> bool:
        keys = self._usage.keys
        friends = {each for close in self._close(key) for each in self.of.get(close, [keys[close]])}
        return any(keys[account] in self._seen.followed.get(each, ()) for each in friends & self._members)

    def _close(self, key: int) -> set[int]:
        company = self._usage.company
        row = slice(*company.indptr[key : key + 2])
        return set(company.indices[row][company.data[row] >= _CLOSE * self._usage.count[key]].tolist())
