"""What users' tables of people and organisations settle: which labels are one entity, and its attributes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from storyline.entities.correction_log import standing_corrections
from storyline.entities.keys import fold_label, name_key
from storyline.posts.names import Role
from storyline.posts.profiles import ProfileIndex
from storyline.posts.records import Correction, Follow, Profile, RosterRow

_SURE_DIGITS = 14  # of an account's id; a spreadsheet rounds the rest


class Member(NamedTuple):
    """A roster's row as the resolver takes it: names, `@handles` and `$TICKERS`, the name first."""

    labels: tuple[str, ...]
    attributes: tuple[tuple[str, str], ...]


class Rosters(NamedTuple):
    """Users' tables of who is who: each one's members, oldest first, and the profiles with what they add."""

    members: list[list[Member]]
    seen: ProfileIndex


def read_rosters(
    log: Iterable[Correction], profiles: Sequence[Profile], follows: Sequence[Follow]
) -> Rosters:
    """Matches the standing rosters with the accounts that posts have shown."""
    tables = [each.rows for each in standing_corrections(log) if each.action == "roster"]
    seen = ProfileIndex(profiles, follows)
    members, added = [], []
    for rows in tables:
        shared = shared_labels(rows)
        members.append([Member(tuple(_own_labels(row, shared, seen)), row.attributes) for row in rows])
        added += [profile for row in rows for profile in _new_profiles(row, shared, seen)]
    members = [[each for each in roster if each.labels] for roster in members]
    return Rosters(members, ProfileIndex([*profiles, *added], follows) if added else seen)


def shared_labels(rows: Iterable[RosterRow]) -> dict[str, str]:
    """Returns what several rows have, and so settles none of them, as written and by its key."""
    keyed = [{_key(label): label for label in _labels(row)} for row in rows]
    counts = Counter(key for row in keyed for key in row)
    return {key: label for row in keyed for key, label in row.items() if counts[key] > 1}


def _labels(row: RosterRow) -> list[str]:
    accounts = [*(f"@{each}" for each in row.handles), *(f"@id:{each}" for each in row.ids)]
    return list(filter(None, (row.name, *row.aliases, *accounts)))


def _key(label: str) -> str:
    """Returns a label as the resolver compares it: Acme Ltd is Acme plc."""
    return (label[0] not in "@$" and name_key(label, Role.ORGANISATION)) or fold_label(label)


def _own_labels(row: RosterRow, shared: dict[str, str], seen: ProfileIndex) -> Iterator[str]:
    """Leaves out a handle that another account holds, and an id that only repeats a handle."""
    unwanted = set()
    for handle, account_id in _accounts(row):
        if _is_anothers(handle, account_id, seen):
            unwanted.add(f"@{handle}")
        if f"@id:{account_id}" not in seen.renamed:
            unwanted.add(f"@id:{account_id}")
    return (each for each in _labels(row) if each not in unwanted and _key(each) not in shared)


def _new_profiles(row: RosterRow, shared: dict[str, str], seen: ProfileIndex) -> Iterator[Profile]:
    """Yields a profile for each account whose name or id only the roster gives."""
    for handle, account_id in _accounts(row):
        known, number = seen.latest.get(f"@{handle}"), f"@id:{account_id}"
        if any(each in shared or each in seen.renamed for each in (f"@{handle}", number)):
            continue
        if known is None:
            yield Profile(handle, account_id, row.name)
        elif account_id and not known.id:
            yield replace(known, id=account_id)


def _accounts(row: RosterRow) -> Iterator[tuple[str, str | None]]:
    """Yields each handle with its id, if the row has as many ids as handles."""
    ids: Sequence[str | None] = row.ids if len(row.ids) == len(row.handles) else [None] * len(row.handles)
    return zip(row.handles, ids, strict=True)


def _is_anothers(handle: str, account_id: str | None, seen: ProfileIndex) -> bool:
    holder = seen.latest.get(seen.renamed.get(f"@{handle}", f"@{handle}"))
    return bool(account_id and holder and holder.id and holder.id[:_SURE_DIGITS] != account_id[:_SURE_DIGITS])
