"""Tests whether accounts act on the same items at the same times more often than chance allows.

    seed  ──x─────────y───────z──────     Each *occasion* on which the seed acts is a trial for any account
    a     ───x────────y──────────────z    that ever acts on the same item: a hit if it does so within the
    b     ──x──────────y──────z──────     window. a has two hits and a miss; b has three hits.

Were an account's times shuffled among its actions, a hit would have probability p: the share of its times
that lie in the window. p is raised to the share of other accounts' actions on the item that do. A bet of θ on
a hit pays 1 − θ + θ/p, or 1 − θ on a miss, so the product e over the trials has a mean of at most 1: it is an
e-value (Vovk and Wang, 2021). Accounts are shuffled independently, so Π (1 − π + π·e) over all who share
items with the seed is one too. It grows when many are a little too close, or when one is far too close.
"""

from typing import NamedTuple

import numpy as np

from storyline.arrays.jit import kernel, light_kernel
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Floats, Ids, Longs

_BETS = (0.95, 0.4, 0.08)  # θ
_BET_PRIORS = (0.8, 0.14, 0.06)
_SHARES = (0.9, 0.3, 0.04, 0.003)  # π. The last shrinks with the crowd at viral items
_POOLS = (2, 4)  # the occasions that an account must share with the seed to be bet on
ODDS = 10.0  # that an account is the seed's partner
_REACH = 500  # rows on each side of one that are looked at for hits
_VIRAL = 2000  # rows of an item, past which its accounts are looked up rather than read through
_NEWS_MS = 6 * 3600_000  # however little is known of an item, it is taken to be fresh for no longer
_REACTION_MS = 30_000.0  # a repost's delay is log-uniform, from this to a day
_LOG_DELAYS = 8.0


class ActionTable(NamedTuple):
    """A row for each action on each item, sorted by item and then time. A post may have several items."""

    accounts: Ids
    items: Ids  # numbered from 0, without gaps
    times: Longs  # milliseconds
    actions: Ids  # rows of one post or repost share a number
    ages: Longs  # of the item, for a repost of a dated post; else -1


class Activity(NamedTuple):
    """The times of all that each account did, ascending: `times[starts[a]:starts[a + 1]]`."""

    starts: Longs
    times: Longs


class RowIndex(NamedTuple):
    """Finds the rows of an `ActionTable`."""

    item_starts: Longs
    by_account: Ragged  # in order of time
    by_item: Ragged  # in order of account, without the accounts that have one row


class _Tally(NamedTuple):
    """By account, what is known of it against the present seed."""

    hits: Ids
    shared: Ids  # occasions
    used: Ids  # its actions in past trials
    seen: Ids  # the last occasion that counted it, from 1
    tries: Ids  # its actions in this trial
    floors: Floats  # the least p that the items it hit in this trial allow; infinite for a miss
    bets: Floats  # log e, for each θ


class _Scratch(NamedTuple):
    near: Ids  # accounts with a hit
    sharing: Ids  # accounts with a trial
    tried: Ids  # accounts in this trial that have two hits
    item_seeds: Ids  # the last seed that acted on each item
    action_trials: Ids  # the last trial that counted each action, by the trial's first row


def count_pairs(table: ActionTable, index: RowIndex, window: int, *, least: int = 1) -> tuple[Ids, Ids, Ids]:
    """Returns each two accounts, both ways, and how many actions of the first the second matched in time."""
    lefts, rights, counts = _count_pairs(table, index, window, least).reshape(-1, 3).T
    return lefts, rights, counts


def estimate_work(table: ActionTable) -> Floats:
    """Returns about how many rows are read to score each account as a seed, up to the last that has a row."""
    sizes = np.bincount(table.items)
    return np.bincount(table.accounts, np.where(sizes > _VIRAL, 4 * _VIRAL, sizes)[table.items]).astype(
        np.float64
    )


def score_seeds(
    table: ActionTable, index: RowIndex, activity: Activity, seeds: Ids, window: int
) -> tuple[Floats, Ids, Ids]:
    """Returns each seed's log e-value, and the pairs of a seed and an account that is likely its partner."""
    size, strengths = len(activity.starts), np.full(len(seeds), -np.inf)
    hits, shared, used, seen, tries, near, sharing, tried = np.zeros((8, size), np.int32)
    tally = _Tally(hits, shared, used, seen, tries, np.zeros(size), np.zeros((size, len(_BETS))))
    item_seeds, action_trials = (
        np.full(len(each), -1, np.int32) for each in (index.item_starts, activity.times)
    )
    scratch = _Scratch(near, sharing, tried, item_seeds, action_trials)
    pairs = _score_seeds(table, index, activity, seeds, window, tally, scratch, strengths)
    return strengths, pairs[::2], pairs[1::2]


