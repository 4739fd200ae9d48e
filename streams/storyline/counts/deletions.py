"""Applies deletions, through tombstones. `marks` explains both terms."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np

from storyline.arrays.interner import Interner
from storyline.arrays.multimap import Multimap
from storyline.arrays.ops import distinct, offsets_from_lengths
from storyline.arrays.types import Hashes, Ids, Longs, Mask
from storyline.counts.batch import DeadLetter
from storyline.counts.marks import NO_HASHES, Aliases, Marks, mark_rejection, mix, redact
from storyline.counts.segment import Segment
from storyline.counts.versions import Versions

T = TypeVar("T")


class Deletions:
    """The set of tombstones, which says what posts, reposts, profiles and follows are deleted."""

    def __init__(self, *history: Segment) -> None:
        self.tombstones = Interner()
        self._aliases, self._known_aliases = Multimap(), Interner()
        self._echoes = Multimap()  # by slot
        self._requested = NO_HASHES  # by the batch in hand
        for segment in history:
            self.load(segment)

    @classmethod
    def in_history(cls, history: Segment) -> "Deletions":
        """Loads only a history's tombstones, which are enough to ask what is deleted."""
        return cls(Segment(tombstones=history.tombstones))

    def load(self, segment: Segment) -> None:
        """Takes in a stored segment's tombstones, aliases and echoes."""
        self.tombstones.number(segment.tombstones.marks)
        self._add_aliases(segment.aliases)
        self._add_echoes(segment.echoes)

    def add(self, requested: Hashes, aliases: Aliases) -> Aliases:
        """Notes the tombstones of deletions, and those that any alias leads to. Returns the new aliases."""
        aliases, self._requested = self._add_aliases(aliases), requested
        self.tombstones.number(requested)
        self.tombstones.number(self.follow_aliases(requested)[1])
        self.tombstones.number(aliases.effects[self.covers(aliases.causes)])
        return aliases

    def delete_posts(self, versions: Versions, marks: Marks, echoes: Marks, known: int) -> Ids:
        """Deletes the posts that tombstones reach, with their `RT @name:` copies, and returns their slots.

        `marks` and `echoes` are the batch's new ones, and `known` is the number of tombstones before it.
        """

        def reach(marked: Ids) -> Ids:
            slots: Ids = distinct(np.append(marked, versions.find(self.tombstones.since(known))[1]))
            return slots[~versions.deleted[slots]]

        self._add_echoes(echoes)
        # A tombstone from format 1 never reached a numbered row, so one that is asked for again is looked up.
        slots = reach(np.append(marks.owners[self.covers(marks.hashes)], versions.find(self._requested)[1]))
        self.tombstones.number(self._echoes.find(slots.astype(np.uint64))[1].view(np.uint64))
        self.tombstones.number(echoes.hashes[versions.deleted[echoes.owners]])
        slots = reach(slots)
        versions.deleted[slots] = True
        return slots

    def follow_aliases(self, causes: Hashes) -> tuple[Longs, Hashes]:
        """Returns, for each alias of one of these marks, the mark's index and the mark that it leads to."""
        asked, effects = self._aliases.find(causes)
        return asked, effects.view(np.uint64)

    def covers(self, marks: Hashes) -> Mask:
        """Returns whether each mark has a tombstone."""
        return self.tombstones.find(marks) >= 0

    def reaches(self, records: Sequence[T], mark: Callable[[T], Sequence[int]]) -> Mask:
        """Returns whether each record is deleted, that is, whether any of its marks has a tombstone."""
        if not self.tombstones.size:
            return np.zeros(len(records), np.bool_)
        marks = list(map(mark, records))
        hits = offsets_from_lengths(self.covers(np.fromiter(chain.from_iterable(marks), np.uint64)))
        return np.diff(hits[offsets_from_lengths(list(map(len, marks)))]) > 0

    def survivors(self, records: list[T], mark: Callable[[T], Sequence[int]]) -> list[T]:
        """Returns the records that are not deleted."""
        gone = self.reaches(records, mark)
        return [records[at] for at in np.flatnonzero(~gone).tolist()] if gone.any() else records

    def redact(self, rejected: list[DeadLetter]) -> list[DeadLetter]:
        """Takes the text out of the rejections whose record has been deleted."""
        gone = self.reaches(rejected, lambda each: mark_rejection(each.rejection)).tolist()
        return [
            DeadLetter(redact(each.rejection), each.origin, each.line) if is_gone else each
            for each, is_gone in zip(rejected, gone, strict=True)
        ]

    def _add_echoes(self, echoes: Marks) -> None:
        self._echoes.add(echoes.owners.astype(np.uint64), echoes.hashes.view(np.int64))

    def _add_aliases(self, aliases: Aliases) -> Aliases:
        new = self._known_aliases.add(mix(*aliases))
        self._aliases.add(aliases.causes[new], aliases.effects[new].view(np.int64))
        return Aliases(aliases.causes[new], aliases.effects[new])
