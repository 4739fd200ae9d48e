"""Finds groups of accounts that act together, and the joint actions that show it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from storyline.arrays.jit import on_all_cores
from storyline.arrays.ops import concatenate, distinct, offsets_from_lengths, run_starts
from storyline.arrays.ragged import Ragged, group_by_label
from storyline.arrays.types import NO_IDS, Floats, Ids, Longs
from storyline.graph.synchrony import (
    ODDS,
    ActionTable,
    Activity,
    RowIndex,
    count_pairs,
    estimate_work,
    explain_by_age,
    score_seeds,
)
from storyline.places.inference.louvain import louvain

WINDOWS_MS = (60_000, 300_000, 1_800_000)
SIGNIFICANT = 0.05
REPEATS = 3  # joint actions that each account of a group's core must be in
_FOLLOWER_REPEATS = 2
_FOLLOWER_BET = 0.7
_COVERED = 0.9  # of a group's accounts, by the window that it is shown with
_APART = 0.25  # of the density of pairs within two communities, under which that between them parts them
_RARE_ITEM = 64  # rows
MOST_WORK = 1e8  # rows read for each window: a few seconds
_SEEDS_AT_ONCE = 256
_LEAST_LOG_CHANCE = -690.0  # a float can't be much smaller


class Group(NamedTuple):
    """Accounts that act together. `joint` has a row of table rows for each joint action, in order of time."""

    accounts: Ids  # ascending
    log_chance: float
    window: int
    joint: Ragged
    known: int | None = None  # its place in `KnownGroups`, if it was found there and not in this table

    @property
    def chance(self) -> float:
        """At most the probability that shuffled times would give any group that wins as much."""
        return float(np.exp(max(self.log_chance, _LEAST_LOG_CHANCE)))


class KnownGroups(NamedTuple):
    """The groups that were found in a larger table, without their actions."""

    labels: Ids = NO_IDS  # of each account: its group's place, or -1
    log_chances: Floats = np.empty(0)
    windows: Ids = NO_IDS


def index_rows(table: ActionTable, account_count: int) -> RowIndex:
    """Indexes a table whose `actions` are numbered in order of time."""
    in_time = group_by_label(table.actions, int(table.actions.max(initial=-1)) + 1).ids
    by_account = group_by_label(table.accounts[in_time], account_count).renamed(in_time)
    item_starts = offsets_from_lengths(np.bincount(table.items))
    rows = by_account.ids[np.repeat(by_account.lengths > 1, by_account.lengths)]
    return RowIndex(
        item_starts, by_account, group_by_label(table.items[rows], len(item_starts) - 1).renamed(rows)
    )


def find_groups(table: ActionTable, activity: Activity, windows: Sequence[int] = WINDOWS_MS) -> list[Group]:
    """Returns the groups, strongest first.

    Seeds and windows share a stake of 1, so the sum of all their winnings is an e-value too. Two accounts are
    tied if each is the other's likely partner. A community of ties is a group's core if it won at least
    1 / `SIGNIFICANT`, which by Markov's inequality shuffled times give with at most that probability. Others
    who keep time with a core then join it.
    """
    index = index_rows(table, len(activity.starts) - 1)
    stakes = _keep_affordable(_share_stake(table, index), estimate_work(table)) / len(windows)
    if not stakes.any():
        return []
    winnings, ties = zip(*(_find_ties(table, index, activity, stakes, each) for each in windows), strict=True)
    if not any(each.nnz for each in ties):
        return []
    tied, won = np.array([np.diff(each.indptr) > 0 for each in ties]), np.logaddexp.reduce(winnings)
    parts = _find_parts(table, index, sum(ties[1:], ties[0]), windows[len(windows) // 2])
    cores = []
    for accounts in map(parts.row, np.flatnonzero(parts.lengths > 1).tolist()):
        covered = tied[:, accounts].mean(axis=1)
        window = windows[int(np.argmax(covered >= _COVERED * covered.max()))]
        accounts, joint = _keep_regulars(table, index, np.sort(accounts), window, REPEATS)
        if (log_chance := -float(np.logaddexp.reduce(won[accounts]))) <= np.log(SIGNIFICANT):
            cores.append(Group(accounts, log_chance, window, joint))
    return _widen(table, index, activity, sorted(cores, key=lambda group: group.log_chance))


def add_known_groups(
    table: ActionTable, activity: Activity, groups: list[Group], known: KnownGroups
) -> list[Group]:
    """Adds to a table's own groups the other accounts of each known group that act together in it.

    A ring may share too few of a narrow selection's items to be found from those alone.
    """
    if not len(known.windows):
        return groups
    count, accounts = len(activity.starts) - 1, distinct(table.accounts)
    accounts = accounts[(label_accounts(groups, count)[accounts] < 0) & (known.labels[accounts] >= 0)]
    members, index = group_by_label(known.labels[accounts], len(known.windows)), index_rows(table, count)
    added = []
    for place in np.flatnonzero(members.lengths > 1).tolist():
        window = int(known.windows[place])
        acting, joint = _keep_regulars(table, index, accounts[members.row(place)], window, 1)
        if joint.height:
            added.append(Group(acting, float(known.log_chances[place]), window, joint, place))
    return [*groups, *added]


def is_crowded(table: ActionTable) -> bool:
    """Tells whether so many share the same items that some accounts can't be tested as seeds."""
    work = estimate_work(table)
    return bool(work[np.bincount(table.accounts) >= REPEATS].sum() > MOST_WORK)


