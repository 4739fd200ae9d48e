"""Marks the posts of accounts that act together in the whole snapshot, so that a story can say so."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.types import NO_IDS, Ids
from storyline.corpus.table import PostTable
from storyline.graph.coordination import KnownGroups, find_groups, label_accounts
from storyline.snapshot.actions import UNKNOWN, Actions
from storyline.snapshot.timed_actions import gather_timed_actions


class CoordinatedPosts(NamedTuple):
    """Groups are numbered as `coordination` lists them for all posts, from 0."""

    sizes: Ids = NO_IDS  # of each group, in accounts
    groups: Ids = NO_IDS  # of each post, or -1. Empty if there is no group
    accounts: Ids = NO_IDS  # of each post: its author, or else its first reposter
    known: KnownGroups = KnownGroups()


NO_GROUPS = CoordinatedPosts()


def find_coordinated_posts(table: PostTable, actions: Actions) -> CoordinatedPosts:
    """Finds the groups among all posts, and the group of each post's account."""
    timed = gather_timed_actions(table, actions, np.arange(len(table.slots), dtype=np.int32))
    groups = find_groups(timed.table, timed.activity)
    if not groups:
        return NO_GROUPS
    numbers = label_accounts(groups, len(actions.handle_hashes) + 1)  # the last is for no account
    accounts = actions.authors.copy()
    relayed = np.flatnonzero((accounts == UNKNOWN) & (actions.reposters.lengths > 0))
    accounts[relayed] = actions.reposters.ids[actions.reposters.starts[relayed]]
    sizes = np.array([len(group.accounts) for group in groups], np.int32)
    windows = np.array([group.window for group in groups], np.int32)
    known = KnownGroups(numbers, np.array([group.log_chance for group in groups]), windows)
    return CoordinatedPosts(sizes, numbers[accounts], accounts, known)
