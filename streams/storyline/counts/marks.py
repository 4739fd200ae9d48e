"""Marks: the hashes by which a deletion finds what it retracts.

Each post, repost, follow, profile and rejection carries some marks. A deletion turns marks into *tombstones*,
and whatever carries one of those is gone, whichever came first.

    {"delete": "7"}                    id(7)            ─▶ posts, rows, reposts and follows with that id
    {"delete": "7", "author": "ada"}   id(7) by ada     ─▶ only hers
    a deleted post                     its echo         ─▶ its `RT @name:` copies
    a deleted account                  account(ada)     ─▶ all that is hers
                                       request(ada)     ─▶ by an alias: account(id:123)
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from storyline.arrays.types import NO_IDS, Hashes, Ids, Longs, Mask
from storyline.posts.excerpts import find_ids
from storyline.posts.identity import retweetable_text, row_number
from storyline.posts.normalise import account_handle
from storyline.posts.records import AccountDeletion, Deletion, Follow, Profile, Rejection
from storyline.posts.text import fold_tag

NO_HASHES: Hashes = np.empty(0, np.uint64)
NO_LONGS: Longs = np.empty(0, np.int64)

_REDACTED = "the record was deleted after it had been rejected"


class Marks(NamedTuple):
    """Marks, each with the row, slot or repost that carries it."""

    hashes: Hashes = NO_HASHES
    owners: Ids = NO_IDS

    @classmethod
    def of(cls, hashes: Sequence[int], owners: Sequence[int]) -> "Marks":
        return cls(np.array(hashes, np.uint64), np.array(owners, np.int32))

    def keep(self, wanted: Mask) -> "Marks":
        return Marks(self.hashes[wanted], self.owners[wanted])

    def moved(self, new_owners: Ids | Longs) -> "Marks":
        """Renumbers the owners, and drops the marks of those that become -1."""
        owners = new_owners[self.owners].astype(np.int32)
        return Marks(self.hashes, owners).keep(owners >= 0)


class Aliases(NamedTuple):
    """Pairs of marks. Once the cause is a tombstone, so is the effect."""

    causes: Hashes = NO_HASHES
    effects: Hashes = NO_HASHES


def hash_key(key: str) -> int:
    return xxh3_64_intdigest(key.encode())


def mix(left: Hashes, right: Hashes | Ids | Longs) -> Hashes:
    """Hashes pairs, of which the left is a hash already."""
    return (left ^ left >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) + right.astype(np.uint64)


def mark_id(id: str, author: str | None) -> list[int]:
    """The marks of anything that has this id, which may be a row's number."""
    id = row_number(id) or id
    return [hash_key(id), hash_key(f"\0by\0{author}\0{id}")] if author else [hash_key(id)]


@lru_cache(maxsize=4096)
def mark_account(name: str) -> int:
    """The mark of what belongs to a handle, or to `id:123`."""
    return hash_key(f"\0account\0{name}")


def mark_owner(handle: str, profiles: Iterable[Profile]) -> int:
    """The account's mark by its id, if a profile gives that: handles pass from one account to another."""
    for profile in profiles:
        if profile.handle == handle and profile.id:
            return mark_account(account_handle(None, profile.id) or handle)
    return mark_account(handle)


def mark_echo(author: str, text: str) -> int:
    """The mark that a post has in common with its `RT @name:` copies."""
    return hash_key(f"\0echo\0{author}\0{retweetable_text(text)}")


def mark_profile(profile: Profile) -> list[int]:
    return [mark_owner(profile.handle, [profile])]


def mark_follow(follow: Follow) -> list[int]:
    own = mark_id(follow.id, follow.follower) if follow.id else []
    return [mark_account(follow.follower), mark_account(follow.followed), *own]


def mark_rejection(rejection: Rejection) -> tuple[int, ...]:
    """The marks of whatever may be an id or an account in a rejected record."""
    marks: list[int] = []
    for word in rejection.ids or find_ids(rejection.record):
        marks += (
            hash_key(word),
            _mark_narrowed(word),
            mark_account(fold_tag(word)),
            mark_account(fold_tag(f"id:{word}")),
        )
    return tuple(marks)


def redact(rejection: Rejection) -> Rejection:
    """The rejection without the record's text, which its reason may quote too."""
    return Rejection(rejection.code, _REDACTED)


def mark_deletions(deletions: Iterable[Deletion], accounts: Iterable[AccountDeletion]) -> Hashes:
    """The tombstones that these deletions leave."""
    marks: list[int] = []
    for each in deletions:
        marks += (
            [mark_id(each.id, each.author)[1], _mark_narrowed(each.id)]
            if each.author
            else [hash_key(each.id)]
        )
    for deletion in accounts:
        marks += mark_account(deletion.account), _mark_request(deletion.account)
    return np.array(marks, np.uint64)


def find_aliases(profiles: Iterable[Profile]) -> Aliases:
    """A request to delete an account by its handle reaches it by its id too, and the other way round."""
    pairs = dict.fromkeys((each.handle, account_handle(None, each.id) or "") for each in profiles if each.id)
    both = [*pairs, *((number, handle) for handle, number in pairs)]
    return Aliases(
        np.array([_mark_request(cause) for cause, _ in both], np.uint64),
        np.array([mark_account(effect) for _, effect in both], np.uint64),
    )


def _mark_request(name: str) -> int:
    return hash_key(f"\0request\0{name}")


def _mark_narrowed(id: str) -> int:
    """A broken record's author is unsure, so a deletion that names one reaches it by this."""
    return hash_key(f"\0narrowed\0{id}")