def label_accounts(groups: Sequence[Group], count: int) -> Ids:
    """Returns the place of each account's group, or -1."""
    labels = np.full(count, -1, np.int32)
    for place, group in enumerate(groups):
        labels[group.accounts] = place
    return labels


def _share_stake(table: ActionTable, index: RowIndex) -> Floats:
    """Shares a stake of 1 among the accounts, by what they shared and never by when.

    Half goes evenly to all with enough rows. Half goes to the circles that share most of their rarer items.
    """
    seeds, sizes = index.by_account.lengths >= REPEATS, np.diff(index.item_starts)
    rows = np.flatnonzero(seeds[table.accounts] & (sizes[table.items] <= _RARE_ITEM))
    cells = (table.accounts[rows], table.items[rows])
    acts = sparse.csr_array((np.ones(len(rows), np.bool_), cells), (len(seeds), len(sizes))).astype(np.int32)
    shared, own = sparse.coo_array(acts @ acts.T), np.diff(acts.indptr)
    close = (shared.data >= REPEATS) & (2 * shared.data >= np.maximum(own[shared.row], own[shared.col]))
    circles = np.bincount(shared.row[close], minlength=len(seeds))  # with the account itself
    weights = np.where(circles > 1, 1 / np.maximum(circles, 1), 0)
    stakes: Floats = seeds / max(seeds.sum(), 1) + weights / max(weights.sum(), 1)
    return stakes / max(stakes.sum(), 1)


def _keep_affordable(stakes: Floats, work: Floats) -> Floats:
    """Past `MOST_WORK`, only the seeds that cost least for their stake keep it. The rest can still follow."""
    seeds = np.flatnonzero(stakes)
    seeds = seeds[np.argsort(work[seeds] / stakes[seeds], kind="stable")]
    kept = stakes.copy()
    kept[seeds[np.cumsum(work[seeds]) > MOST_WORK]] = 0
    return kept


