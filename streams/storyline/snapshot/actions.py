"""Who wrote each post, who reposted it and when, and its engagement: all without reading a post."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import distinct, lookup_sorted, offsets_from_lengths, run_starts
from storyline.arrays.ragged import Ragged
from storyline.arrays.types import NO_IDS, Hashes, Ids, Longs
from storyline.corpus.table import PostTable
from storyline.counts.identities import ENGAGEMENT_FIELDS, Engagements
from storyline.counts.marks import NO_HASHES, NO_LONGS, hash_key
from storyline.counts.segment import NO_ROWS, Segment, invert_index
from storyline.posts.profiles import ProfileIndex

UNKNOWN = -1  # an account, or a count that no record gave


class Actions(NamedTuple):
    """Each post's author, its reposts with their accounts and times, and its engagement counts.

    Accounts are numbered in the order of their handles' hashes. One that was renamed has one number.
    """

    handles: str  # present ones, without sigils, end to end
    handle_starts: Longs
    handle_hashes: Hashes  # ascending
    authors: Ids  # of each post of the table
    reposters: Ragged  # of each post, an account for each repost, in order of time
    repost_times: Longs  # of `reposters.ids`
    engagement: Engagements  # by post, with ascending cells

    def handle(self, account: int) -> str:
        """Returns an account's handle, which is `id:123` if only that is known."""
        return self.handles[self.handle_starts[account] : self.handle_starts[account + 1]]

    def find(self, handles: list[str]) -> Ids:
        """Returns the number of each present handle, or `UNKNOWN` for one that neither wrote nor reposted."""
        return lookup_sorted(np.array(list(map(hash_key, handles)), np.uint64), self.handle_hashes)

    def engagement_counts(self, posts: Ids) -> Longs:
        """Returns a row for each post and a column for each field of `Engagement`, `UNKNOWN` if not given."""
        cells, counts = self.engagement
        if not len(cells):
            return np.full((len(posts), ENGAGEMENT_FIELDS), UNKNOWN, np.int64)
        wanted = posts.astype(np.int64)[:, None] * ENGAGEMENT_FIELDS + np.arange(ENGAGEMENT_FIELDS)
        at = cells.searchsorted(wanted).clip(max=len(cells) - 1)
        return np.where(cells[at] == wanted, counts[at], UNKNOWN)


NO_ACTIONS = Actions("", NO_ROWS.starts, NO_HASHES, NO_IDS, NO_ROWS, NO_LONGS, Engagements())


def build_actions(table: PostTable, history: Segment, seen: ProfileIndex) -> Actions:
    """Gathers the actions on a table's posts from the whole history that the table was built from."""
    post_of_slot = invert_index(
        table.slots, max(len(history.vocabulary.keys), table.slots.max(initial=-1) + 1)
    )
    events = history.repost_events
    live = np.flatnonzero(history.live_reposts() & (post_of_slot[events.slots] >= 0))
    reposted, reposters = post_of_slot[events.slots[live]], events.reposters[live]

    author_hashes, by_hash = (
        distinct(table.author_hashes),
        np.argsort(history.vocabulary.names).astype(np.int32),
    )
    authors = lookup_sorted(author_hashes, history.vocabulary.names[by_hash], by_hash)
    names = distinct(np.concatenate([authors, reposters]))
    names = names[names >= 0]
    written = (f"@{history.spellings[name].text}" for name in names.tolist())
    handles = [seen.renamed.get(handle, handle)[1:] for handle in written]
    hashes = np.array(list(map(hash_key, handles)), np.uint64)
    hashes, firsts, numbers = np.unique(hashes, return_index=True, return_inverse=True)
    handles = [handles[at] for at in firsts.tolist()]
    account_of_name = np.full(len(history.spellings) + 1, UNKNOWN, np.int32)  # the last is for no name
    account_of_name[names] = numbers

    order = np.lexsort((account_of_name[reposters], events.times[live], reposted))
    return Actions(
        handles="".join(handles),
        handle_starts=offsets_from_lengths([len(handle) for handle in handles]),
        handle_hashes=hashes,
        authors=account_of_name[authors][author_hashes.searchsorted(table.author_hashes)],
        reposters=Ragged(
            offsets_from_lengths(np.bincount(reposted, minlength=len(table.slots))),
            account_of_name[reposters[order]],
        ),
        repost_times=events.times[live[order]],
        engagement=_highest_counts(history.engagement, post_of_slot),
    )


def _highest_counts(by_slot: Engagements, post_of_slot: Longs) -> Engagements:
    slots, fields = np.divmod(by_slot.cells, ENGAGEMENT_FIELDS)
    cells = post_of_slot[slots] * ENGAGEMENT_FIELDS + fields
    order = np.lexsort((-by_slot.counts, cells))
    order = order[run_starts(cells[order]) & (cells[order] >= 0)]
    return Engagements(cells[order], by_slot.counts[order])
