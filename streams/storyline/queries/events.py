"""The posts of a selection and their reposts, as one series in time."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.types import Ids, Longs, Mask
from storyline.snapshot.actions import UNKNOWN
from storyline.snapshot.snapshot import Snapshot


class Events(NamedTuple):
    """A row for each time that an account wrote or reposted a post, in order of time; undated ones first."""

    times: Longs
    accounts: Ids  # `UNKNOWN` if the record names none
    posts: Ids
    is_repost: Mask
    borrowed: Mask  # a post whose time is that of its first repost, because it may be known from that alone

    def take(self, rows: slice | Mask) -> "Events":
        """Returns some of the rows."""
        if isinstance(rows, slice):
            return Events._make(column[rows] for column in self)
        kept = np.flatnonzero(rows)
        return self if len(kept) == len(rows) else Events._make(column.take(kept) for column in self)


def gather_events(snapshot: Snapshot, posts: Ids, period_ms: tuple[int, int]) -> Events:
    """Returns the writing of some posts, and their reposts from the start of a period up to its end.

    A post that is known only from reposts, without an author, has no event of its own.
    """
    actions, times = snapshot.actions, snapshot.table.times[posts]
    starts, reposts = actions.reposters.locate(posts)
    own = Events(times, actions.authors[posts], posts, *np.zeros((2, len(posts)), np.bool_))
    if not len(reposts):
        return own
    passed_on = Events(
        actions.repost_times[reposts],
        actions.reposters.ids[reposts],
        np.repeat(posts, np.diff(starts)),
        np.ones(len(reposts), np.bool_),
        np.zeros(len(reposts), np.bool_),
    )
    reposted = np.diff(starts) > 0
    own.borrowed[reposted] = times[reposted] == passed_on.times[starts[:-1][reposted]]
    own = own.take((own.accounts != UNKNOWN) | ~reposted)
    passed_on = passed_on.take((passed_on.times >= period_ms[0]) & (passed_on.times < period_ms[1]))
    order = np.concatenate([own.times, passed_on.times]).argsort(kind="stable")
    return Events._make(np.append(own[at], passed_on[at]).take(order) for at in range(len(own)))
