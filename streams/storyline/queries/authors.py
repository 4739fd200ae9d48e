"""Adds up the posts, reposts and engagement of each account in a selection, and of groups of accounts."""

from datetime import datetime
from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel
from storyline.arrays.ops import distinct
from storyline.arrays.types import Longs, Mask
from storyline.counts.identities import NO_TIME, optional_datetime
from storyline.messages.errors import QueryError
from storyline.messages.trace import Author, AuthorGroup, TraceQuery
from storyline.messages.wording import join_names
from storyline.posts.records import Engagement
from storyline.queries.events import Events
from storyline.snapshot.accounts import Account
from storyline.snapshot.actions import UNKNOWN
from storyline.snapshot.snapshot import Snapshot

_POSTS, _REPOSTS, _FIRST, _LAST, _ENGAGEMENT = range(5)  # the columns of a tally
_MOST = 2**63 - 1


class Authors(NamedTuple):
    """The number of accounts, one page of them, and all of them by the value of an attribute."""

    total: int
    page: list[Author]
    groups: list[AuthorGroup]
    attributes: list[str]  # of the page's accounts


def tally_authors(snapshot: Snapshot, events: Events, query: TraceQuery) -> Authors:
    """Returns the accounts of some events, the most active first, and of equals the earliest."""
    events = events.take(events.accounts != UNKNOWN)
    numbers, row_by_account = (
        distinct(events.accounts),
        np.empty(len(snapshot.actions.handle_hashes), np.int64),
    )
    row_by_account[numbers] = np.arange(len(numbers))
    rows = row_by_account[events.accounts]
    engagement = snapshot.actions.engagement_counts(events.posts)
    tallies = _tally(rows, len(numbers), events.times, events.is_repost, engagement)

    def account(row: int) -> Account:
        return snapshot.accounts.find(snapshot.actions.handle(numbers[row]))

    values: list[str | None] = [None] * len(numbers)
    groups: list[AuthorGroup] = []
    if query.by and len(numbers):
        values = _attribute_values(list(map(account, range(len(numbers)))), query.by)
        places = {value: place for place, value in enumerate(dict.fromkeys(values))}
        group_rows = np.array([places[value] for value in values], np.int64)
        sums = _tally(group_rows[rows], len(places), events.times, events.is_repost, engagement)
        labels, sizes = list(places), np.bincount(group_rows).tolist()
        groups = [
            AuthorGroup(labels[row], sizes[row], *_figures(sums[row].tolist())) for row in _ranked(sums)
        ]
    shown = _ranked(tallies)[query.offset : query.offset + query.limit]
    accounts = list(map(account, shown))
    page = [
        Author(each.handle, each.name, *_figures(tally), values[row])
        for row, each, tally in zip(shown, accounts, tallies[shown].tolist(), strict=True)
    ]
    return Authors(len(numbers), page, groups, _attribute_names(accounts))


def _attribute_names(accounts: list[Account]) -> list[str]:
    return sorted({name for account in accounts for name in account.attributes})


def _attribute_values(accounts: list[Account], attribute: str) -> list[str | None]:
    """Returns each account's value of an attribute, whatever the case of its name. Some must have one."""
    names = _attribute_names(accounts)
    matching = [name for name in names if name.casefold() == attribute.casefold()]
    if not matching:
        hint = f"They have {join_names(names)}." if names else "A roster gives accounts their attributes."
        raise QueryError("bad_request", f"None of these accounts has the attribute {attribute!r}. {hint}")
    return [next(filter(None, map(account.attributes.get, matching)), None) for account in accounts]


def _ranked(tallies: Longs) -> list[int]:
    order: list[int] = np.lexsort((tallies[:, _FIRST], -tallies[:, _POSTS] - tallies[:, _REPOSTS])).tolist()
    return order


def _figures(tally: list[int]) -> tuple[int, int, dict[str, int], datetime | None, datetime | None]:
    counts = zip(Engagement.__struct_fields__, tally[_ENGAGEMENT:], strict=True)
    engagement = {name: count for name, count in counts if count != UNKNOWN}
    first, last = optional_datetime(tally[_FIRST]), optional_datetime(tally[_LAST])
    return tally[_POSTS], tally[_REPOSTS], engagement, first, last


@kernel
def _tally(rows: Longs, size: int, times: Longs, is_repost: Mask, engagement: Longs) -> Longs:
    """Adds each event, in order of time, to its row. Engagement goes to a post's author alone."""
    tallies = np.zeros((size, _ENGAGEMENT + engagement.shape[1]), np.int64)
    tallies[:, _FIRST:_ENGAGEMENT] = NO_TIME
    tallies[:, _ENGAGEMENT:] = UNKNOWN
    for event, row in enumerate(rows):
        tallies[row, _REPOSTS if is_repost[event] else _POSTS] += 1
        if tallies[row, _FIRST] == NO_TIME:
            tallies[row, _FIRST] = times[event]
        tallies[row, _LAST] = times[event]
        for field in range(0 if is_repost[event] else engagement.shape[1]):
            count = engagement[event, field]
            if count != UNKNOWN:
                total = max(tallies[row, _ENGAGEMENT + field], 0)
                tallies[row, _ENGAGEMENT + field] = total + min(count, _MOST - total)
    return tallies
