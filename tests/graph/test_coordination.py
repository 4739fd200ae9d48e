from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from storyline.arrays.ops import offsets_from_lengths
from storyline.graph import coordination, synchrony
from storyline.graph.coordination import find_groups, index_rows
from storyline.graph.synchrony import ActionTable, Activity, count_pairs, score_seeds

MINUTE, DAY = 60_000, 86_400_000


def lay_out(accounts, items, times):
    """One row an action."""
    accounts, times = np.array(accounts, np.int32), np.array(times, np.int64)
    items = np.unique(items, return_inverse=True)[1].astype(np.int32)
    numbers = np.argsort(np.argsort(times, kind="stable")).astype(np.int32)
    order = np.lexsort((numbers, items))
    table = ActionTable(accounts[order], items[order], times[order], numbers[order], np.full(len(times), -1))
    return table, Activity(offsets_from_lengths(np.bincount(accounts)), times[np.lexsort((times, accounts))])


def random_actions(seed):
    random = np.random.default_rng(seed)
    items = random.integers(0, 12, 150)
    return random.integers(0, 9, 150), items, items * 5 * MINUTE + random.integers(0, 6 * MINUTE, 150)


def ring(accounts, rounds, *, spread=30_000, first_item=0, seed=0):
    random = np.random.default_rng(seed)
    cells = product(accounts, range(first_item, first_item + rounds))
    return [(account, item, (item + 1) * DAY + random.integers(spread)) for account, item in cells]


def groups_in(actions):
    return find_groups(*lay_out(*zip(*actions, strict=True)))


@pytest.mark.parametrize("seed", range(5))
def test_pairs_are_those_that_a_comparison_of_all_actions_finds(seed):
    actions = list(zip(*random_actions(seed), strict=True))
    expected = Counter(
        (account, partner)
        for account, item, time in actions
        for partner in {a for a, i, t in actions if i == item and abs(t - time) <= MINUTE and a != account}
    )
    table, _ = lay_out(*random_actions(seed))
    lefts, rights, counts = count_pairs(table, index_rows(table, 9), MINUTE)
    assert dict(zip(zip(lefts, rights, strict=True), counts, strict=True)) == expected


def slow_strength(actions, seed, window):
    """The seed's log e-value, straight from the definition."""
    own = sorted((time, item) for account, item, time in actions if account == seed)
    occasions = []
    for time, item in (each for each in own if each == next(first for first in own if first[1] == each[1])):
        if not occasions or time > occasions[-1][0][0] + window:
            occasions.append([])
        occasions[-1].append((time, item))

    def hit_on(account, occasion):
        mine = [(i, t) for a, i, t in actions if a == account]
        return [
            (time, item)
            for time, item in occasion
            if any(i == item and abs(t - time) <= window for i, t in mine)
        ]

    others = {account for account, _, _ in actions} - {seed}
    regulars = {each for each in others if sum(bool(hit_on(each, occasion)) for occasion in occasions) > 1}

    def popularity(time, item):
        times = [t for a, i, t in actions if i == item and a in others - regulars]
        return max(
            sum(abs(t - time) <= window for t in times) / (len(times) + 1),
            synchrony.explain_by_age(-1, window),
        )

    shared, values = Counter(), {}
    for account in others:
        times, used, bets = [t for a, _, t in actions if a == account], 0, np.array(synchrony._BET_PRIORS)
        for occasion in occasions:
            if tries := sum(a == account and i in {item for _, item in occasion} for a, i, _ in actions):
                inside = sum(occasion[0][0] - window <= t <= occasion[-1][0] + window for t in times)
                floor = min((popularity(*each) for each in hit_on(account, occasion)), default=None)
                payout = floor is not None and 1 / min(max(tries * inside / (len(times) - used), floor), 1)
                bets *= 1 + np.array(synchrony._BETS) * (payout - 1)
                used, shared[account] = used + tries, shared[account] + 1
        values[account] = bets.sum() * (account in regulars)
    logs = [
        sum(np.log(1 - share + share * values[each]) for each in others if shared[each] >= pool)
        for pool, share in product(synchrony._POOLS, synchrony._SHARES)
    ]
    return logsumexp(logs) - np.log(len(logs)) if regulars else -np.inf


@pytest.mark.parametrize("seed", range(5))
def test_strengths_follow_the_definition(seed):
    table, activity = lay_out(*random_actions(seed))
    strengths, _, _ = score_seeds(table, index_rows(table, 9), activity, np.arange(9, dtype=np.int32), MINUTE)
    actions = list(zip(*random_actions(seed), strict=True))
    assert strengths == pytest.approx([slow_strength(actions, account, MINUTE) for account in range(9)])


def test_shuffled_times_seldom_give_a_group_even_among_a_rings_own_times():
    accounts, items, times = map(
        np.array, zip(*ring(range(4), 4), *ring(range(4, 30), 3, first_item=9), strict=True)
    )
    assert find_groups(*lay_out(accounts, items, times))
    random = np.random.default_rng(0)
    shuffles = (times[np.lexsort((random.random(len(times)), accounts))] for _ in range(100))
    assert sum(bool(find_groups(*lay_out(accounts, items, each))) for each in shuffles) <= 5


def test_two_rings_are_two_groups_with_their_own_windows():
    fast, slow = groups_in(ring(range(12), 8) + ring(range(12, 17), 8, spread=25 * MINUTE, first_item=20))
    assert (fast.accounts.tolist(), fast.window, fast.joint.lengths.tolist()) == (
        [*range(12)],
        MINUTE,
        [12] * 8,
    )
    assert (slow.accounts.tolist(), slow.window) == ([*range(12, 17)], 30 * MINUTE)
    assert fast.chance < slow.chance < 1e-3


def test_an_account_in_two_rings_does_not_make_them_one():
    slower = [
        (account, item, time + DAY // 2) for account, item, time in ring(range(9, 20), 9, first_item=20)
    ]
    groups = groups_in(ring(range(10), 9) + slower)
    assert sorted(sorted(set(group.accounts) - {9}) for group in groups) == [[*range(9)], [*range(10, 20)]]


def test_one_burst_is_no_repetition():
    assert not groups_in(
        [(a, i, DAY + i * 1000 + a) for a, i, _ in ring(range(9), 20)] + ring(range(9), 1, first_item=30)
    )


def test_an_items_popularity_explains_those_who_share_it_with_everyone():
    crowd = [(5 + n, n % 8, (n % 8 + 1) * DAY + n * 70) for n in range(400)]
    assert groups_in(ring(range(5), 8))
    assert not groups_in(ring(range(5), 8) + crowd)


def test_a_ring_is_found_inside_a_viral_item_and_takes_no_bystander():
    random = np.random.default_rng(0)
    crowd = [(8 + n % 9000, n // 3000, DAY + random.integers(12 * DAY)) for n in range(27_000)]
    (group,) = groups_in(ring(range(8), 12) + crowd)
    assert group.accounts.tolist() == [*range(8)]


def test_past_the_limit_on_work_fewer_seeds_still_find_a_whole_ring(monkeypatch):
    table, activity = lay_out(*zip(*ring(range(40), 10), strict=True))
    assert not coordination.is_crowded(table)
    monkeypatch.setattr(coordination, "MOST_WORK", 8 * 40 * 10)
    assert coordination.is_crowded(table)
    assert [len(group.accounts) for group in find_groups(table, activity)] == [40]


def test_an_account_that_does_nothing_else_joins_a_ring():
    (group,) = groups_in(ring(range(6), 8) + ring([6], 2) + ring([7], 1))
    assert group.accounts.tolist() == [*range(7)]