def _find_ties(
    table: ActionTable, index: RowIndex, activity: Activity, stakes: Floats, window: int
) -> tuple[Floats, "sparse.csr_array[np.bool_]"]:
    """Returns the log of what each account wins as a seed, and the symmetric matrix of ties."""
    seeds, size = np.flatnonzero(stakes).astype(np.int32), len(stakes)
    parts = on_all_cores(
        lambda a, b: score_seeds(table, index, activity, seeds[a:b], window),
        len(seeds),
        step=max(_SEEDS_AT_ONCE, len(seeds) // 16),
    )
    strengths, lefts, rights = map(np.concatenate, zip(*parts, strict=True))
    winnings = np.full(size, -np.inf)
    winnings[seeds] = strengths + np.log(stakes[seeds])
    kept = np.maximum(winnings[lefts], winnings[rights]) >= 0  # one of them wins the whole stake back
    partners = sparse.csr_array((np.ones(kept.sum(), np.bool_), (lefts[kept], rights[kept])), (size, size))
    return winnings, sparse.csr_array(partners.multiply(partners.T))


def _find_parts(
    table: ActionTable, index: RowIndex, ties: "sparse.csr_array[np.bool_]", window: int
) -> Ragged:
    """Cuts the graph of ties into communities, and joins again those whose accounts often act together.

    A few ties can join two teams, and a team with few ties can look like two. All their pairs tell which.
    """
    tied = np.flatnonzero(np.diff(ties.indptr))
    graph = ties[tied][:, tied].astype(np.float64)
    labels = louvain(graph, np.zeros(len(tied), np.int32))
    sizes = np.bincount(labels)
    members = sparse.csr_array((np.ones(len(tied)), (labels, tied)), (len(sizes), ties.shape[0]))
    touching = sparse.coo_array(members @ ties @ members.T)
    lefts, rights = touching.row, touching.col
    if (lefts != rights).any():
        own = index.by_account.keep(np.isin(index.by_account.owners, tied))
        *ends, counts = count_pairs(table, index._replace(by_account=own), window, least=_FOLLOWER_REPEATS)
        pairs = members @ sparse.csr_array((np.ones(len(counts)), (ends[0], ends[1])), ties.shape) @ members.T
        inside = pairs.diagonal() / np.maximum(sizes * (sizes - 1), 1)
        between = pairs[lefts, rights] / (sizes[lefts] * sizes[rights])
        joined = between >= _APART * np.minimum(inside[lefts], inside[rights])
        lefts, rights = lefts[joined], rights[joined]
    count, parts = connected_components(
        sparse.coo_array((np.ones(len(lefts)), (lefts, rights)), touching.shape)
    )
    return group_by_label(parts[labels].astype(np.int32), count).renamed(tied.astype(np.int32))


def _widen(table: ActionTable, index: RowIndex, activity: Activity, cores: list[Group]) -> list[Group]:
    """Adds its followers to each core, the strongest first. An account is in one group at most."""
    free = np.ones(len(activity.starts) - 1, np.bool_)
    free[concatenate((core.accounts for core in cores), np.int32)] = False
    groups = []
    for core in cores:
        followers = _find_followers(table, index, activity, core)
        accounts = distinct(np.append(core.accounts, followers[free[followers]]))
        accounts, joint = _keep_regulars(table, index, accounts, core.window, _FOLLOWER_REPEATS)
        free[accounts] = False
        groups.append(core._replace(accounts=accounts, joint=joint))
    return groups


def _find_followers(table: ActionTable, index: RowIndex, activity: Activity, core: Group) -> Ids:
    """Returns the other accounts whose actions on a core's items are too often near its joint actions.

    It is the seeds' bet, against the whole core, and with p judged by the account's *other* actions. That
    is no e-value, but the core is significant already, and it finds the accounts that do nothing else.
    """
    joint, window = np.sort(core.joint.ids), core.window
    rows = Ragged(index.item_starts, table.items).locate(distinct(table.items[joint]))[1]
    rows = rows[~np.isin(table.accounts[rows], core.accounts)]
    sides = joint[(joint.searchsorted(rows) - np.array([[0], [1]])).clip(0, len(joint) - 1)]
    near = (table.items[sides] == table.items[rows]) & (abs(table.times[sides] - table.times[rows]) <= window)
    order = np.argsort(~near.any(axis=0), kind="stable")
    rows, hits = rows[order], near.any(axis=0)[order]
    for values in (table.actions, table.items):  # one trial for each post, and for each item
        kept = _firsts(values[rows].astype(np.int64) << 32 | table.accounts[rows])
        rows, hits = rows[kept], hits[kept]
    accounts, owners = np.unique(table.accounts[rows], return_inverse=True)
    items = np.unique(table.items[rows], return_inverse=True)[1]
    regular = np.bincount(owners, hits) >= _FOLLOWER_REPEATS
    outside = ~regular[owners]
    popularity = np.bincount(items, outside & hits) / (np.bincount(items, outside) + 1)
    log_odds = np.bincount(owners) * np.log(1 - _FOLLOWER_BET)
    for at in np.flatnonzero(hits & ~outside).tolist():
        own = activity.times[
            activity.starts[accounts[owners[at]]] : activity.starts[accounts[owners[at]] + 1]
        ]
        first, last = own.searchsorted(table.times[rows[at]] + np.array([-window, window + 1]))
        chance = max(
            (last - first - 1) / len(own), popularity[items[at]], explain_by_age(table.ages[rows[at]], window)
        )
        log_odds[owners[at]] += np.log1p(_FOLLOWER_BET / (1 - _FOLLOWER_BET) / chance)
    strangers = np.count_nonzero((np.bincount(owners) >= _FOLLOWER_REPEATS) & (log_odds < np.log(ODDS)))
    followers: Ids = accounts[log_odds > np.log(ODDS * (strangers + 1))]
    return followers


def _keep_regulars(
    table: ActionTable, index: RowIndex, accounts: Ids, window: int, least: int
) -> tuple[Ids, Ragged]:
    """Drops accounts until all are in `least` joint actions. Returns those left, and their actions."""
    while True:
        joint = _find_joint_actions(table, np.sort(index.by_account.take(accounts).ids), window)
        members, counts = np.unique(table.accounts[joint.ids], return_counts=True)
        if np.count_nonzero(counts >= least) == len(accounts):
            return accounts, joint
        accounts = members[counts >= least]


def _find_joint_actions(table: ActionTable, rows: Ids, window: int) -> Ragged:
    """Cuts ascending rows into runs on one item with no gap over the window, and keeps those of two accounts.

    An account is in a run once. A post that is in two runs, by its text and by a link, stays in the longer.
    """
    gaps = np.diff(table.times[rows], prepend=0) > window
    runs = np.cumsum(run_starts(table.items[rows]) | gaps) - 1
    kept = _firsts(runs << 32 | table.accounts[rows])
    rows, runs = rows[kept], runs[kept]
    order = np.argsort(-np.bincount(runs)[runs], kind="stable")
    kept = np.sort(order[_firsts(table.actions[rows[order]].astype(np.int64))])
    kept = kept[np.bincount(runs[kept])[runs[kept]] > 1]
    joint = Ragged(np.append(np.flatnonzero(run_starts(runs[kept])), len(kept)), rows[kept])
    return joint.take(np.argsort(table.times[joint.ids[joint.starts[:-1]]], kind="stable"))


def _firsts(values: Longs) -> Longs:
    """Returns the ascending positions where each value first stands."""
    return np.sort(np.unique(values, return_index=True)[1])
