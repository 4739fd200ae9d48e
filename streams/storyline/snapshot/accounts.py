"""The handle, display name and attributes of every account with a profile, whether or not it is an entity."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from storyline.arrays.ops import offsets_from_lengths
from storyline.arrays.types import Bytes, Hashes, Ids, Longs
from storyline.entities.rosters import Member
from storyline.posts.profiles import ProfileIndex
from storyline.posts.records import Profile


class Account(Struct, frozen=True, array_like=True, gc=False):
    """An account as it is known now. `handle` has no sigil, and is `id:123` if only that is known."""

    handle: str
    name: str | None = None
    attributes: dict[str, str] = {}


_decode_account = msgspec.msgpack.Decoder(Account).decode


class AccountTable(NamedTuple):
    """Accounts by the hashes of their handles and ids, packed so that opening a snapshot decodes none."""

    keys: Hashes  # ascending
    rows: Ids  # of each key
    records: Bytes
    starts: Longs

    def find(self, handle: str) -> Account:
        """Returns the account of a present or former handle, or of `id:123`. An unknown one has no name."""
        key = np.uint64(_hash(f"@{handle}"))
        at = int(self.keys.searchsorted(key))
        if at == len(self.keys) or self.keys[at] != key:
            return Account(handle)
        row = self.rows[at]
        return _decode_account(self.records[self.starts[row] : self.starts[row + 1]].data)


def pack_accounts(
    seen: ProfileIndex, profiles: Iterable[Profile], listed: Iterable[Member] = ()
) -> AccountTable:
    """Packs the accounts of an index. `profiles` are the sightings that it was made from.

    The accounts among the labels of `listed` get its attributes, over those of their profiles.
    """
    attributes = gather_attributes(seen, profiles)
    for labels, given in listed:
        for key in (label for label in labels if given and label.startswith("@")):
            attributes.setdefault(seen.renamed.get(key, key), {}).update(given)
    names = {key: profile.name for key, profile in seen.latest.items()}
    rows = {key: row for row, key in enumerate(sorted(names.keys() | attributes.keys()))}
    records = [
        msgspec.msgpack.encode(Account(key[1:], names.get(key) or None, attributes.get(key, {})))
        for key in rows
    ]
    rows |= {old: rows[present] for old, present in seen.renamed.items()}
    keys = np.array([_hash(key) for key in rows], np.uint64)
    order = np.argsort(keys)
    return AccountTable(
        keys[order],
        np.array(list(rows.values()), np.int32)[order],
        np.frombuffer(b"".join(records), np.uint8),
        offsets_from_lengths([len(record) for record in records]),
    )


def gather_attributes(seen: ProfileIndex, profiles: Iterable[Profile]) -> dict[str, dict[str, str]]:
    """Returns the latest value of each attribute, by `@handle`. A sighting without one doesn't erase it."""
    attributes: dict[str, dict[str, str]] = defaultdict(dict)
    described = (each for each in profiles if each.attributes)
    for profile in sorted(described, key=lambda each: (each.seen_ms, each.attributes)):
        key = f"@id:{profile.id}" if profile.id else f"@{profile.handle}"
        attributes[seen.renamed.get(key, key)].update(profile.attributes)
    return attributes


def _hash(key: str) -> int:
    return xxh3_64_intdigest(key.encode())


NO_ACCOUNTS = pack_accounts(ProfileIndex((), ()), ())
