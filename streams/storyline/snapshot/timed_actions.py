"""Lays out the posts and reposts of a selection as timed actions on shared items: texts, links and posts."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.ragged import group_by_label
from storyline.arrays.types import Hashes, Ids, Longs, Mask
from storyline.corpus.table import PostTable
from storyline.counts.features import FeatureKind, feature_kinds
from storyline.counts.identities import NO_TIME
from storyline.counts.marks import mix
from storyline.counts.signatures import SHORTEST_COPY
from storyline.graph.synchrony import ActionTable, Activity
from storyline.posts.times import DAY_MS
from storyline.snapshot.actions import UNKNOWN, Actions

TEXT, REPOST = -1, -2  # in place of a link's feature
_ZONE_MS = 15 * 60_000  # every time zone is a multiple of it
_LEAST_DATES = 100  # posts, and a quarter of all, that make one time of day some zone's midnight


class TimedActions(NamedTuple):
    """What the test of coordination reads, and what its numbers stand for."""

    table: ActionTable
    activity: Activity
    posts: Ids  # of each row: the post written or reposted
    features: Ids  # of each row: its link, or `TEXT` or `REPOST`
    compared: int
    untimed: int


def gather_timed_actions(table: PostTable, actions: Actions, selected: Ids) -> TimedActions:
    """Returns the actions on the selected posts, and all that their accounts did in the same period."""
    size = len(table.slots)
    posts = np.concatenate([np.arange(size, dtype=np.int32), actions.reposters.owners])
    accounts = np.concatenate([actions.authors, actions.reposters.ids])
    times = np.concatenate([table.times, actions.repost_times])
    chosen = np.zeros(size, np.bool_)
    chosen[selected] = True
    chosen, timed = chosen[posts] & (accounts != UNKNOWN), _has_time_of_day(times)
    compared = np.flatnonzero(chosen & timed)
    involved = np.zeros(len(actions.handle_hashes) + 1, np.bool_)  # the last is for no account
    involved[accounts[compared]] = True
    since, until = times[compared].min(initial=-NO_TIME), times[compared].max(initial=NO_TIME)
    order = np.flatnonzero(involved[accounts] & timed & (since <= times) & (times <= until))
    order = order[np.argsort(times[order], kind="stable")]
    by_account = group_by_label(accounts[order], len(actions.handle_hashes))

    numbers = np.flatnonzero(chosen[order]).astype(np.int32)
    owners, item_keys, features = _list_items(table, posts[order[numbers]], order[numbers] >= size)
    rows, items = _sort_shared(item_keys, accounts[order[numbers[owners]]])
    numbers, features = numbers[owners[rows]], features[rows]
    at = order[numbers]
    aged = (at >= size) & timed[posts[at]] & (actions.authors[posts[at]] != UNKNOWN)
    ages = np.where(aged, (times[at] - times[posts[at]]).clip(0), -1)
    return TimedActions(
        ActionTable(accounts[at], items, times[at], numbers, ages),
        Activity(by_account.starts, times[order[by_account.ids]]),
        posts[at],
        features,
        len(compared),
        int(np.count_nonzero(chosen)) - len(compared),
    )


def _has_time_of_day(times: Longs) -> Mask:
    """A date without a time is stored as midnight: in UTC, or in the zone of a tool that converted it."""
    round_times = np.flatnonzero((times % _ZONE_MS == 0) & (times != NO_TIME))
    clock = times[round_times] % DAY_MS // _ZONE_MS
    midnights = np.bincount(clock, minlength=1) >= max(_LEAST_DATES, len(times) // 4)
    midnights[0] = True
    timed: Mask = times != NO_TIME
    timed[round_times[midnights[clock]]] = False
    return timed


def _list_items(table: PostTable, posts: Ids, reposted: Mask) -> tuple[Longs, Longs, Ids]:
    """Returns a row for each item of each action: the action, the item's number, and its `features` value."""
    size, written = len(table.slots), np.flatnonzero(~reposted)
    features = table.features.take(posts[written])
    links = features.keep((feature_kinds(table.feature_hashes) == FeatureKind.LINK)[features.ids])
    worded = written[table.words.lengths[posts[written]] > 0]
    reposts = np.flatnonzero(reposted)
    return (
        np.concatenate([worded, reposts, written[links.owners]]),
        np.concatenate([_number_texts(table, posts[worded]), size + posts[reposts], 2 * size + links.ids]),
        np.concatenate(
            [np.repeat(np.array([TEXT, REPOST], np.int32), [len(worded), len(reposts)]), links.ids]
        ),
    )


def _number_texts(table: PostTable, posts: Ids) -> Ids:
    """Returns each post's group of copies. Texts too short for one go together if they are the same."""
    texts, lengths = table.copy_groups[posts], table.words.lengths[posts]
    short = np.flatnonzero(lengths < SHORTEST_COPY)
    hashes: Hashes = np.zeros(len(short), np.uint64)
    for position in range(SHORTEST_COPY - 1):
        word = table.words.starts[posts[short]] + np.minimum(position, lengths[short] - 1)
        hashes = mix(hashes, table.word_hashes[table.words.ids[word]])
    _, firsts, same = np.unique(hashes, return_index=True, return_inverse=True)
    texts[short] = posts[short[firsts]][same]
    return texts


def _sort_shared(items: Longs, accounts: Ids) -> tuple[Ids, Ids]:
    """Returns the rows of the items that two accounts share, by item, and those items numbered from 0."""
    by_item = group_by_label(items.astype(np.int32), int(items.max(initial=-1)) + 1)
    owners, sorted_accounts = by_item.owners, accounts[by_item.ids]
    shared = np.zeros(by_item.height, np.bool_)
    shared[owners[sorted_accounts != sorted_accounts[by_item.starts[owners]]]] = True
    kept = by_item.take(np.flatnonzero(shared))
    return kept.ids, kept.owners
