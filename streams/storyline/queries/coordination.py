"""Answers which accounts of a selection act together, with the actions that show it."""

from collections import Counter

import numpy as np

from storyline.arrays.ragged import Ragged
from storyline.arrays.types import Ids
from storyline.counts.features import feature_value
from storyline.graph.coordination import Group, add_known_groups, find_groups, is_crowded
from storyline.messages.coordination import (
    ActionKind,
    CoordinatedGroup,
    Coordination,
    CoordinationQuery,
    JointAction,
    Picture,
)
from storyline.messages.selection import Selection
from storyline.posts.times import to_datetime
from storyline.queries.selection import select_posts
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.timed_actions import REPOST, TEXT, TimedActions, gather_timed_actions

CROWDED = (
    "Too many accounts share these posts to compare them all, so the busiest can only join a group. "
    "Narrow the selection."
)
_PICTURE_ROWS = 50
_KINDS: dict[int, ActionKind] = {TEXT: "text", REPOST: "repost"}


def find_coordination(snapshot: LoadedSnapshot, query: CoordinationQuery) -> Coordination:
    """Tests the posts of a selection, and their reposts, for accounts that act together."""
    posts, timed, groups = search_selection(snapshot, query, query.window)
    groups = [group for group in groups if len(group.accounts) >= query.min_accounts]
    return Coordination(
        warnings=[CROWDED] if is_crowded(timed.table) else [],
        count=len(posts),
        compared=timed.compared,
        untimed=timed.untimed,
        group_count=len(groups),
        groups=[_describe(snapshot, timed, group, query) for group in groups[query.offset :][: query.limit]],
    )


def search_selection(
    snapshot: LoadedSnapshot, selection: Selection, window_s: int | None
) -> tuple[Ids, TimedActions, list[Group]]:
    """Returns a selection's posts, the actions on them, and the groups that act together in those."""
    posts = select_posts(snapshot, selection)
    timed = gather_timed_actions(snapshot.data.table, snapshot.data.actions, posts)
    if window_s:
        return posts, timed, find_groups(timed.table, timed.activity, [window_s * 1000])
    groups = find_groups(timed.table, timed.activity)
    return (
        posts,
        timed,
        add_known_groups(timed.table, timed.activity, groups, snapshot.data.coordinated.known),
    )


def _describe(
    snapshot: LoadedSnapshot, timed: TimedActions, group: Group, query: CoordinationQuery
) -> CoordinatedGroup:
    joint, times = group.joint, timed.table.times[group.joint.ids]
    counts = np.bincount(group.accounts.searchsorted(timed.table.accounts[joint.ids]))
    order = np.argsort(-counts, kind="stable")
    handles = list(map(snapshot.data.actions.handle, group.accounts[order].tolist()))
    shown = np.sort(np.argsort(-joint.lengths, kind="stable")[: query.actions])
    features = timed.features[joint.ids[joint.starts[:-1]]].tolist()
    return CoordinatedGroup(
        accounts=handles,
        names=[snapshot.data.accounts.find(handle).name for handle in handles],
        counts=counts[order].tolist(),
        chance=group.chance,
        window=group.window // 1000,
        first=to_datetime(int(times.min())),
        last=to_datetime(int(times.max())),
        action_count=joint.height,
        kinds=dict(Counter(_KINDS.get(feature, "link") for feature in features).most_common()),
        actions=[_describe_action(snapshot, timed, group, joint.row(each)) for each in shown],
        picture=_draw(timed, joint, group.accounts[order[:_PICTURE_ROWS]], query.bins),
        part_of=None if group.known is None else group.known + 1,
    )


def _describe_action(snapshot: LoadedSnapshot, timed: TimedActions, group: Group, rows: Ids) -> JointAction:
    reader, table = snapshot.whole, timed.table
    posts, feature = timed.posts[rows].tolist(), int(timed.features[rows[0]])
    link = None
    if feature not in _KINDS:
        link = feature_value(
            reader.observation(posts[0]).post, int(snapshot.data.table.feature_hashes[feature])
        )
    item = table.items[rows[0]]
    everyone = table.accounts[table.items.searchsorted(item) : table.items.searchsorted(item, "right")]
    return JointAction(
        kind=_KINDS.get(feature, "link"),
        post=reader.quote(posts[0]),
        link=link,
        accounts=list(map(snapshot.data.actions.handle, table.accounts[rows].tolist())),
        times=list(map(to_datetime, table.times[rows].tolist())),
        posts=[reader.observation(post).key for post in posts],
        others=len(np.setdiff1d(everyone, group.accounts)),
    )


def _draw(timed: TimedActions, joint: Ragged, accounts: Ids, bins: int) -> Picture:
    """Counts what each account did in equal bins, from the group's first joint action to its last."""
    times, actors, (starts, activity) = (
        timed.table.times[joint.ids],
        timed.table.accounts[joint.ids],
        timed.activity,
    )
    since = int(times.min()) // 1000 * 1000
    seconds = (int(times.max()) - since) // (1000 * bins) + 1
    edges = since + 1000 * seconds * np.arange((int(times.max()) - since) // (1000 * seconds) + 2)
    together = np.diff([np.sort(times[actors == each]).searchsorted(edges) for each in accounts])
    everything = np.diff([activity[starts[each] : starts[each + 1]].searchsorted(edges) for each in accounts])
    return Picture(to_datetime(since), seconds, together.tolist(), (everything - together).tolist())