@kernel
def _count_pairs(table: ActionTable, index: RowIndex, window: int, least: int) -> Ids:
    size, starts = len(index.by_account.starts) - 1, index.by_account.starts
    counts, last, found = np.zeros(size, np.int32), np.zeros(size, np.int32), np.zeros(size, np.int32)
    pairs = [np.int32(0)][:0]
    for account in range(size):
        count = 0
        for row in index.by_account.ids[starts[account] : starts[account + 1]]:
            start, stop = _find_near(table, index, row, window)
            for other in table.accounts[start:stop]:
                if other != account and last[other] != table.actions[row] + 1:
                    found[count] = other
                    count += counts[other] == 0
                    counts[other], last[other] = counts[other] + 1, table.actions[row] + 1
        for other in found[:count]:
            if counts[other] >= least:
                pairs.extend([np.int32(account), other, counts[other]])
            counts[other] = 0
    return np.array(pairs, np.int32)


@kernel
def _score_seeds(
    table: ActionTable,
    index: RowIndex,
    activity: Activity,
    seeds: Ids,
    window: int,
    tally: _Tally,
    scratch: _Scratch,
    strengths: Floats,
) -> Ids:
    pairs = [np.int32(0)][:0]
    for at, seed in enumerate(seeds):
        rows, starts = _list_occasions(table, index, seed, window, scratch.item_seeds)
        near = scratch.near[: _count_hits(table, index, rows, starts, window, tally, scratch.near)]
        count = sharing = unread = 0
        for account in near:  # only those with two hits are bet on
            tally.seen[account], tally.hits[account] = 0, tally.hits[account] * (tally.hits[account] > 1)
            near[count] = account
            count += tally.hits[account] > 0
        if not count:
            continue
        for occasion in range(1, len(starts)):
            own = rows[starts[occasion - 1] : starts[occasion]]
            sharing, tried, more = _run_trial(
                table, index, own, occasion, window, near[:count], tally, scratch, sharing
            )
            unread += more
            for account in scratch.tried[:tried]:
                _settle(tally, activity, account, table.times[own[0]] - window, table.times[own[-1]] + window)
        strengths[at], least, bar = _weigh(tally, scratch.sharing[:sharing], unread)
        for account in scratch.sharing[:sharing]:
            if tally.hits[account] and tally.shared[account] >= least and _average_bets(tally, account) > bar:
                pairs.extend([seed, account])
            tally.hits[account] = tally.used[account] = tally.shared[account] = tally.seen[account] = 0
            for k in range(len(_BETS)):
                tally.bets[account, k] = 0
    return np.array(pairs, np.int32)


@kernel
def _run_trial(
    table: ActionTable,
    index: RowIndex,
    own: Ids,
    occasion: int,
    window: int,
    candidates: Ids,
    tally: _Tally,
    scratch: _Scratch,
    sharing: int,
) -> tuple[int, int, int]:
    """Tallies everyone who ever acts on the items of one occasion.

    Returns the new length of `scratch.sharing`, that of `scratch.tried`, and how many rows went unread.
    """
    tried = unread = 0
    for row in own:
        first, last = index.by_item.starts[table.items[row]], index.by_item.starts[table.items[row] + 1]
        floor, others = _explain(table, index, row, window, tally.hits), index.by_item.ids[first:last]
        if len(others) > _VIRAL:
            others, unread = _look_up(table, others, candidates), unread + len(others)
        for other in others:
            account = table.accounts[other]
            if account != table.accounts[row] and tally.seen[account] != occasion:
                scratch.sharing[sharing], scratch.tried[tried] = account, account
                sharing, tried = sharing + (tally.shared[account] == 0), tried + (tally.hits[account] > 0)
                tally.seen[account], tally.shared[account] = occasion, tally.shared[account] + 1
                tally.tries[account], tally.floors[account] = 0, np.inf
            if tally.hits[account]:
                tally.tries[account] += scratch.action_trials[table.actions[other]] != own[0]
                scratch.action_trials[table.actions[other]] = own[0]
                if abs(table.times[other] - table.times[row]) <= window:
                    tally.floors[account] = min(tally.floors[account], floor)
    return sharing, tried, unread


@kernel
def _list_occasions(
    table: ActionTable, index: RowIndex, seed: int, window: int, item_seeds: Ids
) -> tuple[Ids, Longs]:
    """Returns the seed's first row on each item, and where each occasion starts: a burst is one trial."""
    rows = index.by_account.ids[index.by_account.starts[seed] : index.by_account.starts[seed + 1]].copy()
    starts, count, occasions = np.empty(len(rows) + 1, np.int64), 0, 0
    for row in rows:
        if item_seeds[table.items[row]] != seed:
            if not count or table.times[row] > table.times[rows[starts[occasions - 1]]] + window:
                starts[occasions], occasions = count, occasions + 1
            item_seeds[table.items[row]], rows[count], count = seed, row, count + 1
    starts[occasions] = count
    return rows[:count], starts[: occasions + 1]


@light_kernel
def _count_hits(
    table: ActionTable, index: RowIndex, rows: Ids, starts: Longs, window: int, tally: _Tally, found: Ids
) -> int:
    """Counts the occasions that each account hits, lists those accounts, and returns their number."""
    count = 0
    for occasion in range(len(starts) - 1):
        for row in rows[starts[occasion] : starts[occasion + 1]]:
            start, stop = _find_near(table, index, row, window)
            for account in table.accounts[start:stop]:
                if account != table.accounts[row] and tally.seen[account] != occasion + 1:
                    found[count] = account
                    count += tally.hits[account] == 0
                    tally.hits[account], tally.seen[account] = tally.hits[account] + 1, occasion + 1
    return count


