"""Deduplication: which stored post each record is, and which version of it holds."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.interner import Interner, grow
from storyline.arrays.multimap import Multimap
from storyline.arrays.ops import distinct, run_starts
from storyline.arrays.types import Bytes, Hashes, Ids, Longs, Mask
from storyline.counts.batch import DETAIL_BITS, LOCATION_MASK, PostColumns
from storyline.counts.identities import ENGAGEMENT_FIELDS, Engagements, Identities, Trait
from storyline.counts.marks import Marks, mix
from storyline.counts.segment import Copies, Segment, Traits

_UNSEEN = -1


class Winners(NamedTuple):
    """The rows of a batch that beat every other copy of their post."""

    copies: Copies
    times: Longs  # of `copies`
    new: Mask  # of `copies`: whether the post had never come before
    changed: Longs  # rows that say something else than the stored copy
    detailed: Longs  # rows that only add details to it


def sum_marks(identities: Identities) -> Hashes:
    """Returns one hash of all the deletion marks and echoes of each row."""
    sums = np.zeros(len(identities.keys), np.uint64)
    for hashes, owners in (identities.marks, identities.echoes):
        np.add.at(sums, owners, hashes)
    return mix(sums, identities.keys)


class Versions:
    """Deduplicates posts: keeps every post's slot, deletion marks and best copy. Its arrays are by slot."""

    def __init__(self) -> None:
        self.keys = Interner()
        self.labels: Hashes = np.empty(0, np.uint64)
        self.contents: Hashes = np.empty(0, np.uint64)
        self.traits: Bytes = np.empty(0, np.uint8)
        self.deleted: Mask = np.empty(0, np.bool_)
        self._ranks: Longs = np.empty(0, np.int64)
        self._forgotten: Mask = np.empty(0, np.bool_)
        self._engagement: Longs = np.empty(0, np.int64)
        self._marks = Multimap()

    def load(self, segment: Segment) -> None:
        """Takes in a stored segment's posts and deletions."""
        known = self.keys.size
        self.keys.number(segment.vocabulary.keys)
        self._make_room()
        self.labels[known : self.keys.size] = segment.labels
        self._note_copies(segment.copies)
        np.bitwise_or.at(self.traits, *segment.traits)
        self._raise_engagement(segment.engagement)
        self._marks.add(*segment.marks)
        self.deleted[segment.deleted] = True
        self.forget(segment.expired)

    def assign_slots(self, identities: Identities, rows: Longs) -> Ids:
        """Returns the slot of each of the batch's rows, and -1 for those that are not among `rows`."""
        slots = np.full(len(identities.keys), -1, np.int32)
        slots[rows] = self.keys.number(self._choose_keys(identities, rows))
        self._make_room()
        self.labels[slots[rows]] = identities.labels[rows]
        return slots

    def find(self, marks: Hashes) -> tuple[Longs, Ids]:
        """Returns, for each post that carries one of these marks, the mark's index and the post's slot."""
        asked, slots = self._marks.find(marks)
        memoised = ~self._forgotten[slots]
        return asked[memoised], slots[memoised].astype(np.int32)

    def add_marks(self, identities: Identities, slots: Ids) -> tuple[Marks, Marks]:
        """Notes and returns the marks, and echoes, of rows whose post has not come with the same before.

        A hash of a row's marks is kept as one more, by which a copy is known at one look.
        """
        sums, novel = sum_marks(identities), slots >= 0
        asked, found = self.find(sums)
        novel[asked[found == slots[asked]]] = False
        rows = np.flatnonzero(novel)
        rows = rows[np.unique(mix(sums[rows], slots[rows]), return_index=True)[1]]
        chosen = np.full(len(slots), -1, np.int32)
        chosen[rows] = slots[rows]
        own = identities.marks.moved(chosen)
        marks = Marks(np.append(own.hashes, sums[rows]), np.append(own.owners, slots[rows]))
        self._marks.add(*marks)
        return marks, identities.echoes.moved(chosen)

    def add_traits(self, identities: Identities, slots: Ids, rows: Longs) -> tuple[Traits, int]:
        """Records how posts came. Returns the changed traits, and how many posts first came as originals."""
        touched = distinct(slots[rows])
        before = self.traits[touched]
        sure = rows[self.traits[slots[rows]] != Trait.UNSURE]
        np.bitwise_or.at(self.traits, slots[sure], identities.traits[sure])
        gained = self.traits[touched] & ~before
        return Traits(touched[gained > 0], gained[gained > 0]), int(
            np.count_nonzero(gained & Trait.ORIGINAL.value)
        )

    def add_copies(self, posts: PostColumns, slots: Ids, rows: Longs) -> Winners:
        """Keeps the best version of each post, and returns the rows that beat the stored one."""
        rows = rows[np.lexsort((~posts.contents[rows], ~posts.ranks[rows], slots[rows]))]
        rows = rows[run_starts(slots[rows])]
        ranks, contents = self._ranks[slots[rows]], self.contents[slots[rows]]
        tied = posts.ranks[rows] == ranks
        wins = (posts.ranks[rows] > ranks) | tied & (posts.contents[rows] > contents)
        differences = posts.contents[rows] ^ contents
        alike = tied & (differences >> DETAIL_BITS == 0) & (differences & LOCATION_MASK == 0)
        copies = Copies(slots[rows[wins]], posts.ranks[rows[wins]], posts.contents[rows[wins]])
        self._note_copies(copies)
        return Winners(
            copies, posts.times[rows[wins]], ranks[wins] == _UNSEEN, rows[wins & ~alike], rows[wins & alike]
        )

    def drop_locations(self, slots: Ids) -> Copies:
        """Records that the best versions of these posts have lost their locations, and returns them."""
        self.contents[slots] &= ~LOCATION_MASK
        return Copies(slots, self._ranks[slots], self.contents[slots])

    def add_engagement(self, engagement: Engagements, slots: Ids) -> Engagements:
        """Records engagement counts, and returns those that are higher than any before."""
        rows, fields = np.divmod(engagement.cells, ENGAGEMENT_FIELDS)
        kept = slots[rows] >= 0
        cells = slots[rows[kept]].astype(np.int64) * ENGAGEMENT_FIELDS + fields[kept]
        return self._raise_engagement(Engagements(cells, engagement.counts[kept]))

    def is_stored(self, slots: Ids) -> Mask:
        """Returns whether each slot's post has come and is not deleted."""
        stored: Mask = (self._ranks[slots] != _UNSEEN) & ~self.deleted[slots]
        return stored

    def stored_among(self, slots: Ids) -> Ids:
        """Returns those of the slots whose post has come and is not deleted."""
        return slots[self.is_stored(slots)]

    def seen(self) -> Ids:
        """Returns the slots whose post has come, and has not been forgotten."""
        return np.flatnonzero(self._ranks != _UNSEEN).astype(np.int32)

    def forget(self, slots: Ids) -> None:
        """Forgets expired posts, so that they get new slots if they come again."""
        self.keys.forget(slots)
        self._ranks[slots], self._forgotten[slots] = _UNSEEN, True

    def _choose_keys(self, identities: Identities, rows: Longs) -> Hashes:
        """Returns each row's key: that of the post that has its platform's id, or else its wording.

        Failing that it keeps its own, unless an unedited post with another wording has that already. So an
        edit, which has no wording, joins the first post with its id and minute.
        """
        keys, aliases, wordings = identities.keys[rows], identities.aliases[rows], identities.wordings[rows]
        special = np.flatnonzero(aliases | wordings)
        wanted = np.concatenate([aliases[special], wordings[special]])
        asked, slots = self.find(wanted)
        order = np.argsort(
            self.keys.hashes[slots]
        )  # as every node has them, whenever it last rewrote its store
        known = dict(zip(wanted[asked[order]].tolist(), self.keys.hashes[slots[order]].tolist(), strict=True))
        taken = set(keys[special][self.find(keys[special])[0]].tolist())
        chosen = []
        for key, alias, worded in zip(
            *(each[special].tolist() for each in (keys, aliases, wordings)), strict=True
        ):
            chosen.append(
                known.get(alias) or known.get(worded) or (worded if worded and key in taken else key)
            )
            if alias:
                known.setdefault(alias, chosen[-1])
            if worded:
                known.setdefault(worded, chosen[-1])
                taken.add(key)
        keys[special] = chosen
        return keys

    def _raise_engagement(self, engagement: Engagements) -> Engagements:
        self._engagement = grow(self._engagement, int(engagement.cells.max(initial=-1)) + 1, -1)
        raised = distinct(engagement.cells[engagement.counts > self._engagement[engagement.cells]])
        np.maximum.at(self._engagement, *engagement)
        return Engagements(raised, self._engagement[raised])

    def _note_copies(self, copies: Copies) -> None:
        self._ranks[copies.slots], self.contents[copies.slots] = copies.ranks, copies.contents

    def _make_room(self) -> None:
        size = self.keys.size
        self.labels, self.contents = grow(self.labels, size), grow(self.contents, size)
        self.traits, self._ranks = grow(self.traits, size), grow(self._ranks, size, _UNSEEN)
        self.deleted, self._forgotten = grow(self.deleted, size), grow(self._forgotten, size)
