"""Rewrites a store as one segment and its live posts: to drop what was deleted, or to migrate it.

Both write new files beside the old, and then swap the folders. A crash leaves one or the other, whole.
"""

import logging

import numpy as np
from msgspec.structs import replace

from storyline.arrays.ops import concatenate
from storyline.counts.compaction import compact_history
from storyline.counts.format1 import OldSegment, upgrade_history, upgrade_observation
from storyline.counts.segment import Segment, merge_segments
from storyline.store.data_dir import Progress
from storyline.store.state import FORMAT, StateStore

_log = logging.getLogger("storyline.count")


def migrate(state: StateStore) -> None:
    """Brings a store of an earlier format up to the present one. Any other is left alone."""
    if state.format == FORMAT:
        return
    progress = state.progress()
    _log.info("Migrating the store to format %d.", FORMAT, extra={"posts": progress.posts.stored})
    pairs = concatenate((each.reposts for each in state.segments_as(OldSegment)), np.int64)
    history, tallies = upgrade_history(
        merge_segments([Segment(), *state.segments()]), pairs, state.posts, progress.posts
    )
    state.rewrite(
        compact_history(history), replace(after_rewrite(progress), posts=tallies), upgrade_observation
    )


def scrub(state: StateStore) -> None:
    """Rewrites the store if its files may still hold deleted data."""
    if state.progress().needs_purge:
        migrate(state)
    if (progress := state.progress()).needs_purge:
        state.rewrite(compact_history(merge_segments(list(state.segments()))), after_rewrite(progress))


def after_rewrite(progress: Progress) -> Progress:
    """Returns the progress that a store has once it has been rewritten as one segment."""
    return replace(progress, revision=progress.revision + 1, base=progress.revision, needs_purge=False)