@light_kernel
def _find_near(table: ActionTable, index: RowIndex, row: int, window: int) -> tuple[int, int]:
    """Returns the range of the rows of the same item within the window, and within `_REACH` rows."""
    first, last = index.item_starts[table.items[row]], index.item_starts[table.items[row] + 1]
    time, first, last = table.times[row], max(first, row - _REACH), min(last, row + _REACH + 1)
    return _bisect(table.times, first, row, time - window), _bisect(table.times, row, last, time + window + 1)


@light_kernel
def _explain(table: ActionTable, index: RowIndex, row: int, window: int, hits: Ids) -> float:
    """Returns the probability of a hit that the item explains: by the times of outsiders, or by its age."""
    first, last = index.item_starts[table.items[row]], index.item_starts[table.items[row] + 1]
    inside = outsiders = 0
    for other in range(first, last, (last - first) // _VIRAL + 1):
        if not hits[table.accounts[other]] and table.accounts[other] != table.accounts[row]:
            outsiders, inside = outsiders + 1, inside + (abs(table.times[other] - table.times[row]) <= window)
    return max(inside / (outsiders + 1), explain_by_age(table.ages[row], window))


@light_kernel
def explain_by_age(age: int, window: int) -> float:
    """Returns the least probability of a hit, whatever others did: things are shared while they are fresh."""
    delays = (
        np.log((age + window + _REACTION_MS) / (max(age - window, 0) + _REACTION_MS)) if age >= 0 else 0.0
    )
    return float(max(delays / _LOG_DELAYS, min(2 * window / _NEWS_MS, 0.25)))


@kernel
def _look_up(table: ActionTable, rows: Ids, candidates: Ids) -> Ids:
    """Returns the candidates' rows among some that are sorted by account."""
    found = [0][:0]
    for account in candidates:
        at, stop = 0, len(rows)
        while at < stop:
            middle = (at + stop) >> 1
            at, stop = (middle + 1, stop) if table.accounts[rows[middle]] < account else (at, middle)
        while at < len(rows) and table.accounts[rows[at]] == account:
            found.append(rows[at])
            at += 1
    return np.array(found, np.int32)


@light_kernel
def _settle(tally: _Tally, activity: Activity, account: int, since: int, until: int) -> None:
    """Pays out an account's bets on one trial. The times that past trials drew are no longer in the urn."""
    payout = 0.0
    if tally.floors[account] < np.inf:
        first, last = activity.starts[account], activity.starts[account + 1]
        first_inside = _bisect(activity.times, first, last, since)
        inside = _bisect(activity.times, first_inside, last, until + 1) - first_inside
        left = max(last - first - tally.used[account], 1)
        payout = 1 / min(max(tally.tries[account] * inside / left, tally.floors[account]), 1.0)
    tally.used[account] += tally.tries[account]
    for k, bet in enumerate(_BETS):
        tally.bets[account, k] += np.log(1 - bet + bet * payout)


@kernel
def _weigh(tally: _Tally, sharing: Ids, unread: int) -> tuple[float, int, float]:
    """Returns the seed's log e-value, averaged over the pools and shares, in which e is 0 without two hits.

    Under the best of those, it also returns the pool, and the log e that makes an account a likely partner.
    """
    shares = np.array(_SHARES)
    shares[-1] /= 1 + unread * _SHARES[-1]
    apart, together = np.log(1 - shares), np.log(shares)
    values = np.zeros((len(_POOLS), len(_SHARES))) + unread * apart
    for account in sharing:
        if tally.shared[account] < _POOLS[0]:
            continue
        bets = _average_bets(tally, account) if tally.hits[account] else -np.inf
        for k in range(len(_SHARES)):
            value = np.logaddexp(apart[k], together[k] + bets) if tally.hits[account] else apart[k]
            for row, pool in enumerate(_POOLS):
                values[row, k] += value * (tally.shared[account] >= pool)
    total = -np.inf
    for value in values.ravel():
        total = np.logaddexp(total, value)
    row, k = divmod(values.argmax(), len(_SHARES))
    best_pool, bar = _POOLS[row], np.log(ODDS) + apart[k] - together[k]
    return total - np.log(len(_POOLS) * len(_SHARES)), best_pool, bar


@light_kernel
def _average_bets(tally: _Tally, account: int) -> float:
    value = -np.inf
    for k, prior in enumerate(_BET_PRIORS):
        value = np.logaddexp(value, tally.bets[account, k] + np.log(prior))
    return value


@light_kernel
def _bisect(times: Longs, at: int, stop: int, wanted: int) -> int:
    while at < stop:
        middle = (at + stop) >> 1
        at, stop = (middle + 1, stop) if times[middle] < wanted else (at, middle)
    return at
