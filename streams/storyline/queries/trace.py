"""Answers when the posts of a selection appeared, in which bursts and copies, and from whom."""

import numpy as np

from storyline.arrays.ops import distinct, run_starts
from storyline.arrays.types import Ids, Longs
from storyline.counts.identities import NO_TIME, optional_datetime
from storyline.messages.trace import Burst, CopyGroup, TimeBin, Trace, TraceQuery
from storyline.posts.times import DAY_MS, LAST_MS, to_datetime
from storyline.queries.activity import bin_edges
from storyline.queries.authors import tally_authors
from storyline.queries.bursts import count_accounts, find_bursts, follow_texts
from storyline.queries.events import Events, gather_events
from storyline.queries.selection import repost_period, select_posts
from storyline.snapshot.actions import UNKNOWN
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.time_resolution import are_dates, dated, time_resolution

_LEAST_ACCOUNTS = 3  # of a burst, unless the whole selection has fewer
_STRETCH = 3  # the most that outliers may lengthen the timeline
_MIDNIGHTS = 0.01  # past this share, events at midnight are taken for dates without a time of day


def trace_posts(snapshot: LoadedSnapshot, query: TraceQuery) -> Trace:
    """Returns the first post, timeline, bursts, copies and authors of a selection."""
    posts, period = select_posts(snapshot, query), repost_period(query)
    times, events = snapshot.data.table.times[posts], gather_events(snapshot.data, posts, period)
    authors = tally_authors(snapshot.data, events, query)
    known, copies = dated(times), _copy_groups(snapshot, posts, query.highlights)
    timed = events.take(slice(len(events.times) - len(dated(events.times)), None))
    bursts = _bursts(snapshot, timed, known, period, min(authors.total, _LEAST_ACCOUNTS), query.highlights)
    undated = len(posts) - len(known)
    return Trace(
        count=len(posts),
        reposts=int(np.count_nonzero(events.is_repost)),
        undated=undated,
        authorless=int(np.count_nonzero(snapshot.data.actions.authors[posts] == UNKNOWN)),
        dates_only=are_dates(known),
        first=snapshot.whole.quote(int(posts[undated])) if len(known) else None,
        tied=int(known.searchsorted(known[0], "right")) - 1 if len(known) else 0,
        last=to_datetime(int(known[-1])) if len(known) else None,
        timeline=_timeline(known, timed.times[timed.is_repost], query),
        burst_count=bursts[0],
        bursts=bursts[1],
        copy_count=copies[0],
        copies=copies[1],
        author_count=authors.total,
        authors=authors.page,
        attributes=authors.attributes,
        groups=authors.groups,
    )


def _timeline(posts: Longs, reposts: Longs, query: TraceQuery) -> list[TimeBin]:
    """Returns bins of equal length, and at either end one more for any times that lie far from the rest."""
    times = np.sort(np.concatenate([posts, reposts]), kind="stable") if len(reposts) else posts
    if not len(times):
        return []
    edges = bin_edges(times, query.bins, strays=False).tolist()
    first, last = int(times[0]), int(times[-1])
    if last - first < _STRETCH * (edges[-1] - edges[0]):
        edges = bin_edges(times, query.bins, strays=True).tolist()
    before, after = [first] * (first < edges[0]), [min(last + 1, LAST_MS)] * (last >= edges[-1])
    edges = [*before, *edges, *after]
    moments, counts = (
        list(map(to_datetime, edges)),
        [np.diff(each.searchsorted(edges)) for each in (posts, reposts)],
    )
    outlying = [True] * len(before) + [False] * (len(edges) - 1 - len(before + after)) + [True] * len(after)
    return list(map(TimeBin, moments, moments[1:], counts[0].tolist(), counts[1].tolist(), outlying))


