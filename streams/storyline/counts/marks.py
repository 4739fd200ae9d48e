"""Marks: the hashes by which a deletion finds what it retracts.

Each post, repost, follow, profile and rejection carries some marks. A deletion turns marks into *tombstones*,
and whatever carries one of those is gone, whichever came first.

    {"delete": "7"}                    id(7)            ─▶ posts, rows, reposts and follows with that id
    {"delete": "7", "author": "ada"}   id(7) by ada     ─▶ only hers
    a deleted post                     its echo         ─▶ its `RT @name:` copies
    a deleted account                  account(ada)     ─▶ all that is hers
                                       request(ada)     ─▶ by an alias: account(id:123)
    an account's deleted locations     account(ada) ^ 1 ─▶ her rejected records; for posts see `locations`
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from storyline.arrays.types import NO_IDS, Hashes, Ids, Longs, Mask
from storyline.posts.identity import retweetable_text, row_number
from storyline.posts.normalise import account_handle
from storyline.posts.records import AccountDeletion, Deletion, Follow, LocationDeletion, Profile, Rejection
from storyline.posts.text import fold_tag
from storyline.posts.unparsed_ids import find_ids

NO_HASHES: Hashes = np.empty(0, np.uint64)
NO_LONGS: Longs = np.empty(0, np.int64)

UNLOCATED = 1  # flips an account's mark into that of its deleted locations

_REDACTED = "the record was deleted after it had been rejected"


class Marks(NamedTuple):
    """The hashes by which deletions find records, each with the row, slot or repost that carries it."""

    hashes: Hashes = NO_HASHES
    owners: Ids = NO_IDS

    @classmethod
    def of(cls, hashes: Sequence[int], owners: Sequence[int]) -> "Marks":
        """Builds the arrays from lists."""
        return cls(np.array(hashes, np.uint64), np.array(owners, np.int32))

    def keep(self, wanted: Mask) -> "Marks":
        """Returns the marks that a mask selects."""
        return Marks(self.hashes[wanted], self.owners[wanted])

    def moved(self, new_owners: Ids | Longs) -> "Marks":
        """Renumbers the owners, and drops the marks of those that become -1."""
        owners = new_owners[self.owners].astype(np.int32)
        return Marks(self.hashes, owners).keep(owners >= 0)


class Aliases(NamedTuple):
    """Pairs of deletion marks: once the cause is deleted, so is the effect."""

    causes: Hashes = NO_HASHES
    effects: Hashes = NO_HASHES


def hash_key(key: str) -> int:
    """Returns the 64-bit hash of a string."""
    return xxh3_64_intdigest(key.encode())


def mix(left: Hashes, right: Hashes | Ids | Longs) -> Hashes:
    """Combines each hash on the left with the number on the right into one hash."""
    return (left ^ left >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) + right.astype(np.uint64)


def mark_id(id: str, author: str | None) -> list[int]:
    """Returns the deletion marks of anything that has this id, which may be a row's number."""
    id = row_number(id) or id
    return [hash_key(id), hash_key(f"\0by\0{author}\0{id}")] if author else [hash_key(id)]


@lru_cache(maxsize=4096)
def mark_account(name: str) -> int:
    """Returns the deletion mark of all that belongs to a handle, or to `id:123`."""
    return hash_key(f"\0account\0{name}")


def mark_owner(handle: str, profiles: Iterable[Profile]) -> int:
    """Returns an account's deletion mark: by id if a profile gives one, since handles change hands."""
    for profile in profiles:
        if profile.handle == handle and profile.id:
            return mark_account(account_handle(None, profile.id) or handle)
    return mark_account(handle)


def mark_echo(author: str, text: str) -> int:
    """Returns the deletion mark that a post has in common with its `RT @name:` copies."""
    return hash_key(f"\0echo\0{author}\0{retweetable_text(text)}")


def mark_profile(profile: Profile) -> list[int]:
    """Returns the marks by which a deletion finds a profile."""
    return [mark_owner(profile.handle, [profile])]


def mark_follow(follow: Follow) -> list[int]:
    """Returns the marks by which a deletion finds a follow: its two accounts' and its id's."""
    own = mark_id(follow.id, follow.follower) if follow.id else []
    return [mark_account(follow.follower), mark_account(follow.followed), *own]


def mark_rejection(rejection: Rejection) -> tuple[int, ...]:
    """Returns the deletion marks of whatever may be an id or an account in a rejected record."""
    marks: list[int] = []
    for word in rejection.ids or find_ids(rejection.record):
        marks += hash_key(word), _mark_narrowed(word)
        for account in map(mark_account, map(fold_tag, (word, f"id:{word}"))):
            marks += account, account ^ UNLOCATED
    return tuple(marks)


def redact(rejection: Rejection) -> Rejection:
    """Returns the rejection without the record's text, which its reason may quote too."""
    return Rejection(rejection.code, _REDACTED)


def mark_deletions(deletions: Iterable[Deletion], accounts: Iterable[AccountDeletion]) -> Hashes:
    """Returns the tombstones that these deletions of posts and accounts leave."""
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


def mark_locations(deletions: Sequence[LocationDeletion]) -> tuple[Hashes, Longs]:
    """Returns the marks that these deletions of locations name, and the id up to which each holds."""
    marks = [mark(each.account) for each in deletions for mark in (mark_account, _mark_request)]
    return np.array(marks, np.uint64), np.array([each.up_to for each in deletions], np.int64).repeat(2)


def find_aliases(profiles: Iterable[Profile]) -> Aliases:
    """Links each profile's handle and id, so that deleting an account by either reaches both."""
    pairs = dict.fromkeys((each.handle, account_handle(None, each.id) or "") for each in profiles if each.id)
    both = [*pairs, *((number, handle) for handle, number in pairs)]
    return Aliases(
        np.array([_mark_request(cause) for cause, _ in both], np.uint64),
        np.array([mark_account(effect) for _, effect in both], np.uint64),
    )


def _mark_request(name: str) -> int:
    return hash_key(f"\0request\0{name}")


def _mark_narrowed(id: str) -> int:
    """Returns the mark by which a deletion with an author reaches a broken record, whose author is unsure."""
    return hash_key(f"\0narrowed\0{id}")
