"""The paper's pool of trusted accounts (§III-B), which tells the model whose profile can be believed.

verified accounts
    └─▶ their followers, if a description or a follow ties them to the name's companions
            └─▶ the followers of those, and so on
"""

from collections import defaultdict

import numpy as np

from storyline.arrays.types import Ids, Mask
from storyline.entities import lexicons, profile_names
from storyline.entities.classifier import Features
from storyline.entities.matching.evidence import Evidence
from storyline.posts.profiles import ProfileIndex

_CLOSE = 0.2  # the share of a name's posts that a close companion is in
_IN_THE_NEWS = 5  # witnesses
_ROUNDS = 5


def find_trusted(evidence: Evidence, accounts: Ids, owners: Ids, named: Mask, seen: ProfileIndex) -> Features:
    """Returns whether the trusted accounts vouch for each account's owner, and if that is contested.

    Only those count whose profile is `named` after the owner. A verified account is contested if a stranger
    could as well have the name, and its description doesn't settle it.
    """
    rows: dict[int, list[int]] = defaultdict(list)
    for row in np.flatnonzero(named).tolist():
        rows[int(owners[row])].append(row)
    handles = [evidence.keys[key] for key in accounts.tolist()]
    pool = _Pool(evidence, seen)
    trusted, contested = np.zeros(len(accounts), np.bool_), np.zeros(len(accounts), np.bool_)
    for owner, own in rows.items():
        verified = [row for row in own if handles[row] in seen.verified]
        believed = pool.choose(owner, [handles[row] for row in verified])
        for row in verified:
            trusted[row], contested[row] = handles[row] in believed, handles[row] not in believed
    for _ in range(_ROUNDS if seen.followed else 0):
        open_ = ((owner, own) for owner, own in rows.items() if owner not in pool.accounts)
        tied = [(owner, [row for row in own if pool.ties(handles[row], owner)]) for owner, own in open_]
        for owner, (row,) in (each for each in tied if len(each[1]) == 1):
            trusted[row] = True
            pool.admit(owner, [handles[row]])
    akin = np.zeros(len(accounts), np.bool_)
    for owner, believed in pool.accounts.items():
        for row in rows[owner]:
            akin[row] = not trusted[row] and any(pool.are_one(handles[row], each) for each in believed)
    rival = np.isin(owners, list(pool.accounts)) & ~trusted & ~akin
    return {"trusted": trusted, "contested": contested, "akin_to_trusted": akin, "another_is_trusted": rival}


class _Pool:
    def __init__(self, evidence: Evidence, seen: ProfileIndex) -> None:
        self._evidence, self._seen = evidence, seen
        self._members = set(seen.verified)
        self.accounts: dict[int, list[str]] = {}  # of each owner

    def admit(self, owner: int, accounts: list[str]) -> None:
        self.accounts[owner] = accounts
        self._members.update(accounts)

    def choose(self, owner: int, verified: list[str]) -> list[str]:
        """Admits those of a name's verified accounts that can be believed."""
        commonplace = lexicons.COMMON_NAMES.issuperset(self._evidence.keys[owner].split())
        commonplace &= bool(self._evidence.counts[owner] >= _IN_THE_NEWS)
        alone = (a for a in verified if not any(self.are_one(a, b) for b in verified if a != b))
        if commonplace or (len(verified) > 1 and any(alone)):
            described = [each for each in verified if self._describes(each, owner)]
            verified = described if len(described) == 1 else []
        if verified:
            self.admit(owner, verified)
        return verified

    def ties(self, account: str, owner: int) -> bool:
        """Whether an unverified account follows the pool, and more than its name ties it to the owner."""
        followed = self._seen.followed
        if account in self._seen.verified or self._members.isdisjoint(followed.get(account, ())):
            return False
        friends = self._companions(owner) & self._members
        return self._describes(account, owner) or any(account in followed.get(each, ()) for each in friends)

    def are_one(self, first: str, second: str) -> bool:
        followed, profiles = self._seen.followed, self._seen.latest
        mutual = second in followed.get(first, ()) and first in followed.get(second, ())
        return mutual or profile_names.are_akin(profiles[first], profiles[second])

    def _describes(self, account: str, owner: int) -> bool:
        return not profile_names.described_keys(self._seen.latest[account]).isdisjoint(
            self._companions(owner) - {account}
        )

    def _companions(self, owner: int) -> set[str]:
        """The owner's close companions, and their trusted accounts."""
        posts = self._evidence.posts.row(owner)
        others, counts = np.unique(self._evidence.said.take(posts).ids, return_counts=True)
        close = others[(counts >= _CLOSE * len(posts)) & (others != owner)].tolist()
        return {each for key in close for each in (self._evidence.keys[key], *self.accounts.get(key, ()))}