def _bursts(
    snapshot: LoadedSnapshot, events: Events, posts: Longs, period: tuple[int, int], least: int, limit: int
) -> tuple[int, list[Burst]]:
    """Returns the number of bursts of at least `least` accounts, and those with most accounts.

    `events` are dated, and `posts` are times. The usual rate is taken over the collection's period.
    """
    if not len(events.times) or not len(collected := dated(snapshot.data.table.times)):
        return 0, []
    resolution, midnights = time_resolution(events.times), events.times % DAY_MS == 0
    if resolution < DAY_MS and np.count_nonzero(midnights) > _MIDNIGHTS * len(midnights):
        events = events.take(~midnights)
    events = events.take(~events.borrowed)
    if not len(events.times):
        return 0, []
    times = events.times
    start, stop = max(min(collected[0], times[0]), period[0]), min(max(collected[-1], times[-1]), period[1])
    clock = times // resolution * resolution
    found = find_bursts(clock, span_ms=int(stop - start), resolution_ms=resolution)
    echoes = events.is_repost & (snapshot.data.actions.authors[events.posts] != UNKNOWN)
    found = follow_texts(found, clock, np.where(echoes, -1, snapshot.data.table.copy_groups[events.posts]))
    counts = count_accounts(found, events.accounts, len(snapshot.data.actions.handle_hashes)).tolist()
    sized = [(count, b - a, a, b) for count, (a, b) in zip(counts, found.tolist(), strict=True)]
    sized = sorted((each for each in sized if each[0] >= least), reverse=True)
    return len(sized), [
        _describe_burst(snapshot, events.take(slice(a, b + 1)), accounts, posts, int(clock[b]) + resolution)
        for accounts, _, a, b in sorted(sized[:limit], key=lambda each: each[2])
    ]


def _describe_burst(
    snapshot: LoadedSnapshot, events: Events, accounts: int, posts: Longs, until: int
) -> Burst:
    groups = snapshot.data.table.copy_groups[events.posts]
    labels, voices = _accounts_by_group(groups, events.accounts)
    first, last = events.times[[0, -1]].tolist()
    return Burst(
        first=to_datetime(first),
        last=to_datetime(last),
        until=to_datetime(min(until, LAST_MS)),
        posts=int(posts.searchsorted(until) - posts.searchsorted(first)),
        reposts=int(np.count_nonzero(events.is_repost)),
        accounts=accounts,
        post=snapshot.whole.quote(int(events.posts[groups == labels[voices.argmax()]].min())),
        same_text=int(voices.max()),
    )


def _copy_groups(snapshot: LoadedSnapshot, posts: Ids, limit: int) -> tuple[int, list[CopyGroup]]:
    """Returns the number of texts that are in several of the posts, and those that most accounts posted."""
    table, members_at = snapshot.data.table, snapshot.data.post_index.by_copy_group.starts
    labels = table.copy_groups[posts]
    posts = posts[members_at[labels + 1] - members_at[labels] > 1]
    ordered = np.sort(table.copy_groups[posts].astype(np.int64) << 32 | posts)
    starts = np.flatnonzero(run_starts(ordered >> 32))
    sizes, members = np.diff(starts, append=len(ordered)), ordered.astype(np.int32)
    accounts = _accounts_by_group(table.copy_groups[posts], snapshot.data.actions.authors[posts])[1]
    several = np.flatnonzero(sizes > 1)
    groups = []
    for row in several[np.lexsort((-sizes[several], -accounts[several]))[:limit]].tolist():
        own = members[starts[row] : starts[row] + sizes[row]]
        earliest = int(own[np.argmax(table.times[own] > NO_TIME)])
        period = map(optional_datetime, table.times[[earliest, own[-1]]].tolist())
        groups.append(CopyGroup(snapshot.whole.quote(earliest), len(own), int(accounts[row]), *period))
    return len(several), groups


def _accounts_by_group(groups: Ids, accounts: Ids) -> tuple[Longs, Longs]:
    """Returns the different groups, ascending, and how many known accounts each has."""
    pairs = distinct(groups.astype(np.int64) << 32 | accounts - UNKNOWN)
    starts = np.flatnonzero(run_starts(pairs >> 32))
    return pairs[starts] >> 32, np.add.reduceat(pairs & 0xFFFFFFFF != 0, starts, dtype=np.int64)
